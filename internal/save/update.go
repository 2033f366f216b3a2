package save

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// updater carries out a plan in the file that it was read from.
type updater struct {
	*writer
	// stash is a group for things on their way to a new place, once it is made.
	stash   string
	stashed int
	// moved has the present path of stored things that have been moved.
	moved map[*graph.Entry]string
}

// prepare writes aside what can fail for reasons outside the file, such as a
// stream or a cancelled copy, and takes it back if it does.
func (u *updater) prepare() error {
	err := u.stage()
	if err != nil {
		if undo := u.dropStash(context.WithoutCancel(u.ctx)); undo != nil {
			u.file.Break(fmt.Errorf("an earlier save failed: %w", undo))
		}
	}
	return err
}

// commit changes the file. It reads no array, and loads no object.
func (u *updater) commit() error {
	ctx := context.WithoutCancel(u.ctx)
	for _, step := range []func(context.Context) error{u.displace, u.arrange, u.amend, u.dropStash, u.dst.Flush} {
		if err := step(ctx); err != nil {
			u.file.Break(fmt.Errorf("an earlier save failed: %w", err))
			return err
		}
	}
	return nil
}

func (u *updater) stage() error {
	for _, it := range u.items {
		if it.kept != nil || it.node.Kind != driver.Dataset || it.node.Type.Contains(dtype.Reference) || !it.needsReading() {
			continue
		}
		path, err := u.stashPath(u.ctx)
		if err == nil {
			err = u.make(u.ctx, it, path)
		}
		if err != nil {
			return err
		}
		it.staged = path
	}
	return errors.Join(u.recheck(), u.ctx.Err())
}

// needsReading reports whether a dataset's elements are anywhere but in memory.
func (it *item) needsReading() bool {
	if it.contents == nil {
		return true
	}
	_, zeros := it.contents.Source.(array.Zeros)
	return it.contents.Stream != nil || it.contents.Source != nil && !zeros
}

// stashPath returns a new name in the stash.
func (u *updater) stashPath(ctx context.Context) (string, error) {
	if u.stash == "" {
		names, err := u.file.Root().Names(ctx)
		if err != nil {
			return "", err
		}
		name := "hdmfgen-saving"
		for slices.Contains(names, name) || u.root.edge(name) != nil {
			name += "-"
		}
		if err := u.dst.Make(ctx, "/"+name, &driver.Node{Kind: driver.Group}); err != nil {
			return "", err
		}
		u.stash = "/" + name
	}
	u.stashed++
	return filetree.Join(u.stash, strconv.Itoa(u.stashed)), nil
}

func (u *updater) dropStash(ctx context.Context) error {
	if u.stash == "" {
		return nil
	}
	return u.dst.Remove(ctx, u.stash)
}

// now returns the present path of a stored thing.
func (u *updater) now(e *graph.Entry) string {
	if path, ok := u.moved[e]; ok {
		return path
	}
	parent, name := e.Place()
	if parent == nil {
		return "/"
	}
	return filetree.Join(u.now(parent), name)
}

// displace clears the names that must make way. What is still needed, or has
// something inside that is, goes to the stash.
func (u *updater) displace(ctx context.Context) error {
	needed := map[*graph.Entry]bool{}
	for _, it := range u.items {
		for e := it.kept; !it.stays && e != nil && !needed[e]; e, _ = e.Place() {
			needed[e] = true
		}
	}
	for _, it := range u.items {
		for _, name := range it.displaced {
			path, e := filetree.Join(u.now(it.kept), name), it.kept.Peek(name)
			if !needed[e] {
				if err := u.dst.Remove(ctx, path); err != nil {
					return err
				}
				continue
			}
			aside, err := u.stashPath(ctx)
			if err == nil {
				err = u.dst.Move(ctx, path, aside)
			}
			if u.moved[e] = aside; err != nil {
				return err
			}
		}
	}
	return nil
}

// arrange puts every item in its place.
func (u *updater) arrange(ctx context.Context) error {
	for _, hardLinks := range []bool{false, true} {
		for _, it := range u.items {
			if it.stub || hardLinks != (it.node.Kind == driver.HardLink) {
				continue
			}
			var err error
			switch {
			case it.stays && it.retargeted():
				err = errors.Join(u.dst.Remove(ctx, it.path), u.make(ctx, it, it.path))
			case it.stays:
			case it.kept != nil:
				err = u.dst.Move(ctx, u.now(it.kept), it.path)
				u.moved[it.kept] = it.path
			case it.staged != "":
				err = u.dst.Move(ctx, it.staged, it.path)
			default:
				err = u.make(ctx, it, it.path)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// amend writes references, and the changes to what was kept.
func (u *updater) amend(ctx context.Context) error {
	for _, it := range u.items {
		var err error
		if it.dirty && it.kept == nil {
			err = u.refer(ctx, it)
		} else if it.dirty {
			err = u.amendKept(ctx, it)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *updater) amendKept(ctx context.Context, it *item) error {
	set, removed := it.attrChanges()
	for _, name := range removed {
		if err := u.dst.RemoveAttr(ctx, it.path, name); err != nil {
			return err
		}
	}
	if len(set) > 0 {
		if err := u.dst.SetAttrs(ctx, it.path, set); err != nil {
			return err
		}
	}
	if !it.overwrite {
		return it.extend(ctx)
	}
	if it.addedRows() > 0 {
		if err := u.dst.Resize(ctx, it.path, it.node.Shape); err != nil {
			return err
		}
	}
	return u.fill(ctx, it, it.path)
}

// extend adds to a kept dataset the rows that were still in memory.
func (it *item) extend(ctx context.Context) error {
	if rows := it.addedRows(); rows > 0 {
		return it.kept.Extend(ctx, it.path, it.was.RowBox(it.was.Stored, rows), it.contents.Tail)
	}
	return nil
}

// rescue stores only the rows that were appended to arrays in the file. It
// leaves out a table unless that is valid and has nothing else to store.
func (p *plan) rescue(found []check.Finding) error {
	unsound := map[*item]bool{}
	mark := func(it *item) {
		for ; it != nil; it = it.parent {
			unsound[it] = true
		}
	}
	for _, f := range found {
		parent, _ := filetree.Split(f.Path)
		if !f.Warning {
			mark(p.byPath[f.Path])
			mark(p.byPath[parent])
		}
	}
	for _, it := range p.items {
		if it.dirty && (!it.stays || it.overwrite || len(it.stale) > 0) {
			mark(it)
		}
	}
	ctx, grown := context.WithoutCancel(p.ctx), p.file.Grown()
	for _, it := range p.items {
		sound := it.stays && !it.stub && !it.overwrite && len(it.stale) == 0 && it.kept.Path() == it.path
		for outer := it.parent; sound && outer != nil; outer = outer.parent {
			sound = !unsound[outer] || !isTable(&outer.node)
		}
		if sound {
			delete(grown, it.kept)
			if err := it.extend(ctx); err != nil {
				return err
			}
		}
	}
	// A column of a table that is left out may have written some rows already.
	for e, shape := range grown {
		if parent, _ := e.Place(); isTable(parent.Node()) {
			if err := p.file.Driver.Resize(ctx, e.Path(), shape); err != nil {
				return err
			}
		}
	}
	return p.file.Driver.Flush(ctx)
}

func isTable(n *driver.Node) bool { return n.Attr("colnames") != nil }
