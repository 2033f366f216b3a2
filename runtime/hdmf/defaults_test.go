package hdmf_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/addon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func TestCreateRefusesAFileThatExists(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		// The second kind of location cannot be asked to refuse.
		for _, at := range []hdmf.Location{place(), &faulty{Location: place()}} {
			written(t, at, &kit.Root{Title: new("recording")})
			if _, err := hdmf.Create(ctx, at, new(kit.Root)); !errors.Is(err, fs.ErrExist) {
				t.Errorf("got %v", err)
			}
			f, root := opened(t, at)
			same(t, *root.Title, "recording")
			check(t, errors.Join(f.Close(), must(hdmf.Create(ctx, at, new(kit.Root), hdmf.Replace())).Close()))
			_, root = opened(t, at)
			same(t, root.Title, nil)
		}
	})
}

func TestPutDropsNothingThatIsStored(t *testing.T) {
	before := rootOf("a", series(1), "b", series(2), "c", series(3), "d", series(4))
	before.Things.Link("link", must(before.Things.Get(ctx, "d")))
	f, root := updated(t, written(t, memory.New(), before))
	root.Things.Put("a", series(5))
	violates(t, f.Save(ctx), "/things/a write-replace")

	root.Things.Put("moved", get[*kit.Series](t, f, "/things/a"))
	root.Things.Replace("b", series(6))
	root.Things.Delete("c")
	root.Things.Put("c", series(7))
	root.Things.Put("link", series(8))
	check(t, f.Save(ctx))
	for name, want := range map[string]float64{"moved": 1, "d": 4, "a": 5, "b": 6, "c": 7, "link": 8} {
		same(t, floats(get[*kit.Series](t, f, "/things/"+name).Data), []float64{want})
	}
	root.Things.Put("b", series(9))
	violates(t, f.Save(ctx), "/things/b write-replace")
}

func TestOfCopiesItsValues(t *testing.T) {
	var sweeps []*hdmf.Array[int]
	buffer := make([]int, 1)
	for buffer[0] = range 3 {
		sweeps = append(sweeps, hdmf.Of(buffer...))
	}
	for i, sweep := range sweeps {
		same(t, must(sweep.Read(ctx)), []int{i})
	}
}

// linkedFiles returns a file whose main series, and the data of its series "near",
// are in another. The option follows those links.
func linkedFiles(t *testing.T) (hdmf.Location, hdmf.Option) {
	far, near := written(t, memory.New(), &kit.Root{Main: series(4)}), written(t, memory.New(), rootOf("near", series(1)))
	tamper(t, near, func(f driver.File) error {
		link := func(path, target string) error {
			return f.Make(ctx, path, &driver.Node{Kind: driver.ExternalLink, Target: target, TargetFile: "far"})
		}
		return errors.Join(link("/main", "/main"), link("/things/far", "/main"), f.Remove(ctx, "/things/near/data"), link("/things/near/data", "/main/data"))
	})
	return near, hdmf.FollowExternal(func(string) (hdmf.Location, error) { return far, nil })
}

func TestAChangeThatWillNotBeSavedIsAnError(t *testing.T) {
	at, follow := linkedFiles(t)
	f := must(hdmf.Update(ctx, at, kit.Namespace(), follow))
	root, near := get[*kit.Root](t, f, "/"), get[*kit.Series](t, f, "/things/near")
	failsWith(t, hdmf.View[float64](near.Data).Append(ctx, 5), "external link")
	near.DataUnit = "km"
	violates(t, f.Save(ctx), "/things/near/data write-external")
	near.DataUnit, root.Main.AsSeries().Times = "m", hdmf.Of(1.0)
	violates(t, f.Save(ctx), "/ write-external")
	violates(t, hdmf.Write(ctx, memory.New(), root), "/ write-external")
	root.Main.AsSeries().Times = nil
	check(t, f.Close())

	f = must(hdmf.Open(ctx, written(t, memory.New(), &kit.Root{Main: series(1)})))
	check(t, hdmf.View[float64](get[*kit.Series](t, f, "/main").Data).Append(ctx, 2))
	failsWith(t, f.Close(), "/main/data: the last 1 appended rows were not stored")

	f, root = updated(t, written(t, memory.New(), &kit.Root{Main: series(1)}))
	removed := hdmf.View[float64](root.Main.AsSeries().Data)
	root.Main = nil
	check(t, f.Save(ctx))
	failsWith(t, removed.Append(ctx, 2), "was removed")
}

func TestAnAttributeFromMemberIsSaved(t *testing.T) {
	before := new(kit.Root)
	hdmf.SetMember(before, "@list", hdmf.Of(1.0))
	at := written(t, memory.New(), before)
	f, root := updated(t, at)
	list := hdmf.View[float64](must(hdmf.Member(ctx, root, "@list")))
	check(t, errors.Join(list.Append(ctx, 2), f.Save(ctx), list.Append(ctx, 3), f.Close()))
	same(t, node(t, at, "/").Attr("list").Shape, []int{3})
}

