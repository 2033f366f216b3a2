package table

// This file finds or makes the datasets of a column, and stage.go fills them.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// sink is a column that a field of the rows goes to.
type sink struct {
	field
	owner *appender
	// levels are the data and then each index, the outermost last. There are
	// none while the table lacks the column.
	levels []*level
	// labels is set if the column is enumerated. The data then holds positions.
	labels *labelList
	// region is the table that the values are row numbers of, or nil, and limit
	// a number of rows that it is known to have.
	region *graph.State
	limit  int
	// owed counts the nil cells that wait for a value to tell the column's form.
	owed int
	// one is a slice of one element, which saves making one for each cell.
	one reflect.Value
}

// values returns the level whose type the values in the cells must have.
func (s *sink) values() *level {
	if s.labels != nil {
		return s.labels.level
	}
	return s.levels[0]
}

// bind finds the column, or makes it if it cannot be absent.
func (s *sink) bind(ctx context.Context) error {
	a := s.owner
	parts, err := a.survey.column(s.name, a.rows)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		slot := a.slot(s.name)
		mustExist := !canBeNil(s.typ) || s.isRequired || slot != nil && slot.Min > 0
		if mustExist || s.typ.Kind() == reflect.Slice && (slot == nil || slices.Contains(a.survey.colnames, s.name)) {
			return s.start(ctx, a.rows, cmp.Or(s.sample, s.typ))
		}
		return nil
	}
	if a.survey.Serves(parts[0]) {
		return errors.New("it is the index or the labels of another column, so it takes no cells of its own")
	}
	for _, part := range parts {
		l, err := a.open(ctx, part.Name, part.Object)
		if err != nil {
			return err
		}
		s.levels = append(s.levels, l)
	}
	if labels := parts[0].Labels; labels != nil {
		if s.labels, err = a.openLabels(ctx, labels); err != nil {
			return err
		}
	}
	// An empty column can join a table that has rows, unless the file has it so.
	isEmpty := !slices.ContainsFunc(s.levels, func(l *level) bool { return l.rows > 0 })
	if isEmpty && (a.rows == 0 || hdmf.Path(s.levels[0].object) == "") {
		return s.start(ctx, a.rows, s.formOfEmpty())
	}
	return s.resume(ctx)
}

// formOfEmpty returns the type of cell to start an empty column with. Cells of the
// type any must suit it as it is, unless it is one that was only put in the table.
func (s *sink) formOfEmpty() reflect.Type {
	if slices.Contains(s.owner.survey.colnames, s.name) && !s.levels[0].isGuess {
		return s.typ
	}
	return cmp.Or(s.sample, s.typ)
}

// resume checks that a column which has rows can take more.
func (s *sink) resume(ctx context.Context) error {
	if slices.ContainsFunc(s.levels, func(l *level) bool { return l.store == nil }) {
		return errNoValues
	}
	if err := checkRows(s.levels[len(s.levels)-1].rows, s.owner.rows); err != nil {
		return err
	}
	// The next cell starts where the last ends, so it would take in what lies between.
	for i, index := range s.levels[1:] {
		if index.typ.Region {
			return errors.New("its index holds region references, as in the betas of NWB 2.0, and such a column can only be read")
		}
		have := s.levels[i].rows
		bounds, err := layout.Bounds(ctx, asArray(index.store.Snapshot()), index.rows, 0, have)
		if err != nil {
			return fmt.Errorf("its index: %w", err)
		}
		if bounds[0] != have {
			return fmt.Errorf("its index ends at %d, and there are %d values", bounds[0], have)
		}
	}
	if s.labels == nil && s.isEnumerated() {
		return layout.ErrNoLabels
	}
	if err := s.findRegion(); err != nil {
		return err
	}
	_, leaf := cellForm(s.typ)
	return s.chooseType(leaf)
}

func (s *sink) isEnumerated() bool {
	data := s.levels[0]
	if data.isNew {
		return isA(graph.StateOf(data.object), "EnumData")
	}
	return s.owner.survey.Member(s.name).HasLabels
}

func (s *sink) findRegion() error {
	data := s.levels[0].object
	if !isA(graph.StateOf(data), "DynamicTableRegion") {
		return nil
	}
	s.region = referent(data, "table")
	if s.region == nil {
		return errors.New("it is a region, and nothing says of which table; first set the column to that table's Region, with no rows")
	}
	return nil
}

// start makes what is missing of a column that has no rows yet, for cells of the
// type cell. It gives the column empty cells, or NaN, for the table's earlier rows.
func (s *sink) start(ctx context.Context, earlier int, cell reflect.Type) error {
	a := s.owner
	if err := checkNesting(cell); err != nil {
		return err
	}
	if len(s.levels) == 0 {
		fallback := "VectorData"
		if s.name == layout.ID {
			fallback = "ElementIdentifiers"
		}
		data, err := a.create(s.field, fallback)
		if err != nil {
			return err
		}
		s.levels = []*level{data}
	}
	depth, leaf := cellForm(cell)
	if data := s.levels[0]; data.typed && !array.IsHolder(leaf) {
		depth -= len(data.dims) // those slices are dimensions of the data
	} else if indexes := s.declaredIndexes(); leaf == unknownType && indexes > 0 {
		depth = indexes
	} else if dims := s.dimsAmong(depth, leaf); dims > 0 {
		depth, leaf = depth-dims, anyType // only a value can tell their lengths
	}
	if err := s.startIndexes(depth); err != nil {
		return err
	}
	if err := s.startLabels(ctx); err != nil {
		return err
	}
	if err := s.findRegion(); err != nil {
		return err
	}
	if err := s.chooseType(leaf); err != nil {
		return err
	}
	if earlier > 0 && len(s.levels) == 1 && (!canBeNil(s.typ) || s.isTyped() && !s.takesNaN()) {
		return fmt.Errorf("the table's %d earlier rows have no value in it", earlier)
	}
	for range earlier {
		if err := s.addNil(ctx); err != nil {
			return err
		}
	}
	return nil
}

