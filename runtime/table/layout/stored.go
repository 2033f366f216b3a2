package layout

import (
	"cmp"
	"context"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Stored is an object of a file.
type Stored struct {
	// Path has no link in it.
	Path string
	Node *driver.Node
}

// Read returns the layout of the table whose group is at path in r.
func Read(ctx context.Context, r driver.Reader, path string) (*Table[*Stored], error) {
	group, err := r.Node(ctx, path)
	if err != nil {
		return nil, err
	}
	names, err := r.List(ctx, path)
	if err != nil {
		return nil, err
	}
	// One *Stored stands for an object under each of its names.
	known := map[string]*Stored{}
	resolve := func(path string) (*Stored, error) {
		realPath, n, err := filetree.Resolve(ctx, r, path)
		if err != nil {
			return nil, err
		}
		key := cmp.Or(n.ID, realPath)
		known[key] = cmp.Or(known[key], &Stored{realPath, n})
		return known[key], nil
	}
	members := make([]Member[*Stored], len(names))
	for i, name := range names {
		members[i].Name = name
		members[i].Object, members[i].Err = resolve(filetree.Join(path, name))
	}
	for i := range members {
		m := &members[i]
		if m.Err != nil || m.Object.Node.Kind != driver.Dataset {
			continue
		}
		n := m.Object.Node
		typeName := cmp.Or(n.Text(schema.NWBTypeKey), n.Text(schema.HDMFTypeKey))
		target, hasTarget := Reference(n, TargetAttr)
		labels, hasLabels := Reference(n, LabelsAttr)
		m.IsData, m.HasTarget, m.HasLabels = typeName != "", hasTarget || typeName == "VectorIndex", hasLabels || typeName == "EnumData"
		// A reference that leads nowhere leaves nil, which matters only to whoever needs it.
		if target != "" {
			m.Target, _ = resolve(target)
		}
		if labels != "" {
			m.Labels, _ = resolve(labels)
		}
	}
	var colnames []string
	if a := group.Attr("colnames"); a != nil {
		colnames = a.Data.Strings
	}
	return New(colnames, members), ctx.Err()
}

// Reference reports whether the attribute of n is one reference, and returns the
// path that it leads to. That is "" for a null or dangling one.
func Reference(n *driver.Node, attr string) (path string, ok bool) {
	a := n.Attr(attr)
	if a == nil || a.Type.Kind != dtype.Reference || len(a.Data.Strings) != 1 {
		return "", false
	}
	if path, _ := driver.SplitReference(a.Data.Strings[0]); strings.HasPrefix(path, "/") {
		return path, true
	}
	return "", true
}

// Array returns the contents of the dataset s, which is in r.
func (s *Stored) Array(r driver.Reader) Array {
	a := Array{Type: s.Node.Type, Shape: s.Node.Shape}
	if s.Node.Null {
		a.Shape = []int{0}
	}
	a.Read = func(ctx context.Context, box driver.Box, dst driver.Data) error { return r.Read(ctx, s.Path, box, dst) }
	return a
}
