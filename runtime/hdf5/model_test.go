package hdf5

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// thing is what a path holds, in the form in which safety.py describes it. A dataset
// has two columns, of int32 or of text. Two paths share a thing if they are hard links.
type thing struct {
	Kind   string // group, numbers, text, soft or external
	Attrs  map[string][]string
	Values []string
	Grows  bool
	// First is the first of its paths.
	First string
}

var int32Type = dtype.Type{Kind: dtype.Int, Size: 4}

func (o *thing) isDataset() bool { return o.Kind == "numbers" || o.Kind == "text" }

func (o *thing) data(values []string) (d driver.Data) {
	if o.Kind == "text" {
		return driver.Data{Strings: values}
	}
	for _, v := range values {
		n, _ := strconv.Atoi(v)
		d.Bytes = binary.LittleEndian.AppendUint32(d.Bytes, uint32(n))
	}
	return d
}

// modeller makes the same random changes to a file and to a model of it.
type modeller struct {
	*testing.T
	*rand.Rand
	file   driver.File
	things map[string]*thing
}

func (m *modeller) pick(suits func(string, *thing) bool) (string, *thing) {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(m.things)), func(p string) bool { return !suits(p, m.things[p]) })
	if len(paths) == 0 {
		return "", nil
	}
	p := paths[m.IntN(len(paths))]
	return p, m.things[p]
}

func (m *modeller) vacancy() string {
	parent, _ := m.pick(func(_ string, o *thing) bool { return o.Kind == "group" })
	return m.vacancyIn(parent)
}

func (m *modeller) vacancyIn(parent string) string {
	for {
		if p := path.Join(parent, fmt.Sprint("é", m.IntN(10_000))); m.things[p] == nil {
			return p
		}
	}
}

func (m *modeller) words(n int) []string {
	words := make([]string, n)
	for i := range words {
		words[i] = strconv.Itoa(m.IntN(1000))
	}
	return words
}

// amount is mostly small, and sometimes up to large.
func (m *modeller) amount(large int) int { return m.IntN([]int{4, 4, 20, large}[m.IntN(4)]) }

func (m *modeller) add(p string, o thing, n *driver.Node) *thing {
	must(m, m.file.Make(m.Context(), p, n))
	o.Attrs, o.Values, m.things[p] = map[string][]string{}, []string{}, &o
	return &o
}

func (m *modeller) addDataset() {
	n, o := &driver.Node{Kind: driver.Dataset, Type: int32Type, Shape: []int{m.amount(200), 2}}, thing{Kind: "numbers", Grows: m.IntN(4) > 0}
	if m.IntN(3) == 0 {
		n.Type, o.Kind = textType, "text"
	}
	if o.Grows {
		n.Storage = driver.Storage{
			MaxShape: []int{driver.Unlimited, 2}, Chunks: [][]int{nil, {1, 1}, {3, 1}, {7, 2}}[m.IntN(4)],
			Compression: []string{"", "", driver.Gzip}[m.IntN(3)], Shuffle: m.IntN(4) == 0, Checksum: o.Kind != "text" && m.IntN(4) == 0,
		}
	}
	m.add(m.vacancy(), o, n).resize(n.Shape[0])
}

func (o *thing) resize(rows int) {
	for len(o.Values) < 2*rows {
		o.Values = append(o.Values, map[string]string{"numbers": "0"}[o.Kind])
	}
	o.Values = o.Values[:2*rows]
}

func (m *modeller) write(p string, o *thing, from, rows int) {
	values := m.words(2 * rows)
	must(m, m.file.Write(m.Context(), p, driver.Box{Start: []int{from, 0}, Count: []int{rows, 2}}, o.data(values)))
	copy(o.Values[2*from:], values)
}

func (m *modeller) changeDataset() {
	p, o := m.pick(func(_ string, o *thing) bool { return o.isDataset() })
	if o == nil {
		return
	}
	rows, how := len(o.Values)/2, m.IntN(6)
	if !o.Grows || how == 0 {
		from := m.IntN(rows + 1)
		m.write(p, o, from, min(m.amount(200), rows-from))
		return
	}
	next := rows + m.amount(times(300, 300, 2500))
	if how == 1 || rows > 5000 {
		next = m.IntN(rows + 1)
	}
	must(m, m.file.Resize(m.Context(), p, []int{next, 2}))
	o.resize(next)
	if how > 2 && next > rows {
		m.write(p, o, rows, next-rows)
	}
}

func (m *modeller) changeAttr() {
	p, o := m.pick(func(_ string, o *thing) bool { return o.Kind == "group" || o.isDataset() })
	name := fmt.Sprint("a", m.IntN(12))
	if o.Attrs[name] != nil && m.IntN(2) == 0 {
		must(m, m.file.RemoveAttr(m.Context(), p, name))
		delete(o.Attrs, name)
		return
	}
	o.Attrs[name] = m.words(1 + m.amount(30))
	if m.IntN(30) == 0 { // which no message can hold
		o.Attrs[name] = m.words(4200)
	}
	must(m, m.file.SetAttrs(m.Context(), p, []driver.Attr{{Name: name, Type: textType, Shape: []int{len(o.Attrs[name])}, Data: driver.Data{Strings: o.Attrs[name]}}}))
}

func (m *modeller) remove(p string) {
	must(m, m.file.Remove(m.Context(), p))
	maps.DeleteFunc(m.things, func(other string, _ *thing) bool { return contract.Within(other, p) })
}

