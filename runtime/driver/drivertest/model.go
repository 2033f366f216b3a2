package drivertest

import (
	"context"
	"flag"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// entry is what the model expects of a group, or of a dataset of rank 2.
type entry struct {
	attrs map[string]string
	typ   dtype.Type
	shape []int // nil for a group
	fill  byte
	cells map[[2]int]byte
}

// values returns the elements that stand for the model's cell values.
func (e *entry) values(cells []byte) driver.Data {
	var d driver.Data
	for _, c := range cells {
		switch {
		case e.typ.Plain():
			d.Bytes = append(d.Bytes, c, c/2)
		case c == 0:
			d.Strings = append(d.Strings, "")
		default:
			d.Strings = append(d.Strings, strconv.Itoa(int(c)))
		}
	}
	return d
}

func positions(box driver.Box) (all [][2]int) {
	for i := range box.Len() {
		all = append(all, [2]int{box.Start[0] + i/box.Count[1], box.Start[1] + i%box.Count[1]})
	}
	return all
}

type model map[string]*entry

func (m model) clone() model {
	twin := model{}
	for p, e := range m {
		twin[p] = &entry{maps.Clone(e.attrs), e.typ, e.shape, e.fill, maps.Clone(e.cells)}
	}
	return twin
}

// machine applies random operations to a file and to a model of it.
type machine struct {
	*suite
	now, flushed model
}

func testModel(s *suite) {
	if seed := flag.Lookup("rapid.seed"); seed != nil && seed.Value.String() == "0" {
		s.must(seed.Value.Set("1"))
		defer func() { s.must(seed.Value.Set("0")) }()
	}
	s.must(s.f.Close())
	rapid.Check(s.T, func(t *rapid.T) {
		m := &machine{suite: s, now: model{"/": {attrs: map[string]string{}}}}
		m.open(t, s.loc.Create)
		defer func() { check(t, m.f.Close()) }()
		m.addDataset(t)
		t.Repeat(map[string]func(*rapid.T){
			"group": m.addGroup, "dataset": m.addDataset, "attr": m.setAttr, "move": m.move, "remove": m.remove,
			"write": m.write, "write more": m.write, "resize": m.resize, "read": m.readPart,
			"flush": m.flush, "reopen": m.restart,
		})
		m.flush(t)
		m.restart(t)
	})
}

func check(t *rapid.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *machine) open(t *rapid.T, open func(context.Context) (driver.File, error)) {
	f, err := open(m.ctx)
	check(t, err)
	m.f = f
}

func (m *machine) pick(t *rapid.T, suits func(string, *entry) bool) (string, *entry) {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(m.now)), func(p string) bool { return !suits(p, m.now[p]) })
	if len(paths) == 0 {
		t.Skip("no object suits")
	}
	p := rapid.SampledFrom(paths).Draw(t, "path")
	return p, m.now[p]
}

func anyObject(string, *entry) bool     { return true }
func notRoot(p string, _ *entry) bool   { return p != "/" }
func isGroup(_ string, e *entry) bool   { return e.shape == nil }
func isDataset(_ string, e *entry) bool { return e.shape != nil }
func within(p, dir string) bool         { return strings.HasPrefix(p+"/", dir+"/") }
func drawName(t *rapid.T) string {
	return rapid.SampledFrom([]string{"a", "ab", "b", "c"}).Draw(t, "name")
}
func drawPair(t *rapid.T, low int) []int {
	return rapid.SliceOfN(rapid.IntRange(low, 9), 2, 2).Draw(t, "pair")
}

func drawBox(t *rapid.T, shape []int) driver.Box {
	box := driver.Whole(slices.Clone(shape))
	for i, n := range shape {
		box.Start[i] = rapid.IntRange(0, n).Draw(t, "start")
		box.Count[i] = n - box.Start[i] - rapid.IntRange(0, n-box.Start[i]).Draw(t, "margin")
	}
	return box
}

func (m *machine) vacancy(t *rapid.T) string {
	parent, _ := m.pick(t, isGroup)
	p := path.Join(parent, drawName(t))
	if m.now[p] != nil {
		t.Skip("the name is in use")
	}
	return p
}

func (m *machine) addGroup(t *rapid.T) {
	p := m.vacancy(t)
	check(t, m.f.Make(m.ctx, p, &driver.Node{Kind: driver.Group}))
	m.now[p] = &entry{attrs: map[string]string{}}
}

