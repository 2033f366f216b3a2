package table

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// sink is a column that a field of the rows goes to.
type sink struct {
	field
	offset uintptr
	owner  *appender
	// levels are the data and then each index, the outermost last. There are
	// none while the table lacks the column.
	levels []*level
	// region is the table that the values are row numbers of, or nil, and limit
	// a number of rows that it is known to have.
	region *graph.State
	limit  int
	// direct is set if a cell's memory is its stored form, and directList if that
	// of the elements of a ragged cell is.
	direct, directList bool
	// nilable is set if a cell can be nil.
	nilable bool
	// nextID, in the column of ids, is one more than the last.
	nextID int
}

// level is the data of a column, or an index.
type level struct {
	object graph.Object
	// store is nil until the first value tells the type of the data.
	store *array.Store
	// form is a snapshot of store, for its type and shape.
	form    *array.Contents
	rows    int
	version uint64
	// isNew is set until the table has the object, and restored until the object
	// has the store.
	isNew, restored bool

	// staged holds the added rows that await commit.
	staged driver.Data
	added  int
	// codec is the one last used, for values of its Go type.
	codec *elem.Codec
}

func (l *level) use(s *array.Store) (err error) {
	l.rows, l.version, err = s.Claim()
	l.store, l.form = s, s.Snapshot()
	return err
}

func (s *sink) current() bool {
	for _, l := range s.levels {
		if l.store == nil || l.store.Version() != l.version {
			return false
		}
	}
	return true
}

func (s *sink) pending() bool {
	return slices.ContainsFunc(s.levels, func(l *level) bool { return l.added > 0 })
}

// bind finds the column, or makes it if it cannot be absent.
func (s *sink) bind(ctx context.Context) error {
	objects, err := chain(ctx, s.owner.table, s.name)
	if err != nil {
		return err
	}
	for _, o := range objects {
		l := &level{object: o}
		if values := valuesOf(o); values != nil {
			if err := errors.Join(values.Settle(ctx), values.Unwrap(ctx), l.use(values)); err != nil {
				return err
			}
			if len(l.form.Shape) == 0 {
				return errors.New("it is a scalar")
			}
		}
		s.levels = append(s.levels, l)
	}
	m := s.owner.member(s.name)
	switch {
	case len(objects) > 0 && slices.ContainsFunc(s.levels, func(l *level) bool { return l.rows > 0 }):
		if err := s.inspect(ctx); err != nil || s.levels[0].rows > 0 {
			return err
		}
		_, leaf := cellForm(s.typ)
		return s.startData(leaf)
	case len(objects) > 0, s.name == idName, !canBeNil(s.typ), m != nil && m.Min > 0, m == nil && s.typ.Kind() == reflect.Slice:
		return s.start(ctx, s.owner.rows, reflect.Value{})
	}
	return nil
}

// inspect checks a column that has rows against the table.
func (s *sink) inspect(ctx context.Context) error {
	if slices.ContainsFunc(s.levels, func(l *level) bool { return l.store == nil }) {
		return errors.New("the column or its index has no Values")
	}
	if have := s.levels[len(s.levels)-1].rows; have != s.owner.rows {
		return fmt.Errorf("it has %d rows, and the table has %d ids", have, s.owner.rows)
	}
	// The next cell starts where the last ends, so it would take in what lies between.
	for i, index := range s.levels[1:] {
		if index.form.Type.Region {
			return errors.New("its index holds region references, as in the betas of NWB 2.0, and such a column can only be read")
		}
		end := make([]int, min(index.rows, 1))
		if err := readEnds(ctx, index.form, index.rows-len(end), end); err != nil {
			return err
		}
		if have := s.levels[i].rows; len(end) > 0 && end[0] != have {
			return fmt.Errorf("its index ends at %d, and there are %d values", end[0], have)
		}
	}
	s.region = referent(s.levels[0].object, "table")
	s.noteDirect()
	return nil
}

// findNextID looks at the last id, since some writers do not count from 0.
func (s *sink) findNextID(ctx context.Context) error {
	ids, last := s.levels[0], []int{-1}
	if ids.rows == 0 || len(ids.form.Shape) != 1 {
		return nil
	}
	if err := ids.form.Decode(ctx, ids.form.RowBox(ids.rows-1, 1), reflect.ValueOf(last), false); err != nil {
		return columnError(s.owner.table, idName, err)
	}
	s.nextID = last[0] + 1
	return nil
}

func (s *sink) noteDirect() {
	data := s.levels[0]
	stores := func(t reflect.Type) bool {
		codec, err := elem.For(t)
		return err == nil && codec.Raw() && codec.Type.Equal(data.form.Type)
	}
	simple := s.typ != nil && s.region == nil && data.store != nil && len(data.form.Shape) == 1
	s.direct = simple && len(s.levels) == 1 && stores(s.typ)
	s.directList = simple && len(s.levels) == 2 && s.typ.Kind() == reflect.Slice && stores(s.typ.Elem())
}

