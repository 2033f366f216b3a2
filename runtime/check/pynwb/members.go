package pynwb

// The rules name a member of their subject by a relative path, such as "data",
// "@description" or "data@unit".

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// unknown is the length of a stream, and of what is absent or no array.
const unknown = -1

// at returns the place of the member at path, or of the subject for "".
func (s subject) at(path string) check.Place {
	name, attr, _ := strings.Cut(path, "@")
	if name == "" {
		return check.Place{Path: s.Path, Attr: attr}
	}
	return check.Place{Path: filetree.Join(s.Path, name), Attr: attr}
}

// member returns the group's entry of that name, or nil.
func (s subject) member(name string) *check.Member {
	for i := range s.members {
		if s.members[i].Name == name {
			return &s.members[i]
		}
	}
	return nil
}

// node returns the object at path, or nil if it is absent or out of reach.
func (s subject) node(path string) *driver.Node {
	first, _, deeper := strings.Cut(path, "/")
	switch e := s.member(first); {
	case path == "":
		return s.Node
	case e == nil:
		return nil
	case deeper:
		return s.Target(filetree.Join(s.Path, path)).Node
	default:
		return e.Node
	}
}

// attr returns the attribute at path, or nil.
func (s subject) attr(path string) *driver.Attr {
	owner, name, _ := strings.Cut(path, "@")
	if n := s.node(owner); n != nil {
		return n.Attr(name)
	}
	return nil
}

func (s subject) has(path string) bool {
	if strings.Contains(path, "@") {
		return s.attr(path) != nil
	}
	return s.member(path) != nil || s.node(path) != nil
}

// value returns the one element of the attribute at path, or nil.
func (s subject) value(path string) any {
	if a := s.attr(path); a != nil && a.Data.Len(a.Type) == 1 {
		return check.Element(&a.Type, a.Data, 0)
	}
	return nil
}

// isSet reports whether the member at path is there, and says more than the
// schema's fixed or default value does.
func (s subject) isSet(path string) bool {
	if !s.has(path) {
		return false
	}
	m := s.rule(path)
	if m == nil || m.Value != nil {
		return m == nil
	}
	stored := s.value(path)
	if number, ok := stored.(float64); ok && m.Default != nil {
		stored = float32(number) // a writer may have rounded the default
	}
	return m.Default == nil || fmt.Sprint(stored) != fmt.Sprint(m.Default)
}

// rule returns what the schema says of the member at path, or nil.
func (s subject) rule(path string) *schema.Member {
	owner, attr, isAttr := strings.Cut(path, "@")
	m := s.Rules
	for name := range strings.FieldsFuncSeq(owner, func(r rune) bool { return r == '/' }) {
		m = m.Child(name)
	}
	if isAttr {
		return m.Attr(attr)
	}
	return m
}

// length returns one dimension of the dataset of that name, or unknown.
func (s subject) length(name string, dimension int) int {
	if n := s.node(name); n != nil && dimension < len(n.Shape) {
		return n.Shape[dimension]
	}
	return unknown
}

func (s subject) rank(name string) int {
	if n := s.node(name); n != nil {
		return len(n.Shape)
	}
	return unknown
}

// differ reports whether two lengths are known to.
func differ(a, b int) bool { return a != b && a != unknown && b != unknown }

func (s subject) hasMemberOf(class string) bool {
	return slices.ContainsFunc(s.members, func(e check.Member) bool { return e.Node == nil || is(e.Type, class) })
}
