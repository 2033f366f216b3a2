// Package hdmfimpl is for generated code only; programs use package hdmf.
package hdmfimpl

import "github.com/hdmfgen/hdmfgen/runtime/schema"

// Version1 exists in every runtime that can serve bindings of format 1.
const Version1 = true

// The tables through which bindings describe their schema. See package schema.
type (
	Namespace = schema.Namespace
	Source    = schema.Source
	Type      = schema.Type
	Rule      = schema.Rule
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
