package graph

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

var errDangling = &DeadEnd{ruleDangling, errors.New("the reference leads to an object that is gone")}

// dataset decodes the field f from the elements of e. An array is not read.
func (l *loader) dataset(f *Field, m *schema.Member, e *Entry) (err error) {
	c := e.Contents()
	if !f.IsArray() {
		a := driver.Attr{Type: c.Type, Shape: c.Shape}
		if single(c.Shape) && c.Type.Kind != dtype.Other {
			if a.Data, err = c.All(l.ctx); err != nil {
				return err
			}
		}
		return l.value(f, m, e, &a)
	}
	if !presents(f, c) {
		l.unread(f, problem(e.Path(), "", RuleMisfit, "the field stays empty: it cannot hold the stored type %s", c.Type))
		return nil
	}
	s := e.store(m)
	s.AllowWidening(f.Widest(c.Type, m))
	l.filling.Record[f.Index] = StoreValue(s)
	return nil
}

func single(shape []int) bool { return !slices.ContainsFunc(shape, func(n int) bool { return n != 1 }) }

// presents reports whether the array field f can hold c.
func presents(f *Field, c *array.Contents) bool {
	switch f.Form {
	case AnyArray:
		return true
	case Blob:
		_, ok := c.BlobSize()
		return ok
	}
	// Writers give empty arrays whatever type is at hand.
	return slices.Contains(c.Shape, 0) || f.Codec.Fits(c.Type)
}

// Widest returns the type that an array of the stored type t needs for every
// value of the field, whose rules are m. It is nil if t will do, or is pinned.
func (f *Field) Widest(t dtype.Type, m *schema.Member) *dtype.Type {
	values := t
	if f.Form == Array {
		values = f.Codec.Type
	} else if m.NarrowFloats && m.DType == "float32" {
		values = dtype.Type{Kind: dtype.Float, Size: 8} // as the field's getter has them
	}
	if wide := elem.Widened(t, values, &m.Rule); !wide.Equal(t) {
		return &wide
	}
	return nil
}

// attribute decodes the field f from the attribute a of e, which may be nil.
func (l *loader) attribute(f *Field, m *schema.Member, e *Entry, a *driver.Attr) error {
	if a != nil {
		return l.value(f, m, e, a)
	}
	if m.Min > 0 && m.Default == nil {
		l.problems = append(l.problems, problem(e.Path(), m.Label, ruleMissing, "the required attribute is missing"))
	}
	l.absent(f, m, e)
	return nil
}

// absent gives a field the value that the schema implies for it, if any.
func (l *loader) absent(f *Field, m *schema.Member, e *Entry) {
	value := m.Default
	if value == nil && m.Min == 0 {
		value = m.Value
	}
	if f == nil || value == nil || m.Type != "" {
		return
	}
	// The nearest float is what a decimal in a schema means. Any other misfit is
	// the schema's, not the file's, and leaves the field empty.
	a := elem.Literal(value, &m.Rule)
	l.filling.Record[f.Index].Held, _ = decode(f, m, e, &a, elem.Decoding{Round: isFloat(f)})
}

func isFloat(f *Field) bool {
	return f.Codec != nil && (f.Codec.Type.Kind == dtype.Float || f.Codec.Type.Kind == dtype.Complex)
}

// value decodes the field f from a stored value. It fails only if the file does.
func (l *loader) value(f *Field, m *schema.Member, e *Entry, a *driver.Attr) error {
	var failure error
	o := elem.Decoding{
		Object: func(ref string) (any, error) {
			object, err := l.referent(e.File, ref, m.Target)
			if _, dead := errors.AsType[*DeadEnd](err); !dead && failure == nil {
				failure = err
			}
			return object, err
		},
		Zoneless: func(text string) error {
			// What the schema itself gives is no fault of the file's.
			if m.Value != text && m.Default != text {
				l.problems = append(l.problems, zoneless(e.Path(), a.Name, text))
			}
			return nil
		},
	}
	held, err := decode(f, m, e, a, o)
	if err != nil && failure == nil {
		p := problem(e.Path(), a.Name, RuleMisfit, "the field stays empty: %v", err)
		if dead, ok := errors.AsType[*DeadEnd](err); ok {
			p.Rule = dead.Rule
		}
		if errors.Is(err, dtype.ErrLossy) && isFloat(f) {
			if held, _ = decode(f, m, e, a, elem.Decoding{Round: true}); held != nil {
				p = problem(e.Path(), a.Name, ruleRounded, "the field holds the nearest value: %v", err)
			}
		}
		l.unread(f, p)
	}
	l.filling.Record[f.Index].Held = held
	return failure
}

func (l *loader) referent(f *File, ref, target string) (Object, error) {
	if ref == driver.Dangling {
		return nil, errDangling
	}
	e, err := f.Find(l.ctx, ref)
	if err != nil {
		return nil, err
	}
	return l.object(e, f.typeNamed(target))
}

// decode returns a as a Record has it for the field f, or nil and the reason.
func decode(f *Field, m *schema.Member, e *Entry, a *driver.Attr, o elem.Decoding) (any, error) {
	shape := a.Shape
	if a.Null {
		shape = []int{0}
	}
	n := driver.Box{Count: shape}.Len()
	switch {
	case a.Type.Kind == dtype.Other:
		return nil, fmt.Errorf("the stored type %s has no Go type", a.Type)
	case f.IsArray():
		c := attrContents(e, a, m, o.Object)
		if !presents(f, &c) {
			return nil, fmt.Errorf("it cannot hold the stored type %s", a.Type)
		}
		c.Widest = f.Widest(c.Type, m)
		return array.New(c), nil
	case f.Form != List && n != 1:
		return nil, fmt.Errorf("it holds one value, and the stored shape is %v", shape)
	case f.Form != List && a.Type.Kind == dtype.Text && f.Codec.Go == reflect.TypeFor[string]():
		return a.Data.Strings[0], nil // which most fields are
	case f.Form == List && f.Codec.Go.Kind() == reflect.Uint8 && (a.Type.Kind == dtype.Opaque || a.Type.Kind == dtype.Sequence):
		if bytes, ok := array.BytesOf(a.Data, a.Type); ok {
			return append([]byte{}, bytes...), nil
		}
	case len(shape) > 1 && !slices.Contains(shape, n):
		return nil, fmt.Errorf("it holds a list, and the stored shape is %v", shape)
	}
	values := reflect.MakeSlice(reflect.SliceOf(f.Codec.Go), n, n)
	if err := f.Codec.Decode(values, a.Data, a.Type, o); err != nil {
		return nil, err
	}
	if f.Form != List {
		values = values.Index(0)
	}
	return values.Interface(), nil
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
