package table

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// level is one dataset of a column that is being appended to: its values, an
// index or its labels. New rows, and any new type that they need, wait here. The
// dataset itself does not change before commit.
type level struct {
	name   string
	object graph.Object
	// rule is all that the schema says of the dataset.
	rule *schema.Member
	// isNew is set until the table has the object.
	isNew bool

	// store is nil until the object has Values. rows and version are from its Claim.
	store   *array.Store
	rows    int
	version uint64
	// file is where the store's rows go, or nil.
	file array.Grower
	// isGuess is set if the store is empty and its type says nothing of its values.
	// Writers give an empty column whatever type is at hand, unless it is to grow.
	isGuess bool

	// typ and dims are the element type and the shape of a row, as they will be
	// after commit. typed is false until a value has told them.
	typ   dtype.Type
	dims  []int
	typed bool
	// isPicky is set if typ has elements that the codecs do not check; see vet.
	isPicky bool
	// change is what commit must do to the store to give it typ and dims.
	change change
	// refs explains the references among the staged elements.
	refs *elem.Refs

	// staged holds the elements of the added rows, in the type typ.
	staged driver.Data
	added  int
	// codec is the one last used, for values of its Go type.
	codec *elem.Codec
}

type change uint8

const (
	keep change = iota
	widen
	restart
)

// openLevel returns the level of a dataset that the table has. slot may be nil.
func openLevel(ctx context.Context, name string, s *graph.State, slot *schema.Member) (*level, error) {
	l := &level{name: name, object: s.Object(), rule: schema.InSlot(s.Type(), slot)}
	store, err := arrayOf(ctx, s)
	if store == nil || err != nil {
		return l, err
	}
	if err := errors.Join(store.Unwrap(ctx), l.claim(store)); err != nil {
		return nil, err
	}
	c := store.Snapshot()
	if len(c.Shape) == 0 {
		return nil, errors.New("it is a scalar")
	}
	l.setType(c.Type)
	l.dims, l.refs = c.Shape[1:], c.Refs
	l.isGuess = l.rows == 0 && (c.Provisional || c.Source != nil && c.Storage.MaxShape == nil)
	return l, nil
}

func (l *level) claim(store *array.Store) (err error) {
	l.store = store
	l.rows, l.version, err = store.Claim()
	l.file, _ = store.Snapshot().Source.(array.Grower)
	return err
}

// current reports whether the store is as the last commit left it, and its file
// still open.
func (l *level) current() bool {
	return l.store.Version() == l.version && (l.file == nil || l.file.Halted() == nil)
}

func (l *level) setType(t dtype.Type) { l.typ, l.typed, l.isPicky = t, true, needsVetting(t) }

// startOver gives a level with no rows the shape dims, and the type t or the one
// that the schema asks for instead.
func (l *level) startOver(t dtype.Type, dims []int) {
	l.setType(elem.TypeUnder(t, &l.rule.Rule, dtype.Binary()))
	l.dims, l.refs, l.change, l.isGuess = dims, new(elem.Refs), restart, false
}

// addValues stages the elements in the slice values.
func (l *level) addValues(ctx context.Context, values reflect.Value) (err error) {
	if values.Len() == 0 {
		return nil
	}
	if element := values.Type().Elem(); l.codec == nil || l.codec.Go != element {
		if l.codec, err = codecFor(element); err != nil {
			return err
		}
	}
	before := l.staged
	err = l.codec.AppendTo(&l.staged, values, &l.typ, l.refs)
	if err == nil && l.isPicky {
		err = vet(l.last(values.Len()), l.typ)
	}
	if err == nil {
		return nil
	}
	// The values may fit a wider type, which addData finds from their own.
	l.staged = before
	own := ownType(l.codec, values, l.typ)
	d, failure := l.codec.Encode(values, own, l.refs)
	if failure != nil {
		return err
	}
	return l.addData(ctx, d, own)
}

// addData stages the elements d, which have the type t. It widens the level if
// they need that.
func (l *level) addData(ctx context.Context, d driver.Data, t dtype.Type) error {
	fitted, misfit := convert(d, t, l.typ)
	if misfit != nil {
		wider := widened(l.typ, d, t, &l.rule.Rule)
		var err error
		if fitted, err = convert(d, t, wider); err != nil {
			return misfit
		}
		if err := l.widenTo(ctx, wider); err != nil {
			return errors.Join(misfit, err)
		}
	}
	elem.Append(&l.staged, fitted)
	return nil
}

// addInteger stages an id, a position, or the end of a ragged cell.
func (l *level) addInteger(ctx context.Context, n int64) error {
	t := &l.typ
	isPlain := (t.Kind == dtype.Int || t.Kind == dtype.Uint) && !t.BigEndian && t.Labels == nil
	if isPlain && n >= 0 && n>>(8*t.Size-1) == 0 {
		l.staged.Bytes = binary.LittleEndian.AppendUint64(l.staged.Bytes, uint64(n))[:len(l.staged.Bytes)+t.Size]
		return nil
	}
	var values any = []int64{n}
	switch {
	case t.Kind != dtype.Uint || n < 0:
	case n <= math.MaxUint32:
		values = []uint32{uint32(n)}
	default:
		values = []uint64{uint64(n)}
	}
	return l.addValues(ctx, reflect.ValueOf(values))
}

// addFloat64 stages a row of one float64, if that is what the level's rows are.
func (l *level) addFloat64(f float64) bool {
	if !l.typed || l.typ.Kind != dtype.Float || l.typ.Size != 8 || l.typ.BigEndian || len(l.dims) > 0 {
		return false
	}
	l.staged.Bytes = binary.LittleEndian.AppendUint64(l.staged.Bytes, math.Float64bits(f))
	l.added++
	return true
}

