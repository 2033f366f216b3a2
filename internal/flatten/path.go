package flatten

import (
	"iter"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/spec"
)

// Self is the path of an object itself.
const Self = "."

// Join returns the rule path of m, whose container is at path.
func Join(path string, m *spec.Member) string {
	switch {
	case m.Kind == spec.Attribute && path == Self:
		return "@" + schema.Escape(m.Name)
	case m.Kind == spec.Attribute:
		return path + "@" + schema.Escape(m.Name)
	case m.Name != "":
		return Below(path, schema.Escape(m.Name))
	case m.Kind == spec.Link:
		return Below(path, "*>"+schema.Escape(qualified(m.Type)))
	}
	return Below(path, "*"+schema.Escape(qualified(m.Type)))
}

// Below returns path followed by elem, which is already escaped.
func Below(path, elem string) string {
	if path == Self {
		return elem
	}
	return path + "/" + elem
}

// Members returns the attributes and then the children of m, which may be nil.
func Members(m *spec.Member) []*spec.Member {
	if m == nil {
		return nil
	}
	return slices.Concat(m.Attributes, m.Children)
}

// Changes yields each member directly inside m that is not taken unchanged from
// inherited, along with the member that it redefines, or nil. inherited may be
// nil, and passes nothing on if it is of another kind than m.
func Changes(m, inherited *spec.Member) iter.Seq2[*spec.Member, *spec.Member] {
	return func(yield func(member, old *spec.Member) bool) {
		var olds map[string]*spec.Member
		if inherited != nil && inherited.Kind == m.Kind {
			olds = ByKey(inherited)
		}
		for _, member := range Members(m) {
			if old := olds[Join(Self, member)]; old != member && !yield(member, old) {
				return
			}
		}
	}
}

// ByKey returns the members directly inside m by their paths from m.
func ByKey(m *spec.Member) map[string]*spec.Member {
	members := Members(m)
	byKey := make(map[string]*spec.Member, len(members))
	for _, member := range members {
		byKey[Join(Self, member)] = member
	}
	return byKey
}