func TestWhatCouldNotBeReadIsNotOverwritten(t *testing.T) {
	at, _ := linkedFiles(t)
	f, root := updated(t, at)
	near := get[*kit.Series](t, f, "/things/near")
	same(t, []any{root.Main, near.Data}, []any{nil, nil})
	root.Main, near.Data, near.DataUnit = series(1), hdmf.Of(1.0), "m"
	root.Things.Put("far", series(1))
	violates(t, f.Save(ctx), "/ write-replace", "/things/far write-replace", "/things/near write-replace")

	hdmf.SetMember(root, "main", nil)
	hdmf.SetMember(near, "data", nil)
	root.Things.Replace("far", series(1))
	check(t, f.Close())
	same(t, node(t, at, "/main").Kind, driver.Group)
}

func TestWhatIsWrittenDoesNotDependOnEarlierCalls(t *testing.T) {
	for _, earlier := range []func(*addon.Tuned){
		func(*addon.Tuned) {},
		func(x *addon.Tuned) { hdmf.ObjectID(x) },
		func(x *addon.Tuned) { hdmf.Path(x) },
		func(x *addon.Tuned) { hdmf.TypeName(x) },
		func(x *addon.Tuned) { must(hdmf.Extras(ctx, x)) },
		func(x *addon.Tuned) { written(t, memory.New(), rootOf("x", x)) },
	} {
		tuned := &addon.Tuned{Series: *series(1)}
		earlier(tuned)
		at := written(t, memory.New(), rootOf("x", &tuned.Series))
		same(t, node(t, at, "/things/x").Text("data_type"), "Series")
	}
	// Where the whole is placed too, the order of the two does not matter.
	for _, names := range [][2]string{{"a", "b"}, {"b", "a"}} {
		tuned := &addon.Tuned{Series: *series(1)}
		at := written(t, memory.New(), rootOf(names[0], &tuned.Series, names[1], tuned))
		same(t, node(t, at, "/things/a").Text("data_type"), "Tuned")
	}
}

func TestTheParentOfAConstructedObjectStandsForAllOfIt(t *testing.T) {
	voltage := kit.NewVoltage(hdmf.NewArray([]int8{1, 2}, 1, 2))
	voltage.Times = hdmf.Of(0.5)
	part := voltage.Series
	part.DataUnit = "m"
	same(t, node(t, written(t, memory.New(), rootOf("x", &voltage.Series)), "/things/x").Text("data_type"), "Voltage")
	same(t, node(t, written(t, memory.New(), rootOf("x", &part)), "/things/x").Text("data_type"), "Series")
}

func TestAValueThatDoesNotFitIsAnError(t *testing.T) {
	for value, rule := range map[any]string{"text": "read-misfit", 3600.0001: "read-rounded"} {
		at := written(t, memory.New(), &kit.Root{Main: series(1), Title: new("title")})
		tamper(t, at, func(f driver.File) error { return f.SetAttrs(ctx, "/main/data", []driver.Attr{attr("gain", value)}) })
		f := must(hdmf.Update(ctx, at))
		for range 2 {
			root, err := hdmf.Get[*kit.Root](ctx, f, "/")
			violates(t, err, "/main/data@gain "+rule)
			same(t, *root.Title, "title")
		}
		main, err := hdmf.Get[*kit.Series](ctx, f, "/main")
		violates(t, err, "/main/data@gain "+rule)
		lenient, _ := opened(t, at, hdmf.Lenient())
		same(t, brief(lenient.Problems()), []string{"/main/data@gain " + rule})

		main.DataGain = new(float32(2))
		check(t, f.Save(ctx))
		get[*kit.Root](t, f, "/")
		check(t, f.Close())
	}
}

func TestATimeWithoutAZoneIsUTC(t *testing.T) {
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = time.FixedZone("Tokyo", 9*3600)
	before := &kit.Root{Started: new(time.Now())}
	hdmf.SetMember(before, "dates", hdmf.Of("2020-03-04", "2020-03-05"))
	at := written(t, memory.New(), before)
	tamper(t, at, func(f driver.File) error {
		return f.Write(ctx, "/started", driver.Box{}, driver.Data{Strings: []string{"2020-03-04T10:11:12"}})
	})
	f, root := opened(t, at)
	dates := must(hdmf.View[time.Time](must(hdmf.Member(ctx, root, "dates"))).Read(ctx))
	same(t, []string{root.Started.Format(time.RFC3339), dates[0].Format(time.RFC3339)}, []string{"2020-03-04T10:11:12Z", "2020-03-04T00:00:00Z"})
	same(t, brief(f.Problems()), []string{"/dates read-zone", "/started read-zone"})
}

