package check_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// edit changes the sound file. want lists "place rule" for each finding, with
// a ? after a warning.
type edit struct {
	name   string
	change func(f *file)
	want   string
}

func holding(path string, v value) func(*file)       { return func(f *file) { f.dataset(path, "", v) } }
func setting(path, attr string, v value) func(*file) { return func(f *file) { f.set(path, attr, v) } }
func linking(path, target string) func(*file)        { return func(f *file) { f.link(path, target) } }
func adding(path, typeName string) func(*file)       { return func(f *file) { f.group(path, typeName) } }

func typed(v value, t dtype.Type) value {
	v.Type = t
	return v
}

func external(path, name string) func(*file) {
	return func(f *file) {
		f.put(path, "", &driver.Node{Kind: driver.ExternalLink, TargetFile: name, Target: "/x"})
	}
}

var opaque4 = dtype.Type{Kind: dtype.Opaque, Size: 4}

var edits = []edit{
	{"sound", func(*file) {}, ""},
	{"no dataset", func(f *file) { delete(f.nodes, "/s/data") }, "/s/data required"},
	{"no attribute", func(f *file) { f.unset("/s/data", "unit") }, "/s/data@unit required"},
	{"too few", func(f *file) { f.group("/rig2", "lab:Rig") }, "/rig2 quantity"},
	{"too many", adding("/rig/second", "lab:Device"), "/rig quantity"},
	{"subtype in its own slot", adding("/rig/a", "lab:Camera"), ""},
	{"subtype overflows into its parent's slot", func(f *file) { f.group("/rig/a", "lab:Camera"); f.group("/rig/probe", "lab:Camera") }, ""},
	{"group for dataset", adding("/start", ""), "/start kind"},
	{"dataset of a group type", func(f *file) { f.dataset("/notes", "lab:Notes", ints()) }, "/notes kind"},
	{"wrong include", adding("/main", "lab:Notes"), "/main type, /main fixed-name"},
	{"untyped include", adding("/main", ""), "/main type"},
	{"subtype include", adding("/main", "lab:Camera"), ""},
	{"untyped root", func(f *file) { f.nodes["/"].Attrs = nil }, "/@data_type type"},
	{"unknown type", adding("/main", "other:Thing"), "/main unknown-type"},
	{"no namespace", func(f *file) { f.unset("/s", "namespace") }, "/s@namespace namespace"},
	{"wrong namespace", setting("/s", "namespace", text("hdmf-common")), "/s@namespace namespace"},
	{"importing namespace", setting("/t", "namespace", text("lab")), ""},
	{"wrong key", func(f *file) { f.unset("/s", "data_type"); f.set("/s", "neurodata_type", text("Series")) }, "/s@neurodata_type type-key"},
	{"type in an array", setting("/s", "data_type", texts("Series")), "/s@data_type shape"},
	{"wrong name", adding("/jottings", "lab:Notes"), "/jottings fixed-name"},
	{"attribute named like a member", setting("/s", "data", text("x")), "/s@data unknown?, /s/data name-clash"},
	{"unknown member", func(f *file) { f.group("/x", ""); f.group("/x/y", ""); f.set("/x", "z", text("")) }, "/x unknown?"},
	{"misplaced type is still checked", func(f *file) { f.series("/rig/s"); f.unset("/rig/s", "description") }, "/rig/s unknown?, /rig/s@description required"},
	{"cached schema", adding("/specifications", ""), ""},

	{"wider", holding("/s/data", numbers("<f8", 1.0)), ""},
	{"other family", holding("/s/data", ints(1)), "/s/data dtype"},
	{"narrower", setting("/", "channels", shaped(offsets(1))), "/@channels dtype"},
	{"empty of any type", setting("/t/more", "colnames", numbers[float64]("<f8")), ""},
	{"JSON integer for unsigned", setting("/", "channels", widthless(shaped(numbers[int64]("<i8", 70000)))), ""},
	{"JSON negative for unsigned", setting("/", "channels", widthless(shaped(numbers[int64]("<i8", -1)))), "/@channels dtype"},
	{"JSON float for unsigned", setting("/", "channels", widthless(shaped(numbers("<f8", 1.5)))), "/@channels dtype"},
	{"JSON within a pin", setting("/", "level", widthless(shaped(numbers[int64]("<i8", -128)))), ""},
	{"JSON beyond a pin", setting("/", "level", widthless(shaped(numbers[int64]("<i8", 128)))), "/@level dtype-numpy"},
	{"pinned", holding("/raw", numbers[int16](">i2", 1)), ""},
	{"other byte order", holding("/raw", numbers[int16]("<i2", 1)), "/raw dtype-numpy"},
	{"wider than pinned", holding("/raw", numbers[int32](">i4", 1)), "/raw dtype-numpy"},
	{"pinned text as UTF-8", holding("/tags", texts("éé")), ""},
	{"pinned text too long", holding("/tags", texts("a", "abc")), "/tags dtype-numpy"},
	{"pinned bytes", holding("/digests", typed(ints(1, 2), opaque4)), ""},
	{"pinned bytes as a dimension", holding("/digests", shaped(offsets(1, 2, 3, 4), 1, 4)), ""},
	{"tagged blob", holding("/clip", typed(offsets(1, 0), dtype.Binary())), ""},
	{"uint8 blob", holding("/clip", offsets(1, 0)), ""},
	{"scalar blob", holding("/clip", typed(shaped(ints(1)), opaque4)), ""},
	{"JSON blob", setting("/", "thumbnail", widthless(numbers[int64]("<i8", 0, 255))), ""},
	{"JSON blob beyond a byte", setting("/", "thumbnail", widthless(numbers[int64]("<i8", 256))), "/@thumbnail dtype"},
	{"text for a blob", holding("/clip", text("x")), "/clip dtype"},
	{"2-D blob", holding("/clip", shaped(offsets(1, 2), 1, 2)), "/clip shape"},

	{"second shape", holding("/s/data", shaped(numbers[float32]("<f4", 1, 2, 3), 1, 3)), ""},
	{"wrong length", holding("/s/data", shaped(numbers[float32]("<f4", 1, 2), 1, 2)), "/s/data shape"},
	{"scalar for an array", holding("/people", text("one")), "/people shape"},
	{"one element for a scalar dataset", holding("/start", texts("2024-05-17")), ""},
	{"one element for a scalar attribute", setting("/s", "description", texts("x")), "/s@description shape"},
	{"null dataspace", holding("/people", value{Type: text("").Type, Null: true}), "/people shape"},
	{"stream", func(f *file) { f.dataset("/t/spikes_index", "", shaped(offsets(), -1)) }, ""},

	{"fixed text", setting("/s/data", "unit", text("amps")), "/s/data@unit fixed-value"},
	{"fixed float32", setting("/s/data", "gain", shaped(numbers[float32]("<f4", 0.1))), ""},
	{"fixed float widened", setting("/s/data", "gain", shaped(numbers("<f8", float64(float32(0.1))))), ""},
	{"fixed float", setting("/s/data", "gain", shaped(numbers("<f8", 0.2))), "/s/data@gain fixed-value"},
	{"fixed list kept", setting("/", "axes", numbers[int64](">i8", 1, 2)), ""},
	{"fixed list", setting("/", "axes", ints(2, 1)), "/@axes fixed-value"},
	{"fixed dataset", holding("/version", shaped(ints(8))), "/version fixed-value"},
	{"no date", holding("/start", text("17 May")), "/start date"},
	{"ASCII marked UTF-8", holding("/code", text("abc")), ""},
	{"not ASCII", holding("/code", text("é")), "/code text"},
	{"not UTF-8", holding("/people", texts("a", "\xff")), "/people text"},
	{"NUL", setting("/s", "description", text("a\x00b")), "/s@description text"},
	{"empty text", setting("/s", "description", text("")), "/s@description empty-text?"},

	{"compound", holding("/events", compound("at source", ints(1), ref("/s"))), ""},
	{"compound in another order", holding("/events", compound("source at", ref("/s"), ints(1))), ""},
	{"renamed field", holding("/events", compound("when source", ints(1), ref("/s"))), "/events dtype?"},
	{"extra field", holding("/events", compound("at source n", ints(1), ref("/s"), ints(1))), "/events unknown?"},
	{"missing field", holding("/events", compound("at", ints(1))), "/events dtype"},
	{"narrow field", holding("/events", compound("at source", offsets(1), ref("/s"))), "/events dtype"},
	{"mistyped reference", holding("/events", compound("at source", ints(1), ref("/rig"))), "/events reference"},
	{"null reference", setting("/t/pick", "table", ref("")), "/t/pick@table reference"},
	{"lost reference", setting("/t/pick", "table", ref(driver.Dangling)), "/t/pick@table reference"},
	{"dangling reference in an unknown member", setting("/s", "x", ref("/gone")), "/s@x unknown?, /s@x reference"},

	{"dangling link", linking("/s/device", "/gone"), "/s/device link"},
	{"mistyped link", linking("/s/device", "/t"), "/s/device link"},
	{"link through a link", func(f *file) { f.link("/rig2", "/rig"); f.link("/s/device", "/rig2/probe") }, ""},
	{"link cycle", func(f *file) { f.link("/s/device", "/main"); f.link("/main", "/s/device") }, "/main link-cycle, /s/device link-cycle"},
	{"link for a dataset", func(f *file) { f.series("/s2"); f.link("/s2/data", "/s/data") }, ""},
	{"link to an unfit dataset", linking("/s/data", "/t/id"), "/s/data@unit required, /s/data@gain required, /s/data dtype"},
	{"hard link to an ancestor", func(f *file) { f.nodes["/rig"].ID = "1"; f.nodes["/rig/again"] = f.nodes["/rig"] }, "/rig/again unknown?"},
	{"external link", external("/s/device", "camera"), ""},
	{"mistyped external link", external("/main", "notes"), "/main link"},
	{"optional member in a lost file", external("/s/device", "lost"), "/s/device external-link?"},
	{"required member in a lost file", external("/s/data", "lost"), "/s/data external-link"},

	{"missing column", setting("/t", "colnames", texts("spikes", "pick", "x")), "/t@colnames colnames"},
	{"column listed twice", setting("/t", "colnames", texts("spikes", "pick", "pick")), "/t@colnames colnames"},
	{"unlisted column", setting("/t", "colnames", texts("spikes")), "/t/pick colnames?"},
	{"short column", holding("/t/pick", ints(0)), "/t/pick column-length"},
	{"short index", holding("/t/spikes_index", offsets(3)), "/t/spikes_index column-length"},
	{"doubly ragged", func(f *file) { f.index("/t/spikes", 1, 2, 3); f.index("/t/spikes_index", 2, 3) }, ""},
	{"backwards", holding("/t/spikes_index", offsets(3, 2)), "/t/spikes_index index"},
	{"beyond the column", holding("/t/spikes_index", offsets(1, 4)), "/t/spikes_index index"},
	{"short of the column's end", holding("/t/spikes_index", offsets(1, 2)), "/t/spikes_index index?"},
	{"index of another column", func(f *file) {
		f.set("/t/spikes_index", "target", ref("/t/pick"))
		f.dataset("/t/spikes_index", "", offsets(1, 2))
	}, "/t/spikes_index@target index?, /t/spikes column-length"},
	{"repeated id", holding("/t/id", ints(4, 4)), "/t/id row-id?"},
	{"index of itself", setting("/t/spikes_index", "target", ref("/t/spikes_index")), "/t/spikes_index@target index"},
	{"region beyond the table", holding("/t/pick", ints(0, 2)), "/t/pick region"},
	{"negative region", holding("/t/pick", ints(-1, 0)), "/t/pick region"},
	{"enumeration beyond its list", func(f *file) {
		f.set("/t/more", "colnames", texts("e"))
		f.dataset("/t/more/e", "hdmf-common:EnumData", offsets(0, 1))
		f.dataset("/t/more/e_elements", "hdmf-common:VectorData", texts("only"))
		f.set("/t/more/e", "elements", ref("/t/more/e_elements"))
	}, "/t/more/e region"},
	{"missing category", setting("/t", "categories", texts("more", "x")), "/t@categories aligned"},
	{"unlisted category", setting("/t", "categories", texts()), "/t/more aligned"},
	{"long category", holding("/t/more/id", ints(0, 1, 2)), "/t/more aligned"},
	{"damaged", func(f *file) { delete(f.data, "/start") }, "/start unreadable"},
	{"too large to count", holding("/people", shaped(texts(), 1<<40, 1<<40)), "/people shape, /people unreadable"},
}

