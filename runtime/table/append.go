package table

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// Append adds rows to t. It checks them all first, and changes nothing if one
// does not fit, or if a part of the table could not be read. It keeps the ids,
// colnames, indexes and labels right, and makes each column when it is first
// needed; with no rows it makes those that cannot be absent, so that an empty
// table can be written.
//
// A nil id is the row's number, or one more than the last id if that is higher;
// if a row has that already, it is one more than the highest. A repeated id is an
// error. A nil slice is an empty cell. Any other nil leaves the column out, unless
// other rows have it: then a nil float is NaN, and any other nil an error. A column
// that is a region must exist first, to say which table it points into: see [Region].
//
// R is a row struct or a map[string]any. A key that a map lacks counts as nil,
// unless the schema requires its column. Once the table has rows, a new key is an
// error, unless the schema names it or an earlier map had it as nil: see [AddColumn].
func Append[R any](ctx context.Context, t Table, rows ...R) error {
	return withRowsLocked(ctx, t, func(s *graph.State) error {
		// Reflecting on a copy that the table keeps saves allocating for each row.
		kept := cacheOf(s)
		copied, _ := kept.rows.(*[]R)
		if copied == nil || len(rows) > 1 {
			copied = new([]R)
		}
		if len(rows) <= 1 {
			kept.rows = copied
		}
		*copied = append((*copied)[:0], rows...)
		defer clear(*copied)
		return appendRows(ctx, s, reflect.ValueOf(copied).Elem())
	})
}

// withRowsLocked calls try with the write lock of t, and again for as long as a category is busy.
func withRowsLocked(ctx context.Context, t Table, try func(*graph.State) error) error {
	if graph.IsNil(t) {
		return errNilTable
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	s := graph.StateOf(t)
	locked := func() error {
		s.Rows.Lock()
		defer s.Rows.Unlock()
		return try(s)
	}
	for {
		err := locked()
		busy, isBusy := errors.AsType[busyError](err)
		if !isBusy {
			return err
		}
		busy.category.Rows.Lock()
		busy.category.Rows.Unlock() //nolint:staticcheck // It is locked only to wait for it.
	}
}

// busyError says that a category is locked. To wait for it with the table around it
// locked could deadlock with a Save, which takes tables in any order.
type busyError struct{ category *graph.State }

func (busyError) Error() string { return "the category is in use" }

// appendRows needs the write lock of t. It has no type parameter, so that
// programs compile quickly.
func appendRows(ctx context.Context, t *graph.State, rows reflect.Value) error {
	tx := transaction{rows: rows, table: t}
	defer tx.end()
	if _, err := tx.stage(ctx, t, field{typ: rows.Type().Elem()}); err != nil {
		return err
	}
	return tx.commit(ctx)
}

// transaction is one Append. It stages the rows for a table and for each category
// inside it, which changes nothing that a user sees, and then commits them all.
type transaction struct {
	// rows is the slice of structs or maps.
	rows  reflect.Value
	table *graph.State
	// categories are the tables inside table, which it has locked.
	categories []*graph.State
	committed  bool
}

// tables yields the table and then each category.
func (tx *transaction) tables(yield func(*graph.State) bool) {
	more := yield(tx.table)
	for i := 0; more && i < len(tx.categories); i++ {
		more = yield(tx.categories[i])
	}
}

// stage stages the part of each row that belongs to t, which is in the field outer.
func (tx *transaction) stage(ctx context.Context, t *graph.State, outer field) (*appender, error) {
	kept, row := cacheOf(t), tx.rows.Type().Elem()
	a := kept.appender
	if a == nil || a.row != row || !slices.Equal(a.outer.index, outer.index) || a.outer.key != outer.key || !a.current() || !a.takesKeys(tx.rows) {
		a = &appender{table: t, row: row, outer: outer, ids: &kept.ids, isReshaped: true}
		kept.appender = a
		if err := a.bind(ctx, tx.rows); err != nil {
			return nil, err
		}
	}
	if err := a.stage(ctx, tx.rows); err != nil {
		return nil, err
	}
	for _, c := range a.categories {
		if err := tx.stageCategory(ctx, c, a.rows); err != nil {
			return nil, fmt.Errorf("%s, category %q: %w", describe(t), c.name, err)
		}
	}
	return a, nil
}

// stageCategory locks and stages a category of a table that has that many rows.
func (tx *transaction) stageCategory(ctx context.Context, c *category, rows int) error {
	if c.table == tx.table || slices.Contains(tx.categories, c.table) {
		return errors.New("the row would be added twice to one table, which has several names")
	}
	if !c.table.Rows.TryLock() {
		return busyError{c.table}
	}
	tx.categories = append(tx.categories, c.table)
	a, err := tx.stage(ctx, c.table, c.field)
	if err == nil && a.rows != rows {
		return fmt.Errorf("it has %d rows, and the table around it %d", a.rows, rows)
	}
	return err
}

// commit makes the staged changes. Once it has begun only a failing file gives an
// error, and the other columns still get their rows, so that all stay in step.
func (tx *transaction) commit(ctx context.Context) (err error) {
	if err := tx.checkSharing(); err != nil {
		return err
	}
	for t := range tx.tables {
		if err := cacheOf(t).appender.reshape(); err != nil {
			return err
		}
	}
	for t := range tx.tables {
		failure := cacheOf(t).appender.commit(ctx)
		if err == nil {
			err = failure
		}
	}
	tx.committed = err == nil
	return err
}

// checkSharing returns an error if two datasets are one array, which would get
// the rows of both.
func (tx *transaction) checkSharing() error {
	isReshaped := func(t *graph.State) bool { return cacheOf(t).appender.isReshaped }
	if !isReshaped(tx.table) && !slices.ContainsFunc(tx.categories, isReshaped) {
		return nil
	}
	users := map[any]*level{}
	for t := range tx.tables {
		for _, l := range cacheOf(t).appender.levels {
			var key any = l.store
			if l.store == nil {
				key = l.object
			}
			if other := users[key]; other != nil {
				return columnError(t, l.name, fmt.Errorf("it shares its values with %q, so the two cannot take different cells", other.name))
			}
			users[key] = l
		}
	}
	return nil
}

// end forgets what was staged and not committed, and unlocks the categories.
func (tx *transaction) end() {
	for t := range tx.tables {
		kept := cacheOf(t)
		if !tx.committed {
			kept.appender = nil
			kept.ids.rollback()
		}
		if t != tx.table {
			t.Rows.Unlock()
		}
	}
}
