package writer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/object"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// node is a group, dataset or named type that has been come across.
type node struct {
	addr wire.Addr
	// parent and name are a hard link to it. parent is nil while none is known.
	parent *node
	name   string

	// kind is 0 until the header has been read. The messages in contents lag behind
	// the attributes, group and dataset until a Flush settles them.
	kind driver.Kind
	contents
	// saved is nil until the object has been part of a Save.
	saved *saved
	// Each of these is nil until it is needed.
	attributes *attributes
	group      *group
	dataset    *dataset

	changed bool
	// moved says that a link has moved to or from the group since the last Save.
	moved bool
	// searched says that the members of the group are all in graph.nodes.
	searched bool
}

// graph is the part of a file that is known.
type graph struct {
	root  *node
	nodes map[wire.Addr]*node
	// unsearched is where the search for the target of a reference goes on.
	unsearched []*node
	// extension is that of the superblock, if the first Save must change it.
	extension *node
	// virtual is the last Save, once a virtual dataset has been read from it.
	virtual *reader.File
}

// errIsLink is the error for a soft or external link where an object is needed.
var errIsLink = errors.New("it is a link, not an object")

func (n *node) path() string {
	var names []string
	for ; n.parent != nil; n = n.parent {
		names = append(names, n.name)
	}
	slices.Reverse(names)
	return "/" + strings.Join(names, "/")
}

// hasPath reports whether the parents of n lead to the root.
func (g *graph) hasPath(n *node) bool {
	for n.parent != nil {
		n = n.parent
	}
	return n == g.root
}

// adopt returns the object that a hard link leads to.
func (g *graph) adopt(parent *node, l message.Link) *node {
	n := g.nodes[l.Addr]
	if n == nil {
		n = &node{addr: l.Addr}
		g.nodes[l.Addr] = n
	} else if n.parent == parent || g.hasPath(n) || !g.hasPath(parent) {
		return n
	}
	n.parent, n.name = parent, l.Name
	g.unsearched = append(g.unsearched, n)
	return n
}

// adoptNew takes in an object that has been made, and is about to get its first link.
func (f *File) adoptNew(n *node) {
	n.links, n.searched, f.nodes[n.addr] = 1, true, n
	f.touch(n)
}

// touch notes that n has changed.
func (f *File) touch(n *node) {
	if f.extension != nil {
		f.changed, f.extension = append(f.changed, f.extension), nil
	}
	if !n.changed {
		n.changed, f.changed = true, append(f.changed, n)
	}
}

// load reads the header of n, unless that has been done.
func (f *File) load(ctx context.Context, n *node) error {
	if n.kind != 0 {
		return nil
	}
	h, err := f.readHeader(ctx, n)
	if err == nil {
		n.kind, err = f.stored.File().Kind(h)
	}
	return err
}

func (f *File) readHeader(ctx context.Context, n *node) (*object.Header, error) {
	h := new(object.Header)
	if err := f.stored.File().ReadHeader(ctx, n.addr, h); err != nil {
		return nil, err
	}
	n.contents = contents{version: version(h.Version), links: max(h.Links, 1)}
	for _, m := range h.Messages {
		switch m.Type {
		case message.TypeContinuation, message.TypeLinkCount:
			continue
		case message.TypeAttributeInfo:
			// Our headers have no creation order, so this must not promise one.
			c := m.Cursor(f.bytes())
			m.Body = message.DecodeAttributeInfo(&c).Encode()
			if c.Err != nil {
				return nil, c.Err
			}
		default:
			m.Body = slices.Clone(m.Body) // or it would hold on to a whole page
		}
		n.messages = append(n.messages, m)
	}
	n.saved = &saved{contents: n.contents, block: wire.Undefined}
	return h, nil
}

func (n *node) header() *object.Header { return &object.Header{Addr: n.addr, Messages: n.messages} }

// place is a name in a group, and the link that has it. That has no name if none does.
type place struct {
	parent *node
	name   string
	link   message.Link
}

