package hdmf_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/addon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

func TestValuesRoundTrip(t *testing.T) {
	text := rapid.StringOf(rapid.Rune().Filter(func(r rune) bool { return r != 0 }))
	values := rapid.Custom(func(t *rapid.T) *kit.Values {
		return &kit.Values{
			Small: rapid.Int8().Draw(t, "small"), Large: rapid.Uint64().Draw(t, "large"), Single: rapid.Float32().Draw(t, "single"),
			Flag: rapid.Bool().Draw(t, "flag"), Word: text.Draw(t, "word"),
			Code:   rapid.Ptr(rapid.StringMatching("[ -~]*"), true).Draw(t, "code"),
			List:   append([]int16{}, rapid.SliceOf(rapid.Int16()).Draw(t, "list")...),
			Words:  append([]string{}, rapid.SliceOf(text).Draw(t, "words")...),
			Grid:   hdmf.NewArray(rapid.SliceOfN(rapid.Float64(), 6, 6).Draw(t, "grid"), 2, 3),
			Free:   hdmf.Scalar(rapid.Uint16().Draw(t, "free")),
			Counts: hdmf.Of(rapid.SliceOf(rapid.Int32()).Draw(t, "counts")...), Swapped: hdmf.Of(rapid.SliceOf(rapid.Float32()).Draw(t, "swapped")...),
		}
	})
	testschema.EachBackend(t, func(t *testing.T, place place) {
		root, want := new(kit.Root), map[string]*kit.Values{}
		for seed, name := range []string{"a", "b c", "ü", ".hidden", "@", "%2F", "*", "x.y", "0"} {
			want[name] = values.Example(seed)
			root.Things.Put(name, want[name])
		}
		f, read := opened(t, written(t, place(), root), hdmf.Strict())
		same(t, len(must(read.Things.Names(ctx))), len(want))
		for name, w := range want {
			got := get[*kit.Values](t, f, "/things/"+name)
			same(t, []any{got.Small, got.Large, got.Single, got.Flag, got.Word, got.Code, got.List, got.Words},
				[]any{w.Small, w.Large, w.Single, w.Flag, w.Word, w.Code, w.List, w.Words})
			for _, pair := range [][2]hdmf.AnyArray{{got.Grid, w.Grid}, {got.Free, w.Free}, {got.Counts, w.Counts}, {got.Swapped, w.Swapped}} {
				same(t, floats(pair[0]), floats(pair[1]))
				same(t, slices.Equal(pair[0].Shape(), pair[1].Shape()), true)
			}
			same(t, got.Free.DType().Typestr()+got.Counts.DType().Typestr()+got.Swapped.DType().Typestr(), "<u2<i4>f4")
			same(t, hdmf.ObjectID(got), hdmf.ObjectID(w))
		}
	})
}

func TestLinksAndReferences(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		left, right, s := new(kit.Device), new(kit.Device), series(1)
		left.Partner, right.Partner, s.Device = right, left, left
		root := rootOf("left", left, "right", right, "s", s)
		root.Favourite, root.Started = root, new(time.Date(2020, 1, 2, 3, 4, 5, 6, time.FixedZone("", 7200)))
		root.Pointers = hdmf.Of[hdmfcommon.AnyContainer](s, right, s)
		root.Marks = hdmf.Of(kit.RootMarksElem{At: 3, Note: "é", Series: s})

		f, got := opened(t, written(t, place(), root), hdmf.Strict())
		gotLeft, gotSeries := get[*kit.Device](t, f, "/things/left"), get[*kit.Series](t, f, "things/s")
		pointers, marks := must(got.Pointers.Read(ctx)), must(got.Marks.Read(ctx))
		if gotLeft.Partner.AsDevice().Partner != gotLeft || gotSeries.Device != gotLeft || got.Favourite != got ||
			pointers[0] != gotSeries || pointers[1] != gotLeft.Partner || marks[0] != (kit.RootMarksElem{At: 3, Note: "é", Series: gotSeries}) ||
			get[*kit.Device](t, f, "/things/s/device/partner/partner") != gotLeft {
			t.Error("a place in the file gave two objects")
		}
		same(t, got.Started.Format(time.RFC3339Nano), "2020-01-02T03:04:05.000000006+02:00")
		same(t, hdmf.Path(gotSeries.Device), "/things/left")
	})
}

