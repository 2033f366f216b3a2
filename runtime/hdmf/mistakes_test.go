package hdmf_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"testing/iotest"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// faulty is a location whose files refuse what a test tells them to.
type faulty struct {
	driver.Location
	// refuse, if not nil, is asked before each change.
	refuse func(op string, attrs []driver.Attr) error
}

var errRefused = errors.New("the backend refuses")

// refuseNth has the nth change from now on refused, and no other.
func (l *faulty) refuseNth(n int) {
	l.refuse = func(string, []driver.Attr) error {
		if n--; n == -1 {
			return errRefused
		}
		return nil
	}
}

func (l *faulty) Update(ctx context.Context) (driver.File, error) {
	f, err := l.Location.Update(ctx)
	return faultyFile{f, l}, err
}

func (l *faulty) Create(ctx context.Context) (driver.File, error) {
	f, err := l.Location.Create(ctx)
	return faultyFile{f, l}, err
}

type faultyFile struct {
	driver.File
	at *faulty
}

func (f faultyFile) try(op string, attrs []driver.Attr, do func() error) error {
	if f.at.refuse != nil {
		if err := f.at.refuse(op, attrs); err != nil {
			return err
		}
	}
	return do()
}

func (f faultyFile) Make(ctx context.Context, path string, n *driver.Node) error {
	return f.try("make", n.Attrs, func() error { return f.File.Make(ctx, path, n) })
}

func (f faultyFile) SetAttrs(ctx context.Context, path string, attrs []driver.Attr) error {
	return f.try("set", attrs, func() error { return f.File.SetAttrs(ctx, path, attrs) })
}

func (f faultyFile) RemoveAttr(ctx context.Context, path, name string) error {
	return f.try("unset", nil, func() error { return f.File.RemoveAttr(ctx, path, name) })
}

func (f faultyFile) Write(ctx context.Context, path string, box driver.Box, src driver.Data) error {
	return f.try("write", nil, func() error { return f.File.Write(ctx, path, box, src) })
}

func (f faultyFile) Resize(ctx context.Context, path string, shape []int) error {
	return f.try("resize", nil, func() error { return f.File.Resize(ctx, path, shape) })
}

func (f faultyFile) Move(ctx context.Context, from, to string) error {
	return f.try("move", nil, func() error { return f.File.Move(ctx, from, to) })
}

func (f faultyFile) Remove(ctx context.Context, path string) error {
	return f.try("remove", nil, func() error { return f.File.Remove(ctx, path) })
}

func (f faultyFile) Flush(ctx context.Context) error {
	return f.try("flush", nil, func() error { return f.File.Flush(ctx) })
}

// mistake is a way to make a Save fail. It returns how to undo that.
type mistake struct {
	name string
	make func(root *kit.Root, at *faulty) (undo func())
}

// putting is the mistake of adding an object.
func putting(name string, object func() hdmfcommon.AnyContainer) mistake {
	return mistake{name, func(root *kit.Root, _ *faulty) func() {
		root.Things.Put("mistake", object())
		return func() { root.Things.Delete("mistake") }
	}}
}

// starting is the mistake of giving the root a time.
func starting(name string, t time.Time) mistake {
	return mistake{name, func(root *kit.Root, _ *faulty) func() {
		old := root.Started
		root.Started = &t
		return func() { root.Started = old }
	}}
}

// styling is the mistake of choosing how the data of the series s0 is stored.
func styling(name string, wrong, right hdmf.StorageOption) mistake {
	return mistake{name, func(root *kit.Root, _ *faulty) func() {
		data := hdmf.View[float64](must(root.Things.Get(ctx, "s0")).(*kit.Series).Data).With(wrong)
		return func() { data.With(right) }
	}}
}

// refusing is the mistake of setting an attribute, of a new object or of the
// root, that the backend will not take.
func refusing(name string, onRoot bool) mistake {
	return mistake{name, func(root *kit.Root, at *faulty) func() {
		at.refuse = func(_ string, attrs []driver.Attr) error {
			if slices.ContainsFunc(attrs, func(a driver.Attr) bool { return a.Name == "refused" }) {
				return errRefused
			}
			return nil
		}
		if onRoot {
			hdmf.SetMember(root, "@refused", hdmf.Scalar(1))
			return func() { hdmf.SetMember(root, "@refused", nil) }
		}
		device := new(kit.Device)
		hdmf.SetMember(device, "@refused", hdmf.Scalar(1))
		root.Things.Put("mistake", device)
		return func() { root.Things.Delete("mistake") }
	}}
}

// mistakes has each kind of reason for a Save to fail, on any backend.
var mistakes = []mistake{
	{"a wrong fixed value", func(root *kit.Root, _ *faulty) func() {
		old := root.Version
		root.Version = "wrong"
		return func() { root.Version = old }
	}},
	putting("a missing member", func() hdmfcommon.AnyContainer { return new(kit.Series) }),
	putting("an unplaced target", func() hdmfcommon.AnyContainer { return &kit.Device{Partner: new(kit.Device)} }),
	putting("a NUL", func() hdmfcommon.AnyContainer { return &kit.Device{Model: new("\x00")} }),
	putting("a failing reader", func() hdmfcommon.AnyContainer { return &kit.Media{Bytes: hdmf.NewBlob(iotest.ErrReader(errRefused))} }),
	putting("a failing sequence", func() hdmfcommon.AnyContainer {
		return &kit.Series{DataUnit: "m", Data: hdmf.FromSeq(func(yield func([]float64, error) bool) { _ = yield([]float64{1}, nil) && yield(nil, errRefused) })}
	}),
	putting("a sequence that panics", func() hdmfcommon.AnyContainer {
		return kit.NewSeries(hdmf.FromSeq(func(yield func([]float64, error) bool) { yield([]float64{1}, nil); panic("unplugged") }), "m")
	}),
	putting("a reader that panics", func() hdmfcommon.AnyContainer { return kit.NewMedia(hdmf.NewBlob((*bytes.Reader)(nil))) }),
	starting("the zero time", time.Time{}),
	starting("milliseconds for seconds", time.Unix(1716000000000, 0)),
	styling("a level out of range", hdmf.Gzip(12), hdmf.Gzip(4)),
	styling("chunks of the wrong rank", hdmf.Chunks(1, 1), hdmf.ResetStorage()),
	styling("a type that cannot hold the values", hdmf.StoredAs("|S3"), hdmf.StoredAs("<f8")),
	refusing("a refused object", false),
	refusing("a refused attribute", true),
}
