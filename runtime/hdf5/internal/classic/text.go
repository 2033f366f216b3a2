package classic

import "bytes"

// keptHeapBytes bounds the global heaps that a Reader remembers.
const keptHeapBytes = 4 << 20

// heap is the objects of a global heap collection, by index.
type heap [][]byte

// Texts fills dst with the variable-length strings that stored stands for.
func (r *Reader) Texts(dst []string, stored []byte) bool {
	c := cursor{rest: stored}
	for i := range dst {
		length, addr, index := c.number(4), c.number(8), c.number(4)
		if addr == 0 {
			dst[i] = ""
			continue
		}
		h := r.heap(addr)
		if index >= uint64(len(h)) || h[index] == nil || uint64(len(h[index])) != length {
			return false
		}
		text, _, _ := bytes.Cut(h[index], []byte{0})
		dst[i] = string(text)
	}
	return !c.failed
}

func (r *Reader) heap(addr uint64) heap {
	if h, ok := r.heaps[addr]; ok {
		return h
	}
	const headerSize = 16
	c := r.at(addr, headerSize)
	c.expect("GCOL\x01\x00\x00\x00")
	size := c.number(8)
	c = r.at(addr, size)
	c.take(headerSize)
	h := make(heap, 1, 128)
	for len(c.rest) >= headerSize {
		index, _, length := int(c.number(2)), c.number(6), c.number(8)
		if index == 0 { // the free space, which comes last
			break
		}
		if index >= len(h) {
			h = append(h, make(heap, index+1-len(h))...)
		}
		h[index] = c.padded(length)
	}
	if c.failed {
		return nil
	}
	const sliceSize = 24
	cost := int(size) + sliceSize*cap(h)
	if r.heapBytes += cost; r.heapBytes > keptHeapBytes {
		clear(r.heaps)
		r.heapBytes = cost
	}
	r.heaps[addr] = h
	return h
}

// variableText is the last of the two kinds of variable-length type.
const variableText = 1

// variableKind returns which kind a datatype message has, or -1 for another class.
func variableKind(message []byte) int {
	const variableClass = 9
	if len(message) < 2 || message[0]&15 != variableClass {
		return -1
	}
	return int(message[1] & 15)
}

// LostText reports whether a is text whose characters are surely not where it says.
func (r *Reader) LostText(a *Attr) bool {
	const entrySize = 16
	if variableKind(a.Type) != variableText {
		return false
	}
	n := 1
	for _, length := range a.Shape {
		n = min(n*min(length, len(a.Data)), len(a.Data))
	}
	for c := (cursor{rest: a.Data}); n > 0 && len(c.rest) >= entrySize; n-- {
		entry := c.take(entrySize)
		fields := cursor{rest: entry}
		length, addr := fields.number(4), fields.number(8)
		// A heap may be sound and yet too large for this package.
		heapSize := r.at(addr+8, 8)
		if size := heapSize.number(8); length == 0 || size > maxBlock && size <= r.size {
			continue
		}
		if !r.Texts(make([]string, 1), entry) {
			return true
		}
	}
	return false
}
