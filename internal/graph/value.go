package graph

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// store returns the one array of the dataset e, whose rules are m or nil.
func (l *loader) store(e *Entry, m *schema.Member) *array.Store {
	if e.store == nil {
		e.store = array.New(described(e.Contents(), m))
		e.File.tree.Lock()
		defer e.File.tree.Unlock()
		e.touch()
	}
	return e.store
}

// described adds to c what only the schema can tell.
func described(c *array.Contents, m *schema.Member) array.Contents {
	_, bytes := c.BlobSize()
	declared := m != nil && m.DType == "binary" && m.Numpy == ""
	opaque := c.Type.Kind == dtype.Opaque && (m == nil || m.Numpy == "") && (len(c.Shape) == 0 || c.Type.Size == 1)
	c.Blob = bytes && len(c.Shape) <= 1 && (declared || opaque)
	c.OneRow = len(c.Shape) == 0 && !c.Blob && m != nil && m.Shapes != nil &&
		!slices.ContainsFunc(m.Shapes, func(s []int) bool { return len(s) == 0 })
	return *c
}

// fits reports whether the Lazy field f can present c.
func fits(f *Field, c *array.Contents) bool {
	switch {
	case f.Type.Kind() == reflect.Interface:
		return true
	case f.Codec == nil:
		_, ok := c.BlobSize()
		return ok
	}
	// Writers give empty arrays whatever type is at hand.
	return slices.Contains(c.Shape, 0) || f.Codec.Fits(c.Type)
}

func (l *loader) dataset(v reflect.Value, f *Field, m *schema.Member, e *Entry) error {
	c := e.Contents()
	if f.Form == Lazy {
		if fits(f, c) {
			f.SetStore(v, l.store(e, m))
		} else {
			l.report(e.Path(), "", ruleMisfit, "the field %s cannot hold the stored type %s", f.Name, c.Type)
		}
		return nil
	}
	a := driver.Attr{Type: c.Type, Shape: c.Shape}
	if single(c.Shape) && c.Type.Kind != dtype.Other {
		var err error
		if a.Data, err = e.Value(l.ctx); err != nil {
			return err
		}
	}
	return l.decode(v, f, m, e, &a)
}

func single(shape []int) bool { return !slices.ContainsFunc(shape, func(n int) bool { return n != 1 }) }

func (l *loader) attribute(v reflect.Value, f *Field, m *schema.Member, e *Entry, a *driver.Attr) error {
	if a != nil {
		return l.decode(v, f, m, e, a)
	}
	if m.Min > 0 && m.Default == nil {
		l.report(e.Path(), m.Label, ruleMissing, "the required attribute is missing")
	}
	return l.absent(v, f, m, e)
}

// absent fills a field with the value that the schema implies for it, if any.
func (l *loader) absent(v reflect.Value, f *Field, m *schema.Member, e *Entry) error {
	value := m.Default
	if value == nil && m.Min == 0 {
		value = m.Value
	}
	if f == nil || value == nil || m.Type != "" {
		return nil
	}
	a, before := Literal(value), len(l.problems)
	err := l.decode(v, f, m, e, &a)
	l.problems = l.problems[:before] // They would be the schema's, not the file's.
	return err
}

// decode sets a field to a stored value. It fails only if the file does.
func (l *loader) decode(v reflect.Value, f *Field, m *schema.Member, e *Entry, a *driver.Attr) error {
	var failure error
	o := elem.Decoding{Object: func(ref string) (any, error) {
		object, err := l.referent(e.File, ref, m.Target)
		if _, dead := errors.AsType[*DeadEnd](err); !dead {
			failure = err
		}
		return object, err
	}}
	err := assign(v, f, m, e, a, o)
	if errors.Is(err, dtype.ErrLossy) && (f.Codec.Type.Kind == dtype.Float || f.Codec.Type.Kind == dtype.Complex) {
		if o.Round = true; assign(v, f, m, e, a, o) == nil {
			l.report(e.Path(), a.Name, ruleRounded, "the field %s holds the nearest value: %v", f.Name, err)
			return nil
		}
	}
	if err == nil || failure != nil {
		return failure
	}
	rule := ruleMisfit
	if dead, ok := errors.AsType[*DeadEnd](err); ok {
		rule = dead.Rule
	}
	l.report(e.Path(), a.Name, rule, "the field %s stays empty: %v", f.Name, err)
	return nil
}

func (l *loader) referent(f *File, ref, target string) (Object, error) {
	if ref == driver.Dangling {
		return nil, errDangling
	}
	e, err := f.root.Find(l.ctx, ref)
	if err != nil {
		return nil, err
	}
	return l.object(e, f.typeNamed(target))
}