func TestSchemaFillsInValuesAndGroups(t *testing.T) {
	voltage := &kit.Voltage{Series: kit.Series{Data: hdmf.NewArray([]int8{1, 2}, 1, 2), Times: hdmf.Of(0.5)}}
	at := written(t, memory.New(), rootOf("v", voltage))
	f, root := opened(t, at)
	got := get[*kit.Voltage](t, f, "/things/v")
	same(t, []any{root.Version, got.DataUnit, *got.DataGain, got.TimesUnit, got.Data.DType().String()}, []any{"1.0", "volts", float32(1), "seconds", "int16"})
	same(t, must(got.DataArray().Read(ctx)), []int16{1, 2})
	if id := hdmf.ObjectID(got); !regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`).MatchString(id) {
		t.Errorf("%q is no UUID of version 4", id)
	}
	same(t, must(must(at.Open(ctx)).List(ctx, "/")), []string{"specifications", "things"})
	same(t, must(must(at.Open(ctx)).List(ctx, "/specifications")), []string{"hdmf-common", "kit"})
	same(t, node(t, written(t, memory.New(), &kit.Root{NotesAuthor: new("me")}), "/notes/drafts").Kind, driver.Group)
}

func TestUnsignedScalarIsStoredAsPyNWBNeedsIt(t *testing.T) {
	at := written(t, memory.New(), rootOf("v", &kit.Values{Word: "w", Serial: new(uint16(3))}), hdmf.Strict())
	f, _ := opened(t, at, hdmf.Strict())
	same(t, []any{node(t, at, "/things/v/serial").Shape, *get[*kit.Values](t, f, "/things/v").Serial}, []any{[]int{1}, uint16(3)})
}

func TestEveryViolationIsReportedAndNothingWritten(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at := written(t, place(), &kit.Root{Title: new("before")})
		root := rootOf(
			"empty", new(kit.Series),
			"loose", &kit.Series{Data: hdmf.Of(1), DataUnit: "m", Device: new(kit.Device), TimesClock: new("gps")},
			"wrong", &kit.Voltage{Series: kit.Series{Data: hdmf.Of(1.5), DataUnit: "amperes"}},
			"text", &kit.Values{Word: "a\x00b", Code: new("é"), Counts: hdmf.NewArray([]int32{1}, 2)},
			"a/b", new(kit.Device),
		)
		root.Version, root.Favourite = "2.0", new(kit.Device)
		violates(t, hdmf.Write(ctx, at, root),
			"/@favourite write-unplaced", "/@version fixed-value", "/things write-name", "/things/empty/data required",
			"/things/loose/device write-unplaced", "/things/loose/times@clock write-value",
			"/things/text/counts write-value", "/things/text@code text", "/things/text@word write-value",
			"/things/wrong/data dtype", "/things/wrong/data shape", "/things/wrong/data@unit fixed-value")
		_, got := opened(t, at)
		same(t, *got.Title, "before")
	})
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, broken := written(t, place(), &kit.Root{Title: new("before")}), errors.New("the cable came out")
		blocks := func(yield func([]float64, error) bool) { _ = yield(make([]float64, 1<<18), nil) && yield(nil, broken) }
		if err := hdmf.Write(ctx, at, &kit.Root{Main: &kit.Series{Data: hdmf.FromSeq(blocks), DataUnit: "m"}}); !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
		stopped, stop := context.WithCancel(ctx)
		defer stop()
		if err := hdmf.Write(stopped, at, &kit.Root{Main: series(1)}, hdmf.Progress(func(_, _ int64) { stop() })); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		_, got := opened(t, at)
		same(t, *got.Title, "before")
	})
}

func TestWarningsStopOnlyAStrictWrite(t *testing.T) {
	root := &kit.Root{Main: &kit.Series{Data: hdmf.Of(1)}}
	same(t, brief(must(hdmf.Validate(ctx, root))), []string{"/main/data@unit empty-text"})
	check(t, hdmf.Write(ctx, memory.New(), root))
	violates(t, hdmf.Write(ctx, memory.New(), root, hdmf.Strict()), "/main/data@unit empty-text")
}

func TestWhatIsPlacedTwiceIsStoredOnce(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		a, b, times := series(1), series(2), hdmf.Of(0.5)
		a.Times, b.Times, b.TimesClock = times, times, new("gps")
		root := rootOf("a", a, "b", b, "c", a)
		root.Things.Link("0", b)
		at := written(t, place(), root)
		same(t, []string{node(t, at, "/things/b/times").Target, node(t, at, "/things/c").Target, node(t, at, "/things/0").Target},
			[]string{"/things/a/times", "/things/a", "/things/b"})
		f, _ := opened(t, at)
		same(t, *get[*kit.Series](t, f, "/things/a").TimesClock, "gps")

		b.Data, b.DataUnit = a.Data, "s"
		violates(t, hdmf.Write(ctx, place(), root), "/things/b/data@unit write-shared")
	})
}

func TestUpcastKeepsTheWholeObject(t *testing.T) {
	tuned := &addon.Tuned{Series: *series(1), Frequency: 440}
	f, _ := opened(t, written(t, memory.New(), &kit.Root{Main: tuned.AsSeries()}), addon.Namespace())
	got := get[*kit.Series](t, f, "/main")
	if whole, ok := hdmf.As[*addon.Tuned](got); !ok || whole.Frequency != 440 || whole.AsSeries() != got {
		t.Errorf("got %v", whole)
	}
	if _, ok := hdmf.As[*kit.Device](got); ok {
		t.Error("a series passed for a device")
	}
	if _, ok := hdmf.As[kit.AnySeries]((*kit.Series)(nil)); ok {
		t.Error("nil passed for a series")
	}
	part := *got
	if _, ok := hdmf.As[*addon.Tuned](&part); ok || hdmf.Path(&part) != "" {
		t.Error("a copy of the parent passed for the whole")
	}
}

func TestCopyOfAStructIsAnotherObject(t *testing.T) {
	_, root := opened(t, written(t, memory.New(), &kit.Root{Main: series(1, 2)}))
	twin := *root.Main.AsSeries()
	twin.Times = hdmf.Of(3.0, 4)
	root.Things.Put("twin", &twin)
	at := written(t, memory.New(), root)
	f, got := opened(t, at)
	gotTwin := get[*kit.Series](t, f, "/things/twin")
	if hdmf.ObjectID(gotTwin) == hdmf.ObjectID(got.Main) || got.Main.AsSeries().Times != nil {
		t.Error("the copy and the original are one")
	}
	same(t, node(t, at, "/things/twin/data").Target, "/main/data")
	same(t, floats(gotTwin.Times), []float64{3, 4})
}

func TestWrongCalls(t *testing.T) {
	failsWith(t, hdmf.Write(ctx, memory.New(), (*kit.Root)(nil)), "root object is nil")
	failsWith(t, hdmf.Write(ctx, nil, new(kit.Root)), "location is nil")
	failsWith(t, hdmf.Write(ctx, memory.New(), new(kit.Root), nil), "not an option")
	failsWith(t, hdmf.Write(ctx, memory.New(), &hdmfcommon.Data{Values: hdmf.Of(math.Pi)}), "must be a group")
	f, root := opened(t, written(t, memory.New(), new(kit.Root)))
	_, err := hdmf.Get[*kit.Device](ctx, f, "/")
	failsWith(t, err, "kit:Root, which does not fit *kit.Device")
	_, missing := hdmf.Get[hdmf.Object](ctx, f, "/things/none")
	_, absent := root.Things.Get(ctx, "none")
	if !errors.Is(missing, fs.ErrNotExist) || !errors.Is(absent, fs.ErrNotExist) || !errors.Is(f.Save(ctx), fs.ErrPermission) {
		t.Errorf("got %v, %v and %v", missing, absent, f.Save(ctx))
	}
}
