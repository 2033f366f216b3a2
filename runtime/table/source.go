package table

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// source is a column at one moment, for reading.
type source struct {
	store *array.Store
	// levels are the data and then each index, the outermost last.
	levels []*array.Contents
	// weight is about how many bytes have been read.
	weight int
}

// openSource returns the column of that name, or nil. It needs t.Rows.
func openSource(ctx context.Context, t *graph.State, name string) (*source, error) {
	objects, err := chain(ctx, t, name)
	if len(objects) == 0 {
		return nil, err
	}
	s := new(source)
	for i, o := range objects {
		values := valuesOf(o)
		if values == nil {
			return nil, errors.New("the column or its index has no Values")
		}
		if err := values.Settle(ctx); err != nil {
			return nil, err
		}
		if values = values.Presented(); i == 0 {
			s.store = values
		}
		c := values.Snapshot()
		if len(c.Shape) == 0 || i > 0 && len(c.Shape) > 1 {
			return nil, fmt.Errorf("the column or its index has the shape %v", c.Shape)
		}
		s.levels = append(s.levels, c)
	}
	return s, nil
}

func (s *source) rows() int { return s.levels[len(s.levels)-1].Rows() }

// cells returns the cells of count rows from first, as a slice of t.
func (s *source) cells(ctx context.Context, t reflect.Type, first, count int) (reflect.Value, error) {
	if first < 0 || first > s.rows()-count {
		return reflect.Value{}, fmt.Errorf("there is no row %d, since the column has %d rows", first+count-1, s.rows())
	}
	return s.read(ctx, t, len(s.levels)-1, first, count)
}

func (s *source) read(ctx context.Context, t reflect.Type, level, first, count int) (reflect.Value, error) {
	if _, err := s.levels[level].Affordable([]int{count}, int(t.Size())); err != nil {
		return reflect.Value{}, err
	}
	switch {
	case t.Kind() == reflect.Pointer && !array.IsHolder(t) && !elem.IsObject(t):
		values, err := s.read(ctx, t.Elem(), level, first, count)
		return build(t, count, err, func(cell reflect.Value, i int) { cell.Set(values.Index(i).Addr()) })
	case level > 0:
		return s.readRagged(ctx, t, level, first, count)
	case array.IsHolder(t) || isAny(t) && len(s.levels[0].Shape) > 1:
		return build(t, count, nil, func(cell reflect.Value, i int) { array.Assign(cell, s.cut(first+i, 1, 1)) })
	}
	return s.readBlock(ctx, t, s.levels[0].Shape[1:], first, count)
}

func isAny(t reflect.Type) bool { return t.Kind() == reflect.Interface && t.NumMethod() == 0 }

// build returns a slice of count cells of type t, each as set makes it, unless
// err is not nil.
func build(t reflect.Type, count int, err error, set func(cell reflect.Value, i int)) (reflect.Value, error) {
	if err != nil {
		return reflect.Value{}, err
	}
	cells := reflect.MakeSlice(reflect.SliceOf(t), count, count)
	for i := range count {
		set(cells.Index(i), i)
	}
	return cells, nil
}

// cut returns rows of the data without reading them, less its first dimensions.
func (s *source) cut(first, count, dropped int) *array.Store {
	var kept []int
	for dim := dropped; dim < len(s.levels[0].Shape); dim++ {
		kept = append(kept, dim)
	}
	return s.store.Cut(s.levels[0].RowBox(first, count), kept)
}

