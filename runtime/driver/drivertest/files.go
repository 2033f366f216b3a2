package drivertest

import (
	"context"
	"io/fs"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

func testCreate(s *suite) {
	if n := s.node("/"); n.Kind != driver.Group || len(n.Attrs) > 0 {
		s.Errorf("the new root is %+v", n)
	}
	s.wantList("/")
	s.vector("/a", 1)
	s.must(s.f.Close())
	_, err := s.loc.Open(s.ctx)
	s.fails("Open of a file that was never flushed", err, fs.ErrNotExist, "")
	_, err = s.loc.Update(s.ctx)
	s.fails("Update of a file that was never flushed", err, fs.ErrNotExist, "")
}

func testReplace(s *suite) {
	s.vector("/old", 1, 2)
	s.must(s.f.Flush(s.ctx))
	s.must(s.f.Close())

	s.f = s.start(s.loc.Create)
	s.wantList("/")
	s.vector("/abandoned", 3)
	s.must(s.f.Close())
	s.f = s.start(s.loc.Open)
	s.wantList("/", "old")

	// The old file can be read while its successor is written.
	old := s.f
	s.f = s.start(s.loc.Create)
	s.vector("/new", 4)
	next := s.f
	s.f = old
	s.wantData("/old", numbers[int16](1, 2))
	s.f = next
	s.must(s.f.Flush(s.ctx))
	s.must(old.Close())
	s.vector("/later", 5)
	s.reopen(s.loc.Open)
	s.wantList("/", "later", "new")
}

func testRollBack(s *suite) {
	if !s.RollsBack {
		s.Skip("the backend changes files in place")
	}
	s.group("/g", textAttr("a", "kept"))
	s.vector("/v", 1, 2, 3)
	s.vector("/doomed", 9)
	s.must(s.f.Flush(s.ctx))
	for range 2 { // as created, then as updated
		s.must(s.f.SetAttrs(s.ctx, "/g", []driver.Attr{textAttr("a", "lost")}))
		s.must(s.f.Resize(s.ctx, "/v", []int{6}))
		s.must(s.f.Write(s.ctx, "/v", driver.Whole([]int{6}), numbers[int16](6, 5, 4, 3, 2, 1)))
		s.must(s.f.Remove(s.ctx, "/doomed"))
		s.vector("/g/new", 7, 7, 7, 7, 7)
		s.must(s.f.Close())
		s.f = s.start(s.loc.Update)
		s.wantList("/g")
		s.wantData("/v", numbers[int16](1, 2, 3))
		s.wantData("/doomed", numbers[int16](9))
		if got := s.node("/g").Text("a"); got != "kept" {
			s.Errorf("the attribute is %q", got)
		}
	}
}

// reads calls each method of Reader on path, a vector of one element.
func reads(ctx context.Context, f driver.File, path string) map[string]error {
	_, nodeErr := f.Node(ctx, path)
	_, listErr := f.List(ctx, path)
	return map[string]error{
		"Node": nodeErr, "List": listErr,
		"Read": f.Read(ctx, path, driver.Whole([]int{1}), numbers[int16](0)),
	}
}

// changes calls each method that changes path, a vector of one element.
func changes(ctx context.Context, f driver.File, path string) map[string]error {
	return map[string]error{
		"SetAttrs":   f.SetAttrs(ctx, path, []driver.Attr{textAttr("a", "b")}),
		"RemoveAttr": f.RemoveAttr(ctx, path, "a"),
		"Write":      f.Write(ctx, path, driver.Whole([]int{1}), numbers[int16](0)),
		"Resize":     f.Resize(ctx, path, []int{2}),
		"Move":       f.Move(ctx, path, "/moved"),
		"Remove":     f.Remove(ctx, path),
	}
}

func (s *suite) allFail(results map[string]error, want error, path string) {
	s.Helper()
	for method, err := range results {
		s.fails(method, err, want, path)
	}
}

func testReadOnly(s *suite) {
	s.vector("/vector", 1)
	s.reopen(s.loc.Open)
	s.allFail(changes(s.ctx, s.f, "/vector"), fs.ErrPermission, "/vector")
	s.fails("Make", s.f.Make(s.ctx, "/group", &driver.Node{Kind: driver.Group}), fs.ErrPermission, "/group")
	s.wantData("/vector", numbers[int16](1))
}

func testClosed(s *suite) {
	s.vector("/vector", 1)
	s.must(s.f.Flush(s.ctx))
	s.must(s.f.Close())
	s.allFail(reads(s.ctx, s.f, "/vector"), fs.ErrClosed, "/vector")
	s.allFail(changes(s.ctx, s.f, "/vector"), fs.ErrClosed, "/vector")
	s.fails("Make", s.f.Make(s.ctx, "/group", &driver.Node{Kind: driver.Group}), fs.ErrClosed, "/group")
	s.fails("Flush", s.f.Flush(s.ctx), fs.ErrClosed, "")
}

func testCancelled(s *suite) {
	s.vector("/vector", 1)
	ctx, cancel := context.WithCancel(s.ctx)
	cancel()
	s.allFail(reads(ctx, s.f, "/vector"), context.Canceled, "")
	s.allFail(changes(ctx, s.f, "/vector"), context.Canceled, "")
	s.fails("Make", s.f.Make(ctx, "/group", &driver.Node{Kind: driver.Group}), context.Canceled, "")
	s.fails("Flush", s.f.Flush(ctx), context.Canceled, "")
	s.twice(func() {
		s.wantList("/", "vector")
		s.wantData("/vector", numbers[int16](1))
	})
	_, err := s.loc.Open(ctx)
	s.fails("Open", err, context.Canceled, "")
}

func testMissing(s *suite) {
	s.vector("/vector", 1)
	for _, path := range []string{"/absent", "/absent/deep/down", "/vector/inside"} {
		s.allFail(reads(s.ctx, s.f, path), fs.ErrNotExist, path)
		s.allFail(changes(s.ctx, s.f, path), fs.ErrNotExist, path)
	}
	s.fails("RemoveAttr", s.f.RemoveAttr(s.ctx, "/vector", "absent"), fs.ErrNotExist, "/vector")
}