func (m *machine) addDataset(t *rapid.T) {
	p := m.vacancy(t)
	e := &entry{attrs: map[string]string{}, cells: map[[2]int]byte{}, shape: drawPair(t, 0)}
	e.typ = rapid.SampledFrom([]dtype.Type{int16Type, int16Type, textType}).Draw(t, "type")
	storage := driver.Storage{
		Chunks: drawPair(t, 2), MaxShape: []int{driver.Unlimited, driver.Unlimited},
		Compression: rapid.SampledFrom([]string{driver.Gzip, driver.NoCompression}).Draw(t, "compression"),
	}
	if e.typ.Plain() {
		e.fill = rapid.ByteMax(3).Draw(t, "fill")
		storage.Fill, storage.Shuffle = e.values([]byte{e.fill}).Bytes, rapid.Bool().Draw(t, "shuffle")
	}
	check(t, m.f.Make(m.ctx, p, &driver.Node{Kind: driver.Dataset, Type: e.typ, Shape: e.shape, Storage: storage}))
	m.now[p] = e
}

func (m *machine) setAttr(t *rapid.T) {
	p, e := m.pick(t, anyObject)
	name := drawName(t)
	if _, ok := e.attrs[name]; ok && rapid.Bool().Draw(t, "remove") {
		check(t, m.f.RemoveAttr(m.ctx, p, name))
		delete(e.attrs, name)
		return
	}
	e.attrs[name] = strings.Repeat("é", rapid.IntRange(0, 300).Draw(t, "length"))
	check(t, m.f.SetAttrs(m.ctx, p, []driver.Attr{textAttr(name, e.attrs[name])}))
}

func (m *machine) move(t *rapid.T) {
	from, _ := m.pick(t, notRoot)
	to := m.vacancy(t)
	if within(to, from) {
		t.Skip("a group cannot hold itself")
	}
	check(t, m.f.Move(m.ctx, from, to))
	for p, e := range maps.Clone(m.now) {
		if within(p, from) {
			delete(m.now, p)
			m.now[to+p[len(from):]] = e
		}
	}
}

func (m *machine) remove(t *rapid.T) {
	dir, _ := m.pick(t, notRoot)
	check(t, m.f.Remove(m.ctx, dir))
	maps.DeleteFunc(m.now, func(p string, _ *entry) bool { return within(p, dir) })
}

func (m *machine) write(t *rapid.T) {
	p, e := m.pick(t, isDataset)
	box, next := drawBox(t, e.shape), rapid.Byte().Draw(t, "first")
	var cells []byte
	for _, at := range positions(box) {
		e.cells[at], cells = next, append(cells, next)
		next++
	}
	src := e.values(cells)
	check(t, m.f.Write(m.ctx, p, box, src))
	clear(src.Bytes)
	clear(src.Strings)
}

func (m *machine) resize(t *rapid.T) {
	p, e := m.pick(t, isDataset)
	e.shape = drawPair(t, 0)
	check(t, m.f.Resize(m.ctx, p, e.shape))
	maps.DeleteFunc(e.cells, func(at [2]int, _ byte) bool { return at[0] >= e.shape[0] || at[1] >= e.shape[1] })
}

func (m *machine) readPart(t *rapid.T) {
	p, e := m.pick(t, isDataset)
	m.compare(t, p, drawBox(t, e.shape))
}

func (m *machine) compare(t *rapid.T, p string, box driver.Box) {
	e := m.now[p]
	var cells []byte
	for _, at := range positions(box) {
		c, ok := e.cells[at]
		if !ok {
			c = e.fill
		}
		cells = append(cells, c)
	}
	got := e.values(slices.Repeat([]byte{255}, len(cells)))
	check(t, m.f.Read(m.ctx, p, box, got))
	if want := e.values(cells); !equal(got, want) {
		t.Fatalf("%v of %s is %s, want %s", box, p, show(got), show(want))
	}
}

func (m *machine) flush(t *rapid.T) {
	check(t, m.f.Flush(m.ctx))
	m.flushed = m.now.clone()
}

// restart closes the file, opens it again and compares all of it.
func (m *machine) restart(t *rapid.T) {
	if !m.RollsBack || m.flushed == nil || rapid.Bool().Draw(t, "flush") {
		m.flush(t)
	}
	check(t, m.f.Close())
	m.open(t, m.loc.Update)
	m.now = m.flushed.clone()
	members := map[string][]string{}
	for _, p := range slices.Sorted(maps.Keys(m.now))[1:] {
		members[path.Dir(p)] = append(members[path.Dir(p)], path.Base(p))
	}
	for p, e := range m.now {
		n, err := m.f.Node(m.ctx, p)
		check(t, err)
		attrs := map[string]string{}
		for _, a := range n.Attrs {
			attrs[a.Name] = n.Text(a.Name)
		}
		if !maps.Equal(attrs, e.attrs) || !slices.Equal(n.Shape, e.shape) {
			t.Fatalf("%s has shape %v and %q, want %v and %q", p, n.Shape, attrs, e.shape, e.attrs)
		}
		if e.shape != nil {
			m.compare(t, p, driver.Whole(e.shape))
			continue
		}
		names, err := m.f.List(m.ctx, p)
		check(t, err)
		if !slices.Equal(names, members[p]) {
			t.Fatalf("%s lists %q, want %q", p, names, members[p])
		}
	}
}
