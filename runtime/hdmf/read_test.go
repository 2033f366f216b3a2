package hdmf_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/addon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// attr returns an attribute of the widest type that holds value.
func attr(name string, value any) driver.Attr {
	a := elem.Literal(value, new(schema.Rule))
	a.Name, a.Widthless = name, false
	return a
}

func TestUnknownTypeIsReadAsItsAncestorAndRewrittenWhole(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		device := new(kit.Device)
		tuned := &addon.Tuned{Series: *series(1), Frequency: 440, Source: device, Harmonics: hdmf.Of(880.0)}
		hdmf.SetMember(tuned, "log/lines", hdmf.Of("a", "b"))
		hdmf.SetMember(tuned, "data@vendor", hdmf.Scalar("acme"))
		f, root := opened(t, written(t, place(), rootOf("tuned", tuned, "device", device)))
		got := must(root.Things.Get(ctx, "tuned")).(*kit.Series)
		same(t, fmt.Sprintln(hdmf.TypeName(got)), "addon Tuned\n")
		same(t, must(hdmf.Extras(ctx, got)), []string{"@frequency", "@source", "data@vendor", "harmonics", "log", "log/lines"})
		same(t, floats(must(hdmf.Member(ctx, got, "@frequency"))), []float64{440})

		// Into another file, under other names, so that the unknown reference must follow.
		violates(t, hdmf.Write(ctx, place(), &kit.Root{Main: got}), "/main@source write-unplaced")
		other := rootOf("moved", get[*kit.Device](t, f, "/things/device"))
		other.Main = got
		at := written(t, place(), other)
		_, again := opened(t, at, addon.Namespace())
		whole := again.Main.(*addon.Tuned)
		same(t, []any{whole.Frequency, hdmf.Path(whole.Source), floats(whole.Harmonics), hdmf.ObjectID(whole)},
			[]any{440.0, "/things/moved", []float64{880}, hdmf.ObjectID(tuned)})
		same(t, must(hdmf.View[string](must(hdmf.Member(ctx, whole, "log/lines"))).Read(ctx)), []string{"a", "b"})
		same(t, node(t, at, "/specifications/addon").Kind, driver.Group)
	})
}

func TestUnknownTypeWithNoCacheIsReadAsItsSlot(t *testing.T) {
	at := written(t, memory.New(), &kit.Root{Main: &addon.Tuned{Series: *series(1)}})
	tamper(t, at, func(f driver.File) error {
		return errors.Join(f.RemoveAttr(ctx, "/", ".specloc"), f.Remove(ctx, "/specifications"))
	})
	_, root := opened(t, at)
	same(t, root.Main.(*kit.Series).DataUnit, "m")
	same(t, must(must(written(t, memory.New(), root).Open(ctx)).List(ctx, "/")), []string{"main", "things"})
}

