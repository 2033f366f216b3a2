package reader

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/object"
)

// entry is a path of the file that has been come across: a link, and what has
// been learnt of the object that it leads to.
type entry struct {
	message.Link
	file    *File
	parent  *entry
	members atomic.Pointer[members]
	dataset atomic.Pointer[dataset]
}

// members is the entries in a group.
type members struct {
	// all has every one, sorted by name, unless this is a crowd.
	all []entry
	// byName indexes all, if it was a crowd.
	byName map[string]*entry
	// crowd is a group that is large and has not been listed.
	crowd *crowd
}

type crowd struct {
	object.Group
	// found has the *entry for each name that has been asked for.
	found sync.Map
}

func (e *entry) path() string {
	var names []string
	for ; e.parent != nil; e = e.parent {
		names = append(names, e.Name)
	}
	slices.Reverse(names)
	return "/" + strings.Join(names, "/")
}

// find returns the entry at path.
func (f *File) find(ctx context.Context, path string) (*entry, error) {
	e, err := &f.root, f.usable(ctx)
	for rest := strings.TrimPrefix(path, "/"); rest != "" && err == nil; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		e, err = f.member(ctx, e, name)
	}
	return e, err
}

func (f *File) member(ctx context.Context, parent *entry, name string) (*entry, error) {
	m, err := f.membersOf(ctx, parent)
	switch {
	case err != nil && errors.Is(err, contract.ErrNotGroup):
	case err != nil:
		return nil, err
	case m.crowd != nil:
		return m.crowd.find(ctx, parent, name)
	case m.byName != nil:
		if e := m.byName[name]; e != nil {
			return e, nil
		}
	default:
		if i := sort.Search(len(m.all), func(i int) bool { return m.all[i].Name >= name }); i < len(m.all) && m.all[i].Name == name {
			return &m.all[i], nil
		}
	}
	return nil, fs.ErrNotExist
}

func (c *crowd) find(ctx context.Context, parent *entry, name string) (*entry, error) {
	found, ok := c.found.Load(name)
	if !ok {
		link, err := c.Find(ctx, name)
		if err != nil {
			return nil, err
		} else if link.Name == "" {
			return nil, fs.ErrNotExist
		}
		found, _ = c.found.LoadOrStore(link.Name, &entry{Link: link, file: parent.file, parent: parent})
	}
	return found.(*entry), nil
}

// membersOf returns the members of a group. It lists them unless they are a crowd.
func (f *File) membersOf(ctx context.Context, e *entry) (*members, error) {
	if m := e.members.Load(); m != nil {
		return m, nil
	} else if e.Kind != message.Hard {
		return nil, contract.ErrNotGroup
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	if kind, err := f.readHeader(ctx, e, &s.header); err != nil {
		return nil, err
	} else if kind != driver.Group {
		return nil, contract.ErrNotGroup
	}
	group, err := f.stored.Group(ctx, &s.header)
	if err != nil {
		return nil, err
	}
	m := new(members)
	if group.Crowded() {
		m.crowd = &crowd{Group: group}
	} else if m.all, err = f.entries(ctx, e, group, s); err != nil {
		return nil, err
	}
	e.members.CompareAndSwap(nil, m)
	return e.members.Load(), nil
}

func (f *File) readHeader(ctx context.Context, e *entry, h *object.Header) (driver.Kind, error) {
	if err := f.stored.ReadHeader(ctx, e.Addr, h); err != nil {
		return 0, err
	}
	return f.stored.Kind(h)
}

func (f *File) entries(ctx context.Context, parent *entry, group object.Group, s *scratch) (all []entry, err error) {
	if s.links, err = f.stored.Links(ctx, group, parent.Addr, s.links); err != nil {
		return nil, err
	}
	all = make([]entry, len(s.links))
	for i := range all {
		all[i].Link, all[i].file, all[i].parent = s.links[i], f, parent
	}
	return all, nil
}

// list returns every member of a group.
func (f *File) list(ctx context.Context, e *entry) ([]entry, error) {
	m, err := f.membersOf(ctx, e)
	if err != nil {
		return nil, err
	} else if m.crowd == nil {
		return m.all, nil
	}
	all, err := f.entries(ctx, e, m.crowd.Group, new(scratch))
	if err != nil {
		return nil, err
	}
	listed := &members{all: all, byName: make(map[string]*entry, len(all))}
	for i := range all {
		listed.byName[all[i].Name] = &all[i]
	}
	e.members.CompareAndSwap(m, listed)
	return e.members.Load().all, nil
}

// List implements driver.Reader.
func (f *File) List(ctx context.Context, path string) ([]string, error) {
	var all []entry
	e, err := f.find(ctx, path)
	if err == nil {
		all, err = f.list(ctx, e)
	}
	if err != nil {
		return nil, contract.PathError("list", path, err)
	}
	names := make([]string, len(all))
	for i := range all {
		names[i] = all[i].Name
	}
	return names, nil
}
