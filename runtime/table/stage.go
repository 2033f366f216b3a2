package table

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// stage encodes the sink's field of each row, and changes nothing else.
func (s *sink) stage(ctx context.Context, rows *batch) error {
	for i := range rows.count {
		var err error
		if s.direct {
			data := s.levels[0]
			data.staged.Bytes = append(data.staged.Bytes, unsafe.Slice((*byte)(rows.at(i, s.offset)), data.form.Type.Size)...)
			data.added++
		} else if s.typ == nil || s.skips(rows.at(i, s.offset)) && s == s.owner.id {
			err = s.addID(ctx, s.owner.rows+i)
		} else if s.directList {
			err = s.stageList(ctx, *(*[]byte)(rows.at(i, s.offset)))
		} else if len(s.levels) > 0 || !s.skips(rows.at(i, s.offset)) {
			err = s.stageCell(ctx, reflect.NewAt(s.typ, rows.at(i, s.offset)).Elem(), s.owner.rows+i)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", s.owner.rows+i, err)
		}
	}
	return nil
}

// stageList stages a slice of any element type, of which list has the address
// and the length.
func (s *sink) stageList(ctx context.Context, list []byte) error {
	data := s.levels[0]
	data.staged.Bytes = append(data.staged.Bytes, unsafe.Slice(unsafe.SliceData(list), len(list)*data.form.Type.Size)...)
	data.added += len(list)
	return s.endCell(ctx, 1)
}

// skips reports whether the cell at p is nil, which shows in its first word.
func (s *sink) skips(p unsafe.Pointer) bool { return s.nilable && *(*unsafe.Pointer)(p) == nil }

func (s *sink) stageCell(ctx context.Context, cell reflect.Value, row int) error {
	absent := elem.IsNil(cell) || cell.Kind() == reflect.Slice && cell.IsNil()
	switch {
	case absent && s == s.owner.id:
		return s.addID(ctx, row)
	case absent && len(s.levels) == 0:
		return nil
	case absent && len(s.levels) == 1:
		return errors.New("the cell is nil, but the table has this column, so every row needs a value")
	case absent:
		return s.endCell(ctx, len(s.levels)-1)
	case len(s.levels) == 0:
		if err := s.start(ctx, row, cell); err != nil {
			return err
		}
	}
	if id := reflect.Indirect(cell); s == s.owner.id && id.CanInt() {
		s.nextID = int(id.Int()) + 1
	}
	return s.add(ctx, cell, len(s.levels)-1)
}

// addID stages the id of a row that has none.
func (s *sink) addID(ctx context.Context, row int) error {
	id := max(row, s.nextID)
	s.nextID = id + 1
	return s.levels[0].addCount(ctx, s, id)
}

// add stages v as one row of a level.
func (s *sink) add(ctx context.Context, v reflect.Value, level int) error {
	for !elem.IsNil(v) && (v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer) {
		if h, ok := reflect.TypeAssert[array.Holder](v); ok {
			return s.addArray(ctx, h, level)
		} else if elem.IsObject(v.Type()) {
			break
		}
		v = v.Elem()
	}
	switch {
	case elem.IsNil(v):
		return errors.New("a value is nil")
	case level == 0 && v.Kind() == reflect.Map && s.levels[0].store != nil && len(s.levels[0].form.Shape) == 1:
		return s.addValues(ctx, reflect.ValueOf([]any{v.Interface()}), 1) // a compound, as it is read into any
	case level == 0:
		return s.addBlock(ctx, v)
	case v.Kind() != reflect.Slice:
		return fmt.Errorf("the column is ragged, so it needs a slice where the cell has %s", v.Type())
	}
	if data := s.levels[0]; level == 1 && data.store != nil && len(data.form.Shape) == 1 && isSimple(v.Type().Elem()) {
		if err := s.addValues(ctx, v, v.Len()); err != nil {
			return err
		}
		return s.endCell(ctx, level)
	}
	for i := range v.Len() {
		if err := s.add(ctx, v.Index(i), level-1); err != nil {
			return err
		}
	}
	return s.endCell(ctx, level)
}

