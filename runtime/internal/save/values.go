package save

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// encode returns a field as it is to be stored under the rule m, and whether it
// holds anything. An array is read whole.
func (f fields) encode(field *graph.Field, m *schema.Member) (a driver.Attr, present bool, err error) {
	v := f.value(field)
	if f.empty(field) && !storesZero(field, m) {
		return a, false, nil
	}
	if field.IsArray() {
		a, err = f.arrayAttr(v.Store(), m)
		return a, true, err
	}
	values := reflect.ValueOf(v.Held)
	if field.Form == graph.List {
		a.Shape = []int{values.Len()}
	} else {
		values = reflect.MakeSlice(reflect.SliceOf(field.Codec.Go), 1, 1)
		if v.Held != nil {
			values.Index(0).Set(reflect.ValueOf(v.Held))
		}
	}
	if a.Type, err = field.Codec.TypeOf(values); err != nil {
		return a, true, err
	}
	if a.Data, err = field.Codec.Encode(values, a.Type, &f.refs); err != nil {
		return a, true, err
	}
	return a, true, f.convert(&a, &array.Contents{Type: a.Type, Tail: a.Data}, m)
}

// storesZero reports whether the zero value of a field is a value, and does not
// leave the member out or to the schema.
func storesZero(field *graph.Field, m *schema.Member) bool {
	return field.Form == graph.Scalar && m.Value == nil && field.Codec.Go != reflect.TypeFor[time.Time]() &&
		(m.Default == nil || field.Codec.Go.Kind() != reflect.String)
}

// arrayAttr returns a copy of an array as an attribute under the rule m, which may
// be nil. Its references are tokens of the plan.
func (p *plan) arrayAttr(s *array.Store, m *schema.Member) (a driver.Attr, err error) {
	if err := s.Load(p.ctx); err != nil {
		return a, err
	}
	c := s.Snapshot()
	all, err := c.All(p.ctx)
	if err != nil {
		return a, err
	}
	a = driver.Attr{Type: c.Type, Shape: c.Shape, Data: driver.NewData(c.Type, 0)}
	elem.Append(&a.Data, filetree.MapReferences(c.Type, all, func(ref string) string {
		object, failure := c.Object(p.ctx, ref)
		if failure != nil {
			err = failure
			return ref
		}
		return p.refs.Token(object)
	}))
	if m != nil && !c.Blob {
		a.Shape = fitShape(a.Shape, m)
	}
	return a, cmp.Or(err, p.convert(&a, c, m))
}

// convert turns a, which has the settings of c, into the type that m asks for.
func (p *plan) convert(a *driver.Attr, c *array.Contents, m *schema.Member) error {
	t, err := p.storedType(c, m, false)
	if err != nil {
		return err
	}
	if a.Data, err = elem.Recode(a.Data, a.Type, t, false); err != nil {
		return err
	}
	a.Type = t
	if p.Binary == ScalarOpaque && t.Kind == dtype.Opaque && t.Size == 1 && len(a.Shape) == 1 && a.Shape[0] > 0 {
		a.Type.Size, a.Shape = a.Shape[0], nil
	}
	return elem.Storable(a.Data, t)
}

// fitShape trades a scalar for one element in a row, or the reverse, where m
// allows only the other. PyNWB cannot read either in the other's place.
func fitShape(shape []int, m *schema.Member) []int {
	has := func(rank int) bool {
		return slices.ContainsFunc(m.Shapes, func(s []int) bool { return len(s) == rank })
	}
	switch {
	case len(shape) == 0 && !has(0) && has(1):
		return []int{1}
	case len(shape) == 1 && shape[0] == 1 && !has(1) && has(0):
		return nil
	}
	return shape
}

// storedType returns the type that c is to be stored in under m, which may be
// nil. inFile says that c is a dataset of some file.
func (p *plan) storedType(c *array.Contents, m *schema.Member, inFile bool) (dtype.Type, error) {
	t, style := c.Type, cmp.Or(c.Style, &noStyle)
	if len(style.Mistakes) > 0 {
		return t, style.Mistakes[slices.Min(slices.Collect(maps.Keys(style.Mistakes)))]
	}
	switch {
	case c.Err != nil:
		return t, c.Err
	case style.Type != nil:
		t = *style.Type
	case c.Blob && inFile && (p.Binary == AsStored || !elem.IsByte(t)):
	case c.Blob && elem.IsByte(t) && (m == nil || m.Numpy == ""):
		t = p.Binary.elementType()
	case m != nil:
		allKnown := c.Source == nil && c.Stream == nil && (c.Storage.MaxShape == nil || !p.recording())
		if m.NarrowFloats && allKnown {
			t = elem.Narrowed(c.Tail, t, &m.Rule)
		}
		t = elem.TypeUnder(t, &m.Rule, p.Binary.elementType())
	}
	if lacksUnit(t) {
		return t, errors.New("a datetime64 or timedelta64 needs a unit; pin one with dtype_numpy, or give one with StoredAs")
	}
	return t, nil
}

var noStyle array.Style

func lacksUnit(t dtype.Type) bool {
	return (t.Kind == dtype.Datetime || t.Kind == dtype.Timedelta) && t.Unit == "" ||
		t.Elem != nil && lacksUnit(*t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f dtype.Field) bool { return lacksUnit(f.Type) })
}

// agree reports whether two attributes have the same value, whatever their types.
func agree(a, b *driver.Attr) bool {
	d, err := elem.Recode(a.Data, a.Type, b.Type, false)
	return err == nil && elem.Equal(d, b.Data)
}
