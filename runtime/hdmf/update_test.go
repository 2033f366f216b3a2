package hdmf_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/addon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

func TestEditWithoutCopying(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		before := rootOf("big", series(make([]float64, 1000)...), "untouched", series(7))
		before.Title, before.NotesAuthor = new("old"), new("me")
		at, copied := written(t, place(), before), int64(0)
		f := must(hdmf.Update(ctx, at, kit.Namespace(), hdmf.Progress(func(done, _ int64) { copied = max(copied, done) })))
		root, big := get[*kit.Root](t, f, "/"), get[*kit.Series](t, f, "/things/big")
		root.Title, root.NotesAuthor, big.DataUnit = new("a longer title"), nil, "km"
		root.Things.Put("new", &addon.Tuned{Series: *series(1), Frequency: 2})
		check(t, f.Save(ctx))
		root.Things.Delete("big")
		root.Main = big
		check(t, f.Save(ctx))
		same(t, []any{hdmf.Path(big), len(floats(big.Data))}, []any{"/main", 1000})
		check(t, f.Close())
		if copied > 100 {
			t.Errorf("%d bytes were written", copied)
		}

		f, root = opened(t, at, addon.Namespace(), hdmf.Strict())
		same(t, []any{*root.Title, root.NotesAuthor, root.Main.AsSeries().DataUnit, must(root.Things.Names(ctx)), get[*addon.Tuned](t, f, "/things/new").Frequency},
			[]any{"a longer title", (*string)(nil), "km", []string{"new", "untouched"}, 2.0})
		same(t, must(hdmf.Extras(ctx, root)), nil)
		same(t, node(t, at, "/specifications/addon").Kind, driver.Group)
	})
}

func TestLinksAndReferencesFollowAMoveThoughNeverRead(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		device := new(kit.Device)
		tuned := &addon.Tuned{Series: *series(1), Source: device}
		tuned.Device = device
		before := rootOf("device", device, "tuned", tuned)
		before.Pointers = hdmf.Of[hdmfcommon.AnyContainer](device, tuned)
		at := written(t, place(), before)

		f, root := updated(t, at)
		moved := must(root.Things.Get(ctx, "device"))
		root.Things.Delete("device")
		violates(t, f.Save(ctx), "/pointers reference", "/things/tuned/device link", "/things/tuned@source reference")
		root.Things.Put("renamed", moved)
		check(t, f.Close())

		f, root = opened(t, at, addon.Namespace(), hdmf.Strict())
		got := get[*addon.Tuned](t, f, "/things/tuned")
		same(t, []string{hdmf.Path(got.Source), hdmf.Path(got.Device), hdmf.Path(must(root.Pointers.Read(ctx))[0])}, slices.Repeat([]string{"/things/renamed"}, 3))
	})
}

func TestFailedSaveChangesNothingAndCanBeRetried(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, broken := written(t, place(), &kit.Root{Main: series(1)}), errors.New("the cable came out")
		f, root := updated(t, at)
		main := root.Main.AsSeries()
		old := main.Data
		main.Data = hdmf.FromSeq(func(yield func([]float64, error) bool) { _ = yield(make([]float64, 1<<18), nil) && yield(nil, broken) })
		if err := f.Save(ctx); !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
		same(t, floats(old), []float64{1})
		main.Data = hdmf.View[float64](old).Slice(hdmf.Span(0, 1))
		main.Times = hdmf.Of(2.0)
		check(t, f.Save(ctx))
		if _, err := hdmf.View[float64](old).Read(ctx); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading a replaced array gave %v", err)
		}
		main.Times = nil
		check(t, f.Discard())

		_, root = opened(t, at)
		same(t, [][]float64{floats(root.Main.AsSeries().Data), floats(root.Main.AsSeries().Times)}, [][]float64{{1}, {2}})
		same(t, must(hdmf.Extras(ctx, root)), nil)
	})
}

func TestCloseKeepsAppendedRowsWhenTheCheckFails(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, samples := place(), hdmf.Growable[float64]()
		root := &kit.Root{Main: &kit.Series{Data: samples, DataUnit: "m"}}
		f := must(hdmf.Create(ctx, at, root))
		check(t, samples.Append(ctx, 1, 2))
		root.Version = "wrong"
		violates(t, f.Close(), "/@version fixed-value")
		if err := samples.Append(ctx, 3); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("appending after Close gave %v", err)
		}
		_, got := opened(t, at)
		same(t, []any{got.Version, floats(got.Main.AsSeries().Data)}, []any{"1.0", []float64{1, 2}})
	})
}

func TestFileKeepsItsCachedSchema(t *testing.T) {
	at := written(t, memory.New(), new(kit.Root))
	tamper(t, at, func(f driver.File) error {
		old := `{"groups":[{"data_type_def":"Root","doc":"."},{"data_type_def":"Series","doc":"."}]}`
		return f.Write(ctx, "/specifications/kit/1.0.0/kit", driver.Box{}, driver.Data{Strings: []string{old}})
	})
	f, root := updated(t, at)
	root.Main = series(1)
	check(t, f.Save(ctx))
	root.Things.Put("device", new(kit.Device))
	violates(t, f.Save(ctx), "/things/device write-schema")
}

