package cowtree

import (
	"bytes"
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/heap"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// names is the local heap of a group. It is only ever added to, so new names go
// after the old ones in place, and a new header says that the heap is longer.
type names struct {
	header, data wire.Addr
	// old is the heap as it was read, and added what has come since.
	old, added []byte
	// written is the size that the header gives, and room how far that can grow.
	written, room int
}

const namesHeaderSize = 32

func (n *names) open(ctx context.Context, f *wire.File, addr wire.Addr) error {
	local, err := heap.OpenLocal(ctx, f, addr)
	if err != nil {
		return err
	}
	n.header, n.data = addr, local.Data
	n.old, err = f.Bytes(ctx, "local heap", local.Data, local.Size)
	n.written, n.room = len(n.old), len(n.old)
	return err
}

func (n *names) size() int { return len(n.old) + len(n.added) }

// at returns a name that was in the heap when it was read.
func (n *names) at(f *wire.File, offset int) (string, error) {
	name, _, ended := bytes.Cut(n.old[min(offset, len(n.old)):], []byte{0})
	if !ended {
		return "", f.Damaged("local heap", n.data, "it has no name at %d", offset)
	}
	return heap.Text(name), nil
}

func (n *names) add(name string) (offset int) {
	n.added = wire.AppendZeros(n.added, wire.Padded(n.size())-n.size())
	offset, n.added = n.size(), wire.AppendName(n.added, name)
	return offset
}

func (n *names) write(s *store.Store) (err error) {
	const noFreeSpace = 1
	size := n.size()
	if size == n.written {
		return nil
	}
	data, room := n.data, n.room
	if size <= room {
		err = s.Write(data+wire.Addr(n.written), n.added[n.written-len(n.old):])
	} else {
		// Most groups are written once. One that grows is likely to grow again.
		room = size + n.written
		if data, err = s.Alloc(room); err == nil {
			err = s.Write(data, append(n.old[:len(n.old):len(n.old)], n.added...))
		}
	}
	if err != nil {
		return err
	}
	header, err := s.Put(wire.AppendAddrs(wire.AppendLengths([]byte("HEAP\x00\x00\x00\x00"), size, noFreeSpace), data))
	if err != nil {
		return err
	}
	s.Free(n.header, namesHeaderSize)
	if data != n.data {
		s.Free(n.data, uint64(n.room))
	}
	n.header, n.data, n.written, n.room = header, data, size, room
	return nil
}

func (n *names) free(s *store.Store) {
	s.Free(n.header, namesHeaderSize)
	s.Free(n.data, uint64(n.room))
}
