// Package filecopy copies a whole file from any backend to any other, as convert does.
package filecopy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// Options adjusts Copy.
type Options struct {
	// Adjust, if not nil, may change a copy of each group's or dataset's Node
	// before it is made. It replaces slices and does not write to them, and a
	// dataset's new Type must hold the same bytes.
	Adjust func(path string, n *driver.Node)
	// Approve, if not nil, may stop the copy once all is adjusted and nothing is made.
	Approve func() error
	// Progress, if not nil, is told how many bytes of contents have been copied.
	Progress func(done, total int64)
}

// Replica is a File whose copy of another of its own format can keep what no Node
// says, such as HDF5's user block. It ignores a src of any other format.
type Replica interface {
	// BeginCopy precedes the making of any object.
	BeginCopy(ctx context.Context, src driver.Reader) error
	// CopyDetails is called for each path, once all the objects are there.
	CopyDetails(ctx context.Context, src driver.Reader, path string) error
}

// Copy copies all of src into dst, which is new, and leaves flushing to the
// caller. It makes every object before it writes any contents.
func Copy(ctx context.Context, dst driver.File, src driver.Reader, o Options) error {
	c := &copier{Options: o, dst: dst, Reader: src, firstName: map[string]string{}, targets: map[string]string{}}
	if err := c.list(ctx, "/"); err != nil {
		return err
	}
	if o.Approve != nil {
		if err := o.Approve(); err != nil {
			return err
		}
	}
	var done, total int64
	for _, object := range c.objects {
		total += filetree.Size(object.Node)
		for i, a := range object.Node.Attrs {
			if !a.Type.Contains(dtype.Reference) {
				continue
			}
			var err error
			if object.Node.Attrs[i].Data, err = c.retarget(ctx, a.Type, a.Data); err != nil {
				return fmt.Errorf("%s@%s: %w", object.Path, a.Name, err)
			}
		}
	}
	if err := c.build(ctx); err != nil {
		return err
	}
	progress := func(bytes int64) {
		done += bytes
		if o.Progress != nil {
			o.Progress(done, total)
		}
	}
	for _, object := range c.objects {
		from, n := src, object.Node
		if n.Kind != driver.Dataset {
			continue
		} else if n.Type.Contains(dtype.Reference) {
			from, c.reading = c, n.Type
		}
		if err := filetree.CopyContents(ctx, dst, object.Path, from, object.Path, n, progress); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// copier is also a Reader of one dataset of references, as dst needs them.
type copier struct {
	Options
	driver.Reader
	reading dtype.Type
	dst     driver.File

	objects   []filetree.Object
	firstName map[string]string // by the ID of an object with several names
	targets   map[string]string // the path in dst for one in a reference
}

func (c *copier) build(ctx context.Context) error {
	replica, ok := c.dst.(Replica)
	if !ok {
		return filetree.Build(ctx, c.dst, c.objects)
	} else if err := replica.BeginCopy(ctx, c.Reader); err != nil {
		return err
	}
	err := filetree.Build(ctx, c.dst, c.objects)
	for i := 0; i < len(c.objects) && err == nil; i++ {
		if o := c.objects[i]; o.Node.Kind != driver.HardLink {
			err = replica.CopyDetails(ctx, c.Reader, o.Path)
		}
	}
	return err
}

// list adds the object at path, and all below it.
func (c *copier) list(ctx context.Context, path string) error {
	source, err := c.Node(ctx, path)
	if err != nil {
		return err
	}
	if first, ok := c.firstName[source.ID]; ok {
		c.objects = append(c.objects, filetree.Object{Path: path, Node: &driver.Node{Kind: driver.HardLink, Target: first}})
		return nil
	} else if source.ID != "" {
		c.firstName[source.ID] = path
	}
	o := filetree.Object{Path: path, Node: new(*source)}
	if c.Adjust != nil && (source.Kind == driver.Group || source.Kind == driver.Dataset) {
		c.Adjust(path, o.Node)
	}
	// Most objects have only text and single numbers, and share them with the source.
	if slices.ContainsFunc(o.Node.Attrs, func(a driver.Attr) bool { return a.Type.Contains(dtype.Reference) || len(a.Data.Bytes) > 8 }) {
		o.Node.Attrs = slices.Clone(o.Node.Attrs)
		for i := range o.Node.Attrs {
			o.Node.Attrs[i].Large = true // a copy keeps whatever its source holds
		}
	}
	if source.Kind == driver.Dataset {
		o.Make = func(n *driver.Node) error { return filetree.MakeAlike(ctx, c.dst, path, n) }
	}
	c.objects = append(c.objects, o)
	if source.Kind != driver.Group {
		return nil
	}
	names, err := c.List(ctx, path)
	for _, name := range names {
		if name == "." || name == ".." {
			return fmt.Errorf("%s: %w", path, filetree.CheckName(name))
		}
		if err := c.list(ctx, filetree.Join(path, name)); err != nil {
			return err
		}
	}
	return err
}

// retarget takes the links out of the paths in d's references. That includes
// later names of an object, which dst may store as soft links.
func (c *copier) retarget(ctx context.Context, t dtype.Type, d driver.Data) (_ driver.Data, err error) {
	mapped := filetree.MapReferences(t, d, func(path string) string {
		if _, known := c.targets[path]; !known && err == nil {
			if c.targets[path], err = c.firstPath(ctx, path); err != nil {
				err = fmt.Errorf("reference to %s: %w", path, err)
			}
		}
		return c.targets[path]
	})
	return mapped, err
}

func (c *copier) firstPath(ctx context.Context, path string) (string, error) {
	at := "/"
	for name := range strings.SplitSeq(path, "/") {
		resolved, n, err := filetree.Resolve(ctx, c.Reader, filetree.Join(at, name))
		if err != nil {
			return "", err
		}
		at = cmp.Or(c.firstName[n.ID], resolved)
	}
	return at, nil
}

func (c *copier) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	if err := c.Reader.Read(ctx, path, box, dst); err != nil {
		return err
	}
	mapped, err := c.retarget(ctx, c.reading, dst)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	dst.CopyFrom(mapped)
	return nil
}
