package table

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Append adds rows to t. It checks them all first, and changes nothing if one
// does not fit. It keeps the ids, colnames and indexes right, and makes each
// column when it is first needed; with no rows it makes those that cannot be
// absent, so that an empty table can be written.
//
// A nil id is the row's number, or one more than the last id if that is higher.
// A nil slice is an empty cell, and any other nil leaves the column out, which
// every row must then do. A column that is a region must exist first, to say
// which table it points into: see [Region].
func Append[R any](ctx context.Context, t Table, rows ...R) error {
	if graph.IsNil(t) {
		return errNilTable
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	s := graph.StateOf(t)
	s.Rows.Lock()
	defer s.Rows.Unlock()
	// Working on a copy lets the caller's rows stay on its stack.
	buffer, _ := s.Row.(*[1]R)
	if buffer == nil {
		buffer = new([1]R)
		s.Row = buffer
	}
	copied := append(buffer[:0], rows...)
	defer clear(buffer[:])
	batch := batch{reflect.TypeFor[R](), unsafe.Pointer(unsafe.SliceData(copied)), unsafe.Sizeof(buffer[0]), len(copied)}
	a, err := prepare(ctx, s, &batch)
	if err == nil {
		err = a.commit(ctx)
	}
	a.release()
	if err != nil {
		s.Table = nil
	}
	return err
}

// batch is the rows of one Append, or one field of each.
type batch struct {
	row    reflect.Type
	first  unsafe.Pointer
	stride uintptr
	count  int
}

// at returns the address of a field of row i.
func (b *batch) at(i int, offset uintptr) unsafe.Pointer {
	return unsafe.Add(b.first, uintptr(i)*b.stride+offset)
}

// offsetOf returns where a field is in its row.
func offsetOf(row reflect.Type, index []int) (offset uintptr) {
	for _, i := range index {
		offset, row = offset+row.Field(i).Offset, row.Field(i).Type
	}
	return offset
}

// appender adds rows of one struct type to one table. The table keeps it from
// call to call, for as long as nothing else changes its columns.
type appender struct {
	table *graph.State
	row   reflect.Type
	// rows is how many the table has.
	rows       int
	id         *sink
	sinks      []*sink
	categories []*category
	watch      watch
	// reshaped is set while objects have yet to be put in the table.
	reshaped bool
}

// category is a table inside an aligned one.
type category struct {
	field
	offset uintptr
	table  *graph.State
	isNew  bool
	// staged is set while the category is locked.
	staged *appender
	locked bool
}

// prepare returns an appender that holds the rows, ready for commit. It needs
// t.Rows, and the result needs release even after an error.
func prepare(ctx context.Context, t *graph.State, rows *batch) (*appender, error) {
	a, _ := t.Table.(*appender)
	if a == nil || a.row != rows.row || !a.current() {
		a = &appender{table: t, row: rows.row, reshaped: true}
		if err := a.bind(ctx); err != nil {
			return a, err
		}
		t.Table = a
	}
	for _, s := range a.sinks {
		if err := s.stage(ctx, rows); err != nil {
			return a, columnError(t, s.name, err)
		}
	}
	for _, c := range a.categories {
		if err := c.stage(ctx, *rows, a.rows); err != nil {
			return a, fmt.Errorf("%s, category %q: %w", describe(t), c.name, err)
		}
	}
	return a, nil
}

// current reports whether the table is as the last Append left it.
func (a *appender) current() bool {
	if !a.watch.unchanged() {
		return false
	}
	for _, s := range a.sinks {
		if !s.current() {
			return false
		}
	}
	// Its file may have been closed.
	grower, stored := a.id.levels[0].form.Source.(array.Grower)
	return !stored || grower.Halted() == nil
}

func (a *appender) bind(ctx context.Context) error {
	fields, err := fieldsOf(a.row)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(fields, func(f field) bool { return f.name == idName }); at >= 0 && fields[at].isCategory() {
		return columnError(a.table, idName, errors.New("it cannot be a row"))
	} else if at < 0 {
		fields = append([]field{{name: idName}}, fields...)
	}
	a.rows = length(a.table)
	for _, f := range fields {
		if f.typ != nil && f.isCategory() {
			err = a.bindCategory(ctx, f)
		} else {
			s := &sink{field: f, owner: a, offset: offsetOf(a.row, f.index), nilable: f.typ != nil && canBeNil(f.typ)}
			if a.sinks, err = append(a.sinks, s), s.bind(ctx); f.name == idName {
				a.id = s
			}
		}
		if err != nil {
			return columnError(a.table, f.name, err)
		}
	}
	lacks := func(name string) bool {
		return !slices.ContainsFunc(fields, func(f field) bool { return f.name == name })
	}
	listed, _ := names(a.table.Object(), "colnames")
	for _, name := range listed {
		if lacks(name) && !a.isIndex(name) {
			return columnError(a.table, name, fmt.Errorf("the row type %s has no field for it", a.row))
		}
	}
	categories, _ := names(a.table.Object(), "categories")
	if i := slices.IndexFunc(categories, lacks); i >= 0 {
		return fmt.Errorf("%s, category %q: the row type %s has no field for it", describe(a.table), categories[i], a.row)
	}
	return a.id.findNextID(ctx)
}

// isIndex reports whether name is that of an index, which some writers list.
func (a *appender) isIndex(name string) bool {
	for _, s := range a.sinks {
		for i := 1; i < len(s.levels); i++ {
			if s.levelName(i) == name {
				return true
			}
		}
	}
	return false
}

func (a *appender) bindCategory(ctx context.Context, f field) error {
	if _, aligned := names(a.table.Object(), "categories"); !aligned {
		return errors.New("a row inside a row needs an aligned table")
	}
	child, err := a.table.Child(ctx, f.name)
	if err != nil {
		return err
	}
	c := &category{field: f, offset: offsetOf(a.row, f.index), isNew: child == nil}
	if c.isNew {
		child = a.newMember(f.name, "DynamicTable")
		describeAs(child, a.member(f.name), f)
	}
	if _, ok := child.(Table); !ok || graph.StateOf(child) == a.table || c.isNew && !a.table.CanHold(f.name, child) {
		return errors.New("it is not a table inside this one")
	}
	c.table, a.categories = graph.StateOf(child), append(a.categories, c)
	return nil
}

func (c *category) stage(ctx context.Context, rows batch, have int) (err error) {
	if rows.count > 0 {
		rows.first = rows.at(0, c.offset)
	}
	rows.row = c.typ
	c.table.Rows.Lock()
	c.locked = true
	if c.staged, err = prepare(ctx, c.table, &rows); err == nil && c.staged.rows != have {
		err = fmt.Errorf("it has %d rows, and the table around it %d", c.staged.rows, have)
	}
	return err
}

// member returns the table's rule for a column or category, or nil.
func (a *appender) member(name string) *schema.Member { return schema.Of(a.table.Type()).Child(name) }

// newMember returns a new object of the type that the schema has for that name,
// or else of the common type fallback.
func (a *appender) newMember(name, fallback string) graph.Object {
	var t *schema.Type
	if m := a.member(name); m != nil && m.Type != "" {
		t = schema.Find(a.table.Type().Namespace, m.Type)
	}
	if t == nil {
		t = commonType(a.table.Type(), fallback)
	}
	return t.New().(graph.Object)
}

// describeAs gives a new column or category the description of its field, or
// else of its rule m, which may be nil. A description that the schema fixes, or
// has a default for, is left to it.
func describeAs(o graph.Object, m *schema.Member, f field) {
	doc := f.doc
	if rule := schema.InSlot(o.HDMFType(), m).Attr("description"); rule != nil && (rule.Value != nil || rule.Default != nil && doc == "") {
		return
	}
	if doc == "" && m != nil {
		doc = m.Doc
	}
	if doc == "" {
		doc = f.name
	}
	setAttr(o, "description", doc)
}

// commit adds the staged rows. Only a failing file can make it fail.
func (a *appender) commit(ctx context.Context) (err error) {
	if a.reshaped {
		a.reshape()
	}
	a.rows += a.id.levels[0].added
	for _, s := range a.sinks {
		if failure := s.commit(ctx); failure != nil && err == nil {
			err = columnError(a.table, s.name, failure)
		}
	}
	for _, c := range a.categories {
		err = errors.Join(err, c.staged.commit(ctx))
	}
	return err
}

// reshape puts new columns and categories in the table.
func (a *appender) reshape() {
	table := a.table.Object()
	a.watch, a.reshaped = watch{}, false
	columns, _ := names(table, "colnames")
	// A new list, since a copy of the struct may share the old one.
	columns = append([]string{}, columns...)
	for _, s := range a.sinks {
		s.attach()
		if len(s.levels) > 0 && s != a.id && !slices.Contains(columns, s.name) {
			columns = append(columns, s.name)
		}
		for _, l := range s.levels {
			a.watch.add(graph.StateOf(l.object))
		}
	}
	setAttr(table, "colnames", columns)
	if categories, aligned := names(table, "categories"); aligned {
		categories = append([]string{}, categories...)
		for _, c := range a.categories {
			if c.isNew {
				a.table.SetChild(c.name, c.table.Object())
			}
			if c.isNew = false; !slices.Contains(categories, c.name) {
				categories = append(categories, c.name)
			}
		}
		setAttr(table, "categories", categories)
	}
	a.watch.add(a.table)
}

// release unlocks the categories, which forget rows that were not committed.
func (a *appender) release() {
	for _, c := range a.categories {
		if !c.locked {
			continue
		}
		c.staged.release()
		if slices.ContainsFunc(c.staged.sinks, (*sink).pending) || c.staged.reshaped {
			c.table.Table = nil
		}
		c.locked = false
		c.table.Rows.Unlock()
	}
}
