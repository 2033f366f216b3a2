package filetree

import (
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// CopyOptions adjusts Copy.
type CopyOptions struct {
	// Adjust, if not nil, may change a copy of each group's or dataset's Node
	// before it is made. It replaces slices and does not write to them, and a
	// dataset's new Type must hold the same bytes.
	Adjust func(path string, n *driver.Node)
	// Progress, if not nil, is told how many bytes of contents have been copied.
	Progress func(done, total int64)
}

// Copy copies all of src into dst, which is new, and leaves flushing to the
// caller. It makes every object first, so that references find their targets.
func Copy(ctx context.Context, dst driver.File, src driver.Reader, o CopyOptions) error {
	c := &copier{CopyOptions: o, dst: dst, src: src, firstName: map[string]string{}, targets: map[string]string{}}
	if err := c.make(ctx, "/"); err != nil {
		return err
	}
	for _, p := range c.referring {
		for i, a := range p.node.Attrs {
			var err error
			if p.node.Attrs[i].Data, err = c.retarget(ctx, a.Type, a.Data); err != nil {
				return fmt.Errorf("%s@%s: %w", p.path, a.Name, err)
			}
		}
		if err := dst.SetAttrs(ctx, p.path, p.node.Attrs); err != nil {
			return err
		}
	}
	var done int64
	progress := func(bytes int64) {
		if done += bytes; o.Progress != nil {
			o.Progress(done, c.total)
		}
	}
	for _, p := range c.datasets {
		from := src
		if p.node.Type.Contains(dtype.Reference) {
			from = retargeted{src, c, p.node.Type}
		}
		if err := CopyContents(ctx, dst, p.path, from, p.path, p.node, progress); err != nil {
			return err
		}
	}
	return ctx.Err()
}

type copier struct {
	CopyOptions
	dst driver.File
	src driver.Reader

	firstName map[string]string // by the ID of an object with several names
	targets   map[string]string // the path in dst for one in a reference
	referring []pending         // with only the attributes that hold references
	datasets  []pending         // with no attributes
	total     int64
}

type pending struct {
	path string
	node *driver.Node
}

// make creates the object at path and all below it, but for contents and references.
func (c *copier) make(ctx context.Context, path string) error {
	source, err := c.src.Node(ctx, path)
	if err != nil {
		return err
	}
	if first, ok := c.firstName[source.ID]; ok {
		return c.dst.Make(ctx, path, &driver.Node{Kind: driver.HardLink, Target: first})
	} else if source.ID != "" {
		c.firstName[source.ID] = path
	}
	n := *source
	if c.Adjust != nil && (n.Kind == driver.Group || n.Kind == driver.Dataset) {
		c.Adjust(path, &n)
	}
	n.Attrs = slices.Clone(n.Attrs)
	for i := range n.Attrs {
		n.Attrs[i].Large = true // a copy keeps whatever its source holds
	}
	now, later := SplitAttrs(n.Attrs)
	if later != nil {
		c.referring = append(c.referring, pending{path, &driver.Node{Attrs: later}})
	}
	if n.Attrs = now; path == "/" {
		err = c.dst.SetAttrs(ctx, path, now)
	} else {
		err = Make(ctx, c.dst, path, &n)
	}
	switch {
	case err != nil:
		return err
	case n.Kind == driver.Dataset:
		contents := n
		contents.Attrs = nil
		c.datasets = append(c.datasets, pending{path, &contents})
		c.total += Size(&n)
	case n.Kind == driver.Group:
		return c.makeMembers(ctx, path)
	}
	return nil
}

func (c *copier) makeMembers(ctx context.Context, path string) error {
	names, err := c.src.List(ctx, path)
	if err != nil {
		return err
	}
	for _, name := range names {
		if name == "." || name == ".." {
			return fmt.Errorf("%s: %w", path, CheckName(name))
		}
		if err := c.make(ctx, Join(path, name)); err != nil {
			return err
		}
	}
	return nil
}

// retarget takes the links out of the paths in d's references. A path can pass
// through one where dst has stored a hard link as a soft one.
func (c *copier) retarget(ctx context.Context, t dtype.Type, d driver.Data) (_ driver.Data, err error) {
	mapped := MapReferences(t, d, func(path string) string {
		target, ok := c.targets[path]
		if !ok && err == nil {
			if target, _, err = Resolve(ctx, c.dst, path); err != nil {
				err = fmt.Errorf("reference to %s: %w", path, err)
			}
			c.targets[path] = target
		}
		return target
	})
	return mapped, err
}

// retargeted reads one dataset of references, of type typ, as dst needs them.
type retargeted struct {
	driver.Reader
	c   *copier
	typ dtype.Type
}

func (r retargeted) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	if err := r.Reader.Read(ctx, path, box, dst); err != nil {
		return err
	}
	mapped, err := r.c.retarget(ctx, r.typ, dst)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	dst.CopyFrom(mapped)
	return nil
}
