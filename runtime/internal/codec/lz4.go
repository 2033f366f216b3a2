package codec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pierrec/lz4/v4"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// LZ4 is numcodecs' form of LZ4: the decoded size, then one block.
type LZ4 struct{}

// Encode implements [chunk.Codec].
func (LZ4) Encode(buf, src []byte) ([]byte, error) {
	out := chunk.Sized(buf, 4+lz4.CompressBlockBound(len(src)))
	le.PutUint32(out, uint32(len(src)))
	n, err := lz4.CompressBlock(src, out[4:], nil)
	return out[:4+n], err
}

// Decode implements [chunk.Codec].
func (LZ4) Decode(buf, src []byte, limit int) ([]byte, error) {
	if len(src) < 4 {
		return nil, errors.New("lz4: the header is cut short")
	}
	if int64(le.Uint32(src)) > int64(limit) {
		return nil, chunk.ErrOverrun
	}
	out := chunk.Sized(buf, int(le.Uint32(src)))
	return out, decodeLZ4(out, src[4:])
}

// decodeLZ4 decodes one block, which must fill dst.
func decodeLZ4(dst, src []byte) error {
	if len(dst) == 0 {
		return nil
	}
	if n, err := lz4.UncompressBlock(src, dst); err != nil || n != len(dst) {
		return errors.New("lz4: the block is damaged")
	}
	return nil
}

// FramedLZ4 is HDF5's form of LZ4: a header with the decoded sizes of the whole
// and of a block, then each block after its stored size.
type FramedLZ4 struct {
	// BlockSize is in bytes, or 0 for a single block. It only guides encoding.
	BlockSize int
}

// Encode implements [chunk.Codec].
func (f FramedLZ4) Encode(buf, src []byte) ([]byte, error) {
	blockSize := max(len(src), 1)
	if f.BlockSize > 0 {
		blockSize = min(blockSize, f.BlockSize)
	}
	out := appendFrameHeader(buf[:0], len(src), blockSize)
	scratch := chunk.Buffer(lz4.CompressBlockBound(blockSize))
	defer chunk.Release(scratch)
	for block := range slices.Chunk(src, blockSize) {
		n, err := lz4.CompressBlock(block, scratch, nil)
		if err != nil {
			return nil, fmt.Errorf("lz4: %w", err)
		}
		if 0 < n && n < len(block) {
			block = scratch[:n]
		}
		out = appendFramed(out, block)
	}
	return out, nil
}

// Decode implements [chunk.Codec].
func (FramedLZ4) Decode(buf, src []byte, limit int) ([]byte, error) {
	total, blockSize, src, err := cutFrameHeader(src, limit)
	if err != nil {
		return nil, fmt.Errorf("lz4: %w", err)
	}
	if blockSize == 0 && total > 0 {
		return nil, errors.New("lz4: the header gives a block size of 0")
	}
	out := chunk.Sized(buf, total)
	for block := range slices.Chunk(out, max(blockSize, 1)) {
		var stored []byte
		if stored, src, err = cutFramed(src); err != nil {
			return nil, fmt.Errorf("lz4: %w", err)
		}
		if len(stored) == len(block) { // it would not compress
			copy(block, stored)
		} else if err := decodeLZ4(block, stored); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// The functions below handle the framing, which [Bitshuffle] uses too.

func appendFrameHeader(out []byte, total, blockSize int) []byte {
	return be.AppendUint32(be.AppendUint64(out, uint64(total)), uint32(blockSize))
}

func cutFrameHeader(src []byte, limit int) (total, blockSize int, rest []byte, err error) {
	if len(src) < 12 {
		return 0, 0, nil, errCutShort
	}
	if be.Uint64(src) > uint64(limit) {
		return 0, 0, nil, chunk.ErrOverrun
	}
	return int(be.Uint64(src)), clamped(be.Uint32(src[8:])), src[12:], nil
}

func appendFramed(out, block []byte) []byte {
	return append(be.AppendUint32(out, uint32(len(block))), block...)
}

func cutFramed(src []byte) (block, rest []byte, err error) {
	if len(src) < 4 || clamped(be.Uint32(src)) > len(src)-4 {
		return nil, nil, errCutShort
	}
	end := 4 + int(be.Uint32(src))
	return src[4:end], src[end:], nil
}
