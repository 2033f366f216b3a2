//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	elements "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// load returns the C value at the start of b, which need not be aligned.
func load[T any](b []byte) (v T) {
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)), b)
	return v
}

// put is the reverse of load.
func put[T any](b []byte, v T) {
	copy(b, unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))
}

// eachPiece calls f for the stretches of a plain element, in the order in which
// driver.Data packs them.
func (e *element) eachPiece(raw []byte, f func(piece []byte)) {
	switch {
	case e.packed:
		f(raw[:e.size])
	case e.typ.Kind == dtype.Array:
		for at := 0; at < e.size; at += e.inner.size {
			e.inner.eachPiece(raw[at:], f)
		}
	default:
		for _, m := range e.members {
			m.eachPiece(raw[m.offset:], f)
		}
	}
}

// width returns how many bytes a plain element has in driver.Data.
func (e *element) width() int {
	if e.packed {
		return e.size
	}
	return e.typ.ItemSize()
}

// decoder turns elements as libhdf5 has read them into driver.Data.
type decoder struct {
	f *file
	// owner holds the values, and is where the search for a target starts.
	owner *object
	// err is the first error. Decoding goes on, to free what libhdf5 allocated.
	err error
}

func (d *decoder) all(e *element, raw []byte, dst *driver.Data) {
	if e.packed {
		copy(dst.Bytes, raw)
		return
	}
	for i := range len(raw) / e.size {
		d.one(e, raw[i*e.size:], dst, i)
	}
}

// one sets element i of dst.
func (d *decoder) one(e *element, raw []byte, dst *driver.Data, i int) {
	if e.plain {
		rest := dst.Bytes[i*e.width():]
		e.eachPiece(raw, func(piece []byte) { rest = rest[copy(rest, piece):] })
		return
	}
	switch e.typ.Kind {
	case dtype.Text:
		dst.Strings[i] = takeString(load[*C.char](raw))
	case dtype.FixedBytes:
		dst.Strings[i] = string(e.unpad(raw[:e.size]))
	case dtype.Reference:
		if d.err == nil {
			dst.Strings[i], d.err = d.f.decodeReference(raw[:e.size], d.owner)
		}
	case dtype.Struct:
		for j, m := range e.members {
			d.one(m.element, raw[m.offset:], &dst.Fields[j], i)
		}
	case dtype.Array:
		n := e.size / e.inner.size
		for j := range n {
			d.one(e.inner, raw[j*e.inner.size:], dst, i*n+j)
		}
	case dtype.Sequence:
		list := load[C.hvl_t](raw)
		dst.Lists[i] = driver.NewData(e.inner.typ, int(list.len))
		d.all(e.inner, cBytes((*C.char)(list.p), list.len*C.size_t(e.inner.size)), &dst.Lists[i])
		C.H5free_memory(list.p)
	}
}

func (e *element) unpad(b []byte) []byte { return elements.Unpad(b, message.Padding(e.padding)) }

// encode returns the n elements of src as libhdf5 takes them. The result lasts
// until leave.
func (f *file) encode(e *element, src *driver.Data, n int) ([]byte, error) {
	if e.packed {
		return src.Bytes, nil
	}
	raw := lib.alloc(n * e.size)
	return raw, f.encodeAll(e, raw, src)
}

func (f *file) encodeAll(e *element, raw []byte, src *driver.Data) error {
	if e.packed {
		copy(raw, src.Bytes)
		return nil
	}
	clear(raw)
	for i := range len(raw) / e.size {
		if err := f.encodeOne(e, raw[i*e.size:], src, i); err != nil {
			return err
		}
	}
	return nil
}

// encodeOne puts element i of src at the start of raw, which is zero.
func (f *file) encodeOne(e *element, raw []byte, src *driver.Data, i int) (err error) {
	if e.plain {
		rest := src.Bytes[i*e.width():]
		e.eachPiece(raw, func(piece []byte) { rest = rest[copy(piece, rest):] })
		return nil
	}
	switch e.typ.Kind {
	case dtype.Text:
		if strings.IndexByte(src.Strings[i], 0) >= 0 {
			return fmt.Errorf("HDF5 text cannot hold the NUL in %.40q; store bytes as binary", src.Strings[i])
		}
		put(raw, lib.text(src.Strings[i]))
	case dtype.FixedBytes:
		return e.pad(raw[:e.size], src.Strings[i])
	case dtype.Reference:
		return f.encodeReference(raw[:e.size], src.Strings[i])
	case dtype.Struct:
		for j, m := range e.members {
			if err := f.encodeOne(m.element, raw[m.offset:], &src.Fields[j], i); err != nil {
				return fmt.Errorf("field %q: %w", e.typ.Fields[j].Name, err)
			}
		}
	case dtype.Array:
		for j, n := 0, e.size/e.inner.size; j < n && err == nil; j++ {
			err = f.encodeOne(e.inner, raw[j*e.inner.size:], src, i*n+j)
		}
	case dtype.Sequence:
		n := src.Lists[i].Len(e.inner.typ)
		if err := contract.Data(e.inner.typ, []int{n}, src.Lists[i]); err != nil {
			return err
		}
		items := lib.alloc(n * e.inner.size)
		put(raw, C.hvl_t{len: C.size_t(n), p: pointer(items)})
		return f.encodeAll(e.inner, items, &src.Lists[i])
	}
	return err
}

func (e *element) pad(raw []byte, s string) error {
	if n := copy(raw, s); e.padding == C.H5T_STR_SPACEPAD {
		copy(raw[n:], strings.Repeat(" ", len(raw)-n))
	}
	if string(e.unpad(raw)) != s {
		return fmt.Errorf("%.40q would not read back from a padded string of %d bytes", s, e.size)
	}
	return nil
}
