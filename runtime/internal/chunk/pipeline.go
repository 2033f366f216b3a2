package chunk

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// Codec is one reversible step between a chunk's bytes and what is stored. Its
// methods are safe for concurrent use. They put their result at the start of
// buf if it has the capacity and in new memory if not, and never change src.
type Codec interface {
	Encode(buf, src []byte) ([]byte, error)
	// Decode fails rather than return more than limit bytes.
	Decode(buf, src []byte, limit int) ([]byte, error)
}

// ErrOverrun is the error of a Codec whose output would pass its limit.
var ErrOverrun = errors.New("it decodes to more bytes than the chunk can hold")

// Pipeline is the codecs of an array, in the order in which they encode.
type Pipeline []Codec

// Encode passes the stored form of src to use, which must not keep it.
func (p Pipeline) Encode(src []byte, use func(encoded []byte) error) error {
	var held []byte
	defer func() { Release(held) }()
	for _, codec := range p {
		out, err := codec.Encode(Buffer(len(src))[:0], src)
		if err != nil {
			return err
		}
		Release(held)
		src, held = out, out
	}
	return use(src)
}

// Decode decodes src into dst, which it must fill exactly. It leaves out codec
// i where bit i of skip is set, as HDF5's filter mask asks.
func (p Pipeline) Decode(dst, src []byte, skip uint32) error {
	var held []byte
	defer func() { Release(held) }()
	for i := len(p) - 1; i >= 0; i-- {
		if skip>>i&1 == 1 {
			continue
		}
		buf, limit := dst[:0:len(dst)], len(dst)
		if i > 0 {
			// The codecs still to come may have made the chunk larger.
			buf, limit = Buffer(len(dst))[:0], 2*len(dst)+1<<16
		}
		out, err := p[i].Decode(buf, src, limit)
		if err != nil {
			return err
		}
		Release(held)
		src, held = out, nil
		if i > 0 {
			held = out
		}
	}
	if len(src) != len(dst) {
		return fmt.Errorf("it decodes to %d bytes, not %d", len(src), len(dst))
	}
	if len(dst) > 0 && &src[0] != &dst[0] {
		copy(dst, src)
	}
	return nil
}

// DecodeAll decodes a chunk whose size is not known, up to MaxSize bytes. The
// result may be src itself.
func (p Pipeline) DecodeAll(src []byte) (out []byte, err error) {
	for i := len(p) - 1; i >= 0 && err == nil; i-- {
		src, err = p[i].Decode(nil, src, MaxSize)
	}
	if errors.Is(err, ErrOverrun) {
		err = ErrTooLarge
	}
	return src, err
}

// Sized returns size bytes of unknown content, in buf if it has the capacity.
func Sized(buf []byte, size int) []byte {
	if cap(buf) < size {
		return make([]byte, size)
	}
	return buf[:size]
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
			n, err = r.Read(probe[:])
			if n > 0 {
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
