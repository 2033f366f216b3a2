package table

// This file shows the objects of a table to package layout, which sorts them
// into columns.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

type member = layout.Member[*graph.State]

// cache is what a table keeps from one call to the next, in State.Table.
type cache struct {
	// survey may be replaced by a reader. The rest needs the table's write lock.
	survey   atomic.Pointer[survey]
	appender *appender
	ids      idSet
	// rows is a *[]R with room for one row, for Append.
	rows any
	// announced are the keys that maps have had as nil, before their columns existed.
	announced []string
}

// cacheOf needs the write lock of t.
func cacheOf(t *graph.State) *cache {
	if t.Table == nil {
		t.Table = new(cache)
	}
	return t.Table.(*cache)
}

// lockToRead takes the read lock of t. It first gives t a cache if it can do so
// without waiting, as it would have to for a Save.
func lockToRead(t *graph.State) {
	t.Rows.RLock()
	if t.Table != nil {
		return
	}
	t.Rows.RUnlock()
	if t.Rows.TryLock() {
		cacheOf(t)
		t.Rows.Unlock()
	}
	t.Rows.RLock()
}

// survey is the layout of a table. It holds while watch sees no change.
type survey struct {
	*layout.Table[*graph.State]
	table    *graph.State
	colnames []string
	watch    watch
}

// surveyOf returns the layout of t as it is now. It needs a lock of t.
func surveyOf(ctx context.Context, t *graph.State) (*survey, error) {
	colnames, _ := names(t.Object(), "colnames")
	kept, _ := t.Table.(*cache)
	if kept != nil {
		if s := kept.survey.Load(); s != nil && s.watch.unchanged() && slices.Equal(s.colnames, colnames) {
			return s, nil
		}
	}
	s := &survey{table: t, colnames: slices.Clone(colnames)}
	s.watch.add(t)
	members, err := membersOf(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", describe(t), err)
	}
	s.Table = layout.New(s.colnames, members)
	for _, m := range members {
		if m.IsData {
			s.watch.add(m.Object)
		}
		// What could not be read this time is tried again.
		if m.Err != nil && !m.IsForeign || m.HasTarget && m.Target == nil || m.HasLabels && m.Labels == nil {
			kept = nil
		}
	}
	if kept != nil {
		kept.survey.Store(s)
	}
	return s, nil
}

// membersOf returns the objects in the fields and sets of t, and with an Err
// whatever else its file has there.
func membersOf(ctx context.Context, t *graph.State) (members []member, err error) {
	unheld, err := storedNames(ctx, t)
	if err != nil {
		return nil, err
	}
	held, err := memberNames(ctx, t)
	if err != nil {
		return nil, err
	}
	for _, name := range held {
		switch o, err := childOf(ctx, t, name); {
		case err != nil:
			members = append(members, member{Name: name, Err: err})
		case o != nil:
			members = append(members, memberOf(ctx, name, graph.StateOf(o)))
		default:
			continue
		}
		delete(unheld, name)
	}
	if len(unheld) == 0 {
		return members, ctx.Err()
	}
	// A stored member that is neither held nor an extra has been removed by the user.
	extras, err := hdmf.Extras(ctx, t.Object())
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(unheld)) {
		switch {
		case !slices.Contains(extras, schema.Escape(name)):
		case unheld[name] != nil:
			// Without %w, since a link to nothing must not pass for an absent column.
			members = append(members, member{Name: name, Err: fmt.Errorf("the link %q cannot be followed: %s", name, unheld[name].Error())})
		default:
			members = append(members, member{Name: name, IsForeign: true, Err: fmt.Errorf("%q is stored, but as nothing that the bindings allow there", name)})
		}
	}
	return members, ctx.Err()
}

func memberOf(ctx context.Context, name string, s *graph.State) member {
	m := member{Name: name, Object: s, IsData: holdsArray(s.Object()) && isA(s, "VectorData")}
	if holdsArray(s.Object()) {
		m.Target, m.HasTarget = reference(ctx, s, layout.TargetAttr, "VectorIndex")
		m.Labels, m.HasLabels = reference(ctx, s, layout.LabelsAttr, "EnumData")
	}
	return m
}

