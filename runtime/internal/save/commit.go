package save

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// stash is a group that holds things on their way in or out of a file. No flush
// stores it: the save that succeeds removes it first.
type stash struct {
	path  string
	count int
	// streams are those that a failed save has read, which may not be possible
	// again. They wait here for the next.
	streams []*graph.Entry
}

// commit carries out a plan in the file that it was made for. It notes how to take
// back each step, since the backend may refuse a later one.
type commit struct {
	*writer
	target *File
	// rootNames are those in the root group. Once they are listed, the program
	// does not see the stash among them.
	rootNames []string
	// moved has the present path of stored things that have been moved.
	moved map[*graph.Entry]string
	// overwritten has the old elements of the datasets that are overwritten.
	overwritten map[*draft]driver.Data
	// undo takes back steps from the last to the first. restore then puts values
	// back, which may hold references by the old paths.
	undo, restore []func(context.Context) error
}

// stage writes to the stash the new datasets whose elements must be read from
// somewhere, and reads the elements that apply will overwrite.
func (c *commit) stage() (err error) {
	if c.rootNames, err = c.file.Root().Names(c.ctx); err != nil {
		return err
	}
	for _, d := range c.drafts {
		if d.overwrite {
			c.overwritten[d], err = d.kept.Contents().All(c.ctx)
		} else if d.kept == nil && d.needsReading() {
			err = c.stageDataset(d)
		}
		if err != nil {
			c.failed = d
			return err
		}
	}
	return cmp.Or(c.approveStreams(), c.ctx.Err())
}

func (c *commit) stageDataset(d *draft) error {
	path, err := c.stashPath(c.ctx)
	if err != nil {
		return err
	}
	err = c.dataset(c.ctx, d, path, filetree.WithoutReferences(&d.node))
	if err != nil || d.lent == nil || d.lent.Stream == nil {
		c.undoMake(path, err)
		d.staged = path
		return err
	}
	d.staged, c.undo = path, append(c.undo, func(ctx context.Context) error {
		n, err := c.dst.Node(ctx, path)
		if err == nil {
			e := c.file.Staged(path, n)
			c.target.stash.streams = append(c.target.stash.streams, e)
			d.store.Attach(ctx, d.lent, graph.Dataset{Entry: e}, n)
		}
		return err
	})
	return nil
}

// needsReading reports whether d is a dataset whose elements are not in memory.
func (d *draft) needsReading() bool {
	if d.node.Kind != driver.Dataset || d.node.Type.Contains(dtype.Reference) {
		return false
	} else if d.contents == nil {
		return true
	}
	_, zeros := d.contents.Source.(array.Zeros)
	return d.contents.Stream != nil || d.contents.Source != nil && !zeros
}

// apply changes the file. It reads no array and loads no object, and cancelling
// no longer stops it.
func (c *commit) apply() error {
	ctx := context.WithoutCancel(c.ctx)
	for _, step := range []func(context.Context) error{c.displace, c.arrange, c.fillReferences, c.amend, c.removeStash} {
		if err := step(ctx); err != nil {
			return c.rollBack(err) // while readers still wait
		}
	}
	return nil
}

func (c *commit) removeStash(ctx context.Context) error {
	if c.target.stash.path == "" {
		return nil
	}
	return c.dst.Remove(ctx, c.target.stash.path)
}

// rollBack takes back all that the commit has done, and returns cause. If that
// fails too, as it may on a full disk, the file stays as it was last flushed, and
// takes no changes until a later save has taken back the rest.
func (c *commit) rollBack(cause error) error {
	slices.Reverse(c.undo)
	steps := slices.Concat(c.undo, c.restore)
	c.undo, c.restore = nil, nil
	if left, err := takeBack(c.ctx, steps); err != nil {
		c.target.notTakenBack = left
		c.file.End(fmt.Errorf("an earlier save failed, and could not be taken back: %w", errors.Join(cause, err)))
	}
	return cause
}

// takeBack runs steps, and returns those from the first that fails.
func takeBack(ctx context.Context, steps []func(context.Context) error) ([]func(context.Context) error, error) {
	for i, step := range steps {
		if err := step(context.WithoutCancel(ctx)); err != nil {
			return steps[i:], err
		}
	}
	return nil, nil
}

// displace moves to the stash whatever must make way.
func (c *commit) displace(ctx context.Context) error {
	for _, d := range c.drafts {
		leaving := d.displaced
		if d.stays && d.retargeted() {
			leaving = []*graph.Entry{d.kept}
		}
		for _, e := range leaving {
			path, err := c.stashPath(ctx)
			if err == nil {
				err = c.move(ctx, c.pathNow(e), path)
			}
			if err != nil {
				return err
			}
			c.moved[e] = path
		}
	}
	return nil
}

