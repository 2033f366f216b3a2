// Package heap reads HDF5's three kinds of heap.
package heap

import (
	"bytes"
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const localHeap = "local heap"

// Local is a local heap, which holds the names in a group of the earliest format.
type Local struct {
	file *wire.File
	// Data and Size place the names.
	Data wire.Addr
	Size uint64
}

// OpenLocal reads the header of a local heap.
func OpenLocal(ctx context.Context, f *wire.File, addr wire.Addr) (Local, error) {
	c := f.At(ctx, localHeap, addr, uint64(8+2*f.LengthSize+f.OffsetSize))
	c.Signature("HEAP")
	c.Version(0, 0)
	c.Skip(3)
	h := Local{file: f, Size: c.Length()}
	c.Length() // the list of free space
	h.Data = c.Addr()
	c.Stop(f.Holds(localHeap, h.Data, h.Size))
	return h, c.Err
}

// Name returns the string at an offset, which the caller must not change.
func (h Local) Name(ctx context.Context, offset uint64) ([]byte, error) {
	var name []byte
	for at := offset; at < h.Size; {
		rest, err := h.file.Ahead(ctx, localHeap, h.Data+wire.Addr(at))
		if err != nil {
			return nil, err
		}
		part, _, ended := bytes.Cut(rest[:min(uint64(len(rest)), h.Size-at)], []byte{0})
		if ended && name == nil {
			return part, nil
		}
		name = append(name, part...)
		if ended {
			return name, nil
		}
		at += uint64(len(part))
	}
	return nil, h.file.Damaged(localHeap, h.Data, "it has no name at %d", offset)
}
