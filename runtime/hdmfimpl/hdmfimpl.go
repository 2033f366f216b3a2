// Package hdmfimpl is for generated code only; programs use package hdmf.
//
// Each generated type has a table of its rules, and two methods. HDMFRead calls a
// Read function of this package for each field, and HDMFWrite the Write function
// of the same name, in the same order and with the path of the field's member.
//
// A package of bindings compiles each generic function again for every type that it
// uses it with. So those are thin, here and in packages hdmf and table, and go:noinline
// keeps the compiler from copying the rest into them, or them into each caller.
package hdmfimpl

import (
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Version2 exists in every runtime that can serve bindings of format 2. If
// generated code fails to compile on a name like this one, the bindings and the
// runtime are of different releases: run go generate.
const Version2 = true

// Bindings describe their schema through these tables. See package schema.
type (
	// Namespace is one version of a schema.
	Namespace = schema.Namespace
	// Source is one of its documents, as files cache it.
	Source = schema.Source
	// Type is one of its types.
	Type = schema.Type
	// Rule is one member of a type.
	Rule = schema.Rule
)

// The kinds of Rule.
const (
	Group     = schema.Group
	Dataset   = schema.Dataset
	Attribute = schema.Attribute
	Link      = schema.Link
)

// Define completes ns and returns it. Nothing changes ns afterwards.
func Define(ns *Namespace) *Namespace { return schema.Define(ns) }

// Reader holds the stored values of one object.
type Reader = graph.Reader

// Writer takes the fields of one object.
type Writer = graph.Writer