// follow stands for files that hold one object, named after its type.
func follow(_ context.Context, name, _ string) (*driver.Node, error) {
	f := soundFile()
	f.group("/camera", "lab:Camera")
	f.group("/notes", "lab:Notes")
	if n := f.nodes["/"+name]; n != nil {
		return n, nil
	}
	return nil, fs.ErrNotExist
}

func findings(t *testing.T, f *file, o check.Options) (summary string, findings []check.Finding) {
	t.Helper()
	findings, err := check.File(t.Context(), f, o)
	if err != nil {
		t.Fatal(err)
	}
	var list []string
	for _, finding := range findings {
		item := strings.TrimSuffix(finding.Path+"@"+finding.Attr, "@") + " " + finding.Rule
		if finding.Warning {
			item += "?"
		}
		if strings.Contains(finding.Message, "%!") {
			t.Errorf("garbled message %q", finding.Message)
		}
		list = append(list, item)
	}
	return strings.Join(list, ", "), findings
}

func TestRules(t *testing.T) {
	o := labOptions(t)
	o.Follow = follow
	for _, e := range edits {
		f := soundFile()
		e.change(f)
		if got, findings := findings(t, f, o); got != e.want {
			t.Errorf("%s: got %q, want %q\n%v", e.name, got, e.want, findings)
		}
	}
}

