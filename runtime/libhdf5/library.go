//go:build cgo && unix

package libhdf5

// The folders are the ones that gonum.org/v1/hdf5 names, so that both packages
// use the same library.

/*
#cgo LDFLAGS: -lhdf5
#cgo darwin CFLAGS: -I/usr/local/include
#cgo darwin LDFLAGS: -L/usr/local/lib
#cgo linux,!arm64 CFLAGS: -I/usr/lib/x86_64-linux-gnu/hdf5/serial/include
#cgo linux,!arm64 LDFLAGS: -L/usr/lib/x86_64-linux-gnu/hdf5/serial
#cgo linux,arm64 CFLAGS: -I/usr/lib/aarch64-linux-gnu/hdf5/serial/include
#cgo linux,arm64 LDFLAGS: -L/usr/lib/aarch64-linux-gnu/hdf5/serial
#include "shim.h"
*/
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// lib stands for libhdf5, which may not be thread-safe. Its lock guards every
// call into C, the state of every open file, and the scratch space below.
var lib = struct {
	sync.Mutex
	arena
	*scratch
}{scratch: new(scratch)}

// scratch receives the results of calls. It has no pointers into Go's memory.
type scratch struct {
	array  C.hg_array
	object C.hg_object
	link   C.hg_link
	names  C.hg_names
}

// enter takes the library's lock. It also keeps the goroutine on its thread,
// to which libhdf5's handling of errors belongs.
func enter() {
	lib.Lock()
	runtime.LockOSThread()
	C.hg_enter()
}

func leave() {
	lib.reset()
	runtime.UnlockOSThread()
	lib.Unlock()
}

// lastError returns what libhdf5 said about the call that has just failed.
func lastError() error {
	message := C.GoString(C.hg_take_error())
	if message == "" {
		message = "the call failed"
	}
	if strings.Contains(message, "bad version number") || strings.Contains(message, "wrong version number") {
		var major, minor, release C.uint
		C.H5get_libversion(&major, &minor, &release)
		return fmt.Errorf("libhdf5: %s; the file is damaged, or its format needs a newer libhdf5 than %d.%d.%d", message, major, minor, release)
	}
	return errors.New("libhdf5: " + message)
}

// check returns the error behind the result of a call, if it is negative.
func check[T ~int32 | ~int64](result T) error {
	if result < 0 {
		return lastError()
	}
	return nil
}

// explain replaces an error from gonum's binding, which is only a number.
func explain(err error) error {
	if err != nil {
		return lastError()
	}
	return nil
}

// idOf returns the identifier behind one of gonum's values.
func idOf(v interface{ ID() int64 }) C.hid_t { return C.hid_t(v.ID()) }

// cName returns name as a C string that lasts until leave.
func cName(name string) (*C.char, error) {
	if strings.IndexByte(name, 0) >= 0 {
		return nil, fmt.Errorf("HDF5 cannot hold the NUL in %q", name)
	}
	return lib.text(name), nil
}

// takeString returns a string that libhdf5 allocated, and frees it.
func takeString(p *C.char) string {
	defer C.H5free_memory(unsafe.Pointer(p))
	return C.GoString(p)
}

// listedNames yields the names and addresses that the last listing found.
func listedNames() iter.Seq2[string, address] {
	rest := string(cBytes(lib.names.bytes, lib.names.used))
	return func(yield func(string, address) bool) {
		for rest != "" {
			addr := address(binary.NativeEndian.Uint64([]byte(rest[:8])))
			var name string
			if name, rest, _ = strings.Cut(rest[8:], "\x00"); !yield(name, addr) {
				return
			}
		}
	}
}

// pointer returns the start of b, or nil if it is empty.
func pointer(b []byte) unsafe.Pointer {
	if len(b) == 0 {
		return nil
	}
	return unsafe.Pointer(&b[0])
}

// buffer is pointer for callers' data. Its type tells cgo that only bytes are
// passed, whatever else the memory around them holds.
func buffer(b []byte) *C.char { return (*C.char)(pointer(b)) }

// cDims returns dims as a C array that lasts until leave.
func cDims(dims []int) *C.hsize_t {
	p := (*C.hsize_t)(pointer(lib.alloc(len(dims) * C.sizeof_hsize_t)))
	for i, n := range dims {
		unsafe.Slice(p, len(dims))[i] = C.hsize_t(n)
	}
	return p
}

// goDims is the reverse of cDims. Lengths beyond an int become Unlimited.
func goDims(dims []C.hsize_t) []int {
	if len(dims) == 0 {
		return nil
	}
	out := make([]int, len(dims))
	for i, n := range dims {
		if out[i] = int(n); n > math.MaxInt {
			out[i] = driver.Unlimited
		}
	}
	return out
}

// gonumDims returns dims as gonum's binding takes them.
func gonumDims(dims []int) []uint {
	var out []uint
	for _, n := range dims {
		out = append(out, uint(n))
	}
	return out
}

// cBytes returns a view of C memory.
func cBytes(p *C.char, n C.size_t) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), n) }
