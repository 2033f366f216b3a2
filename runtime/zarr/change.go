package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// maxName is the longest name that common file systems take.
const maxName = 255

var errRoot = errors.New("the root cannot be moved or removed")

func (f *file) Make(ctx context.Context, path string, n *driver.Node) error {
	return f.onTree(ctx, writing, path, func() error {
		at, err := f.vacancy(ctx, path)
		if err != nil {
			return err
		}
		if n.Kind == driver.SoftLink || n.Kind == driver.ExternalLink || n.Kind == driver.HardLink {
			f.setLink(at, n)
			return nil
		}
		e, err := f.newEntry(prefixOf(path), n)
		if err == nil {
			err = f.claim(ctx, at, e.home)
		}
		if err != nil {
			return err
		}
		if e.object.Array != nil && f.isDoomed(e.home) {
			e.home = f.scratch()
		}
		at.group.setMember(at.name, e)
		f.touch(e)
		return nil
	})
}

func (f *file) newEntry(prefix string, n *driver.Node) (*entry, error) {
	object, err := meta.New(f.origin, n)
	return &entry{object: object, home: prefix, listed: true, fresh: true, dirty: true}, err
}

// vacancy returns the place for a new object or link at path.
func (f *file) vacancy(ctx context.Context, path string) (place, error) {
	if name := path[strings.LastIndexByte(path, '/')+1:]; path != "/" && (!meta.IsName(name) || len(name) > maxName) {
		return place{}, fmt.Errorf("a Zarr store cannot have an object named %.60q", name)
	}
	at, err := f.find(ctx, path)
	switch {
	case err == nil:
		return at, fs.ErrExist
	case at.group == nil:
		return at, err
	case strings.Count(path, "/") > maxDepth:
		return at, errTooDeep
	}
	return at, nil
}

// claim makes sure that no keys lie where a new object is to go. A process that
// was killed leaves chunks behind, which would pass for the new array's own.
func (f *file) claim(ctx context.Context, at place, prefix string) error {
	if at.group.fresh || f.isDoomed(prefix) {
		return nil
	}
	leftovers, err := keysUnder(ctx, f.store, prefix)
	if err != nil {
		return err
	}
	for _, key := range leftovers {
		name := path.Base(key.Name)
		if strings.Trim(name, "c.0123456789") != "" && !meta.IsDocument(name) && !strings.HasPrefix(name, meta.OwnPrefix) {
			return fmt.Errorf("%q is in the way, and is not Zarr's: %w", prefix+key.Name, fs.ErrExist)
		}
	}
	f.unflushed = append(f.unflushed, prefix)
	return removeAll(ctx, f.store, prefix)
}

// scratch returns an unused prefix, for chunks that cannot yet be at their path.
func (f *file) scratch() string {
	prefix := uniqueName() + "/"
	f.doomed[prefix], f.unflushed = true, append(f.unflushed, prefix)
	return prefix
}

// isDoomed reports whether Flush is going to delete the keys at prefix.
func (f *file) isDoomed(prefix string) bool {
	for end := range len(prefix) {
		if prefix[end] == '/' && f.doomed[prefix[:end+1]] {
			return true
		}
	}
	return false
}

func (f *file) setLink(at place, link *driver.Node) {
	at.group.object.SetLink(at.name, link)
	f.touch(at.group)
}

// detach takes an object or a link out of the tree, and returns all that goes
// with it.
func (f *file) detach(ctx context.Context, at place, path string) ([]placed, error) {
	if at.link != nil {
		f.setLink(at, nil)
		return nil, nil
	}
	all, err := f.subtree(ctx, placed{at.entry, prefixOf(path)})
	if err != nil {
		return nil, err
	}
	at.group.setMember(at.name, nil)
	f.doomed[prefixOf(path)], f.changed = true, true
	return all, nil
}

func (f *file) Remove(ctx context.Context, path string) error {
	return f.onTree(ctx, alone, path, func() error {
		at, err := f.find(ctx, path)
		if err != nil {
			return err
		} else if at.group == nil {
			return errRoot
		}
		removed, err := f.detach(ctx, at, path)
		for _, e := range removed {
			if e.contents != nil {
				e.contents.Forget()
			}
		}
		return err
	})
}

func (f *file) Move(ctx context.Context, from, to string) error {
	return f.onTree(ctx, alone, from, func() error {
		source, err := f.find(ctx, from)
		switch {
		case err != nil:
			return err
		case source.group == nil:
			return errRoot
		case strings.HasPrefix(to, from+"/"):
			return fmt.Errorf("it cannot move into itself, to %s", to)
		}
		target, err := f.vacancy(ctx, to)
		if err == nil && source.link == nil {
			err = f.claim(ctx, target, prefixOf(to))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", to, err)
		}
		moved, err := f.detach(ctx, source, from)
		if err != nil {
			return err
		}
		if source.link != nil {
			f.setLink(target, source.link)
		}
		for _, e := range moved {
			e.fresh, e.dirty = true, true
		}
		target.group.setMember(target.name, source.entry)
		return nil
	})
}
