package store

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Snapshot is a file that has a writer, or whose writer has died, as one Save
// left it. It is a wire.Source.
//
// While a file has readers its writer reuses no space, so all that it changes of
// that Save is what its records list.
type Snapshot struct {
	file Bytes
	size int64

	mu sync.Mutex
	// latest is the last record that has been taken in.
	latest recordPlace
	// pinned holds, for each page, what bytes were at the Save. Earlier entries win.
	pinned map[int64][]pin
}

type pin struct {
	offset int64
	bytes  []byte
}

// OpenSnapshot returns the latest Save of a file whose lock the caller holds. It
// returns nil if the file can be read as it is.
func OpenSnapshot(file Bytes) (*Snapshot, error) {
	last, size, err := findTrailer(file)
	for last != nil {
		judged := last.latest
		r, failure := readRecord(file, judged)
		if r == nil {
			return nil, failure
		}
		if switched, err := r.hasSwitched(file); err != nil {
			return nil, err
		} else if switched {
			return newSnapshot(file, size, r, true), nil
		}
		// A later Save may have reused the old space, and so turned each switch back.
		last, size, err = findTrailer(file)
		if last != nil && last.latest == judged {
			return newSnapshot(file, size, r, false), nil
		}
	}
	return nil, err
}

// newSnapshot returns the file as it is before r, or after it if that has switched.
func newSnapshot(file Bytes, size int64, r *record, switched bool) *Snapshot {
	s := &Snapshot{file: file, size: size, latest: r.recordPlace, pinned: map[int64][]pin{}}
	for _, c := range slices.Backward(r.changes) {
		if switched {
			s.pin(c.offset, c.new)
		} else {
			s.pin(c.offset, c.old)
		}
	}
	return s
}

func (s *Snapshot) pin(offset int64, b []byte) {
	for number := offset / pageSize; number*pageSize < offset+int64(len(b)); number++ {
		if !slices.ContainsFunc(s.pinned[number], func(p pin) bool { return p.offset == offset && len(p.bytes) >= len(b) }) {
			s.pinned[number] = append(s.pinned[number], pin{offset, slices.Clone(b)})
		}
	}
}

// Size returns the size that the file had when it was opened.
func (s *Snapshot) Size() int64 { return s.size }

// ReadAt fills p.
func (s *Snapshot) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if err := s.ReadBulk(ctx, p, offset); err != nil {
		return err
	}
	// A record comes before its patches, so any that p has caught is listed by now.
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	for number := offset / pageSize; number*pageSize < offset+int64(len(p)); number++ {
		from := max(number*pageSize, offset)
		part := p[from-offset : min((number+1)*pageSize-offset, int64(len(p)))]
		for _, pinned := range slices.Backward(s.pinned[number]) {
			overlay(part, from, pinned.bytes, pinned.offset)
		}
	}
	return nil
}

// ReadBulk fills p with contents, which are never patched.
func (s *Snapshot) ReadBulk(ctx context.Context, p []byte, offset int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return readPadded(s.file, p, offset) // a writer that closes cuts off its room to grow
}

func (s *Snapshot) catchUp(ctx context.Context) error {
	for ctx.Err() == nil {
		var next [8]byte
		if err := readPadded(s.file, next[:], s.latest.offset); err != nil || wire.Uint(next[:]) == 0 {
			return err
		}
		r, err := readRecord(s.file, recordPlace{int64(wire.Uint(next[:])), s.latest.number + 1})
		if r == nil {
			return err
		}
		for _, c := range r.changes {
			s.pin(c.offset, c.old)
		}
		s.latest = r.recordPlace
	}
	return ctx.Err()
}

// Close closes the file, if that can be closed.
func (s *Snapshot) Close() error {
	if closer, ok := s.file.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
