// Package meta reads and writes the metadata of groups and arrays, in Zarr v2
// and v3 and in the layout that hdmf-zarr gives to each. It does no I/O.
package meta

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// The names of metadata documents.
const (
	NodeKey         = "zarr.json"
	GroupKey        = ".zgroup"
	ArrayKey        = ".zarray"
	AttrsKey        = ".zattrs"
	ConsolidatedKey = ".zmetadata"
)

// IsDocument reports whether name is that of a metadata document.
func IsDocument(name string) bool {
	return name == NodeKey || name == GroupKey || name == ArrayKey || name == AttrsKey || name == ConsolidatedKey
}

// Documents is the stored metadata of one group or array.
type Documents struct {
	// Key is NodeKey, GroupKey or ArrayKey, and Main is that document.
	Key  string
	Main []byte
	// Attrs is the document AttrsKey, or nil.
	Attrs []byte
}

// Equal reports whether the texts are the same.
func (d Documents) Equal(other Documents) bool {
	return d.Key == other.Key && bytes.Equal(d.Main, other.Main) && bytes.Equal(d.Attrs, other.Attrs)
}

// IsArray reports whether the documents are those of an array.
func (d Documents) IsArray() bool {
	fields, _ := parseObject(d.Main)
	return d.Key == ArrayKey || d.Key == NodeKey && fields["node_type"] == "array"
}

// Origin is the store that an Object belongs to.
type Origin struct {
	// Format is 2 or 3.
	Format int
	// Name is the last element of the store's path, by which links and
	// references may spell the store itself.
	Name string
	// Path is the absolute path of a folder, with slashes, or "".
	Path string
}

// Object is a group or an array. It keeps whatever it does not understand. It
// is not safe for concurrent use.
type Object struct {
	// Array is nil for a group.
	Array *Array

	origin Origin
	fields map[string]any // the main document, without the attributes
	attrs  map[string]any // without the hints and the links
	hints  map[string]any
	links  map[string]map[string]any
	node   *driver.Node // the last result of Node, until something changes
}

// Parse reads an object's documents. Its errors begin with the document's name.
func Parse(origin Origin, docs Documents) (*Object, error) {
	o := &Object{origin: origin, attrs: map[string]any{}}
	var err error
	if docs.Attrs != nil {
		if o.attrs, err = parseObject(docs.Attrs); err != nil {
			return nil, fmt.Errorf("%s: %w", AttrsKey, err)
		}
	}
	if err := o.parse(docs); err != nil {
		return nil, fmt.Errorf("%s: %w", docs.Key, err)
	}
	return o, nil
}

func (o *Object) parse(docs Documents) (err error) {
	if o.fields, err = parseObject(docs.Main); err != nil {
		return err
	}
	if o.fields["zarr_format"] != int64(o.origin.Format) {
		return fmt.Errorf("zarr_format is not %d", o.origin.Format)
	}
	isArray := docs.Key == ArrayKey
	if o.origin.Format == 3 {
		if isArray, err = o.splitV3(); err != nil {
			return err
		}
	}
	o.undoConventions()
	o.takeHints()
	if isArray {
		return o.parseArray()
	}
	return o.takeLinks()
}

func parseObject(data []byte) (map[string]any, error) {
	v, err := pyjson.Parse(data)
	object, ok := v.(map[string]any)
	if err == nil && !ok {
		err = errors.New("the document is not a JSON object")
	}
	return object, err
}

// New returns the group, dataset or named type that n describes.
func New(origin Origin, n *driver.Node) (*Object, error) {
	o := &Object{
		origin: origin, fields: map[string]any{"zarr_format": int64(origin.Format)},
		attrs: map[string]any{}, hints: map[string]any{},
	}
	if origin.Format == 3 {
		o.fields["node_type"] = "group"
	}
	var err error
	switch n.Kind {
	case driver.Group:
	case driver.Dataset:
		err = o.makeArray(n)
	case driver.NamedType:
		o.hints[hintType], err = spellChecked(n.Type)
	default:
		err = fmt.Errorf("there is no kind of object %d", n.Kind)
	}
	if err != nil {
		return nil, err
	}
	return o, o.SetAttrs(n.Attrs)
}

// Documents returns the object as it is stored.
func (o *Object) Documents() Documents {
	attrs := maps.Clone(o.attrs)
	if len(o.hints) > 0 {
		attrs[hintsAttr] = string(pyjson.Append(nil, o.hints))
	}
	if len(o.links) > 0 {
		var links []any
		for _, name := range slices.Sorted(maps.Keys(o.links)) {
			links = append(links, o.links[name])
		}
		attrs[linksAttr[o.origin.Format]] = links
	}
	if o.origin.Format == 3 {
		fields := maps.Clone(o.fields)
		fields["attributes"] = attrs
		return Documents{Key: NodeKey, Main: pyjson.Append(nil, fields)}
	}
	docs := Documents{Key: GroupKey, Main: pyjson.Append(nil, o.fields), Attrs: pyjson.Append(nil, attrs)}
	if o.Array != nil {
		docs.Key = ArrayKey
	}
	return docs
}

// Node describes the object. Nothing changes the result later.
func (o *Object) Node() *driver.Node {
	if o.node != nil {
		return o.node
	}
	n := &driver.Node{Kind: driver.Group, Attrs: make([]driver.Attr, 0, len(o.attrs))}
	for _, name := range slices.Sorted(maps.Keys(o.attrs)) {
		if !reserved[name] {
			n.Attrs = append(n.Attrs, o.attr(name))
		}
	}
	if a := o.Array; a != nil {
		n.Kind, n.Type, n.Storage, n.Null = driver.Dataset, a.Type, a.storage(), a.Null
		if !a.Null {
			n.Shape = a.Shape
		}
	} else if t, ok := unspell(o.hints[hintType], 0); ok {
		n.Kind, n.Type = driver.NamedType, t
	}
	o.node = n
	return n
}

// integers reads a list of at most maxRank whole numbers, none below least.
func integers(v any, least int) ([]int, bool) {
	list, ok := v.([]any)
	var out []int
	for _, item := range list {
		n, isInt := item.(int64)
		ok = ok && isInt && n >= int64(least) && int64(int(n)) == n
		out = append(out, int(n))
	}
	return out, ok && len(out) <= maxRank
}

// jsonList is the reverse of integers.
func jsonList(numbers []int) []any {
	list := make([]any, len(numbers))
	for i, n := range numbers {
		list[i] = int64(n)
	}
	return list
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), errors.ErrUnsupported)
}
