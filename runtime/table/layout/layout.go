// Package layout knows how the datasets of a DynamicTable make up its columns,
// as hdmf reads them. It needs no bindings. Package table, the validator and the
// cat command all ask it, so they agree.
//
// A column is one dataset of values. It is ragged if an index, a dataset whose
// attribute "target" refers to it, says where each cell ends; an index may be
// the target of another. It is enumerated if its attribute "elements" refers to
// a dataset of labels, in which its values are positions.
//
// [Table] finds those parts, [Bounds] reads an index, and [Labelled] an
// enumerated column.
package layout

import (
	"fmt"
	"slices"
	"strings"
)

// The names that tables go by.
const (
	ID          = "id"       // the dataset with an id for each row
	TargetAttr  = "target"   // on an index
	LabelsAttr  = "elements" // on an enumerated column
	IndexSuffix = "_index"   // by convention, ends the name of an index
)

// Member is one name in a table's group. O is the caller's handle on an object.
// It is equal under each name of one object, and zero for none.
type Member[O comparable] struct {
	Name   string
	Object O
	// Err is why there is no Object, such as a link that leads nowhere.
	Err error
	// IsForeign is set beside Err for an object that is there, but is of no use to
	// the caller, and so is known to be no index.
	IsForeign bool
	// IsData is set for a dataset of a type that columns can have.
	IsData bool
	// HasTarget and HasLabels are set if the object has that reference. Target and
	// Labels are where it leads, if anywhere.
	HasTarget, HasLabels bool
	Target, Labels       O
}

// Table is the members of one table, sorted into columns.
type Table[O comparable] struct {
	members  []Member[O]
	colnames []string
	listed   map[string]bool
	byName   map[string]*Member[O]
	byObject map[O]*Member[O]
	// indexes has the indexes of each target, and isLabels each list of labels.
	indexes  map[O][]*Member[O]
	isLabels map[O]bool
}

// New returns the table that has these members and this attribute "colnames".
func New[O comparable](colnames []string, members []Member[O]) *Table[O] {
	t := &Table[O]{
		members: members, colnames: colnames, listed: make(map[string]bool, len(colnames)),
		byName: make(map[string]*Member[O], len(members)), byObject: make(map[O]*Member[O], len(members)),
		indexes: map[O][]*Member[O]{}, isLabels: map[O]bool{},
	}
	for _, name := range colnames {
		t.listed[name] = true
	}
	var none O
	for i := range members {
		m := &members[i]
		t.byName[m.Name], t.byObject[m.Object] = m, m
		if t.isIndex(m) && m.Target != none {
			t.indexes[m.Target] = append(t.indexes[m.Target], m)
		}
		if m.Labels != none {
			t.isLabels[m.Labels] = true
		}
	}
	return t
}

// isIndex tells an index from a column that happens to have a target attribute.
// Some writers list their indexes in colnames too.
func (t *Table[O]) isIndex(m *Member[O]) bool {
	return m.HasTarget && (!t.listed[m.Name] || strings.HasSuffix(m.Name, IndexSuffix))
}

// Member returns the member of that name, or nil.
func (t *Table[O]) Member(name string) *Member[O] { return t.byName[name] }

// NameOf returns a name that an object has in the table, or "".
func (t *Table[O]) NameOf(object O) string {
	if m := t.byObject[object]; m != nil {
		return m.Name
	}
	return ""
}

// Serves reports whether m is there for another column, as its index or labels.
func (t *Table[O]) Serves(m *Member[O]) bool {
	return t.isIndex(m) || t.isLabels[m.Object] && !t.listed[m.Name]
}

// Names returns the columns that PyNWB shows, without the ids: those that
// colnames lists or, if that is empty, all.
func (t *Table[O]) Names() []string {
	if len(t.colnames) == 0 {
		return t.Unlisted()
	}
	return slices.DeleteFunc(slices.Clone(t.colnames), func(name string) bool {
		m := t.byName[name]
		return name == ID || m != nil && t.isIndex(m)
	})
}

// Unlisted returns the columns that colnames leaves out.
func (t *Table[O]) Unlisted() (names []string) {
	for i := range t.members {
		m := &t.members[i]
		if m.IsData && m.Name != ID && !t.listed[m.Name] && !t.Serves(m) {
			names = append(names, m.Name)
		}
	}
	return names
}

// TargetError says that the target of an index makes no sense.
type TargetError struct{ Index, Reason string }

// Error names the index and the reason.
func (e *TargetError) Error() string { return fmt.Sprintf("the index %q %s", e.Index, e.Reason) }

// Column returns the parts of a column: its values and then each index, the
// outermost last. There are none if the table has no member of that name.
//
// It fails if a part cannot be read, though it still returns the parts if their
// names tell which they are.
func (t *Table[O]) Column(name string) (parts []*Member[O], err error) {
	for part := t.byName[name]; part != nil; {
		if slices.Contains(parts, part) {
			return nil, &TargetError{part.Name, "cannot be its own target"}
		}
		parts = append(parts, part)
		if part, err = t.indexOf(part); err != nil {
			return nil, err
		}
	}
	for i, part := range parts {
		switch {
		case part.Err == nil:
		case i == 0:
			return parts, part.Err
		default:
			return parts, fmt.Errorf("its index cannot be read: %w", part.Err)
		}
	}
	// The target of an unreadable member is unknown, so its name is the only hint.
	for _, m := range t.members {
		if m.Err != nil && !m.IsForeign && len(parts) > 0 && !t.listed[m.Name] && t.namesake(m.Name) == name {
			return nil, fmt.Errorf("%q may be a part of it, and cannot be read: %w", m.Name, m.Err)
		}
	}
	return parts, nil
}

// namesake returns the listed column that a member is named after, or "".
func (t *Table[O]) namesake(member string) string {
	for end := strings.LastIndexByte(member, '_'); end > 0; end = strings.LastIndexByte(member[:end], '_') {
		if t.listed[member[:end]] {
			return member[:end]
		}
	}
	return ""
}

// indexOf returns the index of m, or nil. An index goes by its target, and by
// its name only where the target is unknown.
func (t *Table[O]) indexOf(m *Member[O]) (*Member[O], error) {
	if indexes := t.indexes[m.Object]; len(indexes) > 0 {
		for _, other := range indexes {
			if other.Object != indexes[0].Object {
				return nil, &TargetError{other.Name, fmt.Sprintf("has the target %q, which the index %q has too", m.Name, indexes[0].Name)}
			}
		}
		return indexes[0], nil
	}
	var none O
	switch named := t.byName[m.Name+IndexSuffix]; {
	case named == nil:
		return nil, nil
	case named.Err != nil && !t.listed[named.Name]:
		return named, nil
	case !t.isIndex(named):
		return nil, nil
	case named.Target == none || m.Err != nil:
		return named, nil
	case named.Target == named.Object:
		return nil, &TargetError{named.Name, "cannot be its own target"}
	case t.byObject[named.Target] == nil:
		return nil, &TargetError{named.Name, fmt.Sprintf("must refer to the column %q, but its target is not in the table", m.Name)}
	}
	return nil, nil
}
