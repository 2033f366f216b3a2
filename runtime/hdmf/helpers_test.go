package hdmf_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

var ctx = context.Background()

type place = func() driver.Location

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must panics on an error, which fails the test with a trace to the call.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func failsWith(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// brief returns "path@attribute rule" for each problem, sorted.
func brief(problems hdmf.Problems) (lines []string) {
	for _, p := range problems {
		lines = append(lines, strings.TrimSuffix(p.Path+"@"+p.Attr, "@")+" "+p.Rule)
	}
	slices.Sort(lines)
	return lines
}

func violates(t testing.TB, err error, want ...string) {
	t.Helper()
	problems, ok := errors.AsType[hdmf.Problems](err)
	if !ok || !slices.Equal(brief(problems), want) {
		t.Errorf("got %v\nwant %q", err, want)
	}
}

// rootOf returns a root with the things, given as name and object in turn.
func rootOf(things ...any) *kit.Root {
	root := new(kit.Root)
	for pair := range slices.Chunk(things, 2) {
		root.Things.Put(pair[0].(string), pair[1].(hdmfcommon.AnyContainer))
	}
	return root
}

func series(values ...float64) *kit.Series {
	return &kit.Series{Data: hdmf.Of(values...), DataUnit: "m"}
}

func written(t testing.TB, at hdmf.Location, root hdmf.Object, options ...hdmf.Option) hdmf.Location {
	t.Helper()
	check(t, hdmf.Write(ctx, at, root, options...))
	return at
}

func opened(t testing.TB, at hdmf.Location, options ...hdmf.Option) (*hdmf.File, *kit.Root) {
	t.Helper()
	f, err := hdmf.Open(ctx, at, append(options, kit.Namespace())...)
	check(t, err)
	t.Cleanup(func() { check(t, f.Close()) })
	return f, get[*kit.Root](t, f, "/")
}

func updated(t testing.TB, at hdmf.Location) (*hdmf.File, *kit.Root) {
	t.Helper()
	f, err := hdmf.Update(ctx, at, kit.Namespace())
	check(t, err)
	t.Cleanup(func() { check(t, f.Discard()) })
	return f, get[*kit.Root](t, f, "/")
}

func get[T hdmf.Object](t testing.TB, f *hdmf.File, path string) T {
	t.Helper()
	x, err := hdmf.Get[T](ctx, f, path)
	check(t, err)
	return x
}

func floats(a hdmf.AnyArray) []float64 { return must(hdmf.View[float64](a).Read(ctx)) }

// node returns what is stored at path, as the backend sees it.
func node(t testing.TB, at hdmf.Location, path string) *driver.Node {
	t.Helper()
	f := must(at.Open(ctx))
	defer f.Close()
	return must(f.Node(ctx, path))
}

// tamper changes a file behind the bindings' back, as another writer would.
func tamper(t testing.TB, at hdmf.Location, change func(driver.File) error) {
	t.Helper()
	f := must(at.Update(ctx))
	check(t, errors.Join(change(f), f.Flush(ctx), f.Close()))
}
