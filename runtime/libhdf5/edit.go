//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

func (f *file) Make(ctx context.Context, path string, n *driver.Node) error {
	return f.change(ctx, together, "make", path, func() error {
		if path == "/" {
			return fs.ErrExist
		}
		s, err := f.slot(path)
		if err != nil {
			return err
		}
		// A name in use is found out afterwards, which saves most calls a look.
		pristine := f.pristine
		err = f.make(s, n)
		f.pristine = pristine && err != nil
		if err != nil && f.taken(s) {
			return fs.ErrExist
		}
		return err
	})
}

func (f *file) taken(s slot) bool {
	_, err := f.member(s.parent, s.name)
	return err == nil || errors.Is(err, errIsLink)
}

func (f *file) make(s slot, n *driver.Node) (err error) {
	var id C.hid_t
	var d *dataset
	roomy := f.needRoom(n.Attrs)
	switch n.Kind {
	case driver.SoftLink, driver.ExternalLink, driver.HardLink:
		return f.makeLink(s, n)
	case driver.Group:
		id = C.hg_make_group(s.id, s.cName, C.bool(roomy))
		err = check(id)
	case driver.Dataset:
		id, d, err = f.makeDataset(s, n, roomy)
	case driver.NamedType:
		id, err = makeType(s, n)
	default:
		err = fmt.Errorf("there is no kind of object %d", n.Kind)
	}
	if err != nil {
		return err
	}
	if err := check(C.hg_object_info(id, &lib.object)); err != nil {
		C.H5Oclose(id)
		return err
	}
	o := f.adopt(s.parent, s.name, address(lib.object.addr))
	o.kind, o.dataset = n.Kind, d
	if err = f.keepOpen(o, id); err == nil {
		err = f.putAttrs(o, n.Attrs, false)
	}
	if err != nil {
		return errors.Join(err, f.unlink(s))
	}
	return nil
}

func makeType(s slot, n *driver.Node) (C.hid_t, error) {
	t, err := build(n.Type)
	if err == nil {
		t, err = keepUnless(t, check(C.H5Tcommit2(s.id, s.cName, idOf(t), C.H5P_DEFAULT, C.H5P_DEFAULT, C.H5P_DEFAULT)))
	}
	if err != nil {
		return 0, err
	}
	return idOf(t), nil
}

func (f *file) makeLink(s slot, n *driver.Node) error {
	if n.Kind == driver.HardLink {
		_, id, err := f.reach(n.Target)
		if err != nil {
			return fmt.Errorf("%s: %w", n.Target, err)
		}
		if s.id, err = f.handle(s.parent); err != nil {
			return err
		}
		return check(C.H5Olink(id, s.id, s.cName, C.H5P_DEFAULT, C.H5P_DEFAULT))
	}
	if len(n.Attrs) > 0 {
		return contract.ErrLink
	}
	target, err := cName(n.Target)
	if err != nil {
		return err
	}
	if n.Kind == driver.SoftLink {
		return check(C.H5Lcreate_soft(target, s.id, s.cName, C.H5P_DEFAULT, C.H5P_DEFAULT))
	}
	file, err := cName(n.TargetFile)
	if err != nil {
		return err
	}
	if len(s.name)+len(n.TargetFile)+len(n.Target) > message.MaxAttributeSize-32 {
		return errors.New("the names in an external link are limited to 64 KiB")
	}
	return check(C.H5Lcreate_external(file, target, s.id, s.cName, C.H5P_DEFAULT, C.H5P_DEFAULT))
}

// occupied returns the slot of the object or link at path.
func (f *file) occupied(path string) (slot, error) {
	if path == "/" {
		return slot{}, contract.ErrRoot
	}
	if _, err := f.find(path); err != nil && !errors.Is(err, errIsLink) {
		return slot{}, err
	}
	return f.slot(path)
}

// unlink removes a link, and forgets what was reached through it.
func (f *file) unlink(s slot) (err error) {
	f.dependents(s.parent, s.name, func(o *object) {
		err = errors.Join(err, f.closeHandle(o))
		delete(f.byAddress, o.addr)
	})
	delete(s.parent.members, s.name)
	f.search.restart()
	if err == nil {
		s.id, err = f.handle(s.parent)
	}
	if err != nil {
		return err
	}
	return check(C.H5Ldelete(s.id, s.cName, C.H5P_DEFAULT))
}

func (f *file) Remove(ctx context.Context, path string) error {
	return f.runChange(ctx, alone, "remove", path, func() error {
		var views []view
		err := f.locked(func() error {
			s, err := f.occupied(path)
			if err != nil {
				return err
			}
			f.dependents(s.parent, s.name, func(o *object) {
				if o.dataset != nil {
					views = append(views, view{f, o, *o.dataset})
				}
			})
			return nil
		})
		// A dataset lives on if it has another name, so its chunks are saved.
		for i := 0; i < len(views) && err == nil; i++ {
			err = views[i].release(ctx)
		}
		if err != nil {
			return err
		}
		return f.locked(func() error {
			s, err := f.slot(path)
			if err != nil {
				return err
			}
			return f.unlink(s)
		})
	})
}

func (f *file) Move(ctx context.Context, from, to string) error {
	return f.change(ctx, alone, "move", from, func() error {
		src, err := f.occupied(from)
		if err != nil {
			return err
		}
		if err := f.move(src, from, to); err != nil {
			return fmt.Errorf("to %s: %w", to, err)
		}
		return nil
	})
}

func (f *file) move(src slot, from, to string) error {
	if to == "/" {
		return fs.ErrExist
	}
	dst, err := f.slot(to)
	if err != nil {
		return err
	}
	if f.taken(dst) {
		return fs.ErrExist
	}
	for o := dst.parent; o != nil; o = o.parent {
		if o.parent == src.parent && o.name == src.name {
			return errors.New("a group cannot move into itself")
		}
	}
	// H5Lmove crashes on a group that was opened by its address.
	twin := &driver.Node{Kind: driver.HardLink, Target: from}
	if _, err = f.find(from); errors.Is(err, errIsLink) {
		twin, err = f.describeLink(from, lib.link)
	}
	if err == nil {
		err = f.makeLink(dst, twin)
	}
	if err == nil {
		src.id, err = f.handle(src.parent)
	}
	if err == nil {
		err = check(C.H5Ldelete(src.id, src.cName, C.H5P_DEFAULT))
	}
	if err != nil {
		return err
	}
	addr := src.parent.members[src.name]
	if delete(src.parent.members, src.name); addr != 0 {
		if o := f.adopt(dst.parent, dst.name, addr); o.parent == src.parent && o.name == src.name {
			o.parent, o.name = dst.parent, dst.name
		}
	}
	f.search.restart()
	return nil
}
