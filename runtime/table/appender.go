package table

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// appender adds rows of one type to one table. The table keeps it from
// call to call, for as long as nothing else changes its columns.
type appender struct {
	table *graph.State
	// row is the type of the rows, and outer this table's part of one.
	row   reflect.Type
	outer field
	// keys has the names that it takes from rows that are maps.
	keys map[string]bool
	// survey is the table's layout before this appender added to it.
	survey *survey
	// rows is how many the table has.
	rows int

	// idLevel is the dataset of ids, and idField their field in a row, or nil.
	idLevel *level
	idField *field
	ids     *idSet

	sinks      []*sink
	categories []*category
	// levels has every dataset that takes rows.
	levels []*level

	// isReshaped is set while objects have yet to be put in the table, or watched.
	isReshaped bool
	watch      watch
}

// category is a table inside an aligned one.
type category struct {
	field
	table *graph.State
	isNew bool
}

// current reports whether the table is as the last Append left it.
func (a *appender) current() bool {
	for _, l := range a.levels {
		if !l.current() {
			return false
		}
	}
	return a.watch.unchanged()
}

// bind finds the column or category for each field of the row.
func (a *appender) bind(ctx context.Context, rows reflect.Value) (err error) {
	if a.survey, a.rows, err = surveyWithRows(ctx, a.table); err != nil {
		return err
	}
	var fields []field
	if a.row == mapType {
		fields, err = a.fieldsOfMaps(rows.Interface().([]map[string]any))
	} else {
		fields, err = fieldsOf(a.outer.typ)
	}
	if err != nil {
		return err
	}
	if err := a.bindIDs(ctx); err != nil {
		return columnError(a.table, layout.ID, err)
	}
	for _, f := range fields {
		f.index = slices.Concat(a.outer.index, f.index)
		switch {
		case f.name == layout.ID:
			a.idField = &f
		case f.isCategory():
			err = a.bindCategory(f)
		default:
			s := &sink{field: f, owner: a}
			a.sinks = append(a.sinks, s)
			err = s.bind(ctx)
		}
		if err != nil {
			return columnError(a.table, f.name, err)
		}
	}
	return a.checkComplete(ctx, a.outer.typ, fields)
}

func (a *appender) bindIDs(ctx context.Context) error {
	s := &sink{field: field{name: layout.ID, typ: reflect.TypeFor[int64]()}, owner: a}
	if err := s.bind(ctx); err != nil {
		return err
	}
	a.idLevel = s.levels[0]
	if len(s.levels) > 1 || len(a.idLevel.dims) > 0 {
		return errors.New("it must have one number for each row")
	}
	return a.ids.catchUp(ctx, a.idLevel)
}

func (a *appender) bindCategory(f field) error {
	if _, aligned := names(a.table.Object(), "categories"); !aligned {
		return errors.New("a row inside a row needs an aligned table")
	}
	var child graph.Object
	m := a.survey.Member(f.name)
	switch {
	case m == nil:
		child = a.newObject(f, "DynamicTable")
	case m.Err != nil:
		return m.Err
	default:
		child = m.Object.Object()
	}
	if _, ok := child.(Table); !ok || m == nil && !canHold(a.table, f.name, child) {
		return errors.New("it is not a table inside this one")
	}
	a.categories = append(a.categories, &category{field: f, table: graph.StateOf(child), isNew: m == nil})
	return nil
}

// checkComplete returns an error if rows of the type row would leave a column or
// a category of the table behind.
func (a *appender) checkComplete(ctx context.Context, row reflect.Type, fields []field) error {
	lacks := func(name string) bool {
		return !slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) && a.level(name) == nil
	}
	columns := slices.Concat(a.survey.Names(), a.survey.Unlisted())
	if i := slices.IndexFunc(columns, lacks); i >= 0 {
		return columnError(a.table, columns[i], fmt.Errorf("the row type %s has no field for it", row))
	}
	categories, _ := names(a.table.Object(), "categories")
	if i := slices.IndexFunc(categories, lacks); i >= 0 {
		return fmt.Errorf("%s, category %q: the row type %s has no field for it", describe(a.table), categories[i], row)
	}
	return errors.Join(a.checkRead(ctx, "colnames"), a.checkRead(ctx, "categories"))
}

