package reader

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// search looks for the paths of references' targets, which a file gives only by
// address. It goes no further than it must and resumes where it stopped, so all
// searches together visit each object once.
type search struct {
	// paths has the answer for each wire.Addr that has been asked for.
	paths sync.Map
	// turn is a lock over the rest, for which a caller need not wait past its context.
	turn chan struct{}

	known    map[wire.Addr]*entry
	lookedIn map[wire.Addr]bool
	// waiting objects are yet to be looked into, and crowded groups to be listed.
	waiting, crowded []*entry
	// damage is the first that has hidden a part of the file.
	damage error
}

func (f *File) decoder(e *entry) element.Decoder {
	return element.Decoder{File: f.stored.File, Heap: f.heap, Paths: e, Owner: e.Addr}
}

// PathOf finds the target of a reference that e holds.
func (e *entry) PathOf(ctx context.Context, addr wire.Addr) (string, error) {
	s := &e.file.search
	if path, ok := s.paths.Load(addr); ok {
		return path.(string), nil
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	target, err := e.file.locate(ctx, addr, e)
	if target == nil {
		return driver.Dangling, err
	}
	path := target.path()
	s.paths.Store(addr, path)
	return path, nil
}

// locate returns the object at addr, or nil if no path leads there. Targets tend
// to be close to the object that refers to them, so it looks there first.
func (f *File) locate(ctx context.Context, addr wire.Addr, near *entry) (*entry, error) {
	s := &f.search
	if s.known == nil {
		s.known, s.lookedIn = map[wire.Addr]*entry{f.root.Addr: &f.root}, map[wire.Addr]bool{}
	}
	// An object leaves its queue only when that step has worked, so that a search
	// which was cancelled can go on.
	for s.known[addr] == nil {
		switch {
		case near != nil:
			if err := f.lookInto(ctx, near); err != nil {
				return nil, err
			}
			s.known[near.Addr] = cmp.Or(s.known[near.Addr], near)
			near = near.parent
		case len(s.waiting) > 0:
			if err := f.lookInto(ctx, s.waiting[0]); err != nil {
				return nil, err
			}
			s.waiting = s.waiting[1:]
		case len(s.crowded) > 0:
			if err := s.take(f.list(ctx, s.crowded[0])); err != nil {
				return nil, err
			}
			s.crowded = s.crowded[1:]
		default:
			return nil, s.damage
		}
	}
	return s.known[addr], nil
}

func (f *File) lookInto(ctx context.Context, e *entry) error {
	s := &f.search
	if s.lookedIn[e.Addr] {
		return nil
	}
	switch m, err := f.membersOf(ctx, e); {
	case err != nil:
		if err := s.take(nil, err); err != nil {
			return err
		}
	case m.crowd != nil || len(m.all) > smallGroup:
		s.crowded = append(s.crowded, e)
	default:
		s.add(m.all)
	}
	s.lookedIn[e.Addr] = true
	return nil
}

// smallGroup is the most members of a group that is searched in its turn.
const smallGroup = 256

// take adds the members of a group. It returns err if trying again could help.
func (s *search) take(all []entry, err error) error {
	_, damaged := errors.AsType[*wire.Damage](err)
	switch {
	case err == nil:
		s.add(all)
	case errors.Is(err, contract.ErrNotGroup):
	case !damaged && !errors.Is(err, errors.ErrUnsupported):
		return err
	case s.damage == nil:
		s.damage = err
	}
	return nil
}

func (s *search) add(all []entry) {
	for i := range all {
		if e := &all[i]; e.Kind == message.Hard && s.known[e.Addr] == nil {
			s.known[e.Addr], s.waiting = e, append(s.waiting, e)
		}
	}
}
