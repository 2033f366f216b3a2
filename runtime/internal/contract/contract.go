// Package contract checks the arguments of a driver's methods, so that every
// backend refuses the same things in the same words. Callers add the path.
package contract

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Errors for an object of the wrong kind or in the wrong place.
var (
	ErrNotGroup   = errors.New("not a group")
	ErrNotDataset = errors.New("not a dataset")
	ErrLink       = errors.New("a link has no attributes")
	ErrRoot       = errors.New("the root group cannot be moved or removed")
)

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// Move checks that an object can go from one path to the other.
func Move(from, to string) error {
	switch {
	case from == "/":
		return ErrRoot
	case from != to && Within(to, from):
		return fmt.Errorf("%s is inside the object to move", to)
	}
	return nil
}

// Box checks that box lies inside shape and that data has just its elements.
func Box(t dtype.Type, shape []int, box driver.Box, data driver.Data) error {
	if len(box.Start) != len(shape) || len(box.Count) != len(shape) {
		return fmt.Errorf("the part at %v of size %v does not have the rank of shape %v", box.Start, box.Count, shape)
	}
	for i, n := range shape {
		if box.Start[i] < 0 || box.Count[i] < 0 || box.Count[i] > n-box.Start[i] {
			return fmt.Errorf("the part at %v of size %v is outside shape %v", box.Start, box.Count, shape)
		}
	}
	return Data(t, box.Count, data)
}

// Data checks that data holds just the elements of an array of that shape.
func Data(t dtype.Type, shape []int, data driver.Data) error {
	n, err := dtype.Count(shape, t.ItemSize())
	if err != nil {
		return err
	}
	if !holds(&t, n, data) {
		return fmt.Errorf("the data is not %d elements of %s", n, t)
	}
	return nil
}

func holds(t *dtype.Type, n int, d driver.Data) bool {
	switch {
	case t.Kind == dtype.Text:
	case t.Plain():
		return len(d.Bytes) == n*t.ItemSize()
	case t.Kind == dtype.Struct:
		if len(d.Fields) != len(t.Fields) {
			return n == 0 && len(d.Fields) == 0
		}
		for i := range t.Fields {
			if !holds(&t.Fields[i].Type, n, d.Fields[i]) {
				return false
			}
		}
		return true
	case t.Kind == dtype.Array:
		return holds(t.Elem, n*driver.Box{Count: t.Dims}.Len(), d)
	case t.Kind == dtype.Sequence:
		return len(d.Lists) == n
	}
	return len(d.Strings) == n
}

// Attr checks an attribute that is to be written.
func Attr(a *driver.Attr) error {
	err := storable(&a.Type)
	if err == nil && !a.Null {
		err = Data(a.Type, a.Shape, a.Data)
	}
	if err != nil {
		return fmt.Errorf("attribute %q: %w", a.Name, err)
	}
	return nil
}

func storable(t *dtype.Type) error {
	if t.Contains(dtype.Invalid, dtype.Other) {
		return fmt.Errorf("%w: writing elements of type %s", errors.ErrUnsupported, *t)
	}
	return nil
}

// Dataset checks the type, shape and storage of a dataset that is to be made.
func Dataset(n *driver.Node) error {
	if err := storable(&n.Type); err != nil {
		return err
	}
	size, s := n.Type.ItemSize(), &n.Storage
	if _, err := dtype.Count(n.Shape, size); err != nil {
		return err
	}
	if err := Fill(n.Type, s); err != nil {
		return err
	}
	if s.Chunks != nil {
		if count, err := dtype.Count(s.Chunks, size); err != nil || count == 0 || len(s.Chunks) != len(n.Shape) {
			return fmt.Errorf("chunks of %v do not suit shape %v", s.Chunks, n.Shape)
		}
	}
	if s.MaxShape != nil && !fits(n.Shape, s.MaxShape) {
		return fmt.Errorf("shape %v is not within the maximum shape %v", n.Shape, s.MaxShape)
	}
	return nil
}

// Fill checks the fill value of a dataset of type t.
func Fill(t dtype.Type, s *driver.Storage) error {
	if s.Fill != nil && (!t.Plain() || len(s.Fill) != t.ItemSize()) ||
		s.FillData != nil && (t.Plain() || t.Contains(dtype.Reference) || Data(t, nil, *s.FillData) != nil) {
		return fmt.Errorf("the fill value is not one element of %s", t)
	}
	return nil
}

// Resize checks that the dataset n can take the new shape.
func Resize(n *driver.Node, shape []int) error {
	if _, err := dtype.Count(shape, n.Type.ItemSize()); err != nil {
		return err
	}
	switch limit := n.Storage.MaxShape; {
	case limit == nil && (!fits(shape, n.Shape) || !fits(n.Shape, shape)):
		return fmt.Errorf("shape %v is fixed and cannot become %v", n.Shape, shape)
	case limit != nil && !fits(shape, limit):
		return fmt.Errorf("shape %v is not within the maximum shape %v", shape, limit)
	}
	return nil
}

func fits(shape, limit []int) bool {
	if len(shape) != len(limit) {
		return false
	}
	for i, n := range limit {
		if n != driver.Unlimited && shape[i] > n {
			return false
		}
	}
	return true
}
