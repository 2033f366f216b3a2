package table

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

// labelled returns a read-only array of the labels at the given positions.
func labelled(positions, labels *array.Contents) (*array.Store, error) {
	a, err := layout.Labelled(asArray(positions), asArray(labels))
	if err != nil {
		return nil, err
	}
	return array.New(array.Contents{
		Type: a.Type, Shape: a.Shape, Refs: labels.Refs, Source: labelSource{a, labels}, Stored: positions.Rows(),
	}), nil
}

// labelSource is the array.Source behind labelled.
type labelSource struct {
	column layout.Array
	labels *array.Contents
}

func (s labelSource) Read(ctx context.Context, box driver.Box, dst driver.Data) error {
	return s.column.Read(ctx, box, dst)
}

func (s labelSource) Object(ctx context.Context, ref string) (any, error) {
	return s.labels.Object(ctx, ref)
}

func (labelSource) String() string { return "its labels" }

// labelList is the labels of an enumerated column that is being appended to.
type labelList struct {
	*level
	// positions has that of each label, by its key in the type keyed.
	positions map[string]int
	keyed     dtype.Type
}

// intern replaces the last n staged labels by those of them that are new, and
// stages the position of each in the level positions.
func (l *labelList) intern(ctx context.Context, n int, positions *level) error {
	var cells driver.Data
	elem.Append(&cells, l.last(n))
	l.staged = l.staged.Slice(l.typ, 0, l.added)
	if l.positions == nil || !l.keyed.Equal(l.typ) {
		if err := l.load(ctx); err != nil {
			return fmt.Errorf("its labels: %w", err)
		}
	}
	for i := range n {
		label := cells.Slice(l.typ, i, i+1)
		key := string(appendKey(nil, label))
		position, known := l.positions[key]
		if !known {
			position = l.rows + l.added
			l.positions[key] = position
			elem.Append(&l.staged, label)
			l.added++
		}
		if err := positions.addInteger(ctx, int64(position)); err != nil {
			return err
		}
	}
	return nil
}

// load finds the position of each committed and staged label.
func (l *labelList) load(ctx context.Context) error {
	l.positions, l.keyed = map[string]int{}, l.typ
	next := 0
	note := func(d driver.Data, t dtype.Type) error {
		d, err := elem.Recode(d, t, l.typ, false)
		if err != nil {
			return err
		}
		for i := range d.Len(l.typ) {
			l.positions[string(appendKey(nil, d.Slice(l.typ, i, i+1)))] = next
			next++
		}
		return nil
	}
	if err := l.scan(ctx, 0, note); err != nil {
		return err
	}
	return note(l.staged, l.typ)
}

// appendKey appends bytes that differ for any two elements of one type.
func appendKey(key []byte, d driver.Data) []byte {
	key = append(binary.AppendUvarint(key, uint64(len(d.Bytes))), d.Bytes...)
	for _, text := range d.Strings {
		key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
	}
	for _, field := range d.Fields {
		key = appendKey(key, field)
	}
	for _, list := range d.Lists {
		key = appendKey(key, list)
	}
	return key
}
