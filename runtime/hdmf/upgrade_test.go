package hdmf_test

import (
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/hdmfgen/hdmfgen/examples/lab/gen/lab"
	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/addon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

func ExampleUpgrade() {
	at := memory.New()
	if err := hdmf.Write(ctx, at, newSession(hdmf.Growable[int16](2))); err != nil {
		log.Fatal(err)
	}

	f, err := hdmf.Update(ctx, at, lab.Namespace(), hdmf.Upgrade())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Close())
	// Output: <nil>
}

func setText(f driver.File, path, name, text string) error {
	return f.SetAttrs(ctx, path, []driver.Attr{{Name: name, Type: dtype.Type{Kind: dtype.Text, UTF8: true}, Data: driver.Data{Strings: []string{text}}}})
}

// ofVersion writes a file as another version of kit would have, in which the member
// main was any Container, and the root had no attribute version.
func ofVersion(t *testing.T, at hdmf.Location, version string) hdmf.Location {
	root := rootOf("s", series(1, 2), "tuned", &addon.Tuned{Series: *series(3), Frequency: 50})
	root.Main = series(4)
	tamper(t, written(t, at, root), func(f driver.File) error {
		return errors.Join(f.Move(ctx, "/specifications/kit/1.0.0", "/specifications/kit/"+version),
			f.RemoveAttr(ctx, "/", "version"), setText(f, "/main", "data_type", "Container"), setText(f, "/main", "namespace", "hdmf-common"))
	})
	return at
}

// labels returns the cached versions of kit, and what an upgrade of such a file sets.
func labels(t *testing.T, at hdmf.Location) []string {
	f := must(at.Open(ctx))
	defer f.Close()
	main := node(t, at, "/main")
	return append(must(f.List(ctx, "/specifications/kit")), node(t, at, "/").Text("version"), main.Text("namespace"), main.Text("data_type"))
}

var before, upgraded = []string{"0.9.0", "", "hdmf-common", "Container"}, []string{"1.0.0", "1.0", "kit", "Series"}

func TestUpgrade(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		old := ofVersion(t, place(), "0.9.0")
		source, root := opened(t, old)
		same(t, labels(t, written(t, place(), root)), before)
		copied := written(t, place(), root, hdmf.Upgrade())
		same(t, labels(t, copied), upgraded)
		id := hdmf.ObjectID(root.Main)
		check(t, source.Close())

		f := must(hdmf.Update(ctx, old, kit.Namespace(), hdmf.Upgrade()))
		root = get[*kit.Root](t, f, "/")
		check(t, f.Save(ctx))
		same(t, root.Version, "1.0")
		root.Things.Put("later", new(kit.Device))
		check(t, f.Close())
		same(t, labels(t, old), upgraded)
		for _, at := range []hdmf.Location{old, copied} {
			f, root := opened(t, at, addon.Namespace(), hdmf.Strict())
			same(t, []any{hdmf.ObjectID(root.Main), floats(root.Main.AsSeries().Data), get[*addon.Tuned](t, f, "/things/tuned").Frequency}, []any{id, []float64{4}, 50.0})
			same(t, len(must(hdmf.Validate(ctx, root, hdmf.Upgrade()))), 0)
		}
	})
}

func TestUpgradeNeedsAValidFile(t *testing.T) {
	for want, spoil := range map[string]func(f driver.File) error{
		"/things/s/data@unit required": func(f driver.File) error { return f.RemoveAttr(ctx, "/things/s/data", "unit") },
		"/@version fixed-value":        func(f driver.File) error { return setText(f, "/", "version", "other") },
		"/things/s unknown-type":       func(f driver.File) error { return setText(f, "/things/s", "data_type", "Dropped") },
	} {
		at := ofVersion(t, memory.New(), "0.9.0")
		tamper(t, at, spoil)
		f := must(hdmf.Update(ctx, at, kit.Namespace(), hdmf.Upgrade()))
		violates(t, hdmf.Write(ctx, memory.New(), get[*kit.Root](t, f, "/"), hdmf.Upgrade()), want)
		check(t, hdmf.View[float64](get[*kit.Series](t, f, "/main").Data).Append(ctx, 5))
		violates(t, f.Close(), want)
		same(t, []any{labels(t, at)[0], node(t, at, "/main/data").Shape}, []any{"0.9.0", []int{2}})
	}

	// What is missing can be given before the Save.
	at := ofVersion(t, memory.New(), "0.9.0")
	tamper(t, at, func(f driver.File) error { return f.RemoveAttr(ctx, "/things/s/data", "unit") })
	f := must(hdmf.Update(ctx, at, kit.Namespace(), hdmf.Upgrade()))
	get[*kit.Series](t, f, "/things/s").DataUnit = "m"
	check(t, f.Close())
	same(t, labels(t, at), upgraded)

	failsWith(t, must(hdmf.Update(ctx, at, hdmf.Upgrade())).Close(), `no version of the file's namespace "kit"`)
	newer := ofVersion(t, memory.New(), "1.10.0")
	failsWith(t, must(hdmf.Update(ctx, newer, kit.Namespace(), hdmf.Upgrade())).Close(), "has kit 1.10.0, which is newer than the 1.0.0 given")
}
