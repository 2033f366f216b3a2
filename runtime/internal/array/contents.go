// Package array holds the contents of arrays and blobs, whatever their Go
// element type: rows in a file, rows still in memory, or a stream to come.
package array

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// Unknown is the length of a stream that has not been read.
const Unknown = -1

// Source is where the leading rows of an array are.
type Source interface {
	// Read fills dst with the part box.
	Read(ctx context.Context, box driver.Box, dst driver.Data) error
	// Object returns the object at a path that Read gave as a reference.
	Object(ctx context.Context, path string) (any, error)
	// String names the source in errors.
	String() string
}

// Sink is a Source that can be changed.
type Sink interface {
	// Write stores src in the part box.
	Write(ctx context.Context, box driver.Box, src driver.Data) error
	// Writable returns the error that any Write would, or nil.
	Writable() error
}

// Grower is a Source that is a dataset in a file.
type Grower interface {
	// Grow adds the rows in box at the end, or reports that it cannot now.
	Grow(ctx context.Context, box driver.Box, rows driver.Data) bool
	// Halted returns the reason why no more rows are to be taken, if there is one.
	Halted() error
}

// Stream passes whole rows to yield until there are no more. yield keeps
// nothing that it is given.
type Stream func(ctx context.Context, yield func(driver.Data) error) error

// Contents is an array at one moment. Later appends do not show in it.
type Contents struct {
	Type  dtype.Type
	Shape []int
	// Source holds the first Stored rows, or a whole scalar, and Tail the rest.
	Source Source
	Stored int
	Tail   driver.Data
	// SourceType, if not nil, is the type in Source of an array that was widened.
	SourceType *dtype.Type
	// Stream, where set, gives all the rows, and their number is Unknown.
	Stream Stream
	// Refs explains the tokens in Tail.
	Refs *elem.Refs
	// Resolve explains the paths in Tail, where that is a copy of stored data.
	Resolve func(ctx context.Context, path string) (any, error)

	// Storage is how the array is, or would be, stored if Style were nil.
	Storage driver.Storage
	Style   *Style
	// Widest, if not nil, is a type that the array changes to when a new value
	// needs it: that of its field, where the stored type is narrower.
	Widest *dtype.Type
	// Blob marks bytes that the user, the schema or the file calls a blob.
	Blob bool
	// OneRow marks a stored scalar that stands for an array of one element.
	OneRow bool
	// Provisional marks an empty column whose type and shape are a guess.
	Provisional bool
	// Err is why the array is unusable.
	Err error

	// Edits counts the user's changes to the array.
	Edits uint64
	// Appended is how many rows were added since the array was last saved.
	Appended int
	// Overwritten is set if elements have been written since then.
	Overwritten bool
	restarts    int
}

// Style is the user's choices of storage that no file has yet. Each further
// choice makes a new Style.
type Style struct {
	Storage driver.Storage
	// Type is the type to store the elements in, or nil.
	Type *dtype.Type
	// Mistakes has the error of each kind of choice that was last made wrongly.
	Mistakes map[string]error
}

// Rows returns the length of the first dimension, which is 1 for a scalar.
func (c *Contents) Rows() int {
	if len(c.Shape) == 0 {
		return 1
	}
	return c.Shape[0]
}

// RowLen returns the number of elements in a row.
func (c *Contents) RowLen() int {
	if len(c.Shape) == 0 {
		return 1
	}
	return driver.Box{Count: c.Shape[1:]}.Len()
}

// RowBox returns the box of count whole rows from start.
func (c *Contents) RowBox(start, count int) driver.Box {
	box := driver.Whole(append([]int(nil), c.Shape...))
	if len(c.Shape) > 0 {
		box.Start[0], box.Count[0] = start, count
	}
	return box
}

// batchBytes is about how much is read or written at once: enough chunks to
// keep several cores busy, and little enough to stream in bounded memory.
const batchBytes = 8 << 20

// BatchRows returns how many rows to move at once, in whole chunks.
func (c *Contents) BatchRows() int {
	rows := max(batchBytes/max(c.RowLen()*Weight(c.Type), 1), 1)
	if chunks := c.Storage.Chunks; len(chunks) > 0 && chunks[0] > 0 {
		return max(rows/chunks[0], 1) * chunks[0]
	}
	return rows
}

// Weight returns the size of an element of t, or a guess if that varies.
func Weight(t dtype.Type) int {
	if size := t.ItemSize(); size > 0 {
		return size
	}
	return 32
}