// last returns the last n staged elements.
func (l *level) last(n int) driver.Data {
	all := l.staged.Len(l.typ)
	return l.staged.Slice(l.typ, all-n, all)
}

// widenTo plans the type t for the level, if all of its elements survive that.
func (l *level) widenTo(ctx context.Context, t dtype.Type) error {
	err := l.scan(ctx, 0, func(d driver.Data, stored dtype.Type) error {
		d, err := elem.Recode(d, stored, t, false)
		if err != nil {
			return err
		}
		return elem.Storable(d, t)
	})
	if err == nil && l.staged.Len(l.typ) > 0 {
		l.staged, err = elem.Recode(l.staged, l.typ, t, false)
	}
	if err != nil {
		return err
	}
	l.setType(t)
	l.change = max(l.change, widen)
	return nil
}

// scan passes the committed rows from first on to use, a batch at a time.
func (l *level) scan(ctx context.Context, first int, use func(driver.Data, dtype.Type) error) error {
	if first >= l.rows {
		return nil
	}
	c := l.store.Snapshot()
	for step := c.BatchRows(); first < l.rows; first += step {
		box := c.RowBox(first, min(step, l.rows-first))
		n, err := c.Affordable(box.Count, array.Weight(c.Type))
		if err != nil {
			return err
		}
		d := driver.NewData(c.Type, n)
		if err := c.Read(ctx, box, d); err != nil {
			return err
		}
		if err := use(d, c.Type); err != nil {
			return err
		}
	}
	return nil
}

// retype gives the object its Values, or changes them in place to the planned type.
func (l *level) retype() error {
	if l.store == nil {
		l.store, l.change = array.New(array.Contents{}), restart
		setValues(l.object, l.store)
	}
	switch l.change {
	case widen:
		if err := l.store.Widen(l.typ); err != nil {
			return err
		}
	case restart:
		l.restart()
	}
	l.change = keep
	return l.claim(l.store)
}

// restart gives the empty store its planned form, or a guess if it has none.
func (l *level) restart() {
	if !l.typed {
		l.typ, l.dims = guessForm(l.rule)
	}
	chosen := l.store.Snapshot().Style
	l.store.Restart(l.typ, l.dims)
	l.store.Edit(func(c *array.Contents) {
		c.Provisional = !l.typed
		c.Refs = cmp.Or(l.refs, c.Refs)
		// Compression suits any form, unlike the user's other choices of storage.
		if chosen != nil {
			c.Style = &array.Style{Storage: c.Storage, Mistakes: chosen.Mistakes}
			c.Style.Storage.Compression, c.Style.Storage.Level = chosen.Storage.Compression, chosen.Storage.Level
		}
	})
}

// guessForm returns a type and a shape of a row that the rule allows.
func guessForm(rule *schema.Member) (t dtype.Type, dims []int) {
	if len(rule.Shapes) > 0 && len(rule.Shapes[0]) > 0 {
		for _, n := range rule.Shapes[0][1:] {
			dims = append(dims, max(n, 1))
		}
	}
	return elem.TypeUnder(guessType(&rule.Rule), &rule.Rule, dtype.Binary()), dims
}

func guessType(rule *schema.Rule) dtype.Type {
	if len(rule.Fields) > 0 {
		t := dtype.Type{Kind: dtype.Struct}
		for i, field := range rule.Fields {
			t.Fields = append(t.Fields, dtype.Field{Name: field.Path, Type: guessType(&rule.Fields[i])})
		}
		return t
	}
	if rule.DType == "reference" {
		return dtype.Type{Kind: dtype.Reference}
	}
	if t, ok := dtype.FromName(rule.DType); ok {
		return t
	}
	return dtype.Type{Kind: dtype.Float, Size: 8}
}

// splitsBytes reports whether element is a Go array of bytes that is so many numbers
// here, as [3]int16 would be. It is one element only where the level is opaque.
func (l *level) splitsBytes(element reflect.Type) bool {
	if element.Kind() != reflect.Array || element.Elem().Kind() != reflect.Uint8 {
		return false
	}
	if l.typed && !l.isGuess {
		return l.typ.Kind != dtype.Opaque || len(l.dims) > 0 && l.typ.Size == 1
	}
	return elem.TypeUnder(dtype.Type{Kind: dtype.Uint, Size: 1}, &l.rule.Rule, dtype.Binary()).Kind != dtype.Opaque
}

// unnest returns the shape and the element type of nested Go arrays.
func (l *level) unnest(t reflect.Type) (dims []int, element reflect.Type) {
	dims, element = elem.Unnest(t)
	if l.splitsBytes(element) {
		return append(dims, element.Len()), element.Elem()
	}
	return dims, element
}

// allowsRows reports whether the schema allows the level rows of the shape dims.
func (l *level) allowsRows(dims []int) bool {
	return l.rule.Shapes == nil || slices.ContainsFunc(l.rule.Shapes, func(shape []int) bool {
		return len(shape) > 0 && slices.EqualFunc(shape[1:], dims, func(want, have int) bool { return want == schema.Any || want == have })
	})
}

// commit adds the staged rows to the store.
func (l *level) commit(ctx context.Context) (err error) {
	if l.added == 0 {
		return nil
	}
	l.version, err = l.store.AppendAt(ctx, l.version, &l.staged, &l.typ, l.added)
	l.rows, l.added = l.rows+l.added, 0
	// The memory serves for the next rows, unless a large batch has grown it.
	if cap(l.staged.Bytes) > batchBytes || l.staged.Fields != nil || l.staged.Lists != nil {
		l.staged = driver.Data{}
	}
	l.staged.Bytes = l.staged.Bytes[:0]
	l.staged.Strings = l.staged.Strings[:0]
	return err
}
