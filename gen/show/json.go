package show

import (
	"fmt"
	"math"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/spec"
)

// shownType is a type in show's JSON. docs/commands.md describes the keys.
type shownType struct {
	Namespace     string   `json:"namespace"`
	Type          string   `json:"type"`
	Extends       []string `json:"extends"`
	GoType        string   `json:"go_type"`
	GoConstructor string   `json:"go_constructor"`
	shownMember
}

// shownMember is a member, or the type's own object.
type shownMember struct {
	Path        string `json:"path"`
	Name        string `json:"name,omitempty"`
	DefaultName string `json:"default_name,omitempty"`
	Kind        string `json:"kind"`
	Includes    string `json:"type,omitempty"`
	Quantity    string `json:"quantity,omitempty"`
	shownDType
	Stored     *shownStored  `json:"stored,omitempty"`
	Shapes     []shownShape  `json:"shapes,omitempty"`
	Value      any           `json:"value,omitempty"`
	Default    any           `json:"default_value,omitempty"`
	Doc        string        `json:"doc,omitempty"`
	DeclaredBy string        `json:"declared_by"`
	ChangedBy  string        `json:"changed_by"`
	Position   string        `json:"position"`
	GoField    *shownField   `json:"go_field,omitempty"`
	Members    []shownMember `json:"members,omitempty"`
}

type shownDType struct {
	DType  string         `json:"dtype,omitempty"`
	Numpy  string         `json:"dtype_numpy,omitempty"`
	Target string         `json:"target,omitempty"`
	Fields []shownElement `json:"fields,omitempty"`
}

// shownElement is a field of a compound.
type shownElement struct {
	Name string `json:"name"`
	shownDType
	Doc string `json:"doc,omitempty"`
}

// shownStored spells the stored type. A spelling that does not exist is null.
type shownStored struct {
	Name   string `json:"name"`
	Numpy  any    `json:"numpy"`
	ZarrV3 any    `json:"zarr_v3"`
	HDF5   string `json:"hdf5"`
}

type shownShape struct {
	// Shape has nil for any length.
	Shape []*int   `json:"shape"`
	Dims  []string `json:"dims,omitempty"`
}

type shownField struct {
	Struct string `json:"struct"`
	Name   string `json:"name"`
	Type   string `json:"type"`
}

// JSON returns all that is known of t, as a value for [encoding/json].
func (v *View) JSON(t *spec.Type) any {
	s := v.model.Struct(t)
	shown := shownType{t.Namespace.Name, t.Name, []string{}, s.In(nil), constructor(s), describeMember(v.model.Tree(s))}
	shown.Quantity = ""
	for a := t.Parent; a != nil; a = a.Parent {
		shown.Extends = append(shown.Extends, a.String())
	}
	return shown
}

func describeMember(n *mapping.Node) shownMember {
	m := n.Member
	shown := shownMember{
		Path: n.Path, Name: m.Name, DefaultName: m.DefaultName, Kind: m.Kind.String(), Quantity: m.Quantity.String(),
		shownDType: describeDType(m.DType), Value: finiteJSON(m.Value), Default: finiteJSON(m.Default), Doc: m.Doc,
		DeclaredBy: m.DeclaredBy.String(), ChangedBy: m.ChangedBy.String(), Position: m.Pos.String(),
	}
	if m.Type != nil {
		shown.Includes = m.Type.String()
	}
	if t := n.Stored; t != nil {
		zarr, _ := t.ZarrV3()
		shown.Stored = &shownStored{t.String(), dtypejson.Descr(*t), zarr, t.HDF5Name()}
	}
	for _, shape := range flatten.Shapes(m) {
		lengths := make([]*int, len(shape.Lengths))
		for i, n := range shape.Lengths {
			if n != spec.Any {
				lengths[i] = &n
			}
		}
		shown.Shapes = append(shown.Shapes, shownShape{lengths, shape.Dims})
	}
	if f := n.Field; f != nil {
		shown.GoField = &shownField{f.Owner.In(nil), f.Name, f.Type.In(nil)}
	}
	for _, inner := range n.Members {
		shown.Members = append(shown.Members, describeMember(inner))
	}
	return shown
}

func describeDType(d spec.DType) shownDType {
	shown := shownDType{DType: d.Name, Numpy: d.Numpy}
	if d.Target != nil {
		shown.Target = d.Target.String()
	}
	for _, f := range d.Fields {
		shown.Fields = append(shown.Fields, shownElement{f.Name, describeDType(f.DType), f.Doc})
	}
	return shown
}

// finiteJSON turns the numbers that JSON lacks into "NaN", "+Inf" and "-Inf".
func finiteJSON(value any) any {
	switch v := value.(type) {
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Sprint(v)
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = finiteJSON(item)
		}
		return list
	}
	return value
}
