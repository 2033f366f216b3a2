//go:build cgo && unix

package libhdf5

// When libhdf5 converts several arrays of compounds in one call, it takes the
// strings and sequences of each for old values of the next, and deletes them.

import (
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// isFragile reports whether t has such an array, so that its elements must be
// written one at a time.
func isFragile(t *dtype.Type) bool {
	if t.Kind == dtype.Array && t.Elem.Contains(dtype.Struct) && t.Elem.Contains(dtype.Text, dtype.Sequence) {
		return true
	}
	for i := range t.Fields {
		if isFragile(&t.Fields[i].Type) {
			return true
		}
	}
	return t.Elem != nil && isFragile(t.Elem)
}

// checkNesting refuses n elements of type t if one call with them would convert
// several such arrays.
func checkNesting(t *dtype.Type, n int) error {
	if n > 1 && isFragile(t) {
		return fmt.Errorf("%w: libhdf5 would lose strings or sequences in arrays of compounds, nested as in %s", errors.ErrUnsupported, *t)
	}
	for i := range t.Fields {
		if err := checkNesting(&t.Fields[i].Type, n); err != nil {
			return err
		}
	}
	if t.Elem != nil {
		return checkNesting(t.Elem, 2)
	}
	return nil
}