// reference returns what an attribute of s refers to, or nil, and whether s has
// such a reference, as every object of the type holder does. The attribute needs
// no field: without its bindings, an EnumData is read as a VectorData.
func reference(ctx context.Context, s *graph.State, attr, holder string) (*graph.State, bool) {
	o := s.Object()
	if hasAttr(o, attr) {
		target := referent(o, attr)
		return target, target != nil || isA(s, holder)
	}
	stored, err := hdmf.Member(ctx, o, "@"+attr)
	if err != nil || stored.DType().Kind != dtype.Reference {
		return nil, isA(s, holder)
	}
	targets, err := hdmf.View[hdmf.Object](stored).Read(ctx)
	if err != nil || len(targets) != 1 || graph.IsNil(targets[0]) {
		return nil, true
	}
	return graph.StateOf(targets[0]), true
}

// isA reports whether s is stored as, or extends, a type of that name.
func isA(s *graph.State, name string) bool {
	if extends(s.Type(), name) {
		return true
	}
	_, stored := hdmf.TypeName(s.Object())
	return stored == name
}

// extends reports whether t, which may be nil, or an ancestor of it has that name.
func extends(t *schema.Type, name string) bool {
	for t != nil && t.Name != name {
		t = schema.Parent(t)
	}
	return t != nil
}

// column returns the values of a column and then each index, the outermost last.
// It returns none if the table, which has that many rows, lacks the column.
func (s *survey) column(name string, rows int) ([]*member, error) {
	parts, err := s.Column(name)
	switch {
	case err != nil:
		return nil, err
	case len(parts) == 0 && rows > 0 && slices.Contains(s.colnames, name):
		return nil, graph.NotFound("colnames lists it, but the table has no such column")
	}
	for _, part := range parts {
		if !holdsArray(part.Object.Object()) {
			return nil, fmt.Errorf("%q is of type %s, which is not a column", part.Name, part.Object.Type().Name)
		}
	}
	return parts, nil
}

// rows returns the number of ids.
func (s *survey) rows(ctx context.Context) (int, error) {
	parts, err := s.column(layout.ID, 0)
	var ids *array.Store
	if len(parts) > 0 {
		ids, err = arrayOf(ctx, parts[0].Object)
	}
	switch {
	case err != nil:
		return 0, columnError(s.table, layout.ID, err)
	case ids == nil:
		return 0, nil
	}
	return ids.Rows(), nil
}

// surveyWithRows returns the layout of t and its number of rows.
func surveyWithRows(ctx context.Context, t *graph.State) (*survey, int, error) {
	s, err := surveyOf(ctx, t)
	if err != nil {
		return nil, 0, err
	}
	rows, err := s.rows(ctx)
	return s, rows, err
}

// arrayOf returns the values of a dataset, ready to be read, or nil if it is new
// and has none yet.
func arrayOf(ctx context.Context, s *graph.State) (*array.Store, error) {
	o := s.Object()
	if !holdsArray(o) {
		return nil, fmt.Errorf("the type %s holds no array", s.Type().Name)
	}
	if values := valuesOf(o); values != nil {
		return values, values.Load(ctx)
	}
	if path := hdmf.Path(o); path != "" {
		return nil, errors.New(path + " is stored, but its Values are nil, as when they did not fit the field")
	}
	return nil, nil
}

// checkRows returns an error unless a column has a row for each id.
func checkRows(rows, ids int) error {
	if rows != ids {
		return fmt.Errorf("it has %d rows, and the table has %d ids", rows, ids)
	}
	return nil
}

// asArray shows c to package layout.
func asArray(c *array.Contents) layout.Array {
	return layout.Array{Type: c.Type, Shape: c.Shape, Read: c.Read}
}
