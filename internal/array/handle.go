package array

import (
	"reflect"

	"github.com/hdmfgen/hdmfgen/internal/elem"
)

// Handle is embedded in the public array and blob types. Its methods are
// unexported so that they add nothing to the public API.
type Handle struct{ s *Store }

func (h *Handle) handle() *Handle { return h }

// Holder is a type that embeds Handle.
type Holder interface{ handle() *Handle }

// Of returns the store behind h, or nil if h is nil or was never given one.
func Of(h Holder) *Store {
	if elem.IsNil(reflect.ValueOf(h)) {
		return nil
	}
	return h.handle().s
}

// Bind gives h its store and returns h.
func Bind[H Holder](h H, s *Store) H {
	h.handle().s = s
	return h
}

// Wrap returns the public value that suits a store: a blob, or an array of the
// Go type that its elements have. Package hdmf, which has those types, sets it.
var Wrap func(*Store) Holder

// IsHolder reports whether t is an array type, the blob type, or their interface.
func IsHolder(t reflect.Type) bool { return t.Implements(reflect.TypeFor[Holder]()) }

// Assign sets dst, which is a Holder or an interface, to a view of s.
func Assign(dst reflect.Value, s *Store) {
	if dst.Kind() == reflect.Interface {
		dst.Set(reflect.ValueOf(Wrap(s)))
		return
	}
	p := reflect.New(dst.Type().Elem())
	Bind(p.Interface().(Holder), s)
	dst.Set(p)
}