// checkRead returns an error if a list of names is empty only because what is
// stored did not fit its field.
func (a *appender) checkRead(ctx context.Context, attr string) error {
	table := a.table.Object()
	if list, has := names(table, attr); !has || len(list) > 0 {
		return nil
	}
	if stored, err := hdmf.Member(ctx, table, "@"+attr); err != nil || slices.Contains(stored.Shape(), 0) {
		return ctx.Err()
	}
	extras, err := hdmf.Extras(ctx, table)
	if slices.Contains(extras, "@"+attr) {
		return fmt.Errorf("%s: its attribute %s is no list of names", describe(a.table), attr)
	}
	return err
}

// level returns the level of the table's dataset of that name, or nil.
func (a *appender) level(name string) *level {
	if i := slices.IndexFunc(a.levels, func(l *level) bool { return l.name == name }); i >= 0 {
		return a.levels[i]
	}
	return nil
}

// slot returns the table's rule for a member, or nil.
func (a *appender) slot(name string) *schema.Member { return schema.Of(a.table.Type()).Child(name) }

// open returns a level for a dataset that exists.
func (a *appender) open(ctx context.Context, name string, s *graph.State) (*level, error) {
	l, err := openLevel(ctx, name, s, a.slot(name))
	if err == nil {
		a.levels = append(a.levels, l)
	}
	return l, err
}

// openLabels returns the one labelList of a dataset, which columns may share.
func (a *appender) openLabels(ctx context.Context, s *graph.State) (*labelList, error) {
	for _, other := range a.sinks {
		if other.labels != nil && graph.StateOf(other.labels.object) == s {
			return other.labels, nil
		}
	}
	l, err := a.open(ctx, a.survey.NameOf(s), s)
	if err == nil && len(l.dims) > 0 {
		err = errors.New("they must have one dimension")
	}
	if err != nil {
		return nil, fmt.Errorf("its labels: %w", err)
	}
	return &labelList{level: l}, nil
}

// identityAttrs are the attributes that a table has beyond those of its schema.
var identityAttrs = []string{schema.NamespaceKey, schema.IDKey}

// create returns a level for a new dataset, which commit will put in the table.
func (a *appender) create(f field, fallback string) (*level, error) {
	if m := a.survey.Member(f.name); m != nil || a.level(f.name) != nil {
		return nil, fmt.Errorf("it needs the name %q, which another member of the table has", f.name)
	}
	if schema.Of(a.table.Type()).Attr(f.name) != nil || slices.Contains(identityAttrs, f.name) {
		return nil, fmt.Errorf("it needs the name %q, which an attribute of the table has", f.name)
	}
	o := a.newObject(f, fallback)
	if !holdsArray(o) || !canHold(a.table, f.name, o) {
		return nil, fmt.Errorf("the table cannot hold any %s of the name %q", fallback, f.name)
	}
	l := &level{name: f.name, object: o, rule: schema.InSlot(o.HDMFType(), a.slot(f.name)), isNew: true}
	a.levels, a.isReshaped = append(a.levels, l), true
	return l, nil
}

// newObject returns a new object of the type that the schema has for the field's
// name, or else of the common type fallback.
func (a *appender) newObject(f field, fallback string) graph.Object {
	t, slot := commonType(a.table.Type(), fallback), a.slot(f.name)
	if slot != nil && slot.Type != "" {
		if declared := schema.Find(a.table.Type().Namespace, slot.Type); declared != nil {
			t = declared
		}
	}
	o := t.New().(graph.Object)
	describeAs(o, slot, f)
	return o
}