func (s *source) readRagged(ctx context.Context, t reflect.Type, level, first, count int) (reflect.Value, error) {
	bounds, err := s.bounds(ctx, level, first, count)
	if err != nil {
		return reflect.Value{}, err
	}
	list := t
	switch {
	case level == 1 && array.IsHolder(t):
		return build(t, count, nil, func(cell reflect.Value, i int) { array.Assign(cell, s.cut(bounds[i], bounds[i+1]-bounds[i], 0)) })
	case isAny(t) && level == 1 && s.levels[0].Blob:
		list = reflect.TypeFor[[]byte]()
	case isAny(t):
		list = reflect.TypeFor[[]any]()
	case t.Kind() != reflect.Slice:
		return reflect.Value{}, fmt.Errorf("the column is ragged, so it needs a slice where the cell has %s", t)
	}
	inner, err := s.read(ctx, list.Elem(), level-1, bounds[0], bounds[count]-bounds[0])
	return build(t, count, err, func(cell reflect.Value, i int) {
		if from, to := bounds[i]-bounds[0], bounds[i+1]-bounds[0]; from < to || list != t {
			cell.Set(inner.Slice3(from, to, to))
		}
	})
}

// bounds returns where each of count cells starts in the level below, and where
// the last ends.
func (s *source) bounds(ctx context.Context, level, first, count int) ([]int, error) {
	index, bounds := s.levels[level], make([]int, count+1)
	stored := bounds
	if first == 0 {
		stored = bounds[1:]
	}
	if err := readEnds(ctx, index, max(first-1, 0), stored); err != nil {
		return nil, err
	}
	for i, end := range bounds {
		if limit := s.levels[level-1].Rows(); end < bounds[max(i-1, 0)] || end < 0 || end > limit {
			return nil, fmt.Errorf("its index runs backwards or past the %d values, to %d at row %d", limit, end, first+i-1)
		}
	}
	return bounds, nil
}

// readEnds fills ends from an index, from the row first on.
func readEnds(ctx context.Context, index *array.Contents, first int, ends []int) error {
	box := index.RowBox(first, len(ends))
	if !index.Type.Region {
		return index.Decode(ctx, box, reflect.ValueOf(ends), false)
	}
	// In the betas of NWB 2.0 an index holds a region reference for each cell.
	refs := driver.NewData(index.Type, len(ends))
	if err := index.Read(ctx, box, refs); err != nil {
		return err
	}
	for i, ref := range refs.Strings {
		var region struct{ Blocks [][2][]int }
		_, selection := driver.SplitReference(ref)
		if json.Unmarshal([]byte(selection), &region) != nil || len(region.Blocks) != 1 || len(region.Blocks[0][0]) == 0 ||
			i > 0 && region.Blocks[0][0][0] != ends[i-1] || first+i == 0 && region.Blocks[0][0][0] != 0 {
			return fmt.Errorf("row %d of its index selects %s, which is not the next run of values", first+i, selection)
		}
		ends[i] = region.Blocks[0][1][0]
	}
	return nil
}

// readBlock reads count rows of the data, each with the dimensions dims left.
func (s *source) readBlock(ctx context.Context, t reflect.Type, dims []int, first, count int) (reflect.Value, error) {
	data := s.levels[0]
	if t.Kind() == reflect.Slice {
		// A slice takes the next dimension or, where there is none, the one value.
		width := 1
		if len(dims) > 0 {
			width, dims = dims[0], dims[1:]
		}
		inner, err := s.readBlock(ctx, t.Elem(), dims, first, count)
		if err != nil || width == 0 {
			return build(t, count, err, func(reflect.Value, int) {})
		}
		return build(t, inner.Len()/width, nil, func(cell reflect.Value, i int) { cell.Set(inner.Slice3(i*width, (i+1)*width, (i+1)*width)) })
	}
	fixed, element := elem.Unnest(t)
	each := driver.Box{Count: fixed}.Len()
	if each != (driver.Box{Count: dims}).Len() || each == 0 {
		return reflect.Value{}, fmt.Errorf("a cell has the shape %v, which %s cannot hold", data.Shape[1:], t)
	}
	box := data.RowBox(first, count)
	n, err := data.Affordable(box.Count, int(element.Size()))
	if err != nil {
		return reflect.Value{}, err
	}
	s.weight += n * array.Weight(data.Type)
	cells := reflect.MakeSlice(reflect.SliceOf(t), n/each, n/each)
	if n == 0 {
		return cells, nil
	}
	return cells, data.Decode(ctx, box, reflect.SliceAt(element, cells.UnsafePointer(), n), false)
}
