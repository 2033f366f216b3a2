package save

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// unsavedRows has the path of each array with appended rows that no flush has stored.
type unsavedRows map[*array.Store]string

// unsavedRows finds them in memory, so that it needs no plan that is valid.
func (f *File) unsavedRows() unsavedRows {
	w := rowFinder{file: f.File, rows: unsavedRows{}, seen: map[*graph.State]bool{}}
	used := f.Used()
	for _, l := range used {
		w.array(l.Store, l.Entry.Path())
		w.seen[l.State] = true
	}
	for _, l := range used {
		if l.Object != nil {
			w.object(l.Object, l.Record, l.Entry.Path())
		}
	}
	return w.rows
}

// rowFinder walks what has been given to the objects of a file since its last save.
type rowFinder struct {
	file *graph.File
	rows unsavedRows
	seen map[*graph.State]bool
}

func (w rowFinder) array(s *array.Store, path string) {
	if s == nil || w.rows[s] != "" || s.Appended() == 0 {
		return
	}
	// Another file that is being written saves its own.
	if owner := ownerOf(s); owner == nil || owner == w.file || owner.CanChange() != nil {
		w.rows[s] = path
	}
}

func (w rowFinder) object(o graph.Object, last graph.Record, path string) {
	values, changed := new(graph.Writer).Capture(o, last)
	for i, field := range graph.BindingOf(o.HDMFType()).Fields {
		if changed == nil || !changed[i] {
			continue
		}
		at := strings.TrimSuffix(filetree.Join(path, field.Path), "/.")
		w.array(values[i].Store(), at)
		w.member(values[i].Object(), at)
		_, entries := values[i].Set().Snapshot()
		for name, c := range entries {
			group, _ := filetree.Split(at)
			w.member(c.Object, filetree.Join(group, name))
		}
	}
	for member, v := range graph.StateOf(o).UnsavedMembers() {
		w.array(v.Store(), filetree.Join(path, member))
	}
}

// member looks into an object, which may be nil, unless that has been done.
func (w rowFinder) member(o graph.Object, path string) {
	if o == nil || w.seen[graph.StateOf(o)] {
		return
	}
	s, t := graph.StateOf(o), graph.TypeToWrite(o)
	w.seen[s] = true
	w.object(s.As(t), graph.BindingOf(t).Empty, path)
}

// report returns an error that names the rows as lost, or nil if there are none.
func (rows unsavedRows) report() error {
	var lines []string
	for s, path := range rows {
		lines = append(lines, fmt.Sprintf("%s: the last %d appended rows were not stored", path, s.Appended()))
	}
	if lines == nil {
		return nil
	}
	slices.Sort(lines)
	return errors.New(strings.Join(lines, "\n"))
}
