// Package graph ties the structs of generated bindings to the objects of a
// file: it gives them identity, finds their fields, and reads them on demand.
package graph

import (
	"crypto/rand"
	"fmt"
	"maps"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Header is the first thing in every object. It holds nothing that vet forbids
// copying, since a struct may be built from a copy of its parent.
type Header struct{ state atomic.Value }

func (h *Header) self() *Header { return h }

// Based is a type that embeds Header.
type Based interface{ self() *Header }

// Object is a pointer to a generated struct.
type Object interface {
	Based
	HDMFType() *schema.Type
}

// IsNil reports whether o is nil or holds a nil pointer.
func IsNil(o Object) bool { return elem.IsNil(reflect.ValueOf(o)) }

// State is what the runtime knows of an object beyond its fields. It is also
// the object's identity.
type State struct {
	// Rows is held to add rows to a table, and shared to see it between rows.
	Rows sync.RWMutex
	// Table and Row are for package table, under Rows.
	Table, Row any

	header *Header
	// first is the type that the object was first seen as, which needs no lock.
	first   *schema.Type
	mu      sync.Mutex
	typ     *schema.Type
	id      string
	origin  Origin
	members map[string]*array.Store
}

// Origin is the stored form of an object. It is zero for a new one.
type Origin struct {
	Entry *Entry
	// Copy marks a struct that is a copy of the one that stands for Entry.
	Copy bool
	// Blank has the members that were stored although their field was empty,
	// because another object has a field for them too.
	Blank map[*Node]bool
}

// StateOf returns the state of o, which is not nil, and notes o's type in it.
func StateOf(o Object) *State {
	h, t := o.self(), o.HDMFType()
	for {
		held := h.state.Load()
		s, _ := held.(*State)
		if s != nil && s.header == h {
			if t != s.first {
				s.note(t)
			}
			return s
		}
		if own := s.copyFor(h, t); h.state.CompareAndSwap(held, own) {
			return own
		}
	}
}

// copyFor returns the state of a struct that is new, or a copy of s's.
func (s *State) copyFor(h *Header, t *schema.Type) *State {
	own := &State{header: h, first: t, typ: t}
	if s == nil {
		return own
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	own.members = maps.Clone(s.members)
	if s.typ == t && s.origin.Entry != nil {
		own.origin = Origin{Entry: s.origin.Entry, Copy: true, Blank: s.origin.Blank}
	}
	return own
}

func (s *State) note(t *schema.Type) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t != s.typ && len(schema.Lineage(t)) > len(schema.Lineage(s.typ)) {
		s.typ, s.origin = t, Origin{}
	}
}

// Type returns the most derived type that the object has been seen as.
func (s *State) Type() *schema.Type {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.typ
}

// Struct returns the whole struct, of that most derived type, and its binding.
func (s *State) Struct() (reflect.Value, *Binding) {
	b := BindingOf(s.Type())
	return reflect.NewAt(b.Pointer.Elem(), unsafe.Pointer(s.header)).Elem(), b
}

// Object returns the pointer to the whole struct.
func (s *State) Object() Object {
	v, _ := s.Struct()
	return v.Addr().Interface().(Object)
}

// Origin returns where the object was last read or saved.
func (s *State) Origin() Origin {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.origin
}

// ID returns the stored object id, which old files lack, or else makes one.
func (s *State) ID() string {
	if origin := s.Origin(); origin.Entry != nil && !origin.Copy {
		return origin.Entry.Node().Text(IDKey)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.id == "" {
		var b [16]byte
		_, _ = rand.Read(b[:]) // never fails
		b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
		s.id = fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	}
	return s.id
}

// SetMember notes a value for a member that has no field, or nil to remove it.
func (s *State) SetMember(path string, value *array.Store) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.members == nil {
		s.members = map[string]*array.Store{}
	}
	s.members[path] = value
}

// Members returns all that SetMember noted.
func (s *State) Members() map[string]*array.Store {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.members)
}
