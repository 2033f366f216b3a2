package bluesky

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// ExportObject is [ExportType] for the group or dataset at path in a file, with
// the types and shapes as stored. It reads no dataset's contents. Below path it
// follows a soft link only to a dataset, and no external link.
func ExportObject(ctx context.Context, file driver.Location, path string) (DataKeys, error) {
	f, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	path, n, err := filetree.Resolve(ctx, f, path)
	if err != nil {
		return nil, err
	}
	e := objectExporter{exporter: exporter{origin: file.String() + ":" + path, datasets: map[string]dataset{}}, file: f}
	if n.Kind == driver.Dataset {
		parent, name := filetree.Split(path)
		group, err := f.Node(ctx, parent)
		if err != nil {
			return nil, err
		}
		e.origin = file.String() + ":" + parent
		e.datasets[name] = fromNode(n, group.Attr(streamAttr) != nil)
		return e.keys(), nil
	}
	if e.cachedSchema, err = filetree.SchemaGroup(ctx, f); err != nil {
		return nil, err
	}
	if err := e.addGroup(ctx, "", path, n, nil); err != nil {
		return nil, err
	}
	return e.keys(), nil
}

type objectExporter struct {
	exporter
	file         driver.Reader
	cachedSchema string
}

// addGroup adds the datasets in the group at path, which lies inside the groups
// with the given ids: hard links can lead back to those.
func (e *objectExporter) addGroup(ctx context.Context, prefix, path string, group *driver.Node, inside []string) error {
	if path == e.cachedSchema || group.ID != "" && slices.Contains(inside, group.ID) {
		return nil
	}
	names, err := e.file.List(ctx, path)
	if err != nil {
		return err
	}
	isStream := group.Attr(streamAttr) != nil
	for _, name := range names {
		if err := e.visit(); err != nil {
			return err
		}
		child := filetree.Join(path, name)
		target, n, err := filetree.Resolve(ctx, e.file, child)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, filetree.ErrCycle), errors.As(err, new(*filetree.ExternalError)):
			err = nil // a link with nothing here to describe
		case err != nil, isStream && isEventField(name):
		case n.Kind == driver.Dataset:
			e.datasets[prefix+name] = fromNode(n, isStream)
		case n.Kind == driver.Group && target == child:
			err = e.addGroup(ctx, prefix+name+"/", child, n, append(inside, group.ID))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func fromNode(n *driver.Node, inStream bool) dataset {
	d := dataset{exact: n.Type, lengths: n.Shape, stored: true, text: n.Text}
	d.number = func(name string) float64 {
		var b [8]byte
		a := n.Attr(name)
		if a == nil || dtype.Convert(b[:], dtype.Type{Kind: dtype.Float, Size: 8}, a.Data.Bytes, a.Type, true) != nil {
			return 0
		}
		return math.Float64frombits(binary.LittleEndian.Uint64(b[:]))
	}
	if inStream {
		d.lengths = withoutFirst(d.lengths)
	}
	if n.Null {
		d.lengths = []int{0}
	}
	// NumPy, too, shows the dimensions of an array type as the dataset's last.
	for ; d.exact.Kind == dtype.Array; d.exact = *d.exact.Elem {
		d.lengths = slices.Concat(d.lengths, d.exact.Dims)
	}
	return d
}
