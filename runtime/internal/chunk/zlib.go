package chunk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

// Zlib is the Codec of HDF5's gzip filter and Zarr's zlib compressor.
type Zlib struct {
	// Level is the effort on zlib's scale of 1 to 9. At 0 nothing is compressed.
	Level int
	// Planes is the element size of a Shuffle just before this codec, or 0.
	Planes int
}

const (
	// minPlane is the shortest run of bytes that is worth a coding of its own.
	minPlane = 16 << 10
	// huffmanBlock is how many bytes share a Huffman code. Short blocks follow a
	// signal as it drifts.
	huffmanBlock = 16 << 10
	// lastBlock is an empty block that ends a stream.
	lastBlock = "\x03\x00"
)

var (
	deflaters [flate.BestCompression - flate.HuffmanOnly + 1]sync.Pool
	inflaters sync.Pool
)

// Encode implements [Codec].
func (z Zlib) Encode(buf, src []byte) ([]byte, error) {
	out, err := z.Deflate(append(buf[:0], 0x78, 0x9c), src)
	return binary.BigEndian.AppendUint32(out, adler32(src)), err
}

// Deflate appends the raw DEFLATE stream of src to dst.
//
// The low bytes of noisy samples repeat nothing, and the library's search for
// matches then gives up and stores them as they are. Huffman coding alone makes
// them a fifth smaller, so each plane gets whichever does better.
func (z Zlib) Deflate(dst, src []byte) (_ []byte, err error) {
	level, size := min(max(z.Level, 0), flate.BestCompression), max(len(src), 1)
	if z.Planes > 1 && len(src)/z.Planes >= minPlane {
		size = ceilDiv(len(src), z.Planes)
	}
	for plane := range slices.Chunk(src, size) {
		start := len(dst)
		if dst, err = appendBlocks(dst, plane, level, len(plane)); err != nil {
			return nil, err
		}
		matched := len(dst) - start
		if level == 0 || matched < len(plane)/2 {
			continue
		}
		coded, err := appendBlocks(Buffer(len(plane))[:0], plane, flate.HuffmanOnly, huffmanBlock)
		if err != nil {
			return nil, err
		}
		if len(coded) < matched {
			dst = append(dst[:start], coded...)
		}
		Release(coded)
	}
	return append(dst, lastBlock...), nil
}

// appendBlocks deflates src in pieces of at most step bytes. It ends on a byte
// boundary and leaves the stream open, so that another writer can go on.
func appendBlocks(dst, src []byte, level, step int) ([]byte, error) {
	out, pool := bytes.NewBuffer(dst), &deflaters[level-flate.HuffmanOnly]
	w, ok := pool.Get().(*flate.Writer)
	if ok {
		w.Reset(out)
	} else {
		w, _ = flate.NewWriter(out, level) // fails only for a level out of range
	}
	defer pool.Put(w)
	for piece := range slices.Chunk(src, step) {
		if _, err := w.Write(piece); err != nil {
			return nil, err
		}
		if err := w.Flush(); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

// Decode implements [Codec].
func (Zlib) Decode(buf, src []byte, limit int) ([]byte, error) {
	if len(src) < 6 || src[0]&0x0f != 8 || src[1]&0x20 != 0 || (int(src[0])<<8|int(src[1]))%31 != 0 {
		return nil, errors.New("zlib: the header is not valid")
	}
	written, read, ok := inflate(buf[:min(cap(buf), limit)], src[2:])
	out, sum := buf[:written], src[2+read:]
	if !ok {
		var err error
		if out, sum, err = inflateByLibrary(buf, src[2:], limit); err != nil {
			return nil, fmt.Errorf("zlib: %w", err)
		}
	}
	if len(sum) < 4 || binary.BigEndian.Uint32(sum) != adler32(out) {
		return nil, errors.New("zlib: the checksum does not match")
	}
	return out, nil
}

// inflateByLibrary returns what a DEFLATE stream holds, and what follows it in src.
func inflateByLibrary(buf, src []byte, limit int) (out, rest []byte, err error) {
	in := bytes.NewReader(src)
	r, ok := inflaters.Get().(io.Reader)
	if !ok {
		r = flate.NewReader(in)
	} else if err := r.(flate.Resetter).Reset(in, nil); err != nil {
		return nil, nil, err
	}
	defer inflaters.Put(r)
	out, err = ReadAll(buf, r, limit)
	return out, src[len(src)-in.Len():], err
}

// ReadAll reads a decompressor to its end, into buf while that has the
// capacity. More than limit bytes are [ErrOverrun].
func ReadAll(buf []byte, r io.Reader, limit int) ([]byte, error) {
	for buf = buf[:0]; ; {
		var n int
		var err error
		if len(buf) < cap(buf) {
			n, err = r.Read(buf[len(buf):cap(buf)])
			buf = buf[:len(buf)+n]
		} else {
			// A buffer of just the right size must not grow only to meet the end.
			var probe [1]byte
			if n, err = r.Read(probe[:]); n > 0 {
				buf = append(slices.Grow(buf, min(max(len(buf), 512), max(limit-len(buf), 1))), probe[0])
			}
		}
		switch {
		case len(buf) > limit:
			return nil, ErrOverrun
		case err == io.EOF:
			return buf, nil
		case err != nil:
			return nil, err
		}
	}
}