// placeOf returns the place of a path that is not the root.
func (f *File) placeOf(ctx context.Context, path string) (p place, err error) {
	p.parent = f.root
	for rest := strings.TrimPrefix(path, "/"); ; p.parent = f.adopt(p.parent, p.link) {
		g, err := f.groupOf(ctx, p.parent)
		if errors.Is(err, contract.ErrNotGroup) {
			return p, fs.ErrNotExist
		} else if err != nil {
			return p, err
		}
		var more bool
		p.name, rest, more = strings.Cut(rest, "/")
		if p.link, err = g.find(ctx, p.name); err != nil || !more {
			return p, err
		} else if p.link.Name == "" || p.link.Kind != message.Hard {
			return p, fs.ErrNotExist
		}
	}
}

// occupied is placeOf for a name that must be in use.
func (f *File) occupied(ctx context.Context, path string) (place, error) {
	if path == "/" {
		return place{}, contract.ErrRoot
	}
	p, err := f.placeOf(ctx, path)
	if err == nil && p.link.Name == "" {
		err = fs.ErrNotExist
	}
	return p, err
}

// vacant is placeOf for a name that is to be taken.
func (f *File) vacant(ctx context.Context, path string) (place, error) {
	if path == "/" {
		return place{}, fs.ErrExist
	}
	p, err := f.placeOf(ctx, path)
	switch {
	case err != nil:
	case p.link.Name != "":
		err = fs.ErrExist
	case p.name == "" || p.name == "." || strings.IndexByte(p.name, 0) >= 0:
		err = errors.New(`a name in HDF5 cannot be empty or ".", or hold a NUL`)
	}
	return p, err
}

// lookUp returns the object at path, or errIsLink with the link.
func (f *File) lookUp(ctx context.Context, path string) (*node, message.Link, error) {
	if path == "/" {
		return f.root, message.Link{}, nil
	}
	p, err := f.occupied(ctx, path)
	if err != nil {
		return nil, p.link, err
	} else if p.link.Kind != message.Hard {
		return nil, p.link, errIsLink
	}
	n := f.adopt(p.parent, p.link)
	return n, p.link, f.load(ctx, n)
}

// follow is lookUp through soft links, since a reference can only hold an object.
func (f *File) follow(ctx context.Context, path string) (*node, error) {
	const maxLinks = 16 // as in libhdf5
	for range maxLinks {
		n, l, err := f.lookUp(ctx, path)
		if !errors.Is(err, errIsLink) || l.Kind != message.Soft {
			return n, err
		}
		described, err := reader.LinkNode(path, l)
		if err != nil {
			return nil, err
		}
		path = described.Target
	}
	return nil, fmt.Errorf("more than %d soft links follow each other", maxLinks)
}

// referrer finds the targets of the references that one object holds.
type referrer struct {
	*File
	owner *node
}

// PathOf looks beside the owner first. It resumes where it stopped, so all
// searches together visit each object once.
func (r referrer) PathOf(ctx context.Context, addr wire.Addr) (string, error) {
	for near := r.owner; ; {
		if n := r.nodes[addr]; n != nil && r.hasPath(n) {
			return n.path(), nil
		} else if near != nil {
			if err := r.search(ctx, near); err != nil {
				return "", err
			}
			near = near.parent
		} else if len(r.unsearched) == 0 {
			return driver.Dangling, nil
		} else if err := r.search(ctx, r.unsearched[0]); err != nil {
			return "", err
		} else {
			r.unsearched = r.unsearched[1:]
		}
	}
}

func (f *File) search(ctx context.Context, n *node) error {
	if n.searched || !f.hasPath(n) {
		return nil
	}
	links, err := f.linksOf(ctx, n)
	if err != nil && !errors.Is(err, contract.ErrNotGroup) {
		return err
	}
	for _, l := range links {
		if l.Kind != message.Hard {
			continue
		}
		if member := f.adopt(n, l); !member.searched {
			f.unsearched = append(f.unsearched, member)
		}
	}
	n.searched = true
	return nil
}

// searchAgain follows the loss of the known link to an object that has others.
func (g *graph) searchAgain() {
	for _, n := range g.nodes {
		n.searched = false
	}
	g.unsearched = []*node{g.root}
}
