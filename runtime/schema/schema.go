// Package schema is the runtime's view of a schema: a flat table of rules for
// each type, as generated code spells it out, and the tree of members that the
// table stands for. Reading, writing and checking all work from it.
package schema

import "sync/atomic"

// Namespace describes one generated package.
type Namespace struct {
	Name    string
	Version string
	// TypeKey is the attribute that names an object's type: "data_type" or,
	// where this namespace or one it imports spells it so, "neurodata_type".
	TypeKey string
	// NarrowFloats is set if the bindings hold the namespace's float32 members as
	// float64, and these are to be stored as float32 where no value would change.
	NarrowFloats bool
	Imports      []*Namespace
	Types        []*Type
	// Cache is what files keep under /specifications/Name/Version.
	Cache []Source
	// Checks are the namespace's rules that its schema cannot state. Each is a
	// check.Extension, and applies to any file that uses the namespace's types.
	Checks []any
	// FillIn, unless nil, sets the defaults that the schema cannot state. A write calls it
	// with each new object whose type is, or extends, one of the namespace's.
	FillIn func(object any)

	byName map[string]*Type
}

// Source is one JSON document of a cached schema.
type Source struct {
	// Path is relative to the version's group, such as "namespace".
	Path string
	JSON string
}

// Define completes ns and returns it. Nothing changes ns afterwards.
func Define(ns *Namespace) *Namespace {
	ns.byName = make(map[string]*Type, len(ns.Types))
	for _, t := range ns.Types {
		t.Namespace = ns
		ns.byName[t.Name] = t
	}
	return ns
}

// Type returns the type that ns itself defines under name, or nil.
func (ns *Namespace) Type(name string) *Type { return ns.byName[name] }

// HDMFOption lets a Namespace be passed wherever package hdmf takes options.
func (*Namespace) HDMFOption() {}

// Type describes one schema type.
type Type struct {
	Name string
	// Parent is the type it extends, as "namespace:Name", or "".
	Parent string
	// New returns a pointer to a new zero struct of the type.
	New func() any
	// Rules has an entry for the object itself and for each member that the
	// type adds or changes, a container before its contents. An entry is
	// complete: it takes the place of the parent's for the same Path.
	Rules []Rule

	// Namespace is set by Define.
	Namespace *Namespace
	// Binding and resolved are what the runtime works out on first use.
	Binding  atomic.Value
	resolved atomic.Pointer[resolved]
}

// Kind says what a Rule is about.
type Kind uint8

// The kinds of Rule.
const (
	Group Kind = iota + 1
	Dataset
	Attribute
	Link
)

// Rule is what a schema says about one member.
//
// Below a member that includes a type there are rules only for what the
// including type adds to that type or changes in it.
type Rule struct {
	// Path leads from the object to the member: "." for the object itself,
	// "general/subject", "@description", "data@unit", "acquisition/*core:Device"
	// for unnamed members of a type and "devices/*>core:Device" for unnamed
	// links. In a name, each of % @ * / and a lone "." is written as %XX.
	//
	// Generated read and write code names a field by the same path, except that a
	// set has "acquisition/*" or "*".
	Path string
	Kind Kind
	// Type is the included or linked type, as "namespace:Name".
	Type string
	// Quantity is "" for exactly one, or "?", "*", "+" or a count.
	Quantity string
	// DType is one of int8 to int64, uint8 to uint64, float32, float64,
	// numeric, bool, text, ascii, isodatetime, binary, reference and compound,
	// or "" for any.
	DType string
	// Numpy is the typestr that pins the stored type, or "". A structured type
	// is a compound whose Fields are pinned.
	Numpy string
	// Target is the type that a reference leads to, as "namespace:Name".
	Target string
	// Fields are the members of a compound. Their Path is the plain name, and
	// only DType, Numpy and Target apply.
	Fields []Rule
	// Shape lists the allowed shapes, such as "(*)|(*,3)". A scalar is "()",
	// and "" allows any. A binary scalar is one blob of any length.
	Shape string
	// Value is the fixed value and Default the default: a bool, string, int,
	// int64, uint64 or float64, or a []any of values. Dates are strings.
	Value, Default any
	// Name is the name that the type fixes for its objects, and DefaultName the one
	// that it suggests, on "." only.
	Name, DefaultName string
	// Doc is the description of a table's column, and "" for other members.
	Doc string
}