// ErrUnread is the error for a stream that is read before it was stored.
var ErrUnread = errors.New("a stream cannot be read before it is stored")

// Read fills dst with the part box, which lies within the shape.
func (c *Contents) Read(ctx context.Context, box driver.Box, dst driver.Data) error {
	switch {
	case c.Err != nil:
		return c.Err
	case c.Stream != nil:
		return ErrUnread
	case box.Len() == 0:
		return ctx.Err()
	}
	head, tail := c.split(box)
	if head.Len() > 0 {
		held := cmp.Or(c.SourceType, &c.Type)
		if err := readAs(ctx, c.Source.Read, *held, head, dst.Slice(c.Type, 0, head.Len()), c.Type); err != nil {
			return err
		}
	}
	if tail.Len() > 0 {
		driver.CopyBox(c.Type, dst.Slice(c.Type, head.Len(), box.Len()), tail.Count, nil, c.Tail, c.tailShape(), tail.Start, tail.Count)
	}
	return ctx.Err()
}

// ReadAs is Read for a dst of another type, which must hold every value.
func (c *Contents) ReadAs(ctx context.Context, box driver.Box, dst driver.Data, t dtype.Type) error {
	return readAs(ctx, c.Read, c.Type, box, dst, t)
}

func readAs(ctx context.Context, read func(context.Context, driver.Box, driver.Data) error, from dtype.Type,
	box driver.Box, dst driver.Data, to dtype.Type) error {
	if from.Equal(to) {
		return read(ctx, box, dst)
	}
	d := driver.NewData(from, box.Len())
	if err := read(ctx, box, d); err != nil {
		return err
	}
	d, err := fit(d, from, to)
	if err == nil {
		dst.CopyFrom(d)
	}
	return err
}

// tailShape returns the shape of the rows in Tail.
func (c *Contents) tailShape() []int { return c.RowBox(0, c.Rows()-c.Stored).Count }

// split cuts box into its part in Source and its part in Tail, the latter
// counted from the start of Tail.
func (c *Contents) split(box driver.Box) (head, tail driver.Box) {
	none := driver.Box{Count: []int{0}}
	switch {
	case c.Source == nil:
		return none, box
	case len(c.Shape) == 0 || box.Start[0]+box.Count[0] <= c.Stored:
		return box, none
	}
	head, tail = clone(box), clone(box)
	head.Count[0] = max(c.Stored-box.Start[0], 0)
	tail.Start[0], tail.Count[0] = max(box.Start[0]-c.Stored, 0), box.Count[0]-head.Count[0]
	return head, tail
}

func clone(box driver.Box) driver.Box {
	return driver.Box{Start: append([]int(nil), box.Start...), Count: append([]int(nil), box.Count...)}
}

// All returns every element. The result may be Tail itself.
func (c *Contents) All(ctx context.Context) (driver.Data, error) {
	if c.Source == nil && c.Stream == nil {
		return c.Tail, c.Err
	}
	n, err := c.Affordable(c.Shape, Weight(c.Type))
	if err != nil {
		return driver.Data{}, err
	}
	d := driver.NewData(c.Type, n)
	return d, c.Read(ctx, driver.Whole(c.Shape), d)
}

// maxRead bounds what is allocated for one read, since a file can declare an
// array far larger than itself.
const maxRead = 16 << 30

// Affordable returns the number of elements in shape, if they may be allocated.
func (c *Contents) Affordable(shape []int, itemSize int) (int, error) {
	switch {
	case c.Err != nil:
		return 0, c.Err
	case c.Stream != nil:
		return 0, ErrUnread
	}
	n, err := dtype.Count(shape, itemSize)
	if err == nil && int64(n)*int64(itemSize) > maxRead {
		err = fmt.Errorf("the shape %v is over the limit of %d GiB for one read; use Slice, Blocks or ReadInto", shape, maxRead>>30)
	}
	return n, c.Wrap(err)
}

// Object returns the object that a reference among the elements leads to.
func (c *Contents) Object(ctx context.Context, ref string) (any, error) {
	if object, ok := c.Refs.Object(ref); ok {
		return object, nil
	}
	if c.Source == nil {
		return c.Resolve(ctx, ref)
	}
	return c.Source.Object(ctx, ref)
}

// Wrap adds the array's place, if it has one, to err.
func (c *Contents) Wrap(err error) error {
	if err == nil || c.Source == nil {
		return err
	}
	return fmt.Errorf("%s: %w", c.Source, err)
}
