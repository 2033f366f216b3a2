package drivertest

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// eachSample calls write for every sample in every shape, and then checks each
// one that was taken, before and after reopening.
func (s *suite) eachSample(write func(path string, c sample, shape []int) bool, check func(path string, c sample, shape []int)) {
	s.group("/target")
	s.must(s.f.Make(s.ctx, "/grid", &driver.Node{Kind: driver.Dataset, Type: int16Type, Shape: []int{4, 5}}))
	var checks []func()
	for _, c := range samples() {
		for i, shape := range [][]int{{4}, nil, {0}, {2, 2}, {1}} {
			c, path := c, fmt.Sprintf("/%s-%d", c.name, i)
			c.data = c.data.Slice(c.typ, 0, driver.Whole(shape).Len())
			if write(path, c, shape) {
				checks = append(checks, func() { check(path, c, shape) })
			}
		}
	}
	s.twice(func() {
		for _, check := range checks {
			check()
		}
	})
}

func testDatasetTypes(s *suite) {
	s.eachSample(func(path string, c sample, shape []int) bool {
		err := s.f.Make(s.ctx, path, &driver.Node{Kind: driver.Dataset, Type: c.typ, Shape: shape})
		if err == nil {
			err = s.f.Write(s.ctx, path, driver.Whole(shape), c.data)
		}
		if c.dataset {
			s.must(err)
		}
		return !s.refused(err)
	}, func(path string, c sample, shape []int) {
		n, got := s.node(path), s.read(path)
		if n.Kind != driver.Dataset || !slices.Equal(n.Shape, shape) || !s.same(n.Type, got, c.typ, c.data) {
			s.Errorf("%s is %s %v %s, want %s %v %s", path, n.Type, n.Shape, show(got), c.typ, shape, show(c.data))
		}
	})
}

func testAttrTypes(s *suite) {
	s.eachSample(func(path string, c sample, shape []int) bool {
		attr := driver.Attr{Name: "a", Type: c.typ, Shape: shape, Data: c.data}
		err := s.f.Make(s.ctx, path, &driver.Node{Kind: driver.Group, Attrs: []driver.Attr{attr}})
		if c.attr {
			s.must(err)
		}
		return !s.refused(err) && (s.Exact || c.attr)
	}, func(path string, c sample, shape []int) {
		a := s.node(path).Attr("a")
		typeless := !s.Exact && slices.Contains(shape, 0)
		if a == nil || !slices.Equal(a.Shape, shape) || !typeless && !s.same(a.Type, a.Data, c.typ, c.data) {
			s.Errorf("%s has %+v, want %s %v %s", path, a, c.typ, shape, show(c.data))
		}
	})
}

func testStorage(s *suite) {
	shape := []int{50, 7}
	for i, want := range []driver.Storage{
		{Compression: driver.NoCompression},
		{Compression: driver.NoCompression, Fill: []byte{9, 1}},
		{Compression: driver.NoCompression, Chunks: []int{8, 3}, Fill: []byte{9, 1}},
		{Compression: driver.Gzip, Level: 7, Chunks: []int{16, 7}, Shuffle: true},
		{Compression: driver.Gzip, Level: 1, Checksum: true},
		{Compression: driver.NoCompression, MaxShape: []int{driver.Unlimited, 9}},
	} {
		path := fmt.Sprint("/d", i)
		if s.refused(s.f.Make(s.ctx, path, &driver.Node{Kind: driver.Dataset, Type: int16Type, Shape: shape, Storage: want})) {
			continue
		}
		data := pattern(50 * 7 * 2)
		s.must(s.f.Write(s.ctx, path, driver.Whole([]int{20, 7}), data.Slice(int16Type, 0, 20*7)))
		for at := 20 * 7 * 2; at < len(data.Bytes); at += 2 {
			copy(data.Bytes[at:at+2], append(slices.Clone(want.Fill), 0, 0))
		}
		s.twice(func() {
			s.wantData(path, data)
			got := s.node(path).Storage
			if got.Compression != want.Compression || got.Level != want.Level || !slices.Equal(got.Fill, want.Fill) ||
				want.Chunks != nil && !slices.Equal(got.Chunks, want.Chunks) || got.Shuffle != want.Shuffle ||
				got.Checksum != want.Checksum || s.Exact && !slices.Equal(got.MaxShape, want.MaxShape) {
				s.Errorf("%s is stored as %+v, want %+v", path, got, want)
			}
			if sizer, ok := s.f.(driver.Sizer); ok {
				if size, err := sizer.StoredSize(s.ctx, path); err != nil || size <= 0 {
					s.Errorf("%s takes %d bytes (%v)", path, size, err)
				}
			}
		})
	}
}

