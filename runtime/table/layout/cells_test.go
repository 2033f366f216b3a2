package layout_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/table/layout"
)

func arrayOf(t dtype.Type, d driver.Data) layout.Array {
	return layout.Array{Type: t, Shape: []int{d.Len(t)}, Read: func(_ context.Context, box driver.Box, dst driver.Data) error {
		dst.CopyFrom(d.Slice(t, box.Start[0], box.Start[0]+box.Count[0]))
		return nil
	}}
}

func int8s(values ...byte) layout.Array {
	return arrayOf(dtype.Type{Kind: dtype.Int, Size: 1}, driver.Data{Bytes: values})
}

func regions(blocks ...string) layout.Array {
	for i, block := range blocks {
		blocks[i] = "/x\x00" + `{"blocks":[` + block + `]}`
	}
	return arrayOf(dtype.Type{Kind: dtype.Reference, Region: true}, driver.Data{Strings: blocks})
}

func TestBoundsOfEveryRunOfRows(t *testing.T) {
	all := []int{0, 2, 2, 5}
	for _, index := range []layout.Array{int8s(2, 2, 5), regions("[[0],[2]]", "[[2],[2]]", "[[2,0],[5,3]]")} {
		for first := range all {
			for end := first; end < len(all); end++ {
				if got, err := layout.Bounds(t.Context(), index, first, end-first, 5); !slices.Equal(got, all[first:end+1]) {
					t.Errorf("%s, rows %d to %d: got %v, %v", index.Type, first, end, got, err)
				}
			}
		}
	}
}

func TestBoundsOfABadIndex(t *testing.T) {
	for want, index := range map[string]layout.Array{
		"row 1 runs from 3 to 2":      int8s(3, 2),
		"row 1 runs from 1 to 6 of 5": int8s(1, 6),
		"row 0 runs from 0 to -1":     int8s(255, 2),
		"not the next run":            regions("[[0],[2]]", "[[3],[4]]"),
		"cannot convert":              arrayOf(dtype.Type{Kind: dtype.Text}, driver.Data{Strings: []string{"1", "2"}}),
		"one dimension":               {Shape: []int{1, 2}},
	} {
		if _, err := layout.Bounds(t.Context(), index, 0, 2, 5); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyNeededLabelsAreRead(t *testing.T) {
	labels := arrayOf(dtype.Type{Kind: dtype.Text}, driver.Data{Strings: append([]string{"a", "b"}, make([]string, 2000)...)})
	labels.Shape = []int{1 << 30}
	column, err := layout.Labelled(int8s(1, 0, 1), labels)
	if err != nil {
		t.Fatal(err)
	}
	got := driver.NewData(column.Type, 3)
	err = column.Read(t.Context(), driver.Whole(column.Shape), got)
	if !slices.Equal(got.Strings, []string{"b", "a", "b"}) {
		t.Errorf("got %q, %v", got.Strings, err)
	}
}
