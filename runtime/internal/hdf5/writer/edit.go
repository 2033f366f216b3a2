package writer

// The methods that make, move and remove objects. Each does all that can be refused
// before it changes a link.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
)

// Make implements driver.File.
func (f *File) Make(ctx context.Context, path string, spec *driver.Node) error {
	return f.call(ctx, "make", path, func() error {
		p, err := f.vacant(ctx, path)
		switch {
		case err != nil:
			return err
		case spec.Kind == driver.HardLink:
			return f.makeHardLink(ctx, p, spec.Target)
		case spec.Kind == driver.SoftLink || spec.Kind == driver.ExternalLink:
			return f.makeLink(ctx, p, spec)
		}
		return f.makeObject(ctx, p, spec)
	})
}

func (f *File) makeObject(ctx context.Context, p place, spec *driver.Node) (err error) {
	n := &node{parent: p.parent, name: p.name, kind: spec.Kind, contents: contents{version: 1}}
	switch spec.Kind {
	case driver.Group:
		n.group = f.newGroup()
	case driver.Dataset:
		n.dataset, err = f.newDataset(ctx, n, spec)
	case driver.NamedType:
		var t *storedType
		if t, err = f.typeFor(&spec.Type); err == nil {
			n.messages = []message.Message{t.message()}
		}
	default:
		err = fmt.Errorf("there is no kind of object %d", spec.Kind)
	}
	if err != nil {
		return err
	}
	ready, err := f.encodeAttrs(ctx, spec.Attrs)
	if err == nil {
		n.addr, err = f.newStub()
	}
	if err == nil {
		err = f.addLink(ctx, p.parent, message.Link{Name: p.name, Addr: n.addr})
	}
	if err != nil {
		return err
	}
	n.attributes = new(attributes)
	f.putAttrs(n, ready)
	f.adoptNew(n)
	return nil
}

func (f *File) makeHardLink(ctx context.Context, p place, target string) error {
	n, _, err := f.lookUp(ctx, target)
	if err != nil {
		return fmt.Errorf("%s: %w", target, err)
	} else if err := f.addLink(ctx, p.parent, message.Link{Name: p.name, Addr: n.addr}); err != nil {
		return err
	}
	n.links++
	f.touch(n)
	return nil
}

func (f *File) makeLink(ctx context.Context, p place, spec *driver.Node) error {
	l := message.Link{Name: p.name, Kind: message.Soft, Target: spec.Target}
	if spec.Kind == driver.ExternalLink {
		l.Kind, l.File = message.External, spec.TargetFile
	}
	if len(spec.Attrs) > 0 {
		return contract.ErrLink
	} else if l.Target == "" || l.Kind == message.External && l.File == "" || strings.Contains(l.Target+l.File, "\x00") {
		return errors.New("the target of a link cannot be empty, or hold a NUL")
	}
	return f.addLink(ctx, p.parent, l)
}

// Move implements driver.File.
func (f *File) Move(ctx context.Context, from, to string) error {
	return f.call(ctx, "move", from, func() error {
		src, err := f.occupied(ctx, from)
		if err != nil {
			return err
		} else if err := f.move(ctx, src, from, to); err != nil {
			return fmt.Errorf("to %s: %w", to, err)
		}
		return nil
	})
}

func (f *File) move(ctx context.Context, src place, from, to string) error {
	dst, err := f.vacant(ctx, to)
	if err != nil {
		return err
	}
	l := src.link
	var n *node
	if l.Kind == message.Hard {
		n = f.adopt(src.parent, l)
	} else if l.Kind == message.Soft && src.parent != dst.parent {
		described, err := reader.LinkNode(from, l) // a relative target would come to mean another
		if err != nil {
			return err
		}
		l.Target = described.Target
	}
	for above := dst.parent; above != nil; above = above.parent {
		if above == n || contract.Within(to, from) {
			return errors.New("a group cannot move into itself")
		}
	}
	l.Name, dst.link = dst.name, l
	if err := f.addLink(ctx, dst.parent, l); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := f.removeLink(ctx, src); err != nil {
		return errors.Join(err, f.removeLink(ctx, dst))
	}
	src.parent.moved, dst.parent.moved = true, true
	if n != nil && n.parent == src.parent && n.name == src.name {
		n.parent, n.name = dst.parent, dst.name
	}
	return nil
}

// Remove implements driver.File.
func (f *File) Remove(ctx context.Context, path string) error {
	return f.call(ctx, "remove", path, func() error {
		p, err := f.occupied(ctx, path)
		if err == nil {
			err = f.removeLink(ctx, p)
		}
		if err == nil {
			f.unlink(context.WithoutCancel(ctx), p.parent, p.link)
		}
		return err
	})
}

// unlink accounts for a link that is gone, and frees its object if that has no
// other. What cannot be read stays where it is, and only wastes space.
func (f *File) unlink(ctx context.Context, parent *node, l message.Link) {
	if l.Kind != message.Hard {
		return
	}
	n := f.adopt(parent, l)
	wasPath := n.parent == parent && n.name == l.Name
	if wasPath {
		n.parent = nil
	}
	if f.load(ctx, n) != nil || n.links == 0 || n == f.root && n.links == 1 {
		return
	}
	n.links--
	if n.links > 0 {
		f.touch(n)
		if wasPath {
			f.searchAgain()
		}
		return
	}
	if links, err := f.linksOf(ctx, n); err == nil {
		for _, member := range links {
			f.unlink(ctx, n, member)
		}
		if n.group.symbols != nil {
			n.group.symbols.Discard(ctx)
		}
	} else if d, err := f.datasetOf(ctx, n); err == nil {
		d.discard(ctx)
	}
	f.discardAttrs(n)
	if n.saved != nil {
		f.release(n.saved, nil)
		f.removed = append(f.removed, n.addr)
	}
	delete(f.nodes, n.addr)
	n.group, n.dataset, n.attributes, n.saved, n.messages = nil, nil, nil, nil, nil
}
