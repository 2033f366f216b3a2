package specimen

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// differ finds the first difference between two graphs of objects.
type differ struct {
	ctx  context.Context
	seen map[hdmf.Object]hdmf.Object
	// lenient lets an empty field come back filled: with what the schema implies,
	// or what another field for the same member holds.
	lenient bool
	// twins allows object ids to differ.
	twins bool
}

// Alike returns the first difference between two graphs of objects that were
// built separately. An empty field of want may be filled in got.
func Alike(ctx context.Context, want, got hdmf.Object) error {
	return differ{ctx: ctx, seen: map[hdmf.Object]hdmf.Object{}, lenient: true, twins: true}.objects(want, got)
}

func (d differ) objects(a, b hdmf.Object) error {
	if seen, ok := d.seen[a]; ok {
		if seen != b {
			return fmt.Errorf("one %T became two", a)
		}
		return nil
	}
	d.seen[a] = b
	if a.HDMFType() != b.HDMFType() || !d.twins && hdmf.ObjectID(a) != hdmf.ObjectID(b) {
		return fmt.Errorf("an object of type %T became another, of type %T", a, b)
	}
	return d.values(reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem())
}

func (d differ) values(a, b reflect.Value) error {
	switch t := a.Type(); {
	case t == reflect.TypeFor[hdmf.Base](), d.lenient && a.IsZero():
		return nil
	case IsNil(a) != IsNil(b):
		return fmt.Errorf("%v became %v", a, b)
	case IsNil(a):
		return nil
	case a.Kind() == reflect.Interface:
		return d.values(a.Elem(), b.Elem())
	case t.Implements(objectType):
		return d.objects(a.Interface().(hdmf.Object), b.Interface().(hdmf.Object))
	case t.Implements(arrayType):
		return d.arrays(a.Interface().(hdmf.AnyArray), b.Interface().(hdmf.AnyArray))
	case Field{Value: a}.IsSet():
		return d.sets(Field{Value: a}, Field{Value: b})
	case t == reflect.TypeFor[time.Time]():
		return d.values(reflect.ValueOf(a.Interface().(time.Time).UnixNano()), reflect.ValueOf(b.Interface().(time.Time).UnixNano()))
	case t.Kind() == reflect.Pointer:
		return d.values(a.Elem(), b.Elem())
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map, t.Kind() == reflect.Slice && a.Len() == b.Len():
		return d.parts(a, b)
	case fmt.Sprint(a) != fmt.Sprint(b): // which, unlike ==, takes a NaN for itself
		return fmt.Errorf("%v became %v", a, b)
	}
	return nil
}

func (d differ) parts(a, b reflect.Value) error {
	if a.Kind() == reflect.Struct {
		for f := range a.Type().Fields() {
			if !f.IsExported() {
				continue
			}
			if err := d.values(a.FieldByIndex(f.Index), b.FieldByIndex(f.Index)); err != nil {
				return fmt.Errorf("%s: %w", f.Name, err)
			}
		}
		return nil
	}
	for key, value := range a.Seq2() {
		var other reflect.Value
		if a.Kind() == reflect.Map {
			other = b.MapIndex(key)
		} else {
			other = b.Index(int(key.Int()))
		}
		if err := d.values(value, other); err != nil {
			return fmt.Errorf("[%v]: %w", key, err)
		}
	}
	return nil
}

func (d differ) arrays(a, b hdmf.AnyArray) error {
	// An unsigned scalar is stored as one row.
	reshaped := !slices.Equal(a.Shape(), b.Shape()) && (len(a.Shape()) > 0 || !slices.Equal(b.Shape(), []int{1}))
	if reshaped || a.DType().Size != b.DType().Size && a.DType().Kind == b.DType().Kind {
		return fmt.Errorf("%v became %v", a, b)
	}
	first, err1 := hdmf.View[any](a).Read(d.ctx)
	second, err2 := hdmf.View[any](b).Read(d.ctx)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return d.values(reflect.ValueOf(first), reflect.ValueOf(second))
}

func (d differ) sets(a, b Field) error {
	want, err1 := a.Entries(d.ctx)
	got, err2 := b.Entries(d.ctx)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	names, others := slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))
	if !slices.Equal(names, others) && (!d.lenient || len(names) > 0) {
		return fmt.Errorf("%q became %q", names, others)
	}
	for _, name := range names {
		if err := d.objects(want[name], got[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
