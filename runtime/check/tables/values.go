package tables

// The rules on what ids, indexes, regions and enumerated columns hold. They read
// through Checker.Scan, which leaves out the rows that an earlier check has seen.

import (
	"errors"
	"math"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

func holdsIntegers(n *driver.Node) bool { return n.Type.Kind == dtype.Int || n.Type.Kind == dtype.Uint }

// scan passes the integers in o to find, a block at a time, and reports whether
// all were read and sound. Old schemas do not ask for integers, so it does.
func (c checker) scan(o check.Object, rule string, find func(block []int64) *check.Flaw) bool {
	at := check.Place{Path: o.Path}
	if !holdsIntegers(o.Node) {
		isEmpty := o.Node.Null || slices.ContainsFunc(o.Node.Shape, func(n int) bool { return n <= 0 })
		if !isEmpty && !c.Reported(o.Path, check.DType) {
			c.Fault(at, check.DType, "holds %s, but the type %s needs integers", o.Node.Type.String(), o.TypeName)
		}
		return false
	}
	return c.Scan(at, o, func(d driver.Data, _ driver.Box) *check.Flaw {
		block, err := layout.Integers(o.Node.Type, d)
		if huge, ok := errors.AsType[*dtype.LossError](err); ok {
			return check.Flawed(huge.Index, rule, "%v is too large for a position", huge.Value)
		}
		return find(block)
	})
}

// index checks that the ends in o never fall, and stay within its target.
func (c checker) index(o check.Object) {
	target := c.referent(o, layout.TargetAttr)
	if len(o.Node.Shape) != 1 || target.Path == o.Path {
		return // the schema's rules and the table's report these
	}
	size, end := length(target), int64(0)
	limit := size
	if size == unknownLength {
		limit = math.MaxInt
	}
	sound := c.scan(o, check.Index, func(ends []int64) *check.Flaw {
		switch fault := layout.CheckEnds(ends, 0, end, limit); {
		case fault == nil:
			end = ends[len(ends)-1]
			return nil
		case fault.To < fault.From:
			return check.Flawed(fault.Row, check.Index, "the index runs backwards, from %d to %d", fault.From, fault.To)
		default:
			return check.Flawed(fault.Row, check.Index, "the row ends at %d, but %q has %d elements", fault.To, target.Path, size)
		}
	})
	if sound && end < int64(size) {
		c.Warn(check.Place{Path: o.Path}, check.Index, "the last row ends at %d, so %d elements of %q belong to no row", end, int64(size)-end, target.Path)
	}
}

// positions checks that o picks only what target has: size of the unit.
func (c checker) positions(o, target check.Object, size int, unit string) {
	c.scan(o, check.Region, func(block []int64) *check.Flaw {
		for i, position := range block {
			switch {
			case position < 0:
				return check.Flawed(i, check.Region, "%d is no position; they count from 0", position)
			case position >= int64(size) && size != unknownLength:
				return check.Flawed(i, check.Region, "position %d is outside %q, which has %d %s", position, target.Path, size, unit)
			}
		}
		return nil
	})
}

// idBlockBytes bounds how many ids are read at a time.
const idBlockBytes = 1 << 20

var errStop = errors.New("the answer is known")

// ids warns of an id that two rows have. Ids nearly always rise, which proves
// them distinct without holding any. Only where they do not are all compared.
func (c checker) ids(m check.Member) {
	rows := length(m.Object)
	if rows < 2 || m.Path == "" || len(m.Node.Shape) != 1 || !holdsIntegers(m.Node) {
		return
	}
	if c.Reading == check.ReadNone || c.Enter != nil && !c.Enter(m.Path) {
		return
	}
	first := 0
	if c.Checked != nil {
		first = max(c.Checked(m.Path)-1, 0)
	}
	var last int64
	rising := c.everyID(m.Object, first, func(row int, id int64) bool {
		rises := row == first || id > last
		last = id
		return rises
	})
	if rising {
		return
	}
	rowOf := map[int64]int{}
	c.everyID(m.Object, 0, func(row int, id int64) bool {
		earlier, repeated := rowOf[id]
		if repeated {
			c.Warn(check.Place{Path: m.At}, check.RowID, "the rows %d and %d both have the id %d, but ids must be unique", earlier, row, id)
		}
		rowOf[id] = row
		return !repeated
	})
}

// everyID reports whether accept holds for each id from the row first on. Ids
// that cannot be read are left to the rule for unreadable contents.
func (c checker) everyID(ids check.Object, first int, accept func(row int, id int64) bool) bool {
	n := ids.Node
	part := driver.Box{Start: []int{first}, Count: []int{n.Shape[0] - first}}
	err := filetree.ReadParts(c.Context(), c.Reader(), ids.Path, n, []driver.Box{part}, n.Storage.Chunks, idBlockBytes, func(box driver.Box, d driver.Data) error {
		block, err := layout.Integers(n.Type, d)
		for i, id := range block {
			if !accept(box.Start[0]+i, id) {
				return errStop
			}
		}
		return err
	})
	return !errors.Is(err, errStop)
}