// replaceDataset stores other elements at path, as another writer might have.
func replaceDataset(t *testing.T, at hdmf.Location, path string, typ dtype.Type, data driver.Data) {
	n := &driver.Node{Kind: driver.Dataset, Type: typ, Shape: []int{data.Len(typ)}, Attrs: node(t, at, path).Attrs}
	tamper(t, at, func(f driver.File) error {
		return errors.Join(f.Remove(ctx, path), f.Make(ctx, path, n), f.Write(ctx, path, driver.Whole(n.Shape), data))
	})
}

func TestAnArrayThatIsNarrowerThanItsFieldIsWidened(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		for _, change := range []func(*hdmf.Array[float64]) error{
			func(a *hdmf.Array[float64]) error { return a.Append(ctx, 0.1) },
			func(a *hdmf.Array[float64]) error {
				return errors.Join(a.Append(ctx, 2), a.Slice(hdmf.From(0)).Write(ctx, []float64{0, 0.1}))
			},
		} {
			at := written(t, place(), &kit.Root{Main: &kit.Series{Data: hdmf.Of(1), DataUnit: "m", Times: hdmf.Of(0.0)}})
			replaceDataset(t, at, "/main/times", dtype.Type{Kind: dtype.Float, Size: 4}, driver.Data{Bytes: make([]byte, 4)})
			f, root := updated(t, at)
			check(t, errors.Join(change(root.Main.AsSeries().Times), f.Close()))
			_, root = opened(t, at)
			same(t, floats(root.Main.AsSeries().Times), []float64{0, 0.1})
		}
	})
}

func TestAnEnumerationTakesOnlyItsValues(t *testing.T) {
	at := written(t, memory.New(), &kit.Root{Main: series(1)})
	labels := []dtype.Label{{Name: "left", Value: 1}, {Name: "right", Value: 2}}
	replaceDataset(t, at, "/main/data", dtype.Type{Kind: dtype.Uint, Size: 1, Labels: labels}, driver.Data{Bytes: []byte{1}})
	f, root := updated(t, at)
	data := hdmf.View[uint8](root.Main.AsSeries().Data)
	failsWith(t, data.Append(ctx, 2, 7), "7 is no value of the enumeration")
	failsWith(t, data.Write(ctx, []uint8{7}), "7 is no value of the enumeration")
	check(t, errors.Join(data.Append(ctx, 2), f.Save(ctx)))
	same(t, must(data.Read(ctx)), []uint8{1, 2})
}

func TestJSONHasTheValues(t *testing.T) {
	device := new(kit.Device)
	before := rootOf("device", device)
	before.Pointers = hdmf.Of[hdmfcommon.AnyContainer](device)
	_, root := opened(t, written(t, memory.New(), before))
	got := must(json.Marshal([]any{
		kit.CellsRow{Mask: hdmf.NewArray([]uint8{1, 2, 3, 4}, 2, 2)}.Mask, hdmf.Scalar("a"), hdmf.Growable[int](2),
		hdmf.NewBlob(strings.NewReader("abc")), root.Pointers, &root.Things,
	}))
	same(t, string(got), `[[[1,2],[3,4]],"a",[],"YWJj",["/things/device"],["device"]]`)
}

func TestAnObjectMergedTwiceGetsANewID(t *testing.T) {
	original := series(1)
	at := written(t, memory.New(), rootOf("a", original))
	other, _ := opened(t, written(t, memory.New(), rootOf("a", original)))
	f, root := updated(t, at)
	root.Things.Put("b", get[*kit.Series](t, other, "/things/a"))
	check(t, f.Save(ctx))
	id := hdmf.ObjectID(original)
	root.Things.Put("c", original)
	check(t, f.Close())
	ids := map[string]bool{}
	for _, name := range []string{"a", "b", "c"} {
		ids[node(t, at, "/things/"+name).Text("object_id")] = true
	}
	same(t, []any{len(ids), node(t, at, "/things/a").Text("object_id")}, []any{3, id})
}

func TestOwnersOfOneArrayMustAgreeInASave(t *testing.T) {
	a, b := series(1), series(1)
	b.Data = a.Data
	f := must(hdmf.Create(ctx, memory.New(), rootOf("a", a, "b", b)))
	a.DataUnit = "km"
	violates(t, f.Save(ctx), "/things/b/data@unit write-shared")
	b.DataUnit = "km"
	check(t, f.Close())
}

func TestAFieldInsideAnIncludeOutlivesItsReplacement(t *testing.T) {
	at, cells := memory.New(), &kit.Cells{SpikesResolution: new(0.5)}
	check(t, table.Append(ctx, cells, kit.CellsRow{Spikes: []float64{1}}))
	f := must(hdmf.Create(ctx, at, rootOf("cells", cells)))
	cells.Spikes = &hdmfcommon.VectorData{Data: hdmfcommon.Data{Values: hdmf.Of(2.0)}, Description: "sorted again"}
	cells.SpikesIndex.AsVectorIndex().Target = cells.Spikes
	check(t, f.Close())
	if node(t, at, "/things/cells/spikes").Attr("resolution") == nil {
		t.Error("the attribute is gone")
	}
}
