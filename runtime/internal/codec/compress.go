package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

var le = binary.LittleEndian

// Zstd is the Zstandard codec. Its frames always carry a checksum.
type Zstd struct {
	// Level is on zstd's own scale, but 0 is the fastest.
	Level int
}

var (
	zstdEncoders [zstd.SpeedBestCompression + 1]sync.Pool
	zstdDecoders sync.Pool
	gzipReaders  sync.Pool
)

// Encode implements [chunk.Codec].
func (z Zstd) Encode(buf, src []byte) (out []byte, err error) {
	level := zstd.EncoderLevelFromZstd(z.Level)
	encoder, ok := zstdEncoders[level].Get().(*zstd.Encoder)
	if !ok {
		// Noisy samples repeat nothing, so only entropy coding makes them smaller.
		encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithAllLitEntropyCompression(true),
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(chunk.TargetSize), zstd.WithZeroFrames(true),
			zstd.WithLowerEncoderMem(true), zstd.WithSingleSegment(true))
		if err != nil {
			return nil, err
		}
	}
	defer zstdEncoders[level].Put(encoder)
	return encoder.EncodeAll(src, buf[:0]), nil
}

// Decode implements [chunk.Codec].
func (Zstd) Decode(buf, src []byte, limit int) (out []byte, err error) {
	var header zstd.Header
	if err := header.Decode(src); err != nil {
		return nil, fmt.Errorf("zstd: %w", err)
	}
	if header.HasFCS && header.FrameContentSize > uint64(limit) {
		return nil, chunk.ErrOverrun
	}
	decoder, ok := zstdDecoders.Get().(*zstd.Decoder)
	if !ok {
		decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true),
			zstd.WithDecoderMaxMemory(chunk.MaxSize), zstd.WithDecodeBuffersBelow(0))
		if err != nil {
			return nil, err
		}
	}
	defer zstdDecoders.Put(decoder)
	if header.HasFCS {
		out, err = decoder.DecodeAll(src, chunk.Sized(buf, int(header.FrameContentSize))[:0])
	}
	// A frame may not know its size, and may be followed by more.
	if !header.HasFCS || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		if err = decoder.Reset(bytes.NewReader(src)); err == nil {
			out, err = chunk.ReadAll(buf, decoder, limit)
		}
		// A stream that was left unfinished would block the decoder's next user.
		_ = decoder.Reset(nil)
	}
	if err != nil {
		return nil, fmt.Errorf("zstd: %w", err)
	}
	if len(out) > limit {
		return nil, chunk.ErrOverrun
	}
	return out, nil
}

// Gzip is the gzip codec.
type Gzip struct{ Level int }

// Encode implements [chunk.Codec].
func (g Gzip) Encode(buf, src []byte) ([]byte, error) {
	const header = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff" // no name, no time
	out, err := chunk.Zlib{Level: g.Level}.Deflate(append(buf[:0], header...), src)
	return le.AppendUint32(le.AppendUint32(out, crc32.ChecksumIEEE(src)), uint32(len(src))), err
}

// Decode implements [chunk.Codec].
func (Gzip) Decode(buf, src []byte, limit int) (out []byte, err error) {
	r, ok := gzipReaders.Get().(*gzip.Reader)
	if !ok {
		r = new(gzip.Reader)
	}
	defer gzipReaders.Put(r)
	if err = r.Reset(bytes.NewReader(src)); err == nil {
		out, err = chunk.ReadAll(buf, r, limit)
	}
	if err != nil {
		return nil, fmt.Errorf("gzip: %w", err)
	}
	return out, nil
}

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