func TestOtherWritersHabits(t *testing.T) {
	at := written(t, memory.New(), rootOf("v", &kit.Values{Word: "w"}))
	fixed := dtype.Type{Kind: dtype.FixedBytes, Size: 32}
	tamper(t, at, func(f driver.File) error {
		return errors.Join(
			f.SetAttrs(ctx, "/things/v", []driver.Attr{
				attr("small", []any{7}), attr("list", 3), attr("single", 0.1), attr("large", -1), attr("flag", 1),
				{Name: "words", Type: dtype.Type{Kind: dtype.Float, Size: 8}, Shape: []int{0}}, attr("code", 5),
			}),
			f.RemoveAttr(ctx, "/things/v", "word"),
			f.Make(ctx, "/started", &driver.Node{Kind: driver.Dataset, Type: fixed, Shape: []int{1}}),
			f.Write(ctx, "/started", driver.Whole([]int{1}), driver.Data{Strings: []string{"2020-01-02 03:04:05+0200"}}),
			f.Make(ctx, "/things/v/counts", &driver.Node{Kind: driver.Dataset, Type: dtype.Type{Kind: dtype.Int, Size: 8}}),
			f.Write(ctx, "/things/v/counts", driver.Box{}, attr("", 9).Data),
			f.Make(ctx, "/things/lost", &driver.Node{Kind: driver.SoftLink, Target: "/nowhere"}),
			f.Make(ctx, "/main", &driver.Node{Kind: driver.SoftLink, Target: "/main"}),
		)
	})
	f, root := opened(t, at, hdmf.Lenient())
	same(t, must(root.Things.Names(ctx)), []string{"v"})
	v := get[*kit.Values](t, f, "/things/v")
	same(t, []any{v.Small, v.List, v.Single, v.Large, v.Flag, v.Words, v.Code, root.Started.Unix(), v.Counts.Shape(), must(v.Counts.Slice(hdmf.Span(0, 1)).Read(ctx))},
		[]any{int8(7), []int16{3}, float32(0.1), uint64(0), true, []string{}, (*string)(nil), int64(1577927045), []int{1}, []int32{9}})
	same(t, brief(f.Problems()), []string{"/main read-dangling", "/things/lost read-dangling",
		"/things/v@code read-misfit", "/things/v@large read-misfit", "/things/v@single read-rounded", "/things/v@word read-missing"})
	same(t, must(hdmf.Extras(ctx, v)), []string{"@code", "@large"})

	// Each is written again as it was, and its violation is only a warning.
	again := written(t, memory.New(), root)
	for _, path := range []string{"/things/v", "/started", "/things/v/counts", "/things/lost", "/main"} {
		same(t, node(t, again, path), node(t, at, path))
	}
	v.Code = new("é")
	violates(t, hdmf.Write(ctx, memory.New(), root), "/things/v@code text")

	strict := must(hdmf.Open(ctx, at, hdmf.Strict()))
	defer strict.Close()
	for range 2 {
		_, err := hdmf.Get[*kit.Root](ctx, strict, "/")
		violates(t, err, "/main read-dangling")
	}
}

func TestAbsentDefaultStaysAbsent(t *testing.T) {
	at := written(t, memory.New(), &kit.Root{Main: series(1)})
	tamper(t, at, func(f driver.File) error { return f.RemoveAttr(ctx, "/main/data", "gain") })
	_, root := opened(t, at, hdmf.Strict())
	same(t, *root.Main.AsSeries().DataGain, 1)
	same(t, node(t, written(t, memory.New(), root), "/main/data").Attr("gain"), nil)
}

func TestHardLinksSurvive(t *testing.T) {
	dir := t.TempDir()
	at := written(t, hdf5.File(filepath.Join(dir, "a.h5")), rootOf("b", series(1)))
	tamper(t, at, func(f driver.File) error {
		return errors.Join(f.Make(ctx, "/things/a", &driver.Node{Kind: driver.HardLink, Target: "/things/b"}),
			f.Make(ctx, "/things/b/up", &driver.Node{Kind: driver.HardLink, Target: "/things"}))
	})
	f, root := opened(t, at)
	if get[*kit.Series](t, f, "/things/b") != get[*kit.Series](t, f, "/things/a") {
		t.Error("two names gave two objects")
	}
	again := written(t, hdf5.File(filepath.Join(dir, "b.h5")), root)
	if id := node(t, again, "/things/a").ID; id == "" || id != node(t, again, "/things/b").ID {
		t.Error("the names are no longer hard links")
	}
}

// All fetches ahead in a large set, which must not decide the name that an object goes by.
func TestALargeSetIsReadAsASmallOne(t *testing.T) {
	const count = 300
	root := rootOf("z", new(kit.Device))
	for i := range count {
		root.Things.Put(fmt.Sprintf("s%03d", i), series(float64(i)))
	}
	at := written(t, hdf5.File(filepath.Join(t.TempDir(), "a.h5")), root)
	tamper(t, at, func(f driver.File) error {
		return f.Make(ctx, "/things/s000/device", &driver.Node{Kind: driver.HardLink, Target: "/things/z"})
	})
	for range 10 {
		_, root = opened(t, at)
		seen := 0
		for e, err := range root.Things.All(ctx) {
			check(t, err)
			if s, ok := e.Value.(*kit.Series); ok {
				same(t, floats(s.Data), []float64{float64(seen)})
				seen++
			}
		}
		same(t, seen, count)
		same(t, hdmf.Path(must(root.Things.Get(ctx, "s000")).(*kit.Series).Device), "/things/z")
	}
}

