package elem

import "reflect"

// hugeFrom is the size in bytes from which huge pages pay.
const hugeFrom = 8 << 20

// MakeLarge returns a slice of type t and length n that is about to be filled.
// Faulting in its pages one by one can take longer than the filling, so it asks
// for huge pages, as NumPy does.
func MakeLarge(t reflect.Type, n int) reflect.Value {
	values := reflect.MakeSlice(t, n, n)
	if b := memory(values); len(b) >= hugeFrom {
		adviseHuge(b)
	}
	return values
}
