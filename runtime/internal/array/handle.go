package array

import (
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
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

// IsHolder reports whether t is an array type, the blob type, or their interface.
func IsHolder(t reflect.Type) bool { return t.Implements(reflect.TypeFor[Holder]()) }