func (m *modeller) change() {
	from, o := m.pick(func(p string, o *thing) bool { return p != "/" && (o.Kind != "soft" || m.IntN(20) == 0) })
	switch to, how := m.vacancy(), m.IntN(24); {
	case how < 2 || o == nil:
		m.add(to, thing{Kind: "group"}, group)
	case how < 5:
		m.addDataset()
	case how == 5: // enough links for a tree of several levels
		for range m.amount(600) {
			m.add(m.vacancyIn(path.Dir(to)), thing{Kind: "soft"}, &driver.Node{Kind: driver.SoftLink, Target: "/far"})
		}
	case how == 6: // a run of neighbours, which empties whole nodes
		for _, p := range slices.Sorted(maps.Keys(m.things)) {
			if m.things[p].Kind == "soft" && path.Dir(p) == path.Dir(to) && (p < to) == (len(from)%2 == 0) {
				m.remove(p)
			}
		}
	case how == 7 && m.IntN(3) == 0:
		m.add(to, thing{Kind: "external"}, &driver.Node{Kind: driver.ExternalLink, Target: "/far", TargetFile: "away.h5"})
	case how == 8 && o.isDataset():
		must(m, m.file.Make(m.Context(), to, &driver.Node{Kind: driver.HardLink, Target: from}))
		m.things[to] = o
	case how == 9:
		m.remove(from)
	case how == 10 && !contract.Within(to, from):
		must(m, m.file.Move(m.Context(), from, to))
		for p, o := range maps.Clone(m.things) {
			if contract.Within(p, from) {
				delete(m.things, p)
				m.things[to+p[len(from):]] = o
			}
		}
	case how < 15:
		m.changeAttr()
	default:
		m.changeDataset()
	}
}

// compare checks what h5py has found, and what r reads.
func (m *modeller) compare(found map[string]*thing, r driver.Reader) {
	first, count := map[*thing]string{}, 0
	for _, p := range slices.Sorted(maps.Keys(m.things)) {
		want := m.things[p]
		first[want] = cmp.Or(first[want], p)
		want.First = first[want]
		if !reflect.DeepEqual(found[p], want) {
			m.Fatalf("h5py finds at %s\n%.500s, want\n%.500s", p, fmt.Sprint(found[p]), fmt.Sprint(want))
		}
	}
	visit(m, r, "/", func(p string, _ *driver.Node) bool {
		n, data, err := readAll(m.Context(), r, p)
		must(m, err)
		want, attrs := m.things[p], map[string][]string{}
		for _, a := range n.Attrs {
			attrs[a.Name] = a.Data.Strings
		}
		if want == nil || !reflect.DeepEqual(attrs, want.Attrs) || fmt.Sprint(data) != fmt.Sprint(want.data(want.Values)) {
			m.Fatalf("Go finds at %s %.500s, want %.500s", p, fmt.Sprint(attrs, data), fmt.Sprint(want))
		}
		count++
		return true
	})
	if len(found) != len(m.things) || count != len(m.things) {
		m.Fatalf("h5py finds %d paths and Go %d, want %d", len(found), count, len(m.things))
	}
}

// TestModelAgainstLibhdf5 has Go and h5py take turns to change a file at random.
func TestModelAgainstLibhdf5(t *testing.T) {
	if !hasPython() {
		t.Skip("h5py is not run in a short test, or on this system")
	}
	peers := []*python{startPython(t, "peers"), startPython(t, "plugins")}
	for seed := range times(0, 5, 10) {
		options, h5py := []string{"", "earliest", "latest", "userblock", "paged"}[seed%5], peers[seed%2]
		t.Run(fmt.Sprint(seed, options), func(t *testing.T) {
			m := &modeller{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 14))}
			name := filepath.Join(t.TempDir(), "model.h5")
			if options == "" {
				finish(t, start(t, File(name).Create))
			} else {
				must(t, h5py.call(nil, "create", name, options))
			}
			for turn := range times(0, 3, 6) {
				if turn > 0 || options != "" {
					must(t, h5py.call(nil, "edit", name, seed*100+turn))
				}
				m.things = nil
				must(t, h5py.call(&m.things, "describe", name))
				for p, o := range m.things {
					m.things[p] = m.things[o.First]
				}
				m.file = start(t, File(name).Update)
				for save := range 4 {
					for range 1 + m.amount(60) {
						m.change()
					}
					must(t, m.file.Flush(t.Context()))
					var found map[string]*thing
					must(t, h5py.call(&found, "describe", name))
					r := m.file
					if save%2 == 1 {
						r = start(t, File(name).Open)
					}
					m.compare(found, r)
					if r != m.file {
						must(t, r.Close())
					}
				}
				m.change() // which is never saved
				must(t, m.file.Close())
			}
			for _, h5dump := range h5dumps(t) {
				out, err := exec.CommandContext(t.Context(), h5dump, name).CombinedOutput()
				if _, rest, failed := strings.Cut(string(out), "h5dump error"); failed || err != nil && !strings.Contains(string(out), "EXTERNAL_LINK") {
					t.Errorf("%s: %v: %.500s", h5dump, err, rest)
				}
			}
		})
	}
}

// h5dumps returns that of HDF5 1.14, and the system's if it has one.
func h5dumps(t *testing.T) []string {
	all := []string{testenv.Tool(t, "hdf5", "h5dump")}
	if system, err := exec.LookPath("h5dump"); err == nil {
		all = append(all, system)
	}
	return all
}