// arrange makes or moves all that is not in its place.
func (c *commit) arrange(ctx context.Context) error {
	var objects []filetree.Object
	for _, d := range c.drafts {
		if d.stays && !d.retargeted() {
			continue
		}
		o := filetree.Object{Path: d.path, Node: &d.node, Make: func(n *driver.Node) error {
			err := c.bring(ctx, d, n)
			if err != nil {
				c.failed = d
			}
			return err
		}}
		if d.kept != nil && !d.isLink() {
			o.Node = &driver.Node{Kind: d.node.Kind} // amend sees to its attributes
		}
		objects = append(objects, o)
	}
	return filetree.Build(ctx, c.dst, objects)
}

// bring puts d at its path.
func (c *commit) bring(ctx context.Context, d *draft, n *driver.Node) (err error) {
	switch {
	case d.kept != nil && !d.isLink():
		err = c.move(ctx, c.pathNow(d.kept), d.path)
		c.moved[d.kept] = d.path
		return err
	case d.staged != "":
		return c.move(ctx, d.staged, d.path)
	case n.Kind == driver.Dataset:
		err = c.dataset(ctx, d, d.path, n)
	default:
		err = c.dst.Make(ctx, d.path, n)
	}
	if d.parent.kept != nil {
		c.undoMake(d.path, err)
	}
	return err
}

// amend writes the changes to what is kept.
func (c *commit) amend(ctx context.Context) error {
	for _, d := range c.drafts {
		if !d.changed || d.kept == nil || d.isLink() {
			continue
		}
		if err := c.amendAttrs(ctx, d); err != nil {
			return err
		}
		if err := c.amendContents(ctx, d); err != nil {
			c.failed = d
			return err
		}
	}
	return nil
}

func (c *commit) amendAttrs(ctx context.Context, d *draft) error {
	set, removed := d.attrChanges()
	stored, path := d.kept.Node(), d.kept.Path()
	// One at a time, so that it is known which have been changed.
	change := func(name string, err error) error {
		if old := stored.Attr(name); err == nil && old != nil {
			c.restore = append(c.restore, func(ctx context.Context) error { return c.dst.SetAttrs(ctx, path, []driver.Attr{*old}) })
		} else if err == nil {
			c.undo = append(c.undo, func(ctx context.Context) error { return c.dst.RemoveAttr(ctx, d.path, name) })
		}
		return err
	}
	for i, a := range set {
		if err := change(a.Name, c.dst.SetAttrs(ctx, d.path, set[i:i+1])); err != nil {
			return err
		}
	}
	for _, name := range removed {
		if err := change(name, c.dst.RemoveAttr(ctx, d.path, name)); err != nil {
			return err
		}
	}
	return nil
}

func (c *commit) amendContents(ctx context.Context, d *draft) error {
	shape, path, rows := d.kept.Node().Shape, d.kept.Path(), d.addedRows()
	if rows > 0 {
		if err := c.dst.Resize(ctx, d.path, d.node.Shape); err != nil {
			return err
		}
		c.undo = append(c.undo, func(ctx context.Context) error { return c.dst.Resize(ctx, d.path, shape) })
	}
	switch {
	case d.overwrite:
		err := c.fill(ctx, d, d.path)
		c.restore = append(c.restore, func(ctx context.Context) error { return c.dst.Write(ctx, path, driver.Whole(shape), c.overwritten[d]) })
		return err
	case rows > 0:
		return c.dst.Write(ctx, d.path, d.lent.RowBox(d.lent.Stored, rows), d.contents.Tail)
	}
	return nil
}

func (c *commit) move(ctx context.Context, from, to string) error {
	err := c.dst.Move(ctx, from, to)
	if err == nil {
		c.undo = append(c.undo, func(ctx context.Context) error { return c.dst.Move(ctx, to, from) })
	}
	return err
}

// undoMake notes that something may have been made at path, by a step that ended in err.
func (c *commit) undoMake(path string, err error) {
	if errors.Is(err, fs.ErrExist) {
		return
	}
	c.undo = append(c.undo, func(ctx context.Context) error {
		if err := c.dst.Remove(ctx, path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// pathNow returns the present path of a stored thing.
func (c *commit) pathNow(e *graph.Entry) string {
	if path, ok := c.moved[e]; ok {
		return path
	}
	parent, name := e.Place()
	if parent == nil {
		return e.Path()
	}
	return filetree.Join(c.pathNow(parent), name)
}

// stashPath returns a new name in the stash.
func (c *commit) stashPath(ctx context.Context) (string, error) {
	s := &c.target.stash
	if s.path == "" {
		path := "/hdmfgen-saving"
		for c.byPath[path] != nil || slices.Contains(c.rootNames, path[1:]) {
			path += "-"
		}
		if err := c.dst.Make(ctx, path, &driver.Node{Kind: driver.Group}); err != nil {
			return "", err
		}
		s.path = path
	}
	s.count++
	return filetree.Join(s.path, strconv.Itoa(s.count)), nil
}
