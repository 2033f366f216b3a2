package codec

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// Zstd is the Zstandard codec. Its frames always carry a checksum.
type Zstd struct {
	// Level is on zstd's own scale, but 0 is the fastest.
	Level int
}

// zstdMaxWindow is the most memory that a frame of unknown size may ask for,
// beyond the limit. It is what zstd's highest level uses.
const zstdMaxWindow = 128 << 20

var (
	zstdEncoders [zstd.SpeedBestCompression + 1]sync.Pool
	zstdDecoders sync.Pool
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
	if !header.HasFCS && header.WindowSize > uint64(max(limit, zstdMaxWindow)) {
		return nil, fmt.Errorf("zstd: %w", zstd.ErrWindowSizeExceeded)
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
