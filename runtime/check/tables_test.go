package check_test

import (
	"context"
	"maps"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// counting is a file that counts the elements read from each dataset.
type counting struct {
	*file
	read map[string]int
}

func (c counting) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	c.read[path] += box.Len()
	return c.file.Read(ctx, path, box, dst)
}

// longTable returns a file whose table /t has 100 rows of a ragged region.
func longTable() *file {
	f := soundFile()
	f.table("/t", "DynamicTable", 100, "pick")
	for _, name := range []string{"/t/more", "/t/more/id", "/t/spikes", "/t/spikes_index"} {
		delete(f.nodes, name)
	}
	ends := make([]uint8, 100)
	for i := range ends {
		ends[i] = uint8(i + 1)
	}
	f.dataset("/t/pick", "", ints(make([]int32, 100)...))
	f.set("/t/pick", "table", ref("/t"))
	f.index("/t/pick", ends...)
	return f
}

func TestTableRulesReadOnlyNewRows(t *testing.T) {
	f, o := counting{longTable(), map[string]int{}}, labOptions(t)
	o.Start, o.Checked = []string{"/t"}, func(string) int { return 99 }
	if found, err := check.File(t.Context(), f, o); err != nil || len(found) > 0 {
		t.Fatal(found, err)
	}
	if want := map[string]int{"/t/id": 2, "/t/pick": 2, "/t/pick_index": 2}; !maps.Equal(f.read, want) {
		t.Errorf("read %v, want %v", f.read, want)
	}

	f.data["/t/id"].Bytes[4*99], f.data["/t/pick"].Bytes[4*99], f.data["/t/pick_index"].Bytes[99] = 5, 100, 98
	if got, _ := findings(t, f.file, o); got != "/t/pick region, /t/pick_index index, /t/id row-id?" {
		t.Errorf("a bad last row gave %q", got)
	}
}

func TestTableRulesGoByTargets(t *testing.T) {
	for _, e := range []edit{
		{"falling ids", holding("/t/id", ints(9, 3)), ""},
		{"index under another name", func(f *file) {
			f.nodes["/t/ends"], f.data["/t/ends"] = f.nodes["/t/spikes_index"], f.data["/t/spikes_index"]
			delete(f.nodes, "/t/spikes_index")
		}, ""},
		{"two indexes", func(f *file) {
			f.nodes["/t/twin"], f.data["/t/twin"] = f.nodes["/t/spikes_index"], f.data["/t/spikes_index"]
		}, "/t/twin@target index"},
		{"target outside the table", func(f *file) {
			f.dataset("/t/more/x", "hdmf-common:VectorData", ints(5, 6, 7))
			f.index("/t/more/x", 1, 3)
			f.set("/t/more", "colnames", texts("x"))
			f.set("/t/spikes_index", "target", ref("/t/more/x"))
		}, "/t/spikes_index@target index"},
		{"short unlisted column", func(f *file) { f.dataset("/t/x", "hdmf-common:VectorData", ints(1)) }, "/t/x colnames?, /t/x column-length"},
	} {
		f := soundFile()
		e.change(f)
		if got, found := findings(t, f, labOptions(t)); got != e.want {
			t.Errorf("%s: got %q, want %q\n%v", e.name, got, e.want, found)
		}
	}
}