// isSimple reports whether each value of type t is one element that is not nil.
func isSimple(t reflect.Type) bool { return !canBeNil(t) && t.Kind() != reflect.Array }

// endCell stages the end of a ragged cell in its index.
func (s *sink) endCell(ctx context.Context, level int) error {
	inner := s.levels[level-1]
	return s.levels[level].addCount(ctx, s, inner.rows+inner.added)
}

// addCount stages an id or the end of a cell, in a wider type if it needs one.
func (l *level) addCount(ctx context.Context, s *sink, n int) error {
	t := &l.form.Type
	bits := 8 * t.Size
	if t.Kind == dtype.Int {
		bits--
	}
	if t.Kind != dtype.Int && t.Kind != dtype.Uint || t.BigEndian || n>>bits != 0 {
		wider := dtype.Type{Kind: dtype.Int, Size: 8}
		if l != s.levels[0] {
			if wider.Kind = dtype.Uint; n <= math.MaxInt32 {
				wider.Size = 4
			}
		}
		s.owner.reshaped, s.direct = true, false
		if err := l.widen(ctx, wider); err != nil {
			return err
		}
		t = &l.form.Type
	}
	l.staged.Bytes = binary.LittleEndian.AppendUint64(l.staged.Bytes, uint64(n))[:len(l.staged.Bytes)+t.Size]
	l.added++
	return nil
}

// addBlock stages one row of the data: a value, or nested slices or arrays.
func (s *sink) addBlock(ctx context.Context, v reflect.Value) error {
	dims, values, err := flatten(v)
	if err != nil {
		return err
	}
	data := s.levels[0]
	if data.store == nil {
		codec, err := elem.For(values.Type().Elem())
		if err != nil {
			return err
		}
		t, err := codec.TypeOf(values)
		if err == nil {
			err = s.setType(t, dims)
		}
		if err != nil {
			return err
		}
	}
	if want := data.form.Shape[1:]; !slices.Equal(dims, want) && (values.Len() != 1 || len(want) > 0) {
		return fmt.Errorf("the cell has the shape %v, and the column's cells have %v", dims, want)
	}
	return s.addValues(ctx, values, 1)
}

// flatten returns the shape and the elements of nested slices or arrays.
func flatten(v reflect.Value) (dims []int, values reflect.Value, err error) {
	if v.Kind() != reflect.Slice {
		if !v.CanAddr() {
			held := reflect.New(v.Type()).Elem()
			held.Set(v)
			v = held
		}
		dims, element := elem.Unnest(v.Type())
		return dims, reflect.SliceAt(element, v.Addr().UnsafePointer(), driver.Box{Count: dims}.Len()), nil
	}
	if kind := v.Type().Elem().Kind(); kind != reflect.Slice && kind != reflect.Array || v.Len() == 0 {
		return []int{v.Len()}, v, nil
	}
	for i := range v.Len() {
		inner, part, err := flatten(v.Index(i))
		if i == 0 && err == nil {
			dims, values = inner, reflect.MakeSlice(part.Type(), 0, v.Len()*part.Len())
		}
		if err != nil || !slices.Equal(inner, dims) {
			return nil, values, errors.Join(err, errors.New("the slices in the cell differ in length"))
		}
		values = reflect.AppendSlice(values, part)
	}
	return append([]int{v.Len()}, dims...), values, nil
}

