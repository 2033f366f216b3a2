package filetree

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

const (
	// blockBytes gives every core some chunks to compress and keeps memory small.
	blockBytes = 8 << 20
	// smallBytes is the size below which a short cut costs more than it saves.
	smallBytes = 64 << 10
)

// CopyContents fills the new dataset at dstPath from the dataset n at srcPath, in
// bounded memory. References keep their paths. progress, if not nil, is told
// of each batch of bytes; together they come to [Size].
func CopyContents(ctx context.Context, dst driver.File, dstPath string, src driver.Reader, srcPath string,
	n *driver.Node, progress func(int64)) error {
	if progress == nil {
		progress = func(int64) {}
	}
	if n.Null || slices.Contains(n.Shape, 0) {
		return nil
	}
	var storage driver.Storage
	var chunks []int
	if n.Storage.Chunks != nil || Size(n) > smallBytes || n.Type.Contains(dtype.Other) {
		source, err := src.Node(ctx, srcPath) // n may have the storage that dst was to have
		if err != nil {
			return err
		}
		made, err := dst.Node(ctx, dstPath)
		if err != nil {
			return err
		}
		storage, chunks = made.Storage, CommonChunks(n, made.Storage.Chunks, source.Storage.Chunks)
		if err := takeOver(ctx, dst, dstPath, made, src, srcPath, source, progress); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	parts := []driver.Box{driver.Whole(n.Shape)}
	if reflect.DeepEqual(storage.FillValue(), n.Storage.FillValue()) {
		var err error
		if parts, err = StoredParts(ctx, src, srcPath, n); err != nil {
			return err
		}
	}
	size, unwritten := int64(max(n.Type.ItemSize(), 1)), Size(n)
	for _, part := range parts {
		unwritten -= int64(part.Len()) * size
	}
	if unwritten > 0 {
		progress(unwritten)
	}
	return ReadParts(ctx, src, srcPath, n, parts, chunks, blockBytes, func(box driver.Box, block driver.Data) error {
		// Leaving out what was never written keeps a sparse dataset sparse.
		if storage.Chunks == nil || !allFill(block.Bytes, storage.Fill) {
			if err := dst.Write(ctx, dstPath, box, block); err != nil {
				return err
			}
		}
		progress(int64(box.Len()) * size)
		return nil
	})
}

// takeOver copies the stored bytes as they are, if dst can and both datasets
// are stored alike.
func takeOver(ctx context.Context, dst driver.File, dstPath string, made *driver.Node,
	src driver.Reader, srcPath string, source *driver.Node, progress func(int64)) error {
	copier, ok := dst.(driver.Copier)
	if !ok || made.Type.Contains(dtype.Reference) {
		return errors.ErrUnsupported
	}
	from, to := source.Storage, made.Storage
	from.MaxShape, to.MaxShape = nil, nil
	if !source.Type.Equal(made.Type) || !slices.Equal(source.Shape, made.Shape) || !reflect.DeepEqual(from, to) {
		return errors.ErrUnsupported
	}
	return copier.CopyContents(ctx, dstPath, src, srcPath, progress)
}

// allFill reports whether block is nothing but fill, where nil stands for zero.
func allFill(block, fill []byte) bool {
	if len(fill) == 0 {
		fill = []byte{0}
	}
	return bytes.HasPrefix(block, fill) && bytes.Equal(block[len(fill):], block[:len(block)-len(fill)])
}

// Size returns the bytes in a dataset before compression, counting one for an
// element of no set length. It is 0 for a shape too large to count.
func Size(n *driver.Node) int64 {
	size := max(n.Type.ItemSize(), 1)
	count, err := dtype.Count(n.Shape, size)
	if err != nil || n.Null || n.Kind != driver.Dataset {
		return 0
	}
	return int64(count) * int64(size)
}

// MapReferences returns d, which has type t, with the target of each reference
// replaced by f of it. Null and dangling references, and the selections of
// region references, stay as they are. d is not changed.
func MapReferences(t dtype.Type, d driver.Data, f func(string) string) driver.Data {
	if !t.Contains(dtype.Reference) {
		return d
	}
	var out driver.Data
	switch t.Kind {
	case dtype.Array:
		return MapReferences(*t.Elem, d, f)
	case dtype.Struct:
		out.Fields = make([]driver.Data, len(d.Fields))
		for i, field := range d.Fields {
			out.Fields[i] = MapReferences(t.Fields[i].Type, field, f)
		}
	case dtype.Sequence:
		out.Lists = make([]driver.Data, len(d.Lists))
		for i, list := range d.Lists {
			out.Lists[i] = MapReferences(*t.Elem, list, f)
		}
	default:
		out.Strings = slices.Clone(d.Strings)
		for i, ref := range d.Strings {
			if path, _ := driver.SplitReference(ref); path != "" && path != driver.Dangling {
				out.Strings[i] = f(path) + ref[len(path):]
			}
		}
	}
	return out
}
