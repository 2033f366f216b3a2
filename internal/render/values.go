// Package render spells stored data as text, CSV and JSON, a window at a time. It
// serves the commands and package tabletext alike. No text from a file comes out
// in a form that a terminal or a spreadsheet would act on.
package render

import (
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// windowBytes bounds how much of one dataset is held at a time.
const windowBytes = 2 << 20

// Values gives the elements of a dataset or attribute by their row-major
// position. It reads a dataset a window at a time.
type Values struct {
	// Path names them in errors.
	Path  string
	Type  dtype.Type
	Shape []int
	count int

	r        driver.Reader // nil for an attribute, whose window is all of it
	window   driver.Data
	from, to int // the positions in window
	room     int // how many elements a window may hold, once known
	limit    int // no position from here on is wanted
}

// DatasetValues returns the values of the dataset n, which is at path in r.
func DatasetValues(r driver.Reader, path string, n *driver.Node) (*Values, error) {
	count, err := dtype.Count(n.Shape, max(n.Type.ItemSize(), 1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if n.Type.Contains(dtype.Other) {
		return nil, fmt.Errorf("%s holds %s", path, n.Type)
	}
	if n.Null {
		return &Values{Path: path, Type: n.Type, Shape: []int{0}}, nil
	}
	return &Values{Path: path, Type: n.Type, Shape: n.Shape, count: count, r: r, limit: count}, nil
}

// ArrayValues returns the values of an array that need be in no file.
func ArrayValues(path string, a layout.Array) (*Values, error) {
	return DatasetValues(arrayReader{array: a}, path, &driver.Node{Type: a.Type, Shape: a.Shape})
}

// arrayReader reads one array, whatever the path, and has no other use.
type arrayReader struct {
	driver.Reader
	array layout.Array
}

func (r arrayReader) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	if err := r.array.Read(ctx, box, dst); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// AttrValues returns the values of an attribute of the object at path.
func AttrValues(path string, a *driver.Attr) (*Values, error) {
	v, err := DatasetValues(nil, path+"@"+a.Name, &driver.Node{Type: a.Type, Shape: a.Shape, Null: a.Null})
	if err == nil {
		v.window, v.to = a.Data, v.count
	}
	return v, err
}

// Rows returns the length of the first dimension, which is 1 for a scalar.
func (v *Values) Rows() int {
	if len(v.Shape) == 0 {
		return 1
	}
	return v.Shape[0]
}

// rowShape returns the shape of one row, and rowLen its number of elements.
func (v *Values) rowShape() []int { return v.Shape[min(1, len(v.Shape)):] }
func (v *Values) rowLen() int     { return driver.Box{Count: v.rowShape()}.Len() }

// seek moves the window over position i and returns where in it that is.
func (v *Values) seek(ctx context.Context, i int) (int, error) {
	if i >= v.from && i < v.to {
		return i - v.from, nil
	}
	if v.room == 0 {
		size, err := filetree.ItemSize(ctx, v.r, v.Path, &driver.Node{Type: v.Type, Shape: v.Shape})
		if err != nil {
			return 0, err
		}
		v.room = max(windowBytes/size, 1)
	}
	room := v.room
	// The window spans whole inner dimensions and a run along the next one.
	box := driver.Box{Start: make([]int, len(v.Shape)), Count: slices.Repeat([]int{1}, len(v.Shape))}
	d, inner := len(v.Shape)-1, 1
	for ; d > 0 && v.Shape[d] <= room/inner; d-- {
		box.Count[d], inner = v.Shape[d], inner*v.Shape[d]
	}
	from := i - i%inner
	for outer, rest := d, i/inner; outer >= 0; outer-- {
		box.Start[outer], rest = rest%v.Shape[outer], rest/v.Shape[outer]
	}
	if d >= 0 {
		box.Count[d] = max(min(room/inner, v.Shape[d]-box.Start[d], (v.limit-from-1)/inner+1), 1)
	}
	if v.to-v.from != box.Len() {
		v.window = driver.NewData(v.Type, box.Len())
	}
	v.from, v.to = from, from+box.Len()
	return i - from, v.r.Read(ctx, v.Path, box, v.window)
}
