package filetree

import (
	"cmp"
	"iter"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// assumedItemSize stands for the size of elements that differ in length.
const assumedItemSize = 256

// Blocks covers shape with boxes of whole chunks, each of at most maxBytes or
// else of one chunk. The first box is the largest. With no chunks the boxes
// follow each other in row-major order. A scalar has one box and an empty
// shape none. An itemSize of 0 is that of elements that differ in length.
func Blocks(shape, chunks []int, itemSize, maxBytes int) iter.Seq[driver.Box] {
	return func(yield func(driver.Box) bool) {
		if slices.ContainsFunc(shape, func(n int) bool { return n <= 0 }) {
			return
		}
		if itemSize <= 0 {
			itemSize = assumedItemSize
		}
		block := blockShape(shape, chunks, maxBytes/itemSize)
		for start := make([]int, len(shape)); ; {
			box := driver.Box{Start: slices.Clone(start), Count: make([]int, len(shape))}
			for d := range shape {
				box.Count[d] = min(block[d], shape[d]-start[d])
			}
			if !yield(box) {
				return
			}
			d := len(shape) - 1
			for ; d >= 0 && block[d] >= shape[d]-start[d]; d-- {
				start[d] = 0
			}
			if d < 0 {
				return
			}
			start[d] += block[d]
		}
	}
}

// maxCommonBytes bounds what CommonChunks makes of smaller chunks.
const maxCommonBytes = 128 << 20

// CommonChunks returns chunks for [Blocks] that suit the dataset n stored in two
// ways, either of which may have no chunks. They are whole chunks of the first. As
// far as memory allows they span one of the second, which would otherwise be decoded
// many times over.
func CommonChunks(n *driver.Node, first, second []int) []int {
	if len(first) != len(n.Shape) {
		return second
	} else if len(second) != len(n.Shape) {
		return first
	}
	common, room := make([]int, len(first)), maxCommonBytes/cmp.Or(n.Type.ItemSize(), assumedItemSize)
	for d := range common {
		common[d] = max(min(first[d], n.Shape[d]), 1)
		room /= common[d]
	}
	for d := len(common) - 1; d >= 0; d-- {
		times := max(min((min(second[d], n.Shape[d])-1)/common[d]+1, room), 1)
		common[d], room = common[d]*times, room/times
	}
	return common
}

// blockShape grows one chunk, last dimension first, to at most maxItems.
func blockShape(shape, chunks []int, maxItems int) []int {
	block := make([]int, len(shape))
	for d := range shape {
		block[d] = 1
		if len(chunks) == len(shape) {
			block[d] = max(min(chunks[d], shape[d]), 1)
		}
	}
	for d := len(shape) - 1; d >= 0; d-- {
		room := maxItems
		for other, n := range block {
			if other != d {
				room /= n
			}
		}
		if room < shape[d] {
			block[d] *= max(room/block[d], 1)
			break
		}
		block[d] = shape[d]
	}
	return block
}
