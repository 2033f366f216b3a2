package codec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pierrec/lz4/v4"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// Bitshuffle is HDF5's bitshuffle filter. Within each block it stores the first
// bit of every element, then the second, and so on. Blocks hold a multiple of
// eight elements, and the up to seven that are left over follow unchanged.
// Compressed blocks are framed as in [FramedLZ4].
type Bitshuffle struct {
	ItemSize int
	// BlockLength is in elements, or 0 for about 8 KiB.
	BlockLength int
	// Compressor is "lz4", "zstd" or "".
	Compressor string
	// Level is that of zstd.
	Level int
}

func newBitshuffle(f Filter) (chunk.Codec, error) {
	compressor, known := map[int]string{0: "", 2: "lz4", 3: "zstd"}[f.value(4, 0)]
	b := Bitshuffle{ItemSize: f.value(2, 0), BlockLength: f.value(3, 0), Compressor: compressor, Level: f.signed(5)}
	if !known || b.ItemSize == 0 || b.BlockLength%8 != 0 {
		return nil, f.invalid()
	}
	return b, nil
}

// layout returns how many of total bytes are in blocks, and how many elements a
// full block has.
func (b Bitshuffle) layout(total int) (inBlocks, blockLength int, err error) {
	if total%b.ItemSize != 0 {
		return 0, 0, fmt.Errorf("bitshuffle: %d bytes are not whole elements of %d", total, b.ItemSize)
	}
	n := total / b.ItemSize &^ 7
	blockLength = cmp.Or(b.BlockLength, max(8192/b.ItemSize&^7, 128))
	return n * b.ItemSize, min(blockLength, n), nil
}

// Encode implements [chunk.Codec].
func (b Bitshuffle) Encode(buf, src []byte) ([]byte, error) {
	inBlocks, blockLength, err := b.layout(len(src))
	if err != nil {
		return nil, err
	}
	out, blockSize := buf[:0], blockLength*b.ItemSize
	if b.Compressor != "" {
		out = appendFrameHeader(out, len(src), blockSize)
	}
	scratch, packed := chunk.Buffer(blockSize), chunk.Buffer(lz4.CompressBlockBound(blockSize))
	defer chunk.Release(scratch)
	defer chunk.Release(packed)
	for block := range slices.Chunk(src[:inBlocks], max(blockSize, 1)) {
		shuffled := scratch[:len(block)]
		shuffleBits(shuffled, block, b.ItemSize)
		if b.Compressor == "" {
			out = append(out, shuffled...)
			continue
		}
		stored, err := b.compress(packed, shuffled)
		if err != nil {
			return nil, fmt.Errorf("bitshuffle: %w", err)
		}
		out = appendFramed(out, stored)
	}
	return append(out, src[inBlocks:]...), nil
}

func (b Bitshuffle) compress(buf, block []byte) ([]byte, error) {
	if b.Compressor == "zstd" {
		return Zstd{Level: b.Level}.Encode(buf, block)
	}
	n, err := lz4.CompressBlock(block, buf, nil)
	return buf[:n], err
}

// Decode implements [chunk.Codec].
func (b Bitshuffle) Decode(buf, src []byte, limit int) (_ []byte, err error) {
	total := len(src)
	if b.Compressor != "" {
		var blockSize int
		if total, blockSize, src, err = cutFrameHeader(src, limit); err != nil {
			return nil, fmt.Errorf("bitshuffle: %w", err)
		}
		b.BlockLength = blockSize / b.ItemSize
	}
	if total > limit {
		return nil, chunk.ErrOverrun
	}
	if b.BlockLength%8 != 0 {
		return nil, fmt.Errorf("bitshuffle: a block has %d elements, which is no multiple of 8", b.BlockLength)
	}
	inBlocks, blockLength, err := b.layout(total)
	if err != nil {
		return nil, err
	}
	out, scratch := chunk.Sized(buf, total), chunk.Buffer(blockLength*b.ItemSize)
	defer chunk.Release(scratch)
	for block := range slices.Chunk(out[:inBlocks], max(len(scratch), 1)) {
		shuffled := scratch[:len(block):len(block)]
		if src, err = b.nextBlock(shuffled, src); err != nil {
			return nil, fmt.Errorf("bitshuffle: %w", err)
		}
		unshuffleBits(block, shuffled, b.ItemSize)
	}
	if copy(out[inBlocks:], src) < total-inBlocks {
		return nil, fmt.Errorf("bitshuffle: %w", errCutShort)
	}
	return out, nil
}

// nextBlock fills dst with the first block of src, still shuffled.
func (b Bitshuffle) nextBlock(dst, src []byte) (rest []byte, err error) {
	if b.Compressor == "" {
		return src[copy(dst, src):], nil
	}
	stored, rest, err := cutFramed(src)
	switch {
	case err != nil:
		return nil, err
	case b.Compressor == "zstd":
		return rest, chunk.Pipeline{Zstd{}}.Decode(dst, stored, 0)
	}
	return rest, decodeLZ4(dst, stored)
}

// shuffleBits gives each bit of an element a row of its own in dst. src holds a
// multiple of eight elements of size bytes.
func shuffleBits(dst, src []byte, size int) {
	row := len(src) / size / 8
	for b := range size {
		for i := range row {
			var x uint64
			for j := range 8 {
				x |= uint64(src[(8*i+j)*size+b]) << (8 * j)
			}
			x = transposeBits(x)
			for bit := range 8 {
				dst[(8*b+bit)*row+i] = byte(x >> (8 * bit))
			}
		}
	}
}

// unshuffleBits is the reverse of shuffleBits.
func unshuffleBits(dst, src []byte, size int) {
	row := len(src) / size / 8
	for b := range size {
		for i := range row {
			var x uint64
			for bit := range 8 {
				x |= uint64(src[(8*b+bit)*row+i]) << (8 * bit)
			}
			x = transposeBits(x)
			for j := range 8 {
				dst[(8*i+j)*size+b] = byte(x >> (8 * j))
			}
		}
	}
}

// transposeBits transposes x as a square of 8 by 8 bits.
func transposeBits(x uint64) uint64 {
	t := (x ^ x>>7) & 0x00aa00aa00aa00aa
	x ^= t ^ t<<7
	t = (x ^ x>>14) & 0x0000cccc0000cccc
	x ^= t ^ t<<14
	t = (x ^ x>>28) & 0x00000000f0f0f0f0
	return x ^ t ^ t<<28
}
