package table

import (
	"context"
	"fmt"
	"math"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// idSet knows which ids a table has. It outlives an appender, so that the ids are
// read once, and not again after each Save or refused row.
type idSet struct {
	// store is the array of ids, whose leading rows committed describes.
	store     *array.Store
	rows      int
	committed idRange
	// now also covers staged, the ids of the rows that await commit.
	now    idRange
	staged []int64
	// all has every id, staged ones too. It is nil as long as each new id has been
	// the highest, which is the usual case.
	all map[int64]struct{}
}

type idRange struct{ last, highest int64 }

func (r *idRange) add(id int64) { r.last, r.highest = id, max(r.highest, id) }

// catchUp takes in the rows of ids that the set has not seen.
func (s *idSet) catchUp(ctx context.Context, ids *level) error {
	if ids.store != s.store || ids.rows < s.rows || s.rows == 0 {
		*s = idSet{store: ids.store, now: idRange{last: -1, highest: math.MinInt64}}
	}
	if err := eachID(ctx, ids, s.rows, s.note); err != nil {
		*s = idSet{}
		return err
	}
	s.commit(ids)
	return nil
}

func eachID(ctx context.Context, ids *level, first int, use func(id int64)) error {
	return ids.scan(ctx, first, func(d driver.Data, t dtype.Type) error {
		block, err := layout.Integers(t, d)
		for _, id := range block {
			use(id)
		}
		return err
	})
}

func (s *idSet) note(id int64) {
	s.now.add(id)
	if s.all != nil {
		s.all[id] = struct{}{}
	}
}

func (s *idSet) has(ctx context.Context, ids *level, id int64) (bool, error) {
	if id > s.now.highest {
		return false, nil
	}
	if s.all == nil {
		all := map[int64]struct{}{}
		if err := eachID(ctx, ids, 0, func(id int64) { all[id] = struct{}{} }); err != nil {
			return false, err
		}
		for _, id := range s.staged {
			all[id] = struct{}{}
		}
		s.all = all
	}
	_, has := s.all[id]
	return has, nil
}

// stage stages the id in cell for a new row, or the next free one if cell is nil
// or the zero Value.
func (s *idSet) stage(ctx context.Context, ids *level, cell reflect.Value) error {
	var id int64
	cell = indirect(cell)
	switch {
	case !cell.IsValid():
		id = max(int64(ids.rows+ids.added), s.now.last+1)
	case cell.CanInt():
		id = cell.Int()
	case cell.CanUint() && cell.Uint() <= math.MaxInt64:
		id = int64(cell.Uint())
	case cell.CanFloat() && cell.Float() == math.Trunc(cell.Float()) && math.Abs(cell.Float()) < 1<<53:
		id = int64(cell.Float()) // as JSON gives it; a larger one may have been rounded
	default:
		return fmt.Errorf("an id must be an integer that int64 holds, and this %s is not", cell.Type())
	}
	switch taken, err := s.has(ctx, ids, id); {
	case err != nil:
		return err
	case taken && !cell.IsValid() && s.now.highest < math.MaxInt64:
		id = s.now.highest + 1
	case taken:
		return fmt.Errorf("the table already has a row with the id %d; leave the id nil to get a free one", id)
	}
	s.note(id)
	s.staged = append(s.staged, id)
	ids.added++
	return ids.addInteger(ctx, id)
}

// commit records that the staged ids are now in the array.
func (s *idSet) commit(ids *level) {
	s.store, s.rows, s.committed, s.staged = ids.store, ids.rows, s.now, s.staged[:0]
}

// rollback forgets the staged ids.
func (s *idSet) rollback() {
	for _, id := range s.staged {
		delete(s.all, id)
	}
	s.now, s.staged = s.committed, nil
}
