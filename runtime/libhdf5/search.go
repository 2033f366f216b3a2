//go:build cgo && unix

package libhdf5

import "github.com/hdmfgen/hdmfgen/runtime/driver"

// crowd is how many members make a group one to search last.
const crowd = 128

// search looks for the paths of references' targets, which a file gives only by
// address. It goes no further than it must and resumes where it stopped, so all
// searches together visit each object once.
type search struct {
	round   int
	started bool
	// waiting objects are yet to be looked into, and crowded groups to be listed.
	waiting, crowded []*object
}

// restart makes the next search look afresh for objects that are not known.
func (s *search) restart() { *s = search{round: s.round} }

// locate returns the object at addr, or nil if no path leads there. Targets tend
// to be close to the object that refers to them, so it looks there first.
func (f *file) locate(addr address, near *object) (*object, error) {
	s := &f.search
	if !s.started {
		s.started = true
		s.round++
	}
	for f.byAddress[addr] == nil {
		var err error
		switch {
		case near != nil:
			err = f.lookInto(near)
			near = near.parent
		case len(s.waiting) > 0:
			next := s.waiting[0]
			s.waiting = s.waiting[1:]
			err = f.lookInto(next)
		case len(s.crowded) > 0:
			next := s.crowded[0]
			s.crowded = s.crowded[1:]
			err = f.takeMembers(next, false)
		default:
			return nil, nil
		}
		if err != nil {
			s.restart()
			return nil, err
		}
	}
	return f.byAddress[addr], nil
}

func (f *file) lookInto(o *object) error {
	if o.searched == f.search.round {
		return nil
	}
	o.searched = f.search.round
	if err := f.identify(o); err != nil || o.kind != driver.Group {
		return err
	}
	return f.takeMembers(o, true)
}

func (f *file) takeMembers(o *object, onlySmall bool) error {
	members, listed, err := f.links(o, onlySmall)
	if !listed {
		f.search.crowded = append(f.search.crowded, o)
	}
	for _, m := range members {
		if m.addr != 0 {
			f.search.waiting = append(f.search.waiting, f.adopt(o, m.name, m.addr))
		}
	}
	return err
}
