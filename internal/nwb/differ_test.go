package nwb

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// differ finds the first difference between two graphs of objects.
type differ map[hdmf.Object]hdmf.Object

func (d differ) objects(a, b hdmf.Object) error {
	if seen, ok := d[a]; ok {
		if seen != b {
			return fmt.Errorf("one %T became two", a)
		}
		return nil
	}
	if d[a] = b; a.HDMFType() != b.HDMFType() || hdmf.ObjectID(a) != hdmf.ObjectID(b) {
		return fmt.Errorf("a %T became another object, a %T", a, b)
	}
	return d.values(reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem())
}

func (d differ) values(a, b reflect.Value) error {
	switch t := a.Type(); {
	case t == reflect.TypeFor[hdmf.Base]():
		return nil
	case elem.IsNil(a) != elem.IsNil(b):
		return fmt.Errorf("%v became %v", a, b)
	case elem.IsNil(a):
		return nil
	case elem.IsObject(t):
		return d.objects(a.Interface().(hdmf.Object), b.Interface().(hdmf.Object))
	case array.IsHolder(t):
		return d.arrays(a.Interface().(hdmf.AnyArray), b.Interface().(hdmf.AnyArray))
	case strings.HasPrefix(t.Name(), "Set["):
		return d.sets(graph.SetOf((*graph.SetHandle)(a.Addr().UnsafePointer())), graph.SetOf((*graph.SetHandle)(b.Addr().UnsafePointer())))
	case t == reflect.TypeFor[time.Time]() && a.Interface().(time.Time).Equal(b.Interface().(time.Time)):
		return nil
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Interface:
		return d.values(a.Elem(), b.Elem())
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map, t.Kind() == reflect.Slice && a.Len() == b.Len():
		return d.parts(a, b)
	case !reflect.DeepEqual(a.Interface(), b.Interface()):
		return fmt.Errorf("%v became %v", a, b)
	}
	return nil
}

func (d differ) parts(a, b reflect.Value) error {
	if a.Kind() == reflect.Struct {
		for f := range a.Type().Fields() {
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
	// Text is marked ASCII where the schema says so.
	describe := func(a hdmf.AnyArray) []byte {
		return bytes.ReplaceAll(fmt.Append(nil, a.DType().String(), a.Shape()), []byte("ascii"), []byte("text"))
	}
	if !bytes.Equal(describe(a), describe(b)) {
		return fmt.Errorf("%v became %v", a, b)
	}
	return d.values(reflect.ValueOf(must(hdmf.View[any](a).Read(ctx))), reflect.ValueOf(must(hdmf.View[any](b).Read(ctx))))
}

func (d differ) sets(a, b *graph.Set) error {
	names := must(a.Names(ctx))
	if other := must(b.Names(ctx)); !slices.Equal(names, other) {
		return fmt.Errorf("%q became %q", names, other)
	}
	for _, name := range names {
		if err := d.objects(must(a.Get(ctx, name)), must(b.Get(ctx, name))); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
