package codec

import (
	"errors"
	"fmt"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// Blosc is the container format of Blosc 1: a header, the offsets of the
// blocks, then each block, shuffled and compressed. The header describes the
// chunk, so the fields here only guide encoding.
type Blosc struct {
	// Compressor is "zstd" or "zlib". Any other is encoded as "lz4".
	Compressor string
	// Level is from 0, for no compression, to 9.
	Level    int
	Shuffle  bool
	ItemSize int
}

const (
	bloscHeader  = 16
	bloscVersion = 2
	bloscBlock   = 256 << 10 // small enough to stay in a core's cache

	// The bits of the flags byte. Its top three name the compressor.
	flagByteShuffle, flagCopied, flagBitShuffle, flagUnsplit = 1, 2, 4, 16

	formatBloscLZ, formatLZ4, formatSnappy, formatZlib, formatZstd = 0, 1, 2, 3, 4

	// A block is split into one stream for each byte of an element, unless the
	// elements are wider than maxSplits or fewer than minSplitLength.
	maxSplits, minSplitLength = 16, 128
)

var errBloscDamaged = errors.New("blosc: the chunk is damaged")

// Encode implements [chunk.Codec].
func (b Blosc) Encode(buf, src []byte) ([]byte, error) {
	size, format := b.ItemSize, byte(formatLZ4)
	if size < 1 || size > 255 {
		size = 1
	}
	switch b.Compressor {
	case "zstd":
		format = formatZstd
	case "zlib":
		format = formatZlib
	}
	flags := format<<5 | flagUnsplit
	if b.Shuffle {
		flags |= flagByteShuffle
	}
	blockSize := max(min(len(src), bloscBlock)/size*size, 1)
	out := append(buf[:0], bloscVersion, 1, flags, byte(size))
	out = le.AppendUint32(le.AppendUint32(le.AppendUint32(out, uint32(len(src))), uint32(blockSize)), 0)
	if b.Level > 0 {
		var err error
		if out, err = b.appendBlocks(out, src, format, size, blockSize); err != nil {
			return nil, err
		}
	}
	if b.Level <= 0 || len(out) >= bloscHeader+len(src) {
		out = append(out[:bloscHeader], src...)
		out[2] |= flagCopied
	}
	le.PutUint32(out[12:], uint32(len(out)))
	return out, nil
}

func (b Blosc) appendBlocks(out, src []byte, format byte, size, blockSize int) ([]byte, error) {
	blocks := (len(src) + blockSize - 1) / blockSize
	out = append(out, make([]byte, 4*blocks)...)
	shuffled, packed := chunk.Buffer(blockSize), chunk.Buffer(lz4.CompressBlockBound(blockSize))
	defer chunk.Release(shuffled)
	defer chunk.Release(packed)
	for i := range blocks {
		block := src[i*blockSize : min((i+1)*blockSize, len(src))]
		if b.Shuffle {
			block, _ = Shuffle(size).Encode(shuffled, block)
		}
		stream, err := b.compress(packed, block, format, size)
		if err != nil {
			return nil, fmt.Errorf("blosc: %w", err)
		}
		if len(stream) == 0 || len(stream) >= len(block) {
			stream = block
		}
		le.PutUint32(out[bloscHeader+4*i:], uint32(len(out)))
		out = append(le.AppendUint32(out, uint32(len(stream))), stream...)
	}
	return out, nil
}

func (b Blosc) compress(buf, block []byte, format byte, size int) ([]byte, error) {
	switch format {
	case formatZstd:
		return Zstd{Level: b.Level}.Encode(buf, block)
	case formatZlib:
		if !b.Shuffle {
			size = 0
		}
		return Zlib{Level: b.Level, Planes: size}.Encode(buf, block)
	}
	n, err := lz4.CompressBlock(block, buf, nil)
	return buf[:n], err
}

// Decode implements [chunk.Codec].
func (Blosc) Decode(buf, src []byte, limit int) ([]byte, error) {
	if len(src) < bloscHeader {
		return nil, errors.New("blosc: the header is cut short")
	}
	version, flags, size := src[0], src[2], int(src[3])
	total, blockSize, stored := int64(le.Uint32(src[4:])), int64(le.Uint32(src[8:])), int64(le.Uint32(src[12:]))
	switch {
	case version == 0 || version > bloscVersion:
		return nil, fmt.Errorf("blosc: the header gives the unknown format version %d", version)
	case stored != int64(len(src)):
		return nil, fmt.Errorf("blosc: the chunk has %d bytes, but its header says %d", len(src), stored)
	case total > int64(limit):
		return nil, chunk.ErrOverrun
	case flags&flagCopied != 0 || total == 0:
		if stored != bloscHeader+total {
			return nil, errBloscDamaged
		}
		return append(buf[:0], src[bloscHeader:]...), nil
	case size == 0 || blockSize == 0 || blockSize > total || bloscHeader+4*((total+blockSize-1)/blockSize) > stored:
		return nil, errBloscDamaged
	}
	out, scratch := chunk.Sized(buf, int(total)), chunk.Buffer(int(blockSize))
	defer chunk.Release(scratch)
	for i, rest := 0, out; len(rest) > 0; i++ {
		block := rest[:min(len(scratch), len(rest))]
		rest = rest[len(block):]
		start := int64(le.Uint32(src[bloscHeader+4*i:]))
		if start < bloscHeader || start > stored {
			return nil, errBloscDamaged
		}
		splits := 1
		if flags&flagUnsplit == 0 && size <= maxSplits && len(block)/size >= minSplitLength && len(block) == len(scratch) {
			splits = size
		}
		if err := decodeBlock(block, scratch[:len(block)], src[start:], flags, size, splits); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func decodeBlock(dst, scratch, src []byte, flags byte, size, splits int) error {
	byteShuffled := flags&flagByteShuffle != 0 && size > 1
	bitShuffled := flags&flagBitShuffle != 0 && !byteShuffled
	if !byteShuffled && !bitShuffled {
		scratch = dst
	}
	length := len(dst) / splits
	if length*splits != len(dst) {
		return errBloscDamaged
	}
	for i := range splits {
		if len(src) < 4 || int64(le.Uint32(src)) > int64(len(src)-4) {
			return errBloscDamaged
		}
		stream := src[4 : 4+le.Uint32(src)]
		src = src[4+len(stream):]
		if err := decodeStream(scratch[i*length:(i+1)*length:(i+1)*length], stream, flags>>5); err != nil {
			return fmt.Errorf("blosc: %w", err)
		}
	}
	if byteShuffled {
		_, err := Shuffle(size).Decode(dst, scratch, len(dst))
		return err
	}
	if bitShuffled {
		// Blosc leaves the bits in place unless the elements come in eights.
		shuffled := len(dst) / size * size
		if shuffled%(8*size) != 0 {
			shuffled = 0
		}
		unshuffleBits(dst[:shuffled], scratch[:shuffled], size)
		copy(dst[shuffled:], scratch[shuffled:])
	}
	return nil
}

func decodeStream(dst, src []byte, format byte) error {
	switch {
	case len(src) == len(dst):
		copy(dst, src)
		return nil
	case format == formatBloscLZ:
		return decodeBloscLZ(dst, src)
	case format == formatLZ4:
		return decodeLZ4(dst, src)
	case format == formatZlib:
		return chunk.Pipeline{Zlib{}}.Decode(dst, src, 0)
	case format == formatZstd:
		return chunk.Pipeline{Zstd{}}.Decode(dst, src, 0)
	case format == formatSnappy:
		if n, err := snappy.DecodedLen(src); err != nil || n != len(dst) {
			return errors.New("snappy: the block is damaged")
		}
		_, err := snappy.Decode(dst, src)
		return err
	}
	return fmt.Errorf("the header gives the unknown compressor %d", format)
}
