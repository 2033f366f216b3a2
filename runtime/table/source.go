package table

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// source is a column at one moment, for reading.
type source struct {
	object graph.Object
	// levels are the data and then each index, the outermost last, as they were
	// in stores.
	levels []*array.Contents
	stores []*array.Store
	// weight is about how many bytes have been read.
	weight int
}

var errNoValues = errors.New("the column, its index or its labels have no Values")

// openSource returns the column of that name in a table of that many rows, or nil
// if it has none. It needs a lock of the table.
func openSource(ctx context.Context, t *survey, name string, rows int) (*source, error) {
	parts, err := t.column(name, rows)
	if len(parts) == 0 {
		return nil, err
	}
	s := &source{object: parts[0].Object.Object()}
	for i, part := range parts {
		values, err := readable(ctx, part.Object)
		if i == 0 && err == nil && part.HasLabels {
			values, err = withLabels(ctx, values, part.Labels)
		}
		if err != nil {
			return nil, err
		}
		s.levels, s.stores = append(s.levels, values.Snapshot()), append(s.stores, values)
	}
	if err := checkRows(s.rows(), rows); err != nil {
		return nil, err
	}
	return s, nil
}

// readable returns the values of a dataset, if they have rows to count.
func readable(ctx context.Context, dataset *graph.State) (*array.Store, error) {
	values, err := arrayOf(ctx, dataset)
	switch {
	case err != nil:
		return nil, err
	case values == nil:
		return nil, errNoValues
	}
	values = values.Presented()
	if len(values.Snapshot().Shape) == 0 {
		return nil, errors.New("the column, its index or its labels are a scalar")
	}
	return values, nil
}

// withLabels returns the labels at the given positions. labels may be nil.
func withLabels(ctx context.Context, positions *array.Store, labels *graph.State) (*array.Store, error) {
	if labels == nil {
		return nil, layout.ErrNoLabels
	}
	list, err := readable(ctx, labels)
	if err != nil {
		return nil, err
	}
	return labelled(positions.Snapshot(), list.Snapshot())
}

func (s *source) rows() int { return s.levels[len(s.levels)-1].Rows() }

// cells returns the cells of count rows from first, as a slice of t.
func (s *source) cells(ctx context.Context, t reflect.Type, first, count int) (reflect.Value, error) {
	if err := checkNesting(t); err != nil {
		return reflect.Value{}, err
	}
	if first < 0 || first > s.rows()-count {
		return reflect.Value{}, fmt.Errorf("there is no row %d, since the column has %d rows", first+count-1, s.rows())
	}
	return s.read(ctx, t, len(s.levels)-1, first, count)
}

// read returns count rows of a level as a slice of t.
func (s *source) read(ctx context.Context, t reflect.Type, level, first, count int) (reflect.Value, error) {
	if _, err := s.levels[level].Affordable([]int{count}, max(int(t.Size()), 8)); err != nil {
		return reflect.Value{}, err
	}
	switch {
	case isOptional(t):
		values, err := s.read(ctx, t.Elem(), level, first, count)
		return build(t, count, err, func(cell reflect.Value, i int) { cell.Set(values.Index(i).Addr()) })
	case level > 0:
		return s.readRagged(ctx, t, level, first, count)
	case array.IsHolder(t) || isAny(t) && len(s.levels[0].Shape) > 1:
		return build(t, count, nil, func(cell reflect.Value, i int) { assignArray(cell, s.cut(0, first+i, 1, 1)) })
	}
	return s.readBlock(ctx, t, s.levels[0].Shape[1:], first, count)
}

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

// cut returns rows of a level without reading them, less its first dimensions.
func (s *source) cut(level, first, count, dropped int) *array.Store {
	var kept []int
	for dim := dropped; dim < len(s.levels[level].Shape); dim++ {
		kept = append(kept, dim)
	}
	return s.stores[level].Cut(s.levels[level].RowBox(first, count), kept)
}

// readRagged is read for an index. Its cells share one slice of the level below.
func (s *source) readRagged(ctx context.Context, t reflect.Type, level, first, count int) (reflect.Value, error) {
	bounds, err := layout.Bounds(ctx, asArray(s.levels[level]), first, count, s.levels[level-1].Rows())
	if err != nil {
		return reflect.Value{}, fmt.Errorf("its index: %w", err)
	}
	list := t
	switch {
	case level == 1 && array.IsHolder(t):
		return build(t, count, nil, func(cell reflect.Value, i int) { assignArray(cell, s.cut(0, bounds[i], bounds[i+1]-bounds[i], 0)) })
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
	if element.Kind() == reflect.Array && (data.Type.Kind != dtype.Opaque || data.Type.Size != element.Len()) {
		fixed, element = append(fixed, element.Len()), element.Elem() // its bytes are numbers
	}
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