func testBadArguments(s *suite) {
	s.vector("/vector", 1, 2, 3)
	s.group("/group")
	for _, box := range []driver.Box{
		{Start: []int{2}, Count: []int{2}}, {Start: []int{-1}, Count: []int{2}},
		{Start: []int{0, 0}, Count: []int{2, 1}}, {Start: []int{0}, Count: []int{3}}, {},
	} {
		s.fails(fmt.Sprint("Read of ", box), s.f.Read(s.ctx, "/vector", box, numbers[int16](0, 0)), nil, "/vector")
		s.fails(fmt.Sprint("Write of ", box), s.f.Write(s.ctx, "/vector", box, numbers[int16](0, 0)), nil, "/vector")
	}
	s.fails("Resize to another rank", s.f.Resize(s.ctx, "/vector", []int{3, 1}), nil, "/vector")
	s.fails("Resize below zero", s.f.Resize(s.ctx, "/vector", []int{-1}), nil, "/vector")
	s.fails("Read of a group", s.f.Read(s.ctx, "/group", driver.Box{}, numbers[int16](0)), nil, "/group")
	_, err := s.f.List(s.ctx, "/vector")
	s.fails("List of a dataset", err, nil, "/vector")

	short := driver.Attr{Name: "a", Type: int16Type, Shape: []int{3}, Data: numbers[int16](1)}
	for what, n := range map[string]*driver.Node{
		"no kind":          {},
		"no type":          {Kind: driver.Dataset},
		"a negative shape": {Kind: driver.Dataset, Type: int16Type, Shape: []int{-1}},
		"too many values":  {Kind: driver.Dataset, Type: int16Type, Shape: []int{1 << 30, 1 << 30, 1 << 30}},
		"empty chunks":     {Kind: driver.Dataset, Type: int16Type, Shape: []int{1}, Storage: driver.Storage{Chunks: []int{0}}},
		"a short value":    {Kind: driver.Group, Attrs: []driver.Attr{short}},
	} {
		s.fails("Make with "+what, s.f.Make(s.ctx, "/bad", n), nil, "/bad")
		_, err := s.f.Node(s.ctx, "/bad")
		s.fails("Node after Make with "+what, err, fs.ErrNotExist, "/bad")
	}
	s.twice(func() { s.wantData("/vector", numbers[int16](1, 2, 3)) })
}

func testHuge(s *suite) {
	s.must(s.f.Make(s.ctx, "/huge", &driver.Node{
		Kind: driver.Dataset, Type: int16Type, Shape: []int{1 << 25, 1 << 20},
		Storage: driver.Storage{Chunks: []int{64, 64}, Fill: []byte{7, 0}},
	}))
	s.twice(func() {
		got := numbers[int16](0, 0)
		s.must(s.f.Read(s.ctx, "/huge", driver.Box{Start: []int{1 << 24, 63}, Count: []int{1, 2}}, got))
		if !equal(got, numbers[int16](7, 7)) {
			s.Errorf("unwritten elements are %v", got.Bytes)
		}
	})
}

// testConcurrent has each goroutine grow a dataset of its own, and fill its
// column of one whose chunks they all share.
func testConcurrent(s *suite) {
	const workers, rows = 6, 20
	s.must(s.f.Make(s.ctx, "/shared", &driver.Node{
		Kind: driver.Dataset, Type: int16Type, Shape: []int{rows, workers},
		Storage: driver.Storage{Chunks: []int{8, 4}, Compression: driver.Gzip},
	}))
	work := func(w int) error {
		path := fmt.Sprint("/own", w)
		err := s.f.Make(s.ctx, path, &driver.Node{
			Kind: driver.Dataset, Type: int16Type, Shape: []int{0},
			Storage: driver.Storage{Chunks: []int{3}, MaxShape: []int{driver.Unlimited}},
		})
		for row := 0; row < rows && err == nil; row++ {
			value, got := numbers(int16(row*workers+w)), numbers[int16](-1)
			last := driver.Box{Start: []int{row}, Count: []int{1}}
			err = errors.Join(
				s.f.Resize(s.ctx, path, []int{row + 1}), s.f.Write(s.ctx, path, last, value),
				s.f.Write(s.ctx, "/shared", driver.Box{Start: []int{row, w}, Count: []int{1, 1}}, value),
				s.f.SetAttrs(s.ctx, "/shared", []driver.Attr{textAttr(path[1:], path)}),
				s.f.Read(s.ctx, path, last, got))
			if err == nil && !equal(got, value) {
				err = fmt.Errorf("%s: row %d is %v", path, row, got.Bytes)
			}
			if err == nil && row == 2*w {
				err = s.f.Flush(s.ctx)
			}
		}
		return err
	}
	var wg sync.WaitGroup
	errs := make([]error, workers)
	for w := range workers {
		wg.Go(func() { errs[w] = work(w) })
	}
	wg.Wait()
	s.must(errors.Join(errs...))
	want := make([]int16, rows*workers)
	for i := range want {
		want[i] = int16(i)
	}
	s.twice(func() {
		s.wantData("/shared", numbers(want...))
		if n := len(s.node("/shared").Attrs); n != workers {
			s.Errorf("%d of %d attributes are left", n, workers)
		}
	})
}

func testCopy(s *suite) {
	shape, data := []int{30, 5}, pattern(30*5*2)
	s.must(s.f.Make(s.ctx, "/source", &driver.Node{
		Kind: driver.Dataset, Type: int16Type, Shape: shape,
		Storage: driver.Storage{Chunks: []int{8, 3}, Compression: driver.Gzip, Shuffle: true},
	}))
	s.must(s.f.Write(s.ctx, "/source", driver.Whole(shape), data))
	src, n := s.f, s.node("/source")
	s.loc = s.New(s.T)
	s.f = s.start(s.loc.Create)
	s.must(s.f.Make(s.ctx, "/copy", n))
	copier, ok := s.f.(driver.Copier)
	if !ok {
		s.Skip("the backend is no Copier")
	}
	var total int64
	if s.refused(copier.CopyContents(s.ctx, "/copy", src, "/source", func(n int64) { total += n })) {
		return
	}
	if total != int64(len(data.Bytes)) {
		s.Errorf("progress came to %d bytes, want %d", total, len(data.Bytes))
	}
	s.twice(func() { s.wantData("/copy", data) })
}
