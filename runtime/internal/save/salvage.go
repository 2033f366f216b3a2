package save

import (
	"cmp"
	"context"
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
	// takenBack has the entries in or below which a change was given up. asStored are
	// the stored arrays that then cannot take their rows.
	takenBack map[*graph.Entry]bool
	asStored  map[*array.Store]bool
	// rows are the arrays that have rows to store. aside has the ones that get no
	// place, by their path in asideGroup. tails marks those among them that stand
	// for just the appended rows of another, and lost has those that failed too.
	rows, lost unsavedRows
	aside      map[string]graph.Value
	asideGroup string
	tails      map[*array.Store]bool
	// invalid is what the rows themselves have made wrong.
	invalid check.Findings
}

// errRetry says that the job has learned what to do differently.
var errRetry = errors.New("try again")

// salvage stores the appended rows after the last save has failed, and returns an
// error that says what became of them.
func (f *File) salvage(ctx context.Context) error {
	s := &salvage{
		leftOut: map[string]bool{}, plain: map[*array.Store]bool{}, takenBack: map[*graph.Entry]bool{}, asStored: map[*array.Store]bool{},
		rows: f.unsavedRows(), lost: unsavedRows{}, aside: map[string]graph.Value{}, tails: map[*array.Store]bool{},
	}
	all := maps.Clone(s.rows)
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
		j := f.job(ctx)
		j.salvage, j.Strict = s, false
		switch err := f.save(j); {
		case err == nil:
			return s.report()
		case !errors.Is(err, errRetry) && (f.CanChange() != nil || !s.blame(j.failed, true)):
			return errors.Join(fmt.Errorf("nothing since the last Save was stored: %w", err), all.report())
		}
	}
}

func (s *salvage) report() error {
	lines := []string{"of the changes since the last Save, only appended rows were stored"}
	if s.additions {
		lines[0] += ", with the new objects that are valid"
	}
	for _, path := range slices.Sorted(maps.Keys(s.aside)) {
		store, what := s.aside[path].Store(), "is"
		if s.tails[store] {
			what = fmt.Sprintf("only its last %d rows are", store.Rows())
		}
		lines = append(lines, fmt.Sprintf("%s: it could not be stored there, and %s in /%s", s.rows[store], what, schema.Unescape(path)))
	}
	if len(s.invalid) > 0 {
		lines = append(lines, "with these rows the file is not valid:", s.invalid.Error())
	}
	return errors.Join(errors.New(strings.Join(lines, "\n")), s.lost.report())
}

func (s *salvage) noteTakenBack(e *graph.Entry) {
	for ; e != nil; e, _ = e.Place() {
		s.takenBack[e] = true
	}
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
		added := s.additions && !unread && (isMember && last == nil || isList)
		if changed && !grown && !added {
			o.values[i], o.changed[i] = stored.Record[i], false
			s.noteTakenBack(stored.Entry)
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
		retry = s.blame(p.nearest(f.Path), false) || retry
	}
	for _, f := range found {
		retry = retry || s.keepTable(p, p.nearest(f.Path))
	}
	if retry {
		return errRetry
	}
	placed := map[*array.Store]bool{}
	for _, d := range p.drafts {
		placed[d.store] = true
	}
	for store, path := range s.rows {
		if placed[store] {
			continue
		} else if s.asidePath(store) != "" {
			return fmt.Errorf("%s has no place", path)
		}
		s.setAside(p, store, path)
		retry = true
	}
	if retry {
		return errRetry
	}
	s.invalid = found
	return nil
}

// keepTable leaves the table around d as it is stored, if a change to it was given
// up, since its new rows were made for another table. It reports whether that is news.
func (s *salvage) keepTable(p *plan, d *draft) (news bool) {
	for ; d != nil; d = d.parent {
		for _, column := range p.drafts {
			if isTable(d) && s.takenBack[d.entry] && column.within(d) && s.keepAsStored(column) {
				news = true
			}
		}
	}
	return news
}

// keepAsStored makes later plans leave the stored array of d as it is, if it has one.
func (s *salvage) keepAsStored(d *draft) bool {
	if d.store == nil || d.from == nil || d.from != d.source() || s.asStored[d.store] {
		return false
	}
	s.asStored[d.store] = true
	return true
}

// blame reports whether something can be done about a finding on d or, if refused
// is set, about a failure to write it. d may be nil. The remedies are tried in
// order: plain storage, fewer rows, and leaving out the addition that it is part of.
func (s *salvage) blame(d *draft, refused bool) bool {
	if d != nil && d.store != nil {
		isFaulty := refused || d.contents.Source == nil && d.contents.Rows() != d.lent.Rows() // a placeholder
		switch {
		case s.rows[d.store] != "" && !s.plain[d.store] && (refused || d.lent.Style != nil):
			s.plain[d.store] = true
			d.store.Edit(func(c *array.Contents) { c.Style = &array.Style{Storage: driver.Storage{MaxShape: c.Storage.MaxShape}} })
			return true
		case s.asidePath(d.store) != "":
			s.keepLess(d.store)
			return true
		case isFaulty && s.keepAsStored(d):
			return true
		}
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

// asidePath returns the path of an array in asideGroup, or "".
func (s *salvage) asidePath(store *array.Store) string {
	for path, v := range s.aside {
		if v.Store() == store {
			return path
		}
	}
	return ""
}

// keepLess deals with an array that cannot even be set aside. Its place goes to the
// rows that it has in memory, and if those fail too they are lost.
func (s *salvage) keepLess(store *array.Store) {
	key, path, c := s.asidePath(store), s.rows[store], store.Snapshot()
	delete(s.aside, key)
	delete(s.rows, store)
	if s.tails[store] || c.Rows() == c.Stored {
		s.lost[store] = path
		return
	}
	if c.Type.Kind == dtype.Datetime || c.Type.Kind == dtype.Timedelta {
		c.Type = dtype.Type{Kind: dtype.Int, Size: 8} // the counts, whatever their unit
	}
	tail := array.New(array.Contents{Type: c.Type, Shape: c.RowBox(0, c.Rows()-c.Stored).Count, Tail: c.Tail, Refs: c.Refs, Appended: c.Appended})
	s.aside[key], s.rows[tail], s.tails[tail] = graph.StoreValue(tail), path, true
}
