package object

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/heap"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// sharedHeap holds the shared messages of some types.
type sharedHeap struct {
	// types has the bit 1<<t for each type t.
	types int
	*heap.Fractal
}

func (f *File) readSharedTable(ctx context.Context, m *message.Message) error {
	c := m.Cursor(f.File)
	c.Version(0, 0)
	addr, n := c.Addr(), c.U8()
	if c.Err != nil {
		return c.Err
	}
	c = f.Checked(ctx, m.Type.String(), addr, uint64(4+n*(14+2*f.OffsetSize)))
	c.Signature("SMTB")
	for range n {
		c.Skip(2)
		types := c.U16()
		c.Skip(10 + f.OffsetSize) // the index by which a writer finds equal messages
		if addr := c.Addr(); addr != wire.Undefined {
			fractal, err := heap.OpenFractal(ctx, f.File, addr)
			c.Stop(err)
			f.sharedHeaps = append(f.sharedHeaps, sharedHeap{types, fractal})
		}
	}
	return c.Err
}

// Body returns a cursor over what m says, wherever that is kept.
func (f *File) Body(ctx context.Context, m *message.Message) wire.Cursor {
	c := m.Cursor(f.File)
	if m.Flags&message.IsShared == 0 {
		return c
	}
	var h Header
	for hops := 0; ; hops++ { // a named type may itself be in the heap
		shared := message.DecodeShared(&c)
		if c.Err != nil {
			return c
		} else if shared.HeapID != nil {
			return f.sharedBody(ctx, m.Type, m.Addr, shared.HeapID)
		}
		c.Stop(f.ReadHeader(ctx, shared.Addr, &h))
		kept := h.Find(m.Type)
		if kept == nil || hops > 0 {
			c.Fail("it leads to an object that does not hold it")
		}
		if c.Err != nil {
			return c
		}
		c = kept.Cursor(f.File)
		if kept.Flags&message.IsShared == 0 {
			return c
		}
	}
}

// sharedBody returns the message that the one at addr names by id.
func (f *File) sharedBody(ctx context.Context, t message.Type, addr wire.Addr, id []byte) wire.Cursor {
	if t == message.TypeOldFill {
		t = message.TypeFill
	}
	for _, h := range f.sharedHeaps {
		if h.types>>t&1 != 0 {
			return h.Object(ctx, t.String(), id)
		}
	}
	c := f.Over(t.String(), addr, nil)
	c.Fail("it is shared, and the file has no heap for that")
	return c
}