func TestExternalLinks(t *testing.T) {
	dir := t.TempDir()
	locate := func(name string) (hdmf.Location, error) { return hdf5.File(filepath.Join(dir, name)), nil }
	_, far := opened(t, written(t, must(locate("far.h5")), &kit.Root{Main: series(4)}))
	near := new(kit.Root)
	near.Things.Link("far", far.Main)
	at := written(t, must(locate("near.h5")), near)
	same(t, node(t, at, "/things/far").TargetFile, "far.h5")

	f, root := opened(t, at)
	same(t, must(root.Things.Names(ctx)), nil)
	same(t, brief(f.Problems()), []string{"/things/far read-external"})
	_, root = opened(t, at, hdmf.FollowExternal(locate), hdmf.Strict())
	same(t, floats(must(root.Things.Get(ctx, "far")).(*kit.Series).Data), []float64{4})
	same(t, node(t, written(t, must(locate("again.h5")), root), "/things/far"), node(t, at, "/things/far"))
}

// counting is a location that counts the objects asked for, and the elements read.
type counting struct {
	driver.Location
	driver.File
	calls, elements atomic.Int64
}

func (c *counting) Create(ctx context.Context) (_ driver.File, err error) {
	c.File, err = c.Location.Create(ctx)
	return c, err
}

func (c *counting) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	c.elements.Add(int64(box.Len()))
	return c.File.Read(ctx, path, box, dst)
}

func (c *counting) Open(ctx context.Context) (_ driver.File, err error) {
	c.File, err = c.Location.Open(ctx)
	return c, err
}

func (c *counting) Node(ctx context.Context, path string) (*driver.Node, error) {
	c.calls.Add(1)
	return c.File.Node(ctx, path)
}

func (c *counting) List(ctx context.Context, path string) ([]string, error) {
	names, err := c.File.List(ctx, path)
	c.calls.Add(int64(len(names)))
	return names, err
}

func manySeries(n int) *kit.Root {
	root := new(kit.Root)
	for i := range n {
		root.Things.Put(fmt.Sprint(i), series(float64(i)))
	}
	return root
}

func TestCostOfOpeningDoesNotGrow(t *testing.T) {
	cost := func(n int) int64 {
		at := &counting{Location: written(t, memory.New(), manySeries(n))}
		_, root := opened(t, at)
		same(t, floats(must(root.Things.Get(ctx, "1")).(*kit.Series).Data), []float64{1})
		return at.calls.Load()
	}
	same(t, cost(500), cost(2))
}

func TestConcurrentReadersShareObjects(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		_, root := opened(t, written(t, place(), manySeries(20)))
		var seen sync.Map
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				for e, err := range root.Things.All(ctx) {
					first, _ := seen.LoadOrStore(e.Name, e.Value)
					if err != nil || first != any(e.Value) || fmt.Sprint(floats(e.Value.(*kit.Series).Data)[0]) != e.Name {
						t.Errorf("%s: %v", e.Name, err)
					}
				}
			})
		}
		readers.Wait()
	})
}

func TestLargeAttributesSurvive(t *testing.T) {
	root, device := new(kit.Root), new(kit.Device)
	root.Things.Put("device", device)
	for _, x := range []hdmf.Object{root, device} {
		hdmf.SetMember(x, "@references", hdmf.Of(slices.Repeat([]hdmf.Object{device}, 9000)...))
		hdmf.SetMember(x, "@numbers", hdmf.Of(make([]float64, 9000)...))
	}
	_, read := opened(t, written(t, hdf5.File(t.TempDir()+"/a.h5"), root))
	again := written(t, hdf5.File(t.TempDir()+"/b.h5"), read)
	for _, path := range []string{"/", "/things/device"} {
		n := node(t, again, path)
		same(t, []any{n.Attr("references").Data.Strings[8999], n.Attr("numbers").Shape}, []any{"/things/device", []int{9000}})
	}
}