// start makes what is missing of a column that has no rows yet, and gives it
// empty cells for the earlier rows of the table. first, if valid, is its first
// cell, whose type counts where that of the field is any.
func (s *sink) start(ctx context.Context, earlier int, first reflect.Value) error {
	a := s.owner
	a.reshaped = true
	depth, leaf := cellForm(s.typ)
	if first.IsValid() && isAny(s.typ) {
		depth, leaf = cellForm(first.Elem().Type())
	}
	if len(s.levels) == 0 {
		fallback := "VectorData"
		if s.name == idName {
			fallback = "ElementIdentifiers"
		}
		s.levels = []*level{{object: a.newMember(s.name, fallback), isNew: true}}
		describeAs(s.levels[0].object, a.member(s.name), s.field)
	}
	data := s.levels[0]
	if data.store != nil && !array.IsHolder(leaf) {
		depth -= len(data.form.Shape) - 1
	}
	for len(s.levels) <= depth || a.requires(s.levelName(len(s.levels))) {
		index := &level{object: a.newMember(s.levelName(len(s.levels)), "VectorIndex"), isNew: true}
		setAttr(index.object, "target", s.levels[len(s.levels)-1].object)
		describeAs(index.object, a.member(s.levelName(len(s.levels))), field{name: "Index of the column " + s.name + "."})
		s.levels = append(s.levels, index)
	}
	for i, l := range s.levels {
		if l.isNew && !a.table.CanHold(s.levelName(i), l.object) {
			return fmt.Errorf("the table cannot hold a %s of the name %q", l.object.HDMFType().Name, s.levelName(i))
		}
		if i > 0 && (l.store == nil || l.form.Type.Kind != dtype.Uint) {
			l.restore(s.rule(i), dtype.Type{Kind: dtype.Uint, Size: 4}, nil)
		}
	}
	if s.region = referent(data.object, "table"); s.region == nil && hasAttr(data.object, "table") {
		return errors.New("it is a region, and nothing says of which table; first set the column to that table's Region, with no rows")
	}
	if err := s.startData(leaf); err != nil {
		return err
	}
	if earlier > 0 && len(s.levels) == 1 {
		return fmt.Errorf("the table's %d earlier rows have no value in it", earlier)
	}
	for range earlier {
		if err := s.endCell(ctx, len(s.levels)-1); err != nil {
			return err
		}
	}
	return nil
}

func (a *appender) requires(name string) bool { m := a.member(name); return m != nil && m.Min > 0 }

func (s *sink) levelName(i int) string { return s.name + strings.Repeat(indexSuffix, i) }

// rule returns all that the schema says of a level.
func (s *sink) rule(i int) *schema.Member {
	return schema.InSlot(s.levels[i].object.HDMFType(), s.owner.member(s.levelName(i)))
}

// cellForm returns how many indexes a new column of such cells needs, and the
// type of what they lead to.
func cellForm(t reflect.Type) (depth int, leaf reflect.Type) {
	if t == nil {
		return 0, reflect.TypeFor[int64]()
	}
	for {
		switch {
		case t == reflect.TypeFor[*hdmf.Blob]():
			return depth + 1, reflect.TypeFor[byte]()
		case t.Kind() == reflect.Slice:
			depth, t = depth+1, t.Elem()
		case t.Kind() == reflect.Pointer && !array.IsHolder(t) && !elem.IsObject(t):
			t = t.Elem()
		default:
			return depth, t
		}
	}
}

// startData gives the empty data its type, unless only a value can tell that.
func (s *sink) startData(leaf reflect.Type) error {
	data := s.levels[0]
	if array.IsHolder(leaf) || isAny(leaf) {
		if data.store != nil && data.isGuess() {
			data.store = nil
		}
		return nil
	}
	dims, element := elem.Unnest(leaf)
	codec, err := elem.For(element)
	if err != nil {
		return err
	}
	t := codec.Type
	if rule := s.rule(0); len(s.levels) > 1 && elem.IsByte(t) && rule.DType == "" {
		t = dtype.Binary()
	} else if s.region != nil && t.Kind == dtype.Int {
		t.Size = 4
	}
	if data.store == nil || !codec.Fits(data.form.Type) ||
		data.isGuess() && (data.form.Type.Kind != t.Kind || len(dims) > 0 && !slices.Equal(dims, data.form.Shape[1:])) {
		return s.setType(t, dims)
	}
	s.noteDirect()
	return nil
}

