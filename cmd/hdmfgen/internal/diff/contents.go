package diff

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// blockBytes is about how much of each file is in memory.
const blockBytes = 8 << 20

// errDiffers ends the reading of a dataset.
var errDiffers = errors.New("an element differs")

func (c comparer) attribute(at place, a, b *driver.Attr) {
	x, y := elements{a.Type, a.Data}, elements{b.Type, b.Data}
	// JSON records no width, and no type at all for an empty list.
	switch {
	case b.Widthless && y.takeWidthOf(x), a.Widthless && x.takeWidthOf(y):
	default:
		c.sameType(at, x.typ, y.typ)
	}
	if c.sameShape(at, extent(a.Shape, a.Null), extent(b.Shape, b.Null)) && !a.Null && c.canCompare(at, x.typ, y.typ) {
		c.sameElements(at, driver.Whole(a.Shape), x, y)
	}
}

func (c comparer) dataset(path string, a, b *driver.Node) {
	at := place{path: path}
	c.sameType(at, a.Type, b.Type)
	if !c.sameShape(at, extent(a.Shape, a.Null), extent(b.Shape, b.Null)) || !c.canCompare(at, a.Type, b.Type) {
		return
	}
	parts, err := c.partsToRead(path, a, b)
	if !c.ok(at, err) {
		return
	}
	var buffer driver.Data
	chunks := filetree.CommonChunks(a, a.Storage.Chunks, b.Storage.Chunks)
	err = filetree.ReadParts(c.ctx, c.a, path, a, parts, chunks, blockBytes, func(box driver.Box, block driver.Data) error {
		if buffer.Len(b.Type) < box.Len() {
			buffer = driver.NewData(b.Type, box.Len())
		}
		other := buffer.Slice(b.Type, 0, box.Len())
		if err := c.b.Read(c.ctx, path, box, other); err != nil {
			return err
		}
		if c.a.isSchemaSource(path) && sameJSON(block, other) || c.sameElements(at, box, elements{a.Type, block}, elements{b.Type, other}) {
			return nil
		}
		return errDiffers
	})
	if !errors.Is(err, errDiffers) {
		c.ok(at, err)
	}
}

// partsToRead leaves out what neither file has ever written, if that reads alike.
func (c comparer) partsToRead(path string, a, b *driver.Node) ([]driver.Box, error) {
	whole := []driver.Box{driver.Whole(a.Shape)}
	if !a.Type.Plain() || !b.Type.Plain() || differing(fillOf(a), fillOf(b)) >= 0 {
		return whole, nil
	}
	inA, errA := filetree.StoredParts(c.ctx, c.a.Reader, path, a)
	inB, errB := filetree.StoredParts(c.ctx, c.b.Reader, path, b)
	if err := errors.Join(errA, errB); err != nil || reflect.DeepEqual(inA, whole) || reflect.DeepEqual(inB, whole) {
		return whole, err
	}
	parts := slices.Concat(inA, inB)
	order := func(x, y driver.Box) int {
		return slices.Compare(slices.Concat(x.Start, x.Count), slices.Concat(y.Start, y.Count))
	}
	slices.SortFunc(parts, order)
	return slices.CompactFunc(parts, func(x, y driver.Box) bool { return order(x, y) == 0 }), nil
}

func fillOf(n *driver.Node) elements {
	fill := driver.NewData(n.Type, 1)
	copy(fill.Bytes, n.Storage.Fill)
	return elements{n.Type, fill}
}

// sameJSON reports whether a and b are each one text, and spell the same JSON.
func sameJSON(a, b driver.Data) bool {
	if len(a.Strings) != 1 || len(b.Strings) != 1 || a.Strings[0] == b.Strings[0] {
		return false
	}
	x, errA := pyjson.Parse([]byte(a.Strings[0]))
	y, errB := pyjson.Parse([]byte(b.Strings[0]))
	return errA == nil && errB == nil && bytes.Equal(pyjson.Append(nil, x), pyjson.Append(nil, y))
}

func (c comparer) sameType(at place, a, b dtype.Type) {
	if !meaning(a).Equal(meaning(b)) {
		c.differ(at, DType, typeText(a), typeText(b))
	}
}

func typeText(t dtype.Type) string {
	if t.Labels != nil {
		return fmt.Sprintf("%v with the labels %v", t, t.Labels)
	}
	return t.String()
}

func (c comparer) sameShape(at place, a, b string) bool {
	if a != b {
		c.differ(at, Shape, a, b)
	}
	return a == b
}

func extent(shape []int, null bool) string {
	if null {
		return "null"
	}
	return schema.ShapeText(shape)
}

// canCompare reports whether elements of the two types could be equal.
func (c comparer) canCompare(at place, a, b dtype.Type) bool {
	if a.Contains(dtype.Other) && b.Contains(dtype.Other) {
		return c.ok(at, fmt.Errorf("it holds %s", a))
	}
	return meaning(a).Equal(meaning(b)) || isNumber(a) && isNumber(b)
}

// sameElements compares the part box of two arrays, and reports one element that differs.
func (c comparer) sameElements(at place, box driver.Box, a, b elements) bool {
	a.data, b.data = c.a.withHomes(c.ctx, a.typ, a.data), c.b.withHomes(c.ctx, b.typ, b.data)
	i := differing(a, b)
	if i < 0 {
		return true
	}
	d := Difference{Path: at.path, Attribute: at.attr, Kind: Value, Element: slices.Clone(box.Start)}
	d.A, d.B = spell(a, b, i)
	for axis := len(box.Count) - 1; axis >= 0; axis-- {
		d.Element[axis], i = d.Element[axis]+i%box.Count[axis], i/box.Count[axis]
	}
	c.Report(d)
	return false
}
