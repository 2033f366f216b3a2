package save

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// salvage is what a job knows when it stores appended rows after the last save of
// a file has failed. Nothing stored is changed or removed then, since that may
// have been one half of a move. If rows may depend on new objects, the valid ones
// are added. Rows that have no valid place go to a group of their own.
type salvage struct {
	// additions is set while new objects and arrays may be added.
	additions bool
	// leftOut has the paths of those that have failed, and plain the arrays that
	// are stored without the user's choices.
	leftOut map[string]bool
	plain   map[*array.Store]bool
	// rows are the arrays that have rows to store. aside has the ones that get no
	// place, by their path in asideGroup.
	rows       unsavedRows
	aside      map[string]graph.Value
	asideGroup string
}

// errRetry says that the job has learned what to do differently.
var errRetry = errors.New("try again")

// unsavedRows has the path of each array with appended rows that no flush has stored.
type unsavedRows map[*array.Store]string

// unsavedRows returns those of the file's arrays, and of the ones that j has met.
func (f *File) unsavedRows(j *job) unsavedRows {
	rows := unsavedRows{}
	for _, d := range j.arrays {
		rows[d.store] = d.where()
	}
	for _, l := range f.Used() {
		if l.Store != nil {
			rows[l.Store] = l.Entry.Path()
		}
	}
	maps.DeleteFunc(rows, func(s *array.Store, _ string) bool { return s.Snapshot().Appended == 0 })
	return rows
}

// report returns an error that names the rows as lost, or nil if there are none.
func (rows unsavedRows) report() error {
	var lines []string
	for s, path := range rows {
		lines = append(lines, fmt.Sprintf("%s: the last %d appended rows were not stored", path, s.Snapshot().Appended))
	}
	if lines == nil {
		return nil
	}
	slices.Sort(lines)
	return errors.New(strings.Join(lines, "\n"))
}

// salvage stores the appended rows that the job failed has not, and returns an
// error that says what became of them.
func (f *File) salvage(failed *job) error {
	s := &salvage{leftOut: map[string]bool{}, plain: map[*array.Store]bool{}, rows: f.unsavedRows(failed), aside: map[string]graph.Value{}}
	for store := range s.rows {
		c := store.Snapshot()
		dataset, _ := c.Source.(graph.Dataset)
		s.additions = s.additions || fileOf(dataset.Entry) != f.File || c.Type.Contains(dtype.Reference)
	}
	for _, l := range f.Used() {
		if l.Store != nil && l.Store.Snapshot().Style != nil {
			l.Store.Edit(func(c *array.Contents) { c.Style = nil })
		}
	}
	for {
		j := f.job(failed.ctx)
		j.salvage, j.Strict = s, false
		err := f.save(j)
		j.end()
		switch {
		case err == nil:
			return s.report()
		case !errors.Is(err, errRetry) && (f.CanChange() != nil || !s.blame(j.failed, true)):
			return errors.Join(fmt.Errorf("nothing since the last Save was stored: %w", err), s.rows.report())
		}
	}
}

