package drivertest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// describe spells the attributes, shapes and values of path and of all below it.
func (s *suite) describe(path string) string {
	s.Helper()
	n := s.node(path)
	var attrs []string
	for _, a := range n.Attrs {
		attrs = append(attrs, a.Name+"="+show(a.Data))
	}
	slices.Sort(attrs)
	text := fmt.Sprintln(path, attrs, n.Shape)
	if n.Kind == driver.Dataset {
		return text + show(s.read(path)) + "\n"
	}
	names, err := s.f.List(s.ctx, path)
	s.must(err)
	for _, name := range names {
		text += s.describe(strings.TrimSuffix(path, "/") + "/" + name)
	}
	return text
}

func (s *suite) wantDescription(after, want string) {
	s.Helper()
	if got := s.describe("/"); got != want {
		s.Fatalf("after %s the file is\n%swant\n%s", after, got, want)
	}
}

// testRefusals checks that a call which is refused for what it asks changes
// nothing, not even the part of it that was sound, and leaves the file usable.
func testRefusals(s *suite) {
	s.group("/group", textAttr("a", "kept"))
	s.vector("/group/vector", 1, 2, 3)
	s.must(s.f.Make(s.ctx, "/words", &driver.Node{
		Kind: driver.Dataset, Type: dtype.Type{Kind: dtype.FixedBytes, Size: 3}, Shape: []int{2},
		Storage: driver.Storage{Chunks: []int{1}, MaxShape: []int{3}},
	}))
	s.must(s.f.Write(s.ctx, "/words", driver.Whole([]int{2}), texts("one", "two")))
	half := []driver.Attr{textAttr("a", "lost"), {Name: "b", Type: int16Type, Shape: []int{3}, Data: numbers[int16](1)}}
	makeVector := func(storage driver.Storage, attrs []driver.Attr) error {
		return s.f.Make(s.ctx, "/new", &driver.Node{Kind: driver.Dataset, Type: int16Type, Shape: []int{9}, Storage: storage, Attrs: attrs})
	}
	rows := 3
	s.twice(func() {
		for what, call := range map[string]func() error{
			"Make with a bad attribute":     func() error { return makeVector(driver.Storage{}, half) },
			"Make beyond the maximum shape": func() error { return makeVector(driver.Storage{MaxShape: []int{8}}, nil) },
			"Make of a name in use":         func() error { return s.f.Make(s.ctx, "/words", &driver.Node{Kind: driver.Group}) },
			"SetAttrs with a bad attribute": func() error { return s.f.SetAttrs(s.ctx, "/group", half) },
			"Write past the end":            func() error { return s.f.Write(s.ctx, "/words", driver.Whole([]int{3}), texts("a", "b", "c")) },
			"Resize beyond the maximum":     func() error { return s.f.Resize(s.ctx, "/words", []int{4}) },
			"Move to a name in use":         func() error { return s.f.Move(s.ctx, "/words", "/group/vector") },
			"Move into itself":              func() error { return s.f.Move(s.ctx, "/group", "/group/inside") },
		} {
			s.must(s.f.Resize(s.ctx, "/group/vector", []int{rows + 1}))
			s.must(s.f.Write(s.ctx, "/group/vector", driver.Box{Start: []int{rows}, Count: []int{1}}, numbers(int16(rows))))
			rows++
			before := s.describe("/")
			s.fails(what, call(), nil, "")
			s.wantDescription(what, before)
		}
		before := s.describe("/")
		// A backend may store another kind of string, which has room for this one.
		if s.f.Write(s.ctx, "/words", driver.Whole([]int{2}), texts("a", "long")) == nil {
			s.wantData("/words", texts("a", "long"))
			before = s.describe("/")
		}
		s.reopen(s.loc.Update)
		s.wantDescription("a Flush", before)
	})
}

// testUndo checks that each call has an inverse, as a Save that fails needs.
func testUndo(s *suite) {
	s.group("/group", textAttr("a", "kept"))
	s.vector("/group/vector", 1, 2, 3, 4, 5)
	s.vector("/other", 6)
	before := s.describe("/")
	s.twice(func() {
		s.group("/trash")
		s.must(s.f.Move(s.ctx, "/other", "/trash/0"))
		s.vector("/other", 7, 8)
		s.must(s.f.Move(s.ctx, "/group", "/moved"))
		s.must(s.f.SetAttrs(s.ctx, "/moved", []driver.Attr{textAttr("a", "lost"), textAttr("b", "lost")}))
		s.must(s.f.Resize(s.ctx, "/moved/vector", []int{9}))
		s.must(s.f.Write(s.ctx, "/moved/vector", driver.Whole([]int{9}), numbers[int16](9, 9, 9, 9, 9, 9, 9, 9, 9)))

		s.must(s.f.Write(s.ctx, "/moved/vector", driver.Whole([]int{5}), numbers[int16](1, 2, 3, 4, 5)))
		s.must(s.f.Resize(s.ctx, "/moved/vector", []int{5}))
		s.must(s.f.RemoveAttr(s.ctx, "/moved", "b"))
		s.must(s.f.SetAttrs(s.ctx, "/moved", []driver.Attr{textAttr("a", "kept")}))
		s.must(s.f.Move(s.ctx, "/moved", "/group"))
		s.must(s.f.Remove(s.ctx, "/other"))
		s.must(s.f.Move(s.ctx, "/trash/0", "/other"))
		s.must(s.f.Remove(s.ctx, "/trash"))
		s.wantDescription("undoing", before)
	})
	s.reopen(s.loc.Open)
	s.wantDescription("a Flush", before)
}
