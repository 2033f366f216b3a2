// Package drivertest is the conformance suite for storage backends. A backend
// joins it with one test that calls [Run].
package drivertest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Backend describes the backend under test.
type Backend struct {
	// New returns a fresh place that holds no file.
	New func(t *testing.T) driver.Location
	// Exact says that the backend keeps all that HDF5 can. Any other may store
	// attributes as JSON, report a near type that holds the same values, and
	// refuse what NWB does not use with [errors.ErrUnsupported].
	Exact bool
	// RollsBack says that Close undoes every change since the last Flush.
	RollsBack bool
}

// Run checks that the backend keeps the contract of package driver.
func Run(t *testing.T, b Backend) {
	for _, test := range []struct {
		name string
		run  func(*suite)
	}{
		{"Create", testCreate}, {"Replace", testReplace}, {"RollBack", testRollBack},
		{"KeepExisting", testKeepExisting}, {"CreateRace", testCreateRace}, {"NoSync", testNoSync},
		{"Refusals", testRefusals}, {"Undo", testUndo},
		{"ReadOnly", testReadOnly}, {"Closed", testClosed}, {"Cancelled", testCancelled},
		{"Missing", testMissing}, {"Names", testNames}, {"Links", testLinks},
		{"HardLinks", testHardLinks}, {"MoveAndRemove", testMoveAndRemove}, {"Attrs", testAttrs},
		{"DatasetTypes", testDatasetTypes}, {"AttrTypes", testAttrTypes}, {"NullAndNamed", testNullAndNamed},
		{"Storage", testStorage}, {"BadArguments", testBadArguments}, {"Huge", testHuge},
		{"Concurrent", testConcurrent}, {"Copy", testCopy}, {"Model", testModel},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := &suite{T: t, Backend: b, ctx: t.Context(), loc: b.New(t)}
			s.f = s.start(s.loc.Create)
			test.run(s)
		})
	}
}

// suite is one test, with the file that it is working on.
type suite struct {
	*testing.T
	Backend
	ctx context.Context
	loc driver.Location
	f   driver.File
}

func (s *suite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// fails checks that err matches want, if that is not nil, and names path.
func (s *suite) fails(what string, err, want error, path string) {
	s.Helper()
	switch {
	case err == nil:
		s.Errorf("%s succeeded", what)
	case want != nil && !errors.Is(err, want):
		s.Errorf("%s: got %q, want %q", what, err, want)
	case !strings.Contains(err.Error(), path):
		s.Errorf("%s: %q does not name %s", what, err, path)
	}
}

// refused reports whether err is the fair refusal of something optional.
func (s *suite) refused(err error) bool {
	s.Helper()
	if !s.Exact && errors.Is(err, errors.ErrUnsupported) {
		s.Log(err)
		return true
	}
	s.must(err)
	return false
}

func (s *suite) start(open func(context.Context) (driver.File, error)) driver.File {
	s.Helper()
	f, err := open(s.ctx)
	s.must(err)
	s.Cleanup(func() { s.must(f.Close()) })
	return f
}

// reopen flushes and closes the file, and opens it again.
func (s *suite) reopen(open func(context.Context) (driver.File, error)) {
	s.Helper()
	s.must(s.f.Flush(s.ctx))
	s.must(s.f.Close())
	s.f = s.start(open)
}

// twice runs check on the file as written, and again once reopened for update.
func (s *suite) twice(check func()) {
	s.Helper()
	check()
	s.reopen(s.loc.Update)
	check()
}

func (s *suite) node(path string) *driver.Node {
	s.Helper()
	n, err := s.f.Node(s.ctx, path)
	s.must(err)
	return n
}

func (s *suite) group(path string, attrs ...driver.Attr) {
	s.Helper()
	s.must(s.f.Make(s.ctx, path, &driver.Node{Kind: driver.Group, Attrs: attrs}))
}

// vector makes a growable dataset of int16.
func (s *suite) vector(path string, values ...int16) {
	s.Helper()
	shape := []int{len(values)}
	s.must(s.f.Make(s.ctx, path, &driver.Node{
		Kind: driver.Dataset, Type: int16Type, Shape: shape,
		Storage: driver.Storage{Chunks: []int{4}, MaxShape: []int{driver.Unlimited}},
	}))
	s.must(s.f.Write(s.ctx, path, driver.Whole(shape), numbers(values...)))
}

func (s *suite) read(path string) driver.Data {
	s.Helper()
	n := s.node(path)
	box := driver.Whole(n.Shape)
	d := driver.NewData(n.Type, box.Len())
	s.must(s.f.Read(s.ctx, path, box, d))
	return d
}

func (s *suite) wantData(path string, want driver.Data) {
	s.Helper()
	if got := s.read(path); !equal(got, want) {
		s.Errorf("%s holds %.200v, want %.200v", path, show(got), show(want))
	}
}

func (s *suite) wantList(path string, want ...string) {
	s.Helper()
	got, err := s.f.List(s.ctx, path)
	s.must(err)
	if !slices.Equal(got, want) {
		s.Errorf("%s lists %q, want %q", path, got, want)
	}
}

func textAttr(name, value string) driver.Attr {
	return driver.Attr{Name: name, Type: textType, Data: texts(value)}
}

var (
	int16Type     = dtype.Type{Kind: dtype.Int, Size: 2}
	textType      = dtype.Type{Kind: dtype.Text, UTF8: true}
	referenceType = dtype.Type{Kind: dtype.Reference}
)
