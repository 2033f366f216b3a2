//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"container/list"
	"errors"
	"io/fs"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// openHandles is how many of a file's objects stay open in libhdf5.
const openHandles = 32

// address is where an object's header is in the file. It identifies the object.
type address uint64

// object is a group, dataset or named type that has been come across.
type object struct {
	addr address
	// parent and name are the hard link by which it was first reached.
	parent *object
	name   string
	// members holds the links of a group that are known so far, all but the hard
	// ones with address 0.
	members map[string]address
	kind    driver.Kind // zero until it has been looked at
	dataset *dataset    // nil until it is needed

	id       C.hid_t
	place    *list.Element // among the open objects, or nil
	searched int           // the round of the search that has taken it up
}

// objects is the part of a file's graph that is known.
type objects struct {
	root      *object
	byAddress map[address]*object
	opened    list.List // least recently used first
}

func (o *object) path() string {
	switch {
	case o.parent == nil:
		return "/"
	case o.parent.parent == nil:
		return "/" + o.name
	}
	return o.parent.path() + "/" + o.name
}

// adopt records a hard link and returns its object.
func (g *objects) adopt(parent *object, name string, addr address) *object {
	if parent != nil {
		if parent.members == nil {
			parent.members = map[string]address{}
		}
		parent.members[name] = addr
	}
	o := g.byAddress[addr]
	if o == nil {
		o = &object{addr: addr, parent: parent, name: name}
		g.byAddress[addr] = o
	}
	return o
}

// dependents calls visit for all that was first reached through the link name
// of parent, members before their group.
func (g *objects) dependents(parent *object, name string, visit func(*object)) {
	o := g.byAddress[parent.members[name]]
	if o == nil || o.parent != parent || o.name != name {
		return
	}
	for member := range o.members {
		g.dependents(o, member, visit)
	}
	visit(o)
}

// handle returns o's identifier, which lasts while few others are asked for.
func (f *file) handle(o *object) (C.hid_t, error) {
	if o.place != nil {
		f.opened.MoveToBack(o.place)
		return o.id, nil
	}
	id := C.hg_open_object(f.id, C.haddr_t(o.addr))
	if id < 0 {
		return 0, lastError()
	}
	switch C.H5Iget_type(id) {
	case C.H5I_GROUP:
		o.kind = driver.Group
	case C.H5I_DATASET:
		o.kind = driver.Dataset
	default:
		o.kind = driver.NamedType
	}
	return id, f.keepOpen(o, id)
}

func (g *objects) keepOpen(o *object, id C.hid_t) error {
	o.id, o.place = id, g.opened.PushBack(o)
	if g.opened.Len() > openHandles {
		return g.closeHandle(g.opened.Front().Value.(*object))
	}
	return nil
}

func (g *objects) closeHandle(o *object) error {
	if o.place == nil {
		return nil
	}
	g.opened.Remove(o.place)
	o.place = nil
	return check(C.H5Oclose(o.id))
}

func (g *objects) closeHandles() (err error) {
	for g.opened.Len() > 0 {
		err = errors.Join(err, g.closeHandle(g.opened.Front().Value.(*object)))
	}
	return err
}

// errIsLink is the error for a soft or external link where an object is needed.
var errIsLink = errors.New("it is a link, not an object")

// member returns the object called name in parent. For a link it returns
// errIsLink, and leaves the details in lib.link.
func (f *file) member(parent *object, name string) (*object, error) {
	if addr := parent.members[name]; addr != 0 {
		if o := f.byAddress[addr]; o != nil {
			return o, nil
		}
		return f.adopt(parent, name, addr), nil
	}
	id, err := f.handle(parent)
	if err != nil {
		return nil, err
	}
	if parent.kind != driver.Group || checkName(name) != nil {
		return nil, fs.ErrNotExist
	}
	switch found := C.hg_link_info(id, lib.text(name), &lib.link); {
	case found < 0:
		return nil, lastError()
	case found == 0:
		return nil, fs.ErrNotExist
	case lib.link._type != C.H5L_TYPE_HARD:
		return nil, errIsLink
	}
	return f.adopt(parent, name, address(lib.link.addr)), nil
}

func checkName(name string) error {
	if name == "" || name == "." || strings.IndexByte(name, 0) >= 0 {
		return errors.New(`a name in HDF5 cannot be empty or ".", or hold a NUL`)
	}
	return nil
}

// find returns the object at path, or errIsLink as member does.
func (f *file) find(path string) (o *object, err error) {
	o = f.root
	for rest := strings.TrimPrefix(path, "/"); rest != "" && err == nil; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		if o, err = f.member(o, name); rest != "" && errors.Is(err, errIsLink) {
			err = fs.ErrNotExist
		}
	}
	return o, err
}

// reach returns the object at path with its identifier.
func (f *file) reach(path string) (*object, C.hid_t, error) {
	o, err := f.find(path)
	if err != nil {
		return nil, 0, err
	}
	id, err := f.handle(o)
	return o, id, err
}

// slot is a name in an open group.
type slot struct {
	parent *object
	id     C.hid_t
	name   string
	cName  *C.char
}

// slot returns the place of path, which is not the root, whether or not it is taken.
func (f *file) slot(path string) (s slot, err error) {
	dir, name := filetree.Split(path)
	if s.parent, s.id, err = f.reach(dir); err != nil {
		return s, err
	}
	if s.parent.kind != driver.Group {
		return s, fs.ErrNotExist
	}
	s.name, s.cName = name, lib.text(name)
	return s, checkName(name)
}

// identify makes sure that o.kind is set.
func (f *file) identify(o *object) (err error) {
	if o.kind == 0 {
		_, err = f.handle(o)
	}
	return err
}

// link is a member of a group. Only a hard one has an address.
type link struct {
	name string
	addr address
}

// links returns the links of the group o in no set order, unless it is a crowd
// and only a small group is wanted.
func (f *file) links(o *object, onlySmall bool) (members []link, listed bool, err error) {
	id, err := f.handle(o)
	if err != nil {
		return nil, false, err
	}
	limit := C.size_t(C.SIZE_MAX)
	if onlySmall {
		limit = crowd
	}
	if status := C.hg_list_links(id, limit, &lib.names); status != 0 {
		return nil, false, check(status)
	}
	members, o.members = make([]link, 0, lib.names.count), make(map[string]address, lib.names.count)
	for name, addr := range listedNames() {
		members, o.members[name] = append(members, link{name, addr}), addr
	}
	return members, true, nil
}