// addValues stages the slice values as that many rows of the data.
func (s *sink) addValues(ctx context.Context, values reflect.Value, rows int) (err error) {
	data := s.levels[0]
	if data.codec == nil || data.codec.Go != values.Type().Elem() {
		if data.codec, err = elem.For(values.Type().Elem()); err != nil {
			return err
		}
	}
	if s.region != nil {
		if err := s.checkRegion(ctx, values); err != nil {
			return err
		}
	}
	err = data.codec.AppendTo(&data.staged, values, &data.form.Type, data.form.Refs)
	// Another writer's column may be narrower than the cells.
	if own := data.codec.Type; err != nil && s.canWiden(own) && data.widen(ctx, own) == nil {
		s.owner.reshaped = true
		err = data.codec.AppendTo(&data.staged, values, &data.form.Type, data.form.Refs)
	}
	data.added += rows
	return err
}

func (s *sink) canWiden(to dtype.Type) bool {
	from := s.levels[0].form.Type
	return s.rule(0).Numpy == "" && (from.Kind == to.Kind && from.Size < to.Size || from.Kind == dtype.FixedBytes && to.Kind == dtype.Text)
}

// addArray stages an array as one row of the data, or as one ragged cell.
func (s *sink) addArray(ctx context.Context, h array.Holder, level int) error {
	store := array.Of(h)
	if blob, ok := h.(*hdmf.Blob); ok && level > 0 {
		r, err := blob.Open(ctx)
		if err != nil {
			return err
		}
		bytes, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		store = array.FromValues(reflect.ValueOf(bytes), []int{len(bytes)})
	}
	if store == nil {
		return errors.New("the array is absent")
	}
	if err := store.Settle(ctx); err != nil {
		return err
	}
	c := store.Snapshot()
	if level > 1 || level > len(c.Shape) {
		return fmt.Errorf("the column is ragged, and an array of the shape %v makes no cell of it", c.Shape)
	}
	d, err := c.All(ctx)
	data, dims, rows := s.levels[0], c.Shape[level:], driver.Box{Count: c.Shape[:level]}.Len()
	if err == nil && data.store == nil {
		err = s.setType(c.Type, dims)
	}
	if err != nil {
		return err
	}
	if !slices.Equal(dims, data.form.Shape[1:]) {
		return fmt.Errorf("the cell has the shape %v, and the column's cells have %v", dims, data.form.Shape[1:])
	}
	if d, err = elem.Recode(d, c.Type, data.form.Type, false); err == nil {
		err = elem.CheckText(d, data.form.Type)
	}
	elem.Append(&data.staged, filetree.MapReferences(data.form.Type, d, func(ref string) string {
		object, failure := c.Object(ctx, ref)
		err = errors.Join(err, failure)
		return data.form.Refs.Token(object)
	}))
	if data.added += rows; err != nil || level == 0 {
		return err
	}
	return s.endCell(ctx, level)
}

// checkRegion returns an error if a value is no row of the region's table. Where
// the tables refer to each other a row may be yet to come, and that is left to
// the check before a write.
func (s *sink) checkRegion(ctx context.Context, values reflect.Value) error {
	for i := range values.Len() {
		var row int
		switch v := reflect.Indirect(values.Index(i)); {
		case v.CanInt():
			row = int(v.Int())
		case v.CanUint():
			row = int(v.Uint())
		default:
			return fmt.Errorf("the column is a region, so it needs row numbers where the cell has %s", v.Type())
		}
		// Waiting for a table that is being appended to could deadlock.
		if row >= s.limit && s.region.Rows.TryRLock() {
			s.limit = length(s.region)
			if row >= s.limit && refersTo(ctx, s.region, s.owner.table) {
				s.limit = math.MaxInt
			}
			s.region.Rows.RUnlock()
		} else if row >= 0 {
			continue
		}
		if row < 0 || row >= s.limit {
			return fmt.Errorf("there is no row %d in the %s", row, describe(s.region))
		}
	}
	return nil
}

// refersTo reports whether a column of t is a region of target.
func refersTo(ctx context.Context, t, target *graph.State) bool {
	columns, _ := memberNames(ctx, t)
	return slices.ContainsFunc(columns, func(name string) bool {
		column, _ := t.Child(ctx, name)
		return column != nil && referent(column, "table") == target
	})
}