// isGuess reports whether the type of an empty level says nothing of its values.
// Writers give an empty column whatever type is at hand, unless it is to grow.
func (l *level) isGuess() bool {
	return l.form.Provisional || l.form.Source != nil && l.form.Storage.MaxShape == nil
}

// setType makes the empty data hold rows of the shape dims, and of type t or
// the one that the schema asks for instead.
func (s *sink) setType(t dtype.Type, dims []int) error {
	data, rule := s.levels[0], s.rule(0)
	data.restore(rule, t, dims)
	s.owner.reshaped = true
	s.noteDirect()
	kinds := map[string]dtype.Kind{"reference": dtype.Reference, "compound": dtype.Struct}
	if rule.Numpy == "" && kinds[rule.DType] != t.Kind && !data.form.Type.Satisfies(rule.DType) {
		return fmt.Errorf("the schema asks for %s, and the cell has %s", rule.DType, t)
	}
	allows := func(shape []int) bool {
		return len(shape) > 0 && slices.EqualFunc(shape[1:], dims, func(want, have int) bool { return want == schema.Any || want == have })
	}
	if rule.Shapes != nil && !slices.ContainsFunc(rule.Shapes, allows) {
		return fmt.Errorf("the schema asks for the shape %s, and a cell of the shape %v does not make that", rule.Shape, dims)
	}
	return nil
}

// restore gives the level a new store of no rows.
func (l *level) restore(rule *schema.Member, t dtype.Type, dims []int) {
	t = elem.TypeUnder(t, &rule.Rule, dtype.Binary())
	l.restored, l.staged, l.added = true, driver.Data{}, 0
	_ = l.use(array.New(array.Contents{ // A store in memory is never halted.
		Type: t, Shape: append([]int{0}, dims...), Tail: driver.NewData(t, 0), Blob: len(dims) == 0 && t.Equal(dtype.Binary()),
		Storage: driver.Storage{MaxShape: append([]int{driver.Unlimited}, dims...)},
	}))
}

// widen gives the level a copy of its store in the type t, for a value that the
// old type cannot hold.
func (l *level) widen(ctx context.Context, t dtype.Type) error {
	old, staged, added := l.store.Snapshot(), l.staged, l.added
	all, err := old.All(ctx)
	if err == nil {
		all, err = elem.Recode(all, old.Type, t, false)
	}
	if err == nil {
		staged, err = elem.Recode(staged, old.Type, t, false)
	}
	if err != nil {
		return err
	}
	l.restore(&schema.Member{}, t, old.Shape[1:])
	if was := old.Storage; was.Compression == driver.Gzip || was.Compression == driver.Zstd && was.Native == nil {
		l.store.Edit(func(c *array.Contents) {
			c.Storage.Compression, c.Storage.Level = was.Compression, was.Level
			c.Storage.Shuffle, c.Storage.Checksum = was.Shuffle && t.Plain(), was.Checksum && t.Plain()
		})
	}
	l.staged, l.added = staged, added
	return errors.Join(l.store.Append(ctx, all, &t, old.Rows()), l.use(l.store))
}

// attach puts new objects and stores in their places.
func (s *sink) attach() {
	for i, l := range s.levels {
		if l.store == nil {
			// No value has told the type. The next Append starts again.
			t, ok := dtype.FromName(s.rule(i).DType)
			if !ok {
				t = dtype.Type{Kind: dtype.Float, Size: 8}
			}
			l.restore(s.rule(i), t, firstShape(s.rule(i)))
			l.store.Edit(func(c *array.Contents) { c.Provisional = true })
		}
		if l.restored {
			setValues(l.object, l.store)
		}
		if l.isNew {
			s.owner.table.SetChild(s.levelName(i), l.object)
		}
		l.isNew, l.restored = false, false
	}
}

// firstShape returns the shape of a row that the rule allows.
func firstShape(rule *schema.Member) (dims []int) {
	if len(rule.Shapes) > 0 && len(rule.Shapes[0]) > 0 {
		for _, n := range rule.Shapes[0][1:] {
			dims = append(dims, max(n, 1))
		}
	}
	return dims
}

func (s *sink) commit(ctx context.Context) (err error) {
	for _, l := range s.levels {
		if l.added == 0 {
			continue
		}
		if l.version, err = l.store.AppendAt(ctx, l.version, &l.staged, &l.form.Type, l.added); err != nil {
			return err
		}
		l.rows, l.added = l.rows+l.added, 0
		if l.staged.Bytes = l.staged.Bytes[:0]; cap(l.staged.Bytes) > batchBytes || l.staged.Fields != nil || l.staged.Lists != nil {
			l.staged = driver.Data{}
		}
		l.staged.Strings = l.staged.Strings[:0]
	}
	return nil
}
