//go:build cgo && unix

package hdf5

// #include "shim.h"
import "C"

// openIdentifiers counts the files, objects, attributes and types that are open
// in libhdf5. It is how tests, which cannot call C, find leaks.
func openIdentifiers() int {
	enter()
	defer leave()
	return int(C.H5Fget_obj_count(C.H5F_OBJ_ALL, C.H5F_OBJ_ALL))
}
