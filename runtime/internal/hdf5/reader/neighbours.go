package reader

import (
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// neighbours is the files that a file's virtual datasets draw on, and those that
// they draw on in turn. They stay open until it is closed.
type neighbours struct {
	mu     sync.Mutex
	byName map[string]*File
	closed bool
}

// neighbour returns the file that f means by name.
func (f *File) neighbour(ctx context.Context, name string) (*File, error) {
	if name == message.SameFile {
		return f, nil
	}
	place, err := f.place.Beside(name)
	if err != nil {
		return nil, err
	}
	n := f.neighbours
	n.mu.Lock()
	known := n.byName[place.String()]
	n.mu.Unlock()
	if known != nil {
		return known, nil
	}
	opened, err := open(ctx, place, f.chunks, n)
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	switch known := n.byName[place.String()]; {
	case n.closed:
		return nil, errors.Join(fs.ErrClosed, opened.closeSource())
	case known != nil:
		return known, opened.closeSource()
	case n.byName == nil:
		n.byName = map[string]*File{}
	}
	n.byName[place.String()] = opened
	return opened, nil
}

func (n *neighbours) close() (err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, f := range n.byName {
		f.closed.Store(true)
		err = errors.Join(err, f.closeSource())
	}
	n.byName, n.closed = nil, true
	return err
}