func (s *salvage) report() error {
	lines := []string{"of the changes since the last Save, only appended rows, and valid new objects, were stored"}
	for _, path := range slices.Sorted(maps.Keys(s.aside)) {
		lines = append(lines, fmt.Sprintf("%s: it could not be stored there, and is in /%s", s.rows[s.aside[path].Store()], schema.Unescape(path)))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// keepRowsOnly takes back the changes to the fields of a stored object, but for
// rows, additions, and a table's lists of its members.
func (s *salvage) keepRowsOnly(o *objectDraft, b *graph.Binding, stored graph.Loaded) {
	o.members = nil
	for i, changed := range o.changed {
		field, last := b.Fields[i], stored.Record[i].Held
		_, unread := stored.Unread[field]
		isMember := (field.IsArray() || field.Form == graph.One || field.Form == graph.Many) && !strings.Contains(field.Path, "@")
		isList := field.Path == "@colnames" || field.Path == "@categories"
		grown := (field.IsArray() || field.Form == graph.Many) && last == o.values[i].Held
		if changed && !grown && !(s.additions && !unread && (isMember && last == nil || isList)) {
			o.values[i], o.changed[i] = stored.Record[i], false
		}
	}
}

// leaveOut takes the additions that have failed out of a group. If that is a
// stored table, its lists then name the members that it has.
func (s *salvage) leaveOut(group *draft) {
	for i, e := range group.edges {
		if s.leftOut[filetree.Join(group.where(), e.name)] {
			group.edges[i].draft = nil
		}
	}
	for _, list := range []string{"colnames", "categories"} {
		a := group.node.Attr(list)
		if a == nil || group.entry == nil || group.entry.Node().Attr(list) == nil {
			continue
		}
		stored := *group.entry.Node().Attr(list)
		names := slices.Clone(stored.Data.Strings)
		for _, name := range a.Data.Strings {
			if group.child(name) != nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		*a = stored
		if len(names) > len(stored.Data.Strings) {
			*a = driver.Attr{Name: list, Type: textType, Shape: []int{len(names)}, Data: driver.Data{Strings: names}}
		}
	}
}

// judge returns errRetry if the findings of a plan, or rows that it lacks, call for
// another. What no addition is to blame for is the rows' own fault, and they are
// stored all the same.
func (s *salvage) judge(p *plan, found check.Findings) error {
	retry := false
	for _, f := range found {
		path := f.Path
		for p.byPath[path] == nil {
			path, _ = filetree.Split(path)
		}
		retry = s.blame(p.byPath[path], false) || retry
	}
	if retry {
		return errRetry
	}
	placed := map[*array.Store]bool{}
	for _, d := range p.drafts {
		placed[d.store] = true
	}
	for store, path := range s.rows {
		if !placed[store] && !slices.ContainsFunc(slices.Collect(maps.Values(s.aside)), func(v graph.Value) bool { return v.Store() == store }) {
			s.setAside(p, store, path)
			retry = true
		} else if !placed[store] {
			return fmt.Errorf("%s has no place", path)
		}
	}
	if retry {
		return errRetry
	}
	return nil
}

// blame reports whether something can be done about the failure of d, which may
// be nil: to store its array plainly, or to leave out the addition that it is part of.
func (s *salvage) blame(d *draft, refused bool) bool {
	if d != nil && s.rows[d.store] != "" && !s.plain[d.store] && (refused || d.lent.Style != nil) {
		s.plain[d.store] = true
		d.store.Edit(func(c *array.Contents) { c.Style = &array.Style{Storage: driver.Storage{MaxShape: c.Storage.MaxShape}} })
		return true
	}
	// The outermost new object, or else the outermost thing that is new.
	var addition *draft
	for at := d; at != nil && at.parent != nil && !strings.HasPrefix(at.path, "/"+s.asideGroup+"/"); at = at.parent {
		isNew := at.parent.kept == nil || at.parent.kept.Peek(at.name) == nil
		if isNew && (addition == nil || at.object != nil) {
			addition = at
		}
	}
	switch {
	case addition != nil && !s.leftOut[addition.path]:
		s.leftOut[addition.path] = true
	case refused && s.additions:
		s.additions = false
	default:
		return false
	}
	return true
}

// setAside finds a name for an array that cannot be stored at path.
func (s *salvage) setAside(p *plan, store *array.Store, path string) {
	for n := 1; s.asideGroup == ""; n++ {
		name := strings.TrimSuffix(fmt.Sprint("unsaved-", n), "-1")
		if p.look(p.file.Root(), name).via == nil && p.root.child(name) == nil {
			s.asideGroup = name
		}
	}
	name := strings.NewReplacer("/", ".", "\x00", "_").Replace(strings.ToValidUTF8(strings.TrimPrefix(path, "/"), "_"))
	key := s.asideGroup + "/" + schema.Escape(cmp.Or(strings.TrimLeft(name, "."), "rows"))
	for s.aside[key].Held != nil {
		key += "_"
	}
	s.aside[key] = graph.StoreValue(store)
}