// The manual must list each rule, as the error or warning that TestRules shows
// it to be. The rules on cached schemas, ids and PyNWB are tested on real files.
func TestManualListsEveryRule(t *testing.T) {
	shown := []string{check.Schema + " error", check.Schema + " warning", pynwb.Unopened + " error", pynwb.Unopened + " warning",
		pynwb.Invalid + " error", pynwb.Hidden + " warning", pynwb.Warns + " warning", check.ObjectID + " error"}
	for _, e := range edits {
		for item := range strings.SplitSeq(e.want, ", ") {
			if _, id, ok := strings.Cut(item, " "); ok && strings.HasSuffix(id, "?") {
				shown = append(shown, strings.TrimSuffix(id, "?")+" warning")
			} else if ok {
				shown = append(shown, id+" error")
			}
		}
	}
	var listed, declared []string
	for _, row := range matches(t, "../../docs/files.md", "(?m)^\\| `([a-z-]+)` \\| (error|warning) \\|") {
		listed = append(listed, row[1]+" "+row[2])
	}
	slices.Sort(shown)
	slices.Sort(listed)
	shown = slices.Compact(shown)
	if !slices.Equal(shown, listed) {
		t.Errorf("the tests show\n%q\nand docs/files.md lists\n%q", shown, listed)
	}
	for _, constant := range matches(t, "check.go", `(?m)^\t\w+ += "([a-z-]+)"`) {
		declared = append(declared, constant[1])
		if !slices.Contains(listed, constant[1]+" error") && !slices.Contains(listed, constant[1]+" warning") {
			t.Errorf("docs/files.md lacks the rule %s", constant[1])
		}
	}
	if len(declared) == 0 {
		t.Error("found no rule in check.go")
	}
}