// assign sets the field f of v to a, or leaves it alone and says why.
func assign(v reflect.Value, f *Field, m *schema.Member, e *Entry, a *driver.Attr, o elem.Decoding) error {
	shape := a.Shape
	if a.Null {
		shape = []int{0}
	}
	switch {
	case a.Type.Kind == dtype.Other:
		return fmt.Errorf("the stored type %s has no Go type", a.Type)
	case f.Form == Lazy:
		c := attrContents(e, a, m, o.Object)
		if !fits(f, &c) {
			return fmt.Errorf("it cannot hold the stored type %s", a.Type)
		}
		f.SetStore(v, array.New(c))
		return nil
	case f.Form == List:
		return assignList(f.In(v), f.Codec, a, shape, o)
	case !single(shape):
		return fmt.Errorf("it holds one value, and the stored shape is %v", shape)
	}
	p := reflect.New(f.Codec.Go)
	if err := f.Codec.Decode(elem.One(p.Elem()), a.Data, a.Type, o); err != nil {
		return err
	}
	if f.Form == Plain {
		p = p.Elem()
	}
	f.In(v).Set(p)
	return nil
}

func assignList(field reflect.Value, codec *elem.Codec, a *driver.Attr, shape []int, o elem.Decoding) error {
	if codec.Go.Kind() == reflect.Uint8 && (a.Type.Kind == dtype.Opaque || a.Type.Kind == dtype.Sequence) {
		if bytes, ok := array.BytesOf(a.Data, a.Type); ok {
			field.SetBytes(append([]byte{}, bytes...))
			return nil
		}
	}
	n := driver.Box{Count: shape}.Len()
	if len(shape) > 1 && !slices.Contains(shape, n) {
		return fmt.Errorf("it holds a list, and the stored shape is %v", shape)
	}
	list := reflect.MakeSlice(field.Type(), n, n)
	if err := codec.Decode(list, a.Data, a.Type, o); err != nil {
		return err
	}
	field.Set(list)
	return nil
}

// attrContents returns a copy of the attribute a of e as an array. m may be nil.
func attrContents(e *Entry, a *driver.Attr, m *schema.Member, load func(ref string) (any, error)) array.Contents {
	restored := m.RestoreWidth(*a)
	c := array.Contents{Type: restored.Type, Shape: a.Shape, Tail: driver.NewData(restored.Type, 0)}
	elem.Append(&c.Tail, restored.Data)
	if a.Null {
		c.Shape = []int{0}
	}
	if c.Type.Contains(dtype.Reference) {
		// The copy outlives the paths in it, so their objects are found now.
		objects := map[string]any{}
		filetree.MapReferences(c.Type, c.Tail, func(ref string) string {
			if object, err := load(ref); err == nil {
				objects[ref] = object
			}
			return ref
		})
		c.Resolve = func(ctx context.Context, path string) (any, error) {
			if object, found := objects[path]; found {
				return object, nil
			}
			return Dataset{e}.Object(ctx, path)
		}
	}
	return described(&c, m)
}

// Literal returns a schema's fixed or default value as if it were stored.
func Literal(value any) driver.Attr {
	a, flat := driver.Attr{Widthless: true}, []any{value}
	for len(flat) > 0 {
		first, nested := flat[0].([]any)
		if !nested {
			break
		}
		var inner []any
		for _, item := range flat {
			list, _ := item.([]any)
			inner = append(inner, list...)
		}
		a.Shape, flat = append(a.Shape, len(first)), inner
	}
	codec, _ := elem.For(reflect.TypeFor[any]())
	for _, t := range []dtype.Type{
		{Kind: dtype.Text, UTF8: true}, {Kind: dtype.Bool, Size: 1}, {Kind: dtype.Int, Size: 8},
		{Kind: dtype.Uint, Size: 8}, {Kind: dtype.Float, Size: 8},
	} {
		if t.Kind != dtype.Float && !all(flat, t.Kind) {
			continue
		}
		if d, err := codec.Encode(reflect.ValueOf(flat), t, nil); err == nil {
			a.Type, a.Data = t, d
			return a
		}
	}
	return driver.Attr{Type: dtype.Type{Kind: dtype.Other, Tag: "a list of mixed values"}}
}

// all reports whether every value is of the kind, counting integers as one.
func all(values []any, kind dtype.Kind) bool {
	for _, value := range values {
		var ok bool
		switch value.(type) {
		case string:
			ok = kind == dtype.Text
		case bool:
			ok = kind == dtype.Bool
		case int, int64, uint64:
			ok = kind == dtype.Int || kind == dtype.Uint
		}
		if !ok {
			return false
		}
	}
	return true
}