// describeAs gives a new column or category the description of its field, or
// else of its slot, which may be nil. A description that the schema fixes, or
// has a default for, is left to it.
func describeAs(o graph.Object, slot *schema.Member, f field) {
	doc := f.doc
	if rule := schema.InSlot(o.HDMFType(), slot).Attr("description"); rule != nil && (rule.Value != nil || rule.Default != nil && doc == "") {
		return
	}
	if doc == "" && slot != nil {
		doc = slot.Doc
	}
	if doc == "" {
		doc = f.name
	}
	setAttr(o, "description", doc)
}

// stage stages the table's own columns of each row in the slice rows.
func (a *appender) stage(ctx context.Context, rows reflect.Value) error {
	for i := range rows.Len() {
		row, number := rows.Index(i), a.rows+i
		var id reflect.Value
		if a.idField != nil {
			id, _ = a.idField.in(row)
		}
		if err := a.ids.stage(ctx, a.idLevel, id); err != nil {
			return columnError(a.table, layout.ID, fmt.Errorf("row %d: %w", number, err))
		}
		for _, s := range a.sinks {
			cell, given := s.in(row)
			if !given && s.isRequired {
				return columnError(a.table, s.name, fmt.Errorf("row %d: the schema requires it, and the map has no such key", number))
			}
			if err := s.stage(ctx, cell, number); err != nil {
				return columnError(a.table, s.name, fmt.Errorf("row %d: %w", number, err))
			}
		}
	}
	for _, s := range a.sinks {
		if err := s.addNaNs(ctx); err != nil {
			return columnError(a.table, s.name, err)
		}
	}
	return nil
}

// reshape gives the datasets their planned types, and puts new columns and
// categories in the table.
func (a *appender) reshape() error {
	for _, l := range a.levels {
		if l.store != nil && l.change == keep {
			continue
		}
		if err := l.retype(); err != nil {
			return columnError(a.table, l.name, err)
		}
	}
	if !a.isReshaped {
		return nil
	}
	a.listColumns()
	a.listCategories()
	a.watch, a.isReshaped = watch{}, false
	for _, l := range a.levels {
		if l.isNew {
			setChild(a.table, l.name, l.object)
			l.isNew = false
		}
		a.watch.add(graph.StateOf(l.object))
	}
	a.watch.add(a.table)
	return nil
}

func (a *appender) listColumns() {
	listed, _ := names(a.table.Object(), "colnames")
	// A new list, since a copy of the struct may share the old one.
	listed = append([]string{}, listed...)
	if len(listed) == 0 { // which stands for all, so none may drop out
		listed = append(listed, slices.DeleteFunc(a.survey.Names(), func(name string) bool { return a.level(name) != nil })...)
	}
	for _, s := range a.sinks {
		if len(s.levels) > 0 && !slices.Contains(listed, s.name) {
			listed = append(listed, s.name)
		}
		if s.labels != nil && referent(s.levels[0].object, layout.LabelsAttr) == nil {
			setAttr(s.levels[0].object, layout.LabelsAttr, s.labels.object)
		}
	}
	setAttr(a.table.Object(), "colnames", listed)
}

func (a *appender) listCategories() {
	listed, aligned := names(a.table.Object(), "categories")
	if !aligned {
		return
	}
	listed = append([]string{}, listed...)
	for _, c := range a.categories {
		if c.isNew {
			setChild(a.table, c.name, c.table.Object())
			c.isNew = false
		}
		if !slices.Contains(listed, c.name) {
			listed = append(listed, c.name)
		}
	}
	setAttr(a.table.Object(), "categories", listed)
}

// commit adds the staged rows, and returns the first error.
func (a *appender) commit(ctx context.Context) (err error) {
	for _, l := range a.levels {
		if failure := l.commit(ctx); failure != nil && err == nil {
			err = columnError(a.table, l.name, failure)
		}
	}
	a.rows = a.idLevel.rows
	a.ids.commit(a.idLevel)
	return err
}
