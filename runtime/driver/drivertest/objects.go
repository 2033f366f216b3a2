package drivertest

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

func testNames(s *suite) {
	names := []string{"b", "a b", "Z", "μ✓", "a.b", ".dot", "100%", "a#?&", "10", "9", strings.Repeat("n", 200)}
	for _, name := range names {
		s.group("/"+name, textAttr(name, name))
		s.vector("/"+name+"/"+name, 1)
	}
	slices.Sort(names)
	s.twice(func() {
		s.wantList("/", names...)
		for _, name := range names {
			s.wantList("/"+name, name)
			s.wantData("/"+name+"/"+name, numbers[int16](1))
			if got := s.node("/" + name).Text(name); got != name {
				s.Errorf("attribute %q is %q", name, got)
			}
		}
		for _, n := range []*driver.Node{{Kind: driver.Group}, {Kind: driver.Dataset, Type: int16Type}, {Kind: driver.SoftLink, Target: "/Z"}} {
			s.fails("Make over a group", s.f.Make(s.ctx, "/b", n), fs.ErrExist, "/b")
			s.fails("Make over a dataset", s.f.Make(s.ctx, "/b/b", n), fs.ErrExist, "/b/b")
		}
	})
}

func testLinks(s *suite) {
	s.group("/g")
	s.vector("/v", 1)
	links := map[string]*driver.Node{
		"/g/soft":     {Kind: driver.SoftLink, Target: "/v"},
		"/g/dangling": {Kind: driver.SoftLink, Target: "/no/where"},
		"/g/loop":     {Kind: driver.SoftLink, Target: "/g/loop"},
		"/g/external": {Kind: driver.ExternalLink, Target: "/far/away", TargetFile: "other file.nwb"},
	}
	for path, n := range links {
		s.must(s.f.Make(s.ctx, path, n))
	}
	s.twice(func() {
		s.wantList("/g", "dangling", "external", "loop", "soft")
		if attrs := s.node("/g").Attrs; len(attrs) > 0 {
			s.Errorf("links show as the attributes %v", attrs)
		}
		for path, want := range links {
			if n := s.node(path); n.Kind != want.Kind || n.Target != want.Target || n.TargetFile != want.TargetFile {
				s.Errorf("%s is %+v, want %+v", path, n, want)
			}
			s.fails("Make over a link", s.f.Make(s.ctx, path, &driver.Node{Kind: driver.Group}), fs.ErrExist, path)
			s.fails("Read through a link", s.f.Read(s.ctx, path, driver.Whole([]int{1}), numbers[int16](0)), nil, path)
		}
	})
	s.must(s.f.Move(s.ctx, "/g/dangling", "/moved"))
	s.must(s.f.Remove(s.ctx, "/g/soft"))
	s.twice(func() {
		s.wantList("/g", "external", "loop")
		s.wantData("/v", numbers[int16](1))
		if n := s.node("/moved"); n.Target != "/no/where" {
			s.Errorf("the moved link is %+v", n)
		}
	})
}

func testHardLinks(s *suite) {
	s.vector("/first", 1, 2)
	s.vector("/single", 3)
	s.must(s.f.Make(s.ctx, "/second", &driver.Node{Kind: driver.HardLink, Target: "/first"}))
	if n := s.node("/second"); !s.Exact && n.Kind == driver.SoftLink && n.Target == "/first" {
		return
	}
	s.wantData("/first", numbers[int16](1, 2))
	s.must(s.f.Resize(s.ctx, "/second", []int{3}))
	s.must(s.f.Write(s.ctx, "/second", driver.Whole([]int{3}), numbers[int16](4, 5, 6)))
	s.twice(func() {
		s.wantData("/first", numbers[int16](4, 5, 6))
		first, second, single := s.node("/first").ID, s.node("/second").ID, s.node("/single").ID
		if first == "" || first != second || single != "" {
			s.Errorf("the IDs are %q, %q and %q", first, second, single)
		}
	})
	s.must(s.f.Remove(s.ctx, "/first"))
	s.twice(func() { s.wantData("/second", numbers[int16](4, 5, 6)) })
}

