package chunk

import (
	"bytes"
	"errors"
	"fmt"
	"hash/adler32"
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

var (
	deflaters [10]sync.Pool
	inflaters sync.Pool
)

// Encode implements [Codec].
func (z Zlib) Encode(buf, src []byte) ([]byte, error) {
	out, err := Deflate(append(buf[:0], 0x78, 0x9c), src, z.Level)
	sum := adler32.Checksum(src)
	return append(out, byte(sum>>24), byte(sum>>16), byte(sum>>8), byte(sum)), err
}

// Deflate appends the raw DEFLATE stream of src to dst.
func Deflate(dst, src []byte, level int) ([]byte, error) {
	level = min(max(level, 0), 9)
	out := bytes.NewBuffer(dst)
	w, ok := deflaters[level].Get().(*flate.Writer)
	if ok {
		w.Reset(out)
	} else {
		w, _ = flate.NewWriter(out, level) // fails only for a level out of range
	}
	defer deflaters[level].Put(w)
	_, err := w.Write(src)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

// Decode implements [Codec].
func (Zlib) Decode(buf, src []byte, limit int) ([]byte, error) {
	if len(src) < 6 || src[0]&0x0f != 8 || src[1]&0x20 != 0 || (int(src[0])<<8|int(src[1]))%31 != 0 {
		return nil, errors.New("zlib: the header is not valid")
	}
	in := bytes.NewReader(src[2:])
	r, ok := inflaters.Get().(io.Reader)
	if !ok {
		r = flate.NewReader(in)
	} else if err := r.(flate.Resetter).Reset(in, nil); err != nil {
		return nil, err
	}
	defer inflaters.Put(r)
	out, err := ReadAll(buf, r, limit)
	if err != nil {
		return nil, fmt.Errorf("zlib: %w", err)
	}
	sum := adler32.Checksum(out)
	if !bytes.HasPrefix(src[len(src)-in.Len():], []byte{byte(sum >> 24), byte(sum >> 16), byte(sum >> 8), byte(sum)}) {
		return nil, errors.New("zlib: the checksum does not match")
	}
	return out, nil
}

// ReadAll reads a decompressor to its end, into buf while that has the
// capacity. More than limit bytes are [ErrOverrun].
func ReadAll(buf []byte, r io.Reader, limit int) ([]byte, error) {
	buf = buf[:0]
	for {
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
