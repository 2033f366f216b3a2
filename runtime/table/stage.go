package table

// This file turns the cells of a column into the staged rows of its levels.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// stage stages the column's cell in that row of the table.
func (s *sink) stage(ctx context.Context, cell reflect.Value, row int) error {
	// Most cells are times, which need none of the work below.
	if cell.Kind() == reflect.Float64 && len(s.levels) == 1 && s.labels == nil && s.region == nil && s.levels[0].addFloat64(cell.Float()) {
		return nil
	}
	absent := elem.IsNil(cell) || cell.Kind() == reflect.Slice && cell.IsNil()
	switch {
	case absent && len(s.levels) == 0:
		return nil
	case absent:
		return s.addNil(ctx)
	case len(s.levels) == 0:
		t := s.typ
		if isAny(t) {
			t = cmp.Or(s.sample, typeOfCell(cell, maxNesting), t)
		}
		if err := s.start(ctx, row, t); err != nil {
			return err
		}
	}
	return s.add(ctx, cell, len(s.levels)-1)
}

// addNil stages the cell of a row that has none: an empty one, or NaN.
func (s *sink) addNil(ctx context.Context) error {
	if len(s.levels) > 1 {
		return s.endCell(ctx, len(s.levels)-1)
	}
	s.owed++
	if !s.isTyped() {
		return nil
	}
	return s.addNaNs(ctx)
}

// addNaNs stages the cells that are owed. A column that no value has given its form
// gets one float for each row.
func (s *sink) addNaNs(ctx context.Context) error {
	rows := s.owed
	if rows == 0 {
		return nil
	}
	if !s.takesNaN() {
		held := "nothing says that it holds floats"
		if s.isTyped() {
			held = "it holds " + s.values().typ.String()
		}
		return fmt.Errorf("the cell is nil, but only a float or a ragged cell can be left out, and %s", held)
	}
	if err := s.setForm(dtype.Type{Kind: dtype.Float, Size: 8}, nil); err != nil {
		return err
	}
	s.owed = 0
	count := rows * driver.Box{Count: s.levels[0].dims}.Len()
	return s.addValues(ctx, reflect.ValueOf(slices.Repeat([]float64{math.NaN()}, count)), rows)
}

// takesNaN reports whether the column holds floats, or its field does.
func (s *sink) takesNaN() bool {
	data := s.levels[0]
	held := data.typ
	if !data.typed {
		held, _ = dtype.FromName(data.rule.DType)
	}
	_, leaf := cellForm(s.typ)
	own, _ := dtype.FromGo(leaf)
	return s.labels == nil && s.region == nil && (held.Kind == dtype.Float || own.Kind == dtype.Float)
}

// add stages v as one row of the level at that depth, where 0 is the data.
func (s *sink) add(ctx context.Context, v reflect.Value, depth int) error {
	v = indirect(v)
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		return errors.New("a value is nil")
	case kind == reflect.Pointer && array.IsHolder(v.Type()):
		return s.addArray(ctx, v.Interface().(array.Holder), depth)
	case depth == 0:
		return s.addBlock(ctx, v)
	case kind != reflect.Slice:
		return fmt.Errorf("the column is ragged, so it needs a slice where the cell has %s", v.Type())
	case depth == 1 && s.isTyped() && len(s.levels[0].dims) == 0 && isSimple(v.Type().Elem()):
		if err := s.addValues(ctx, v, v.Len()); err != nil {
			return err
		}
		return s.endCell(ctx, depth)
	}
	for i := range v.Len() {
		if err := s.add(ctx, v.Index(i), depth-1); err != nil {
			return err
		}
	}
	return s.endCell(ctx, depth)
}

// endCell stages the end of a ragged cell in the index at that depth.
func (s *sink) endCell(ctx context.Context, depth int) error {
	inner, index := s.levels[depth-1], s.levels[depth]
	index.added++
	return index.addInteger(ctx, int64(inner.rows+inner.added))
}

// addBlock stages one row of the data: a value, or nested slices or arrays.
func (s *sink) addBlock(ctx context.Context, v reflect.Value) (err error) {
	var dims []int
	var values reflect.Value
	switch {
	case isList(v.Type()):
		if dims, values, err = flatten(v, maxNesting); err != nil {
			return err
		}
	case v.Kind() == reflect.Map: // a compound, as it is read into any
		values = reflect.ValueOf([]any{v.Interface()})
	default:
		if !s.one.IsValid() || s.one.Type().Elem() != v.Type() {
			s.one = reflect.MakeSlice(reflect.SliceOf(v.Type()), 1, 1)
		}
		values = s.one
		values.Index(0).Set(v)
	}
	if element := values.Type().Elem(); s.values().splitsBytes(element) {
		dims, values = append(dims, element.Len()), reflect.SliceAt(element.Elem(), values.UnsafePointer(), values.Len()*element.Len())
	}
	if !s.isTyped() {
		t, err := typeOfValues(values, s.values().rule.Fields)
		if err != nil {
			return err
		}
		if err := cmp.Or(s.setForm(t, dims), s.addNaNs(ctx)); err != nil {
			return err
		}
	}
	if want := s.levels[0].dims; !slices.Equal(dims, want) && (values.Len() != 1 || len(want) > 0) {
		return shapeError(dims, want)
	}
	return s.addValues(ctx, values, 1)
}

