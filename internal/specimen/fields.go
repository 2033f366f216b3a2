package specimen

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// The fields of a struct are found by their tags here, and not through its
// generated methods, so that a mistake in those shows.

// Field is one field of a generated struct.
type Field struct {
	// Path is that of its member.
	Path string
	reflect.Value
}

// Fields returns the fields of o, inherited ones first. It leaves out one whose
// member a subtype gave a new field.
func Fields(o hdmf.Object) []Field { return addFields(nil, reflect.ValueOf(o).Elem()) }

func addFields(fields []Field, v reflect.Value) []Field {
	for f, value := range v.Fields() {
		if path, tagged := f.Tag.Lookup("hdmf"); tagged {
			fields = slices.DeleteFunc(fields, func(old Field) bool { return old.Path == path && !old.IsSet() })
			fields = append(fields, Field{path, value})
		} else if f.Anonymous && f.IsExported() {
			fields = addFields(fields, value)
		}
	}
	return fields
}

// fieldAt returns the field for a named member, which is not valid if there is none.
func fieldAt(fields []Field, path string) Field {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Path == path }); i >= 0 {
		return fields[i]
	}
	return Field{}
}

// setFor returns the set, of the group whose members have that prefix, that o belongs to.
func setFor(fields []Field, prefix string, o hdmf.Object) Field {
	for _, f := range slices.Backward(fields) {
		if f.Path == prefix+"*" && reflect.TypeOf(o).AssignableTo(f.method("Put").Type().In(1)) {
			return f
		}
	}
	return Field{}
}

// IsSet reports whether f is an hdmf.Set.
func (f Field) IsSet() bool { return strings.HasPrefix(f.Type().Name(), "Set[") }

func (f Field) method(name string) reflect.Value { return f.Addr().MethodByName(name) }

// call calls a method of a set, and returns its first result and its error, if it has those.
func (f Field) call(method string, args ...any) (any, error) {
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		in[i] = reflect.ValueOf(arg)
	}
	out := f.method(method).Call(in)
	if len(out) < 2 {
		return nil, nil
	}
	err, _ := out[1].Interface().(error)
	return out[0].Interface(), err
}

// Entries returns the members of a set.
func (f Field) Entries(ctx context.Context) (map[string]hdmf.Object, error) {
	names, err := f.call("Names", ctx)
	entries := map[string]hdmf.Object{}
	for _, name := range names.([]string) {
		o, failure := f.call("Get", ctx, name)
		err = errors.Join(err, failure)
		if o != nil {
			entries[name] = o.(hdmf.Object)
		}
	}
	return entries, err
}

// IsNil reports whether v is a nil pointer or interface.
func IsNil(v reflect.Value) bool {
	return (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil()
}

var (
	objectType = reflect.TypeFor[hdmf.Object]()
	arrayType  = reflect.TypeFor[hdmf.AnyArray]()
)