func matches(t *testing.T, path, pattern string) [][]string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(pattern).FindAllStringSubmatch(string(content), -1)
}

func TestEnterSkipsInsidesButNotMembership(t *testing.T) {
	f, o := soundFile(), labOptions(t)
	f.unset("/s", "description")
	f.group("/main", "lab:Rig")
	o.Enter = func(path string) bool { return path == "/" }
	if got, _ := findings(t, f, o); got != "/main type" {
		t.Errorf("got %q", got)
	}
}

func TestReadingDegrees(t *testing.T) {
	for _, c := range []struct {
		reading     check.Reading
		compression string
		found       bool
	}{
		{check.ReadNeeded, "lzf", false},
		{check.ReadSample, driver.Gzip, false},
		{check.ReadSample, "lzf", true},
		{check.ReadAll, driver.NoCompression, true},
		{check.ReadNone, "lzf", false},
	} {
		f, o := soundFile(), labOptions(t)
		delete(f.data, "/s/data")
		f.nodes["/s/data"].Storage.Compression, o.Reading = c.compression, c.reading
		if got, _ := findings(t, f, o); (got == "/s/data unreadable") != c.found {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

// longRegion returns a file whose region has many rows, all of them sound.
func longRegion(rows int) *file {
	f := soundFile()
	f.dataset("/t/pick", "", ints(make([]int32, rows)...))
	f.index("/t/pick", 0, 0)
	f.dataset("/t/pick_index", "", numbers("<u4", 0, uint32(rows)))
	return f
}

func TestLargeColumnsAreReadInBlocks(t *testing.T) {
	const rows = 3_000_000
	f := longRegion(rows)
	f.data["/t/pick"].Bytes[4*(rows-1)] = 2
	got, findings := findings(t, f, labOptions(t))
	if got != "/t/pick region" || !strings.HasPrefix(findings[0].Message, "element 2999999: position 2 ") || f.largestRead > rows/2 {
		t.Errorf("got %v, reading %d elements at once", findings, f.largestRead)
	}
}

func TestCancelledCheckGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := check.File(ctx, soundFile(), labOptions(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func manySeries(n int) *file {
	f := soundFile()
	for i := range n {
		f.series(fmt.Sprintf("/s%d", i))
	}
	return f
}

func TestSoundObjectsCostOnlyTheirPaths(t *testing.T) {
	const series, objectsInEach = 1000, 2
	f, o := manySeries(series), labOptions(t)
	if n := testing.AllocsPerRun(3, func() { findings(t, f, o) }); n > series*objectsInEach+300 {
		t.Errorf("%v allocations for %d series", n, series)
	}
}

func benchmark(b *testing.B, f *file) {
	o := labOptions(b)
	b.ReportAllocs()
	for b.Loop() {
		if findings, err := check.File(b.Context(), f, o); err != nil || len(findings) > 0 {
			b.Fatal(findings, err)
		}
	}
}

func BenchmarkCheck2000Series(b *testing.B)       { benchmark(b, manySeries(2000)) }
func BenchmarkCheck20000Series(b *testing.B)      { benchmark(b, manySeries(20000)) }
func BenchmarkCheckMillionRowRegion(b *testing.B) { benchmark(b, longRegion(1e6)) }