func shapeError(have, want []int) error {
	return fmt.Errorf("the cell has the shape %v, and the column's cells have %v", have, want)
}

// addValues stages the slice values as that many rows of the data.
func (s *sink) addValues(ctx context.Context, values reflect.Value, rows int) error {
	if err := s.values().addValues(ctx, values); err != nil {
		return err
	}
	return s.endRows(ctx, values.Len(), rows)
}

// endRows makes rows of the data out of the n values that were staged last.
func (s *sink) endRows(ctx context.Context, n, rows int) error {
	data := s.levels[0]
	data.added += rows
	switch {
	case n == 0:
	case s.labels != nil:
		return s.labels.intern(ctx, n, data)
	case s.region != nil:
		return s.checkRegion(ctx, data.last(n), data.typ)
	}
	return nil
}

// addArray stages an array as one row of the data, or as one ragged cell.
func (s *sink) addArray(ctx context.Context, h array.Holder, depth int) error {
	c, err := contentsOf(ctx, h, depth > 0)
	if err != nil {
		return err
	}
	if depth > 1 || depth > len(c.Shape) {
		return fmt.Errorf("the column is ragged, and an array of the shape %v makes no cell of it", c.Shape)
	}
	dims, rows := c.Shape[depth:], driver.Box{Count: c.Shape[:depth]}.Len()
	d, err := c.All(ctx)
	if err != nil {
		return err
	}
	if err := cmp.Or(s.setForm(c.Type, dims), s.addNaNs(ctx)); err != nil {
		return err
	}
	if want := s.levels[0].dims; !slices.Equal(dims, want) {
		return shapeError(dims, want)
	}
	values := s.values()
	if values.typ.Contains(dtype.Reference) {
		// The array's references mean nothing in the column until they go by its tokens.
		d = filetree.MapReferences(c.Type, d, func(ref string) string {
			if ref == "" {
				return ""
			}
			object, failure := c.Object(ctx, ref)
			err = errors.Join(err, failure)
			return values.refs.Token(object)
		})
	}
	if err == nil {
		err = values.addData(ctx, d, c.Type)
	}
	if err == nil {
		err = s.endRows(ctx, d.Len(c.Type), rows)
	}
	if err != nil || depth == 0 {
		return err
	}
	return s.endCell(ctx, depth)
}

// contentsOf returns what a cell holds. A blob that is a ragged cell gives its
// bytes, in whatever form it is stored.
func contentsOf(ctx context.Context, h array.Holder, ragged bool) (*array.Contents, error) {
	store := array.Of(h)
	if store == nil {
		return nil, errors.New("the array is absent")
	}
	if blob, ok := h.(*hdmf.Blob); ok && ragged {
		r, err := blob.Open(ctx)
		if err != nil {
			return nil, err
		}
		bytes, err := io.ReadAll(r)
		if err != nil {
			return nil, err
		}
		store = array.FromValues(reflect.ValueOf(bytes), []int{len(bytes)})
	}
	if err := store.Load(ctx); err != nil {
		return nil, err
	}
	return store.Snapshot(), nil
}

// checkRegion returns an error if a value in d is no row of the region's table.
func (s *sink) checkRegion(ctx context.Context, d driver.Data, t dtype.Type) error {
	rows, err := layout.Integers(t, d)
	if err != nil {
		return fmt.Errorf("the column is a region, so it needs row numbers: %w", err)
	}
	for _, row := range rows {
		// Waiting for a table that is being appended to could deadlock, so such a
		// row is left to the check before a write.
		if row >= int64(s.limit) {
			if !s.region.Rows.TryRLock() {
				continue
			}
			s.limit, err = s.regionLimit(ctx, row)
			s.region.Rows.RUnlock()
		}
		if err != nil {
			return err
		}
		if row < 0 || row >= int64(s.limit) {
			return fmt.Errorf("there is no row %d in the %s", row, describe(s.region))
		}
	}
	return nil
}

// regionLimit returns how many rows of the region's table may be named. Where
// the tables refer to each other a row may be yet to come, so there is no limit.
func (s *sink) regionLimit(ctx context.Context, wanted int64) (int, error) {
	if rows := length(s.region); wanted < int64(rows) {
		return rows, nil
	}
	other, err := surveyOf(ctx, s.region)
	if err != nil {
		return 0, err
	}
	for _, name := range slices.Concat(other.Names(), other.Unlisted()) {
		if m := other.Member(name); m != nil && m.IsData && referent(m.Object.Object(), "table") == s.owner.table {
			return math.MaxInt, nil
		}
	}
	return other.rows(ctx)
}
