package zarr

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// maxName is the longest name that common file systems take.
const maxName = 255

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
		object, err := meta.New(f.origin, n)
		if err == nil {
			err = f.claim(ctx, at)
		}
		if err == nil {
			f.add(at, &entry{object: object, listed: true})
		}
		return err
	})
}

// add puts a new entry in the tree.
func (f *file) add(at place, e *entry) {
	// Nobody sees a new store, so a name that has never been used needs no staging.
	if _, used := at.group.members[at.name]; at.group.isNew() && at.group.hasHome && !used {
		e.home, e.hasHome = at.group.home+at.name+"/", true
	}
	at.group.setMember(at.name, e)
	f.edited(e)
}

// vacancy returns the place for a new object or link at path.
func (f *file) vacancy(ctx context.Context, path string) (place, error) {
	if _, name := filetree.Split(path); path != "/" && (!meta.IsName(name) || len(name) > maxName) {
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
	return at, f.own(ctx)
}

// claim has Flush remove any keys that lie where an object is to go. Another
// tool may have left chunks there, which would pass for the new array's own.
func (f *file) claim(ctx context.Context, at place) error {
	prefix := at.group.home + at.name + "/"
	if _, vacated := f.vacated[prefix]; vacated || at.group.isNew() {
		return nil
	}
	if f.dir != nil {
		if info, err := f.dir.root.Lstat(path.Clean(prefix)); err == nil && !info.IsDir() {
			return fmt.Errorf("%q is in the way, and is not Zarr's: %w", path.Clean(prefix), fs.ErrExist)
		}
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
	if len(leftovers) > 0 {
		f.vacated[prefix] = nil
	}
	return nil
}

func (f *file) setLink(at place, link *driver.Node) {
	at.group.object.SetLink(at.name, link)
	f.edited(at.group)
}

// detach takes an entry out of the tree.
func (f *file) detach(e *entry) {
	if e.hasHome {
		f.vacated[e.home] = e
	}
	e.parent.setMember(e.name, nil)
	e.parent = nil
}

// forget drops the cached chunks of e and of all below it.
func (e *entry) forget() {
	if e.contents != nil {
		e.contents.Forget()
	}
	for _, member := range e.members {
		if member != nil {
			member.forget()
		}
	}
}

func (f *file) Remove(ctx context.Context, path string) error {
	return f.onTree(ctx, alone, path, func() error {
		at, err := f.find(ctx, path)
		if err != nil {
			return err
		} else if at.group == nil {
			return contract.ErrRoot
		}
		if err := f.own(ctx); err != nil {
			return err
		}
		if at.link != nil {
			f.setLink(at, nil)
			return nil
		}
		f.detach(at.entry)
		at.entry.forget()
		return nil
	})
}

func (f *file) Move(ctx context.Context, from, to string) error {
	return f.onTree(ctx, alone, from, func() error {
		source, err := f.find(ctx, from)
		if err == nil {
			err = contract.Move(from, to)
		}
		if err != nil {
			return err
		}
		target, err := f.vacancy(ctx, to)
		if err == nil && source.link == nil {
			err = f.claim(ctx, target)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", to, err)
		}
		if source.link != nil {
			f.setLink(source, nil)
			f.setLink(target, source.link)
			return nil
		}
		f.detach(source.entry)
		target.group.setMember(target.name, source.entry)
		f.touched[source.entry] = true
		return nil
	})
}
