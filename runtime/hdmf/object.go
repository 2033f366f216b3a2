package hdmf

import (
	"context"
	"errors"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

type header = graph.Header //nolint:unused // Package graph reaches it through Base.

// Base is embedded in every generated struct, and gives it its identity. A copy
// of a struct is another object, with an object id of its own.
//
//nolint:unused // Package graph reaches the field.
type Base struct{ header }

// HDMFSelf is for generated code only. It lets a pointer to an embedded parent
// stand for the whole object. Inlined, it would double the size of every As method.
//
//go:noinline
func (*Base) HDMFSelf(whole Object) { graph.MarkWhole(whole) }

// Object is a pointer to any generated struct.
type Object interface{ graph.Object }

// Namespace is the types of one generated package, as its Namespace function
// returns them. It is an [Option] that tells a reader which bindings to use.
type Namespace = schema.Namespace

// As returns x as a T, if x is of that type or of one that extends it. T is a
// pointer to a generated struct, or one of the generated interfaces. The result
// is the same object, not a copy. x may be nil.
func As[T Object](x Object) (t T, ok bool) {
	if graph.IsNil(x) {
		return t, false
	}
	graph.MarkWhole(x)
	t, ok = cast(x, reflect.TypeFor[T]()).(T)
	return t, ok
}

// cast returns the object x, or the embedded ancestor in it, that a variable of
// type to can hold. It is nil if there is none.
func cast(x graph.Object, to reflect.Type) any {
	for t := graph.TypeToWrite(x); t != nil; t = schema.Parent(t) {
		if graph.BindingOf(t).Pointer.AssignableTo(to) {
			return graph.StateOf(x).As(t)
		}
	}
	return nil
}

// Path returns where x is in the file that it was read from or saved in, or ""
// if there is none.
func Path(x Object) string {
	if graph.IsNil(x) {
		return ""
	}
	origin := graph.StateOf(x).Origin()
	if origin.Entry == nil || origin.Copy || origin.Entry.Gone() != nil {
		return ""
	}
	return origin.Entry.Path()
}

// TypeName returns the type of x as a file names it. That is not the type of
// the struct where x was read as the nearest type that the bindings know.
func TypeName(x Object) (namespace, name string) {
	if graph.IsNil(x) {
		return "", ""
	}
	s := graph.StateOf(x)
	if e := s.Origin().Entry; e != nil {
		if namespace, name = e.StoredType(); name != "" {
			return namespace, name
		}
	}
	t := graph.TypeToWrite(x)
	return t.Namespace.Name, t.Name
}

// ObjectID returns the UUID that x has, or will be written with. It is "" for
// an object from a file that is too old to have ids.
func ObjectID(x Object) string {
	if graph.IsNil(x) {
		return ""
	}
	return graph.StateOf(x).ID()
}

var errNilObject = errors.New("the object is nil")

// Extras lists the members of x that none of its fields holds: those that the
// bindings do not know, and those that did not fit. They are written again with
// x. The paths are those that [Member] takes.
func Extras(ctx context.Context, x Object) ([]string, error) {
	if graph.IsNil(x) {
		return nil, errNilObject
	}
	return graph.StateOf(x).Extras(ctx)
}

// Member returns a stored dataset or attribute of x by its path, whether or not
// a field holds it: "gain", "@vendor", "notes/log", "data@offset", or "." for
// the values of a dataset. In a name, each of % @ * and / is written as %XX.
func Member(ctx context.Context, x Object, path string) (AnyArray, error) {
	if graph.IsNil(x) {
		return nil, errNilObject
	}
	s, err := graph.StateOf(x).Member(ctx, path)
	if err != nil {
		return nil, err
	}
	return Natural(array.Bind(new(Blob), s)), nil
}

// SetMember gives x a dataset or attribute that none of its fields holds, from
// the next write on. The path is as for [Member], and groups on the way are made
// as needed. A nil value removes the member. A path whose field is set fails the
// write, and so does one that would drop a stored group; nil then only takes the
// refused call back. With a nil x there is nothing to set.
func SetMember(x Object, path string, value AnyArray) {
	if !graph.IsNil(x) {
		graph.StateOf(x).SetMember(path, array.Of(value))
	}
}

// typeOf returns the schema type that T is a pointer to, or nil for an interface.
func typeOf[T Object]() *schema.Type {
	if t := reflect.TypeFor[T](); t.Kind() == reflect.Pointer {
		return reflect.New(t.Elem()).Interface().(Object).HDMFType()
	}
	return nil
}

// qualified names the type of x in a message.
func qualified(x graph.Object) string { return schema.Lineage(graph.TypeToWrite(x))[0] }
