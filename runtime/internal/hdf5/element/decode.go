package element

import (
	"bytes"
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/heap"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Paths names the objects that references lead to.
type Paths interface {
	// PathOf returns a path of the object at addr, or [driver.Dangling].
	PathOf(ctx context.Context, addr wire.Addr) (string, error)
}

// Decoder turns stored elements into values. It serves one call of one goroutine.
type Decoder struct {
	File  *wire.File
	Heap  *heap.Global
	Paths Paths
	// Owner is the header of the object that holds the elements.
	Owner wire.Addr

	// last and earlier are the collections that have been paid for.
	last    *heap.Collection
	earlier map[wire.Addr]*heap.Collection
	spent   uint64
}

// allowance is what a call may take from heaps beyond twice the size of the file,
// which is more than a sound file has in them.
const allowance = 256 << 20

func (d *Decoder) spend(bytes uint64) error {
	d.spent += bytes
	if d.spent > 2*d.File.Size()+allowance {
		return d.damaged("its elements point to more than the file holds")
	}
	return nil
}

func (d *Decoder) damaged(format string, args ...any) error {
	return d.File.Damaged("object", d.Owner, format, args...)
}

// Decode fills dst with the elements in stored.
func (d *Decoder) Decode(ctx context.Context, e *Element, stored []byte, dst *driver.Data) error {
	if e.Packed {
		copy(dst.Bytes, stored)
		return nil
	}
	for i := 0; len(stored) >= e.Size; i, stored = i+1, stored[e.Size:] {
		if i%1024 == 1023 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := d.one(ctx, e, stored[:e.Size], dst, i); err != nil {
			return err
		}
	}
	return nil
}

// one sets element i of dst.
func (d *Decoder) one(ctx context.Context, e *Element, stored []byte, dst *driver.Data, i int) (err error) {
	if e.Plain {
		return e.pack(dst.Bytes[i*e.width:][:e.width], stored)
	}
	switch e.Type.Kind {
	case dtype.Text:
		var text []byte
		text, err = d.items(ctx, stored, 1)
		dst.Strings[i] = heap.Text(Unpad(text, message.NulTerminated))
	case dtype.FixedBytes:
		dst.Strings[i] = string(Unpad(stored, e.stored.Padding))
	case dtype.Reference:
		dst.Strings[i], err = d.reference(ctx, e.stored.Form, stored)
	case dtype.Struct:
		for j := 0; j < len(e.members) && err == nil; j++ {
			m := e.members[j]
			err = d.one(ctx, m.Element, stored[m.offset:][:m.Size], &dst.Fields[j], i)
		}
	case dtype.Array:
		for j, n := 0, e.Size/e.inner.Size; j < n && err == nil; j++ {
			err = d.one(ctx, e.inner, stored[j*e.inner.Size:][:e.inner.Size], dst, i*n+j)
		}
	case dtype.Sequence:
		var items []byte
		if items, err = d.items(ctx, stored, e.inner.Size); err == nil {
			err = d.spend(uint64(len(items)))
		}
		if err == nil {
			dst.Lists[i] = driver.NewData(e.inner.Type, len(items)/e.inner.Size)
			err = d.Decode(ctx, e.inner, items, &dst.Lists[i])
		}
	}
	return err
}

// pack puts one plain element in dst, which has its width.
func (e *Element) pack(dst, stored []byte) (err error) {
	switch {
	case e.Packed:
		copy(dst, stored)
	case e.members != nil:
		for _, m := range e.members {
			if err := m.pack(dst[:m.width], stored[m.offset:]); err != nil {
				return err
			}
			dst = dst[m.width:]
		}
	case e.inner != nil: // an array, or an enumeration as an array of one
		for ; len(dst) > 0 && err == nil; dst, stored = dst[e.inner.width:], stored[e.inner.Size:] {
			err = e.inner.pack(dst[:e.inner.width], stored)
		}
	default:
		err = e.convert(dst, stored)
	}
	return err
}

// Unpad returns the text of a fixed string.
func Unpad(b []byte, padding message.Padding) []byte {
	switch padding {
	case message.NulTerminated:
		if end := bytes.IndexByte(b, 0); end >= 0 {
			return b[:end]
		}
		return b
	case message.SpacePadded:
		return bytes.TrimRight(b, " \x00")
	}
	return bytes.TrimRight(b, "\x00")
}

// items returns the contents of a string or a sequence, which is stored as the
// number of its items and their place in the global heap.
func (d *Decoder) items(ctx context.Context, stored []byte, itemSize int) ([]byte, error) {
	n := wire.Uint(stored[:4])
	if n == 0 {
		return nil, nil
	}
	b, addr, err := d.heapObject(ctx, stored[4:])
	if err == nil && uint64(len(b)) != n*uint64(itemSize) {
		return nil, d.File.Damaged("string or sequence", addr, "it has %d bytes, and should have %d items", len(b), n)
	}
	return b, err
}

// heapObject returns what a global heap ID leads to, and where that is.
func (d *Decoder) heapObject(ctx context.Context, id []byte) ([]byte, wire.Addr, error) {
	if len(id) < d.File.OffsetSize+4 {
		return nil, 0, d.damaged("its type has no room for a place in a heap")
	}
	if addr := d.File.Addr(id); d.last == nil || d.last.Addr != addr {
		if err := d.enter(ctx, addr); err != nil {
			return nil, 0, err
		}
	}
	return d.last.Object(uint32(wire.Uint(id[d.File.OffsetSize:][:4])))
}

// enter makes the collection at addr the last.
func (d *Decoder) enter(ctx context.Context, addr wire.Addr) (err error) {
	if d.last != nil {
		if d.earlier == nil {
			d.earlier = map[wire.Addr]*heap.Collection{}
		}
		d.earlier[d.last.Addr] = d.last
	}
	d.last = d.earlier[addr]
	if d.last != nil {
		return nil
	}
	if d.last, err = d.Heap.Collection(ctx, addr); err != nil {
		return err
	}
	return d.spend(uint64(d.last.Size()))
}
