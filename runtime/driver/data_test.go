package driver

import (
	"reflect"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

func TestCopyBoxMovesJustTheBox(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := rapid.SampledFrom([]dtype.Type{{Kind: dtype.Uint, Size: 2}, {Kind: dtype.Text}}).Draw(t, "type")
		small := rapid.IntRange(0, 2)
		var count, dstShape, dstStart, srcShape, srcStart []int
		for range rapid.IntRange(0, 3).Draw(t, "rank") {
			n, to, from := rapid.IntRange(0, 3).Draw(t, "count"), small.Draw(t, "to"), small.Draw(t, "from")
			count, dstStart, srcStart = append(count, n), append(dstStart, to), append(srcStart, from)
			dstShape, srcShape = append(dstShape, to+n+small.Draw(t, "after")), append(srcShape, from+n+small.Draw(t, "after"))
		}
		src := NewData(typ, Whole(srcShape).Len())
		for i := range src.Bytes {
			src.Bytes[i] = byte(i%255 + 1)
		}
		for i := range src.Strings {
			src.Strings[i] = strconv.Itoa(i)
		}
		got, want := NewData(typ, Whole(dstShape).Len()), NewData(typ, Whole(dstShape).Len())
		for i := range Whole(count).Len() {
			to, from, dstStep, srcStep := 0, 0, 1, 1
			for axis := len(count) - 1; axis >= 0; axis-- {
				to += (dstStart[axis] + i%count[axis]) * dstStep
				from += (srcStart[axis] + i%count[axis]) * srcStep
				i, dstStep, srcStep = i/count[axis], dstStep*dstShape[axis], srcStep*srcShape[axis]
			}
			want.Slice(typ, to, to+1).CopyFrom(src.Slice(typ, from, from+1))
		}
		CopyBox(typ, got, dstShape, dstStart, src, srcShape, srcStart, count)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
