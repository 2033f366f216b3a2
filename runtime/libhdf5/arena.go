//go:build cgo && unix

package libhdf5

// #include <stdlib.h>
import "C"

import "unsafe"

const arenaBlock = 64 << 10

// arena hands out C memory, which may hold pointers that libhdf5 follows.
type arena struct {
	blocks [][]byte
	free   []byte
}

// alloc returns n bytes of unknown content, aligned for any number.
func (a *arena) alloc(n int) []byte {
	padded := (n + 7) &^ 7
	if padded > len(a.free) {
		if a.blocks == nil {
			a.grow(arenaBlock) // the one that reset keeps
		}
		if padded > len(a.free) {
			a.grow(max(padded, arenaBlock))
		}
	}
	b := a.free[:n:n]
	a.free = a.free[padded:]
	return b
}

func (a *arena) grow(n int) {
	a.free = unsafe.Slice((*byte)(C.malloc(C.size_t(n))), n)
	a.blocks = append(a.blocks, a.free)
}

// text returns s with a NUL after it.
func (a *arena) text(s string) *C.char {
	b := a.alloc(len(s) + 1)
	b[copy(b, s)] = 0
	return buffer(b)
}

// reset takes back all that was handed out.
func (a *arena) reset() {
	if a.blocks == nil {
		return
	}
	for _, b := range a.blocks[1:] {
		C.free(pointer(b))
	}
	clear(a.blocks[1:])
	a.blocks, a.free = a.blocks[:1], a.blocks[0]
}