func TestRecordFromSeveralGoroutines(t *testing.T) {
	const recorders, blocks, rows = 3, 40, 1 << 15 // more than one batch each
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, root := place(), new(kit.Root)
		f := must(hdmf.Create(ctx, at, root))
		var running sync.WaitGroup
		for r := range recorders {
			running.Go(func() {
				samples, video := hdmf.Growable[int32](2).With(hdmf.Uncompressed()), hdmf.GrowableBlob()
				root.Things.Put(fmt.Sprint("s", r), &kit.Series{Data: samples, DataUnit: "m"})
				root.Things.Put(fmt.Sprint("v", r), &kit.Media{Bytes: video})
				for b := range blocks {
					err := errors.Join(samples.Append(ctx, slices.Repeat([]int32{int32(r), int32(b)}, rows)...), video.Append(ctx, []byte{byte(b)}))
					if b == 0 || b%13 == 0 && r == 0 {
						err = errors.Join(err, f.Save(ctx))
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		running.Wait()
		check(t, f.Close())

		f, _ = opened(t, at)
		for r := range recorders {
			got := must(hdmf.View[int32](get[*kit.Series](t, f, fmt.Sprint("/things/s", r)).Data).Read(ctx))
			video := must(get[*kit.Media](t, f, fmt.Sprint("/things/v", r)).Bytes.Bytes(ctx))
			for b := range blocks {
				if !slices.Equal(got[b*2*rows:][:2*rows], slices.Repeat([]int32{int32(r), int32(b)}, rows)) || video[b] != byte(b) {
					t.Fatalf("recorder %d, block %d differs", r, b)
				}
			}
		}
	})
}

// TestEditsMatchAModel applies random edits, with saves and reopenings between
// them, and compares the file with a map.
func TestEditsMatchAModel(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		for seed := range 6 {
			e := editor{t: t, at: written(t, place(), new(kit.Root)), want: map[string]*[]float64{}}
			e.f, e.root = updated(t, e.at)
			for _, step := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 839), 3, 3), 40, 40).Example(seed) {
				e.apply(step[0]%10, fmt.Sprint(step[1]%4), fmt.Sprint(step[2]%4), float64(step[2]))
			}
			e.reopen()
			same(t, must(e.root.Things.Names(ctx)), slices.Sorted(maps.Keys(e.want)))
			for name, want := range e.want {
				same(t, floats(e.series(name).Data), *want)
			}
			same(t, must(hdmf.Validate(ctx, e.root)), nil)
		}
	})
}

// editor holds a file and the data that each of its series should have.
type editor struct {
	t    *testing.T
	at   hdmf.Location
	f    *hdmf.File
	root *kit.Root
	want map[string]*[]float64
}

func (e *editor) series(name string) *kit.Series {
	return must(e.root.Things.Get(ctx, name)).(*kit.Series)
}

func (e *editor) reopen() {
	check(e.t, e.f.Close())
	e.f, e.root = updated(e.t, e.at)
}

func (e *editor) apply(action int, a, b string, value float64) {
	hasA, hasB := e.want[a] != nil, e.want[b] != nil
	switch {
	case action == 0:
		check(e.t, e.f.Save(ctx))
	case action == 1:
		e.reopen()
	case action == 2 || !hasA:
		e.root.Things.Replace(a, series(value))
		e.want[a] = &[]float64{value}
	case action == 3:
		e.root.Things.Delete(a)
		delete(e.want, a)
	case action == 4 && hasB: // swap
		first, second := e.series(a), e.series(b)
		e.root.Things.Replace(a, second)
		e.root.Things.Replace(b, first)
		e.want[a], e.want[b] = e.want[b], e.want[a]
	case action == 5 && hasB: // share
		e.series(b).Data, e.want[b] = e.series(a).Data, e.want[a]
	case action == 6:
		e.series(a).Data, e.want[a] = hdmf.Of(value, value), &[]float64{value, value}
	case action == 7:
		hdmf.View[float64](e.series(a).Data).With(hdmf.Gzip(1))
	default:
		check(e.t, hdmf.View[float64](e.series(a).Data).Append(ctx, value))
		*e.want[a] = append(*e.want[a], value)
	}
}

func TestPlacingWhatWasRemovedLosesNoRows(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, samples, removed := place(), hdmf.Growable[float64](), series(1)
		root := rootOf("removed", removed)
		root.Main = &kit.Series{Data: samples, DataUnit: "m"}
		f := must(hdmf.Create(ctx, at, root))
		root.Things.Delete("removed")
		check(t, errors.Join(f.Save(ctx), samples.Append(ctx, 7)))
		root.Things.Put("object", removed)
		root.Things.Put("array", &kit.Series{Data: removed.Data, DataUnit: "m"})
		violates(t, f.Close(), "/things/array/data write-value", "/things/object write-value")
		_, got := opened(t, at)
		same(t, floats(got.Main.AsSeries().Data), []float64{7})
	})
}
