package filetree

import (
	"context"
	"errors"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Object is a group, dataset or link for [Build] to make.
type Object struct {
	Path string
	Node *driver.Node
	// Make, if not nil, takes the place of the file's own Make. It is given Node
	// without the attributes that hold references.
	Make func(n *driver.Node) error
}

// Build makes the objects in dst, in an order that every backend accepts: first
// all but the hard links, then those, and last the attributes that hold
// references. Each object comes after its parent, and the root only gets its
// attributes. The caller writes datasets of references afterwards.
func Build(ctx context.Context, dst driver.File, objects []Object) error {
	for _, hardLinks := range []bool{false, true} {
		for _, o := range objects {
			if hardLinks != (o.Node.Kind == driver.HardLink) {
				continue
			}
			if err := o.make(ctx, dst); err != nil {
				return err
			}
		}
	}
	for _, o := range objects {
		if slices.ContainsFunc(o.Node.Attrs, refers) {
			later := slices.DeleteFunc(slices.Clone(o.Node.Attrs), func(a driver.Attr) bool { return !refers(a) })
			if err := dst.SetAttrs(ctx, o.Path, later); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o Object) make(ctx context.Context, dst driver.File) error {
	switch n := WithoutReferences(o.Node); {
	case o.Make != nil:
		return o.Make(n)
	case o.Path == "/":
		return dst.SetAttrs(ctx, "/", n.Attrs)
	default:
		return dst.Make(ctx, o.Path, n)
	}
}

func refers(a driver.Attr) bool { return a.Type.Contains(dtype.Reference) }

// manyReferences is the length from which an attribute of references is made
// with its object, as nulls at first, because only then can HDF5 find it room.
const manyReferences = 256

// WithoutReferences returns n, or a copy of it, that can be made before the targets
// of its attributes' references exist.
func WithoutReferences(n *driver.Node) *driver.Node {
	if !slices.ContainsFunc(n.Attrs, refers) {
		return n
	}
	early := *n
	early.Attrs = nil
	for _, a := range n.Attrs {
		if refers(a) {
			if a.Data.Len(a.Type) < manyReferences {
				continue
			}
			a.Data = driver.NewData(a.Type, a.Data.Len(a.Type))
		}
		early.Attrs = append(early.Attrs, a)
	}
	return &early
}

// MakeAlike creates the dataset n, read from some file, in dst. Where dst cannot
// store it in the same way it takes one that every backend has, which changes no
// value.
func MakeAlike(ctx context.Context, dst driver.File, path string, n *driver.Node) error {
	err := dst.Make(ctx, path, n)
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	portable, plain := n.Storage, n.Type.Plain()
	portable.Native, portable.Shuffle, portable.Checksum = nil, portable.Shuffle && plain, portable.Checksum && plain
	if !slices.Contains([]string{driver.DefaultCompression, driver.NoCompression, driver.Gzip}, portable.Compression) {
		portable.Compression, portable.Level = driver.Gzip, 0
	}
	alike := *n
	for _, alike.Storage = range []driver.Storage{portable, {}} {
		if errors.Is(err, errors.ErrUnsupported) {
			err = dst.Make(ctx, path, &alike)
		}
	}
	return err
}