// dimsAmong returns how many of the depth slices around leaf are dimensions of the
// data. That is none, unless the schema allows the column no rows of just a leaf.
// Then it is all but those for which it declares an index.
func (s *sink) dimsAmong(depth int, leaf reflect.Type) int {
	shapes := s.levels[0].rule.Shapes
	if len(shapes) == 0 || array.IsHolder(leaf) {
		return 0
	}
	fixed, _ := s.levels[0].unnest(leaf)
	lacking := len(slices.MinFunc(shapes, func(a, b []int) int { return len(a) - len(b) })) - 1 - len(fixed)
	if lacking <= 0 || lacking > depth {
		return 0
	}
	return max(depth-s.declaredIndexes(), lacking)
}

// declaredIndexes returns how many indexes the schema has for the column.
func (s *sink) declaredIndexes() (count int) {
	for name := s.name + layout.IndexSuffix; s.owner.slot(name) != nil; name += layout.IndexSuffix {
		count++
	}
	return count
}

// startIndexes gives the column depth indexes, or more if the schema requires them.
func (s *sink) startIndexes(depth int) error {
	for {
		inner := s.levels[len(s.levels)-1]
		name := inner.name + layout.IndexSuffix
		if slot := s.owner.slot(name); len(s.levels) > depth && (slot == nil || slot.Min == 0) {
			break
		}
		index, err := s.owner.create(field{name: name}, "VectorIndex")
		if err != nil {
			return err
		}
		setAttr(index.object, layout.TargetAttr, inner.object)
		describeAs(index.object, s.owner.slot(name), field{name: "Index of the column " + s.name + "."})
		s.levels = append(s.levels, index)
	}
	for _, index := range s.levels[1:] {
		if !index.typed || index.typ.Kind != dtype.Uint {
			index.startOver(dtype.Type{Kind: dtype.Uint, Size: 4}, nil)
		}
	}
	return nil
}

// startLabels gives a new enumerated column its labels, under the name that hdmf
// gives them, unless it has some.
func (s *sink) startLabels(ctx context.Context) (err error) {
	data, name := s.levels[0], s.name+"_"+layout.LabelsAttr
	switch {
	case s.labels != nil || !s.isEnumerated():
		return nil
	case hdmf.Path(data.object) != "" || !hasAttr(data.object, layout.LabelsAttr):
		return layout.ErrNoLabels
	}
	if m := s.owner.survey.Member(name); m != nil && m.IsData {
		s.labels, err = s.owner.openLabels(ctx, m.Object)
		return err
	}
	list, err := s.owner.create(field{name: name}, "VectorData")
	if err != nil {
		return err
	}
	describeAs(list.object, s.owner.slot(name), field{name: "Labels of the column " + s.name + "."})
	s.labels = &labelList{level: list}
	return nil
}

// chooseType gives what is still empty of the column the type for cells that are
// made of leaf. Where only a value can tell that, it leaves the data untyped.
func (s *sink) chooseType(leaf reflect.Type) error {
	data, values := s.levels[0], s.values()
	if data.rows > 0 {
		return nil
	}
	if array.IsHolder(leaf) || isAny(leaf) || leaf == mapType {
		data.typed = data.typed && !data.isGuess
		values.typed = values.typed && !values.isGuess
		return nil
	}
	dims, element := values.unnest(leaf)
	codec, err := codecFor(element)
	if err != nil {
		return err
	}
	t := codec.Type
	if len(s.levels) > 1 && s.labels == nil && elem.IsByte(t) && len(dims) == 0 && data.rule.DType == "" {
		t = dtype.Binary()
	} else if s.region != nil && t.Kind == dtype.Int {
		t.Size = 4
	}
	values.typed = values.typed && (values.rows+values.added > 0 || codec.Fits(values.typ) && (!values.isGuess || values.typ.Kind == t.Kind))
	if data.isGuess && (len(dims) > 0 && !slices.Equal(dims, data.dims) || s.labels != nil && data.typ.Kind != dtype.Uint) {
		data.typed = false
	}
	return s.setForm(t, dims)
}

// setForm makes what is untyped of the column hold rows of the shape dims, and of
// the type t or the one that the schema asks for instead.
func (s *sink) setForm(t dtype.Type, dims []int) error {
	data, values := s.levels[0], s.values()
	switch {
	case data.typed:
	case slices.Contains(dims, 0):
		return fmt.Errorf("a cell of the shape %v holds nothing", dims)
	case !data.allowsRows(dims):
		return fmt.Errorf("the schema asks for the shape %s, and a cell of the shape %v does not make that", data.rule.Shape, dims)
	}
	if s.labels != nil {
		if !data.typed {
			data.startOver(dtype.Type{Kind: dtype.Uint, Size: 1}, dims)
		}
		dims = nil
	}
	if values.typed {
		return nil
	}
	rule := values.rule
	if isAny(s.typ) {
		t = asMeant(t, rule.DType)
	}
	values.startOver(t, dims)
	isFamily := rule.DType == "reference" && t.Kind == dtype.Reference || rule.DType == "compound" && t.Kind == dtype.Struct
	if rule.Numpy == "" && !isFamily && !values.typ.Satisfies(rule.DType) {
		return fmt.Errorf("the schema asks for %s, and the cell has %s", rule.DType, t)
	}
	return nil
}

// isTyped reports whether the column knows the form of its cells.
func (s *sink) isTyped() bool { return s.levels[0].typed && s.values().typed }
