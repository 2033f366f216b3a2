//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
)

// hgFilterLZF is the filter through which libhdf5 gets LZF for the chunks that
// are left to it, such as those of text. It replaces the n bytes in *buf, and
// returns their new length or else 0.
//
//export hgFilterLZF
func hgFilterLZF(flags C.uint, valueCount C.size_t, values *C.uint, n C.size_t, room *C.size_t, buf *unsafe.Pointer) C.size_t {
	src := cBytes((*C.char)(*buf), n)
	var out []byte
	var err error
	if flags&C.H5Z_FLAG_REVERSE != 0 {
		out, err = codec.LZF{}.Decode(nil, src, chunk.MaxSize)
	} else {
		out, err = codec.LZF{}.Encode(nil, src)
	}
	if err != nil || len(out) == 0 {
		return 0
	}
	if size := C.size_t(len(out)); size > *room {
		larger := C.H5resize_memory(*buf, size)
		if larger == nil {
			return 0
		}
		*buf, *room = larger, size
	}
	return C.size_t(copy(cBytes((*C.char)(*buf), *room), out))
}