func testMoveAndRemove(s *suite) {
	s.group("/from", textAttr("a", "b"))
	s.group("/from/inner")
	s.vector("/from/inner/v", 1, 2, 3, 4, 5)
	s.vector("/fromage", 6)
	s.group("/to")
	s.fails("Move onto a name in use", s.f.Move(s.ctx, "/from", "/to"), fs.ErrExist, "/to")
	s.fails("Move into itself", s.f.Move(s.ctx, "/from", "/from/inner/x"), nil, "/from")
	s.fails("Remove of the root", s.f.Remove(s.ctx, "/"), nil, "/")
	s.must(s.f.Move(s.ctx, "/from", "/to/here"))
	s.twice(func() {
		s.wantList("/", "fromage", "to")
		s.wantData("/to/here/inner/v", numbers[int16](1, 2, 3, 4, 5))
		if s.node("/to/here").Text("a") != "b" {
			s.Error("the attribute did not move")
		}
	})
	s.must(s.f.Remove(s.ctx, "/to/here"))
	s.group("/to/here")
	s.twice(func() {
		s.wantList("/to/here")
		s.wantData("/fromage", numbers[int16](6))
	})
}

func testAttrs(s *suite) {
	s.group("/g")
	s.vector("/v", 1)
	for _, path := range []string{"/", "/g", "/v"} {
		ref := driver.Attr{Name: "ref", Type: referenceType, Data: texts("/g")}
		s.must(s.f.SetAttrs(s.ctx, path, []driver.Attr{textAttr("a", "old"), textAttr("b", "old"), textAttr("c", "old"), ref}))
		before := s.node(path)
		list := driver.Attr{Name: "b", Type: textType, Shape: []int{2}, Data: texts("x", "y")}
		s.must(s.f.SetAttrs(s.ctx, path, []driver.Attr{textAttr("a", "new"), list}))
		list.Data.Strings[0] = "changed by the caller"
		s.must(s.f.RemoveAttr(s.ctx, path, "c"))
		if len(before.Attrs) != 4 || before.Text("a") != "old" || before.Text("c") != "old" {
			s.Errorf("a Node changed after it was returned: %+v", before)
		}
		other := driver.Attr{Name: "a", Type: dtype.Type{Kind: dtype.Other, Tag: "bit field"}}
		s.fails("writing an Other", s.f.SetAttrs(s.ctx, path, []driver.Attr{other}), nil, path)
		s.twice(func() {
			n := s.node(path)
			if len(n.Attrs) != 3 || n.Text("a") != "new" || !equal(n.Attr("b").Data, texts("x", "y")) ||
				n.Attr("ref").Type.Kind != dtype.Reference || !equal(n.Attr("ref").Data, texts("/g")) {
				s.Errorf("%s has the attributes %+v", path, n.Attrs)
			}
		})
	}
}

func testNullAndNamed(s *suite) {
	null := driver.Attr{Name: "null", Type: int16Type, Null: true}
	for path, want := range map[string]*driver.Node{
		"/attr":    {Kind: driver.Group, Attrs: []driver.Attr{null}},
		"/dataset": {Kind: driver.Dataset, Type: int16Type, Null: true},
		"/type":    {Kind: driver.NamedType, Type: int16Type, Attrs: []driver.Attr{textAttr("a", "b")}},
	} {
		if s.refused(s.f.Make(s.ctx, path, want)) {
			continue
		}
		s.twice(func() {
			n := s.node(path)
			if n.Kind != want.Kind || n.Null != want.Null || !n.Type.Equal(want.Type) || len(n.Shape) > 0 ||
				!slices.EqualFunc(n.Attrs, want.Attrs, func(a, b driver.Attr) bool { return a.Null == b.Null && equal(a.Data, b.Data) }) {
				s.Errorf("%s is %+v, want %+v", path, n, want)
			}
		})
	}
}
