package graph

import (
	"crypto/rand"
	"fmt"
	"maps"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Header is the first thing in every generated struct, and so has the address of
// the struct and of each embedded parent. It holds nothing that vet forbids
// copying, since a struct may be built from a copy of its parent.
type Header struct{ state atomic.Value }

func (h *Header) header() *Header { return h }

// headed is what embeds a Header.
type headed interface{ header() *Header }

// Object is a pointer to a generated struct.
type Object interface {
	headed
	// HDMFType describes the type to the runtime.
	HDMFType() *schema.Type
}

// fielded is the rest of what every Object has. It stands apart because the compiler
// makes a function for each method of each generated interface, and those embed Object.
type fielded interface {
	// HDMFRead fills the fields of the struct.
	HDMFRead(*Reader)
	// HDMFWrite hands them over to be stored.
	HDMFWrite(*Writer)
}

// IsNil reports whether o is nil or holds a nil pointer.
func IsNil(o Object) bool { return elem.IsNil(reflect.ValueOf(o)) }

// State is what the runtime knows of an object beyond its fields. It is also
// the object's identity: a pointer to an embedded parent has the same State.
type State struct {
	// Rows is held to add rows to a table, and shared to see it between rows.
	Rows sync.RWMutex
	// Table is for package table, under Rows.
	Table any
	// Written is set once some file has the object's id.
	Written atomic.Bool

	header *Header
	// seen is the most derived type that any pointer to the object has had. It
	// says how much of the struct there is, and has no bearing on what is written.
	seen atomic.Pointer[schema.Type]

	mu sync.Mutex
	// whole is the type given to MarkWhole, or nil.
	whole  *schema.Type
	id     string
	origin Origin
	extras map[string]extra
}

// Origin is the stored form of an object. It is zero for a new one.
type Origin struct {
	Entry *Entry
	// Type is the type that the object was read or saved as.
	Type *schema.Type
	// Copy marks a struct that is a copy of the one that stands for Entry.
	Copy bool
}

// StateOf returns the state of o, which is not nil.
func StateOf(o Object) *State {
	h, t := o.header(), o.HDMFType()
	for {
		held := h.state.Load()
		s, _ := held.(*State)
		if s == nil || s.header != h {
			h.state.CompareAndSwap(held, s.copyFor(h, t))
			continue
		}
		seen := s.seen.Load()
		if MostDerived(seen, t) == seen || s.seen.CompareAndSwap(seen, t) {
			return s
		}
	}
}

// MostDerived returns whichever of two types in one line of descent extends the
// other. The second may be nil.
func MostDerived(a, b *schema.Type) *schema.Type {
	if b != nil && b != a && len(schema.Lineage(b)) > len(schema.Lineage(a)) {
		return b
	}
	return a
}

// copyFor returns the state of a struct that is new, or a copy of s's.
func (s *State) copyFor(h *Header, t *schema.Type) *State {
	own := &State{header: h}
	own.seen.Store(t)
	if s == nil {
		return own
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	own.extras = maps.Clone(s.extras)
	if s.origin.Entry != nil {
		own.origin = Origin{Entry: s.origin.Entry, Type: s.origin.Type, Copy: true}
	}
	return own
}

// reclaim makes s the state of its struct again. An assignment to the whole struct
// overwrites the header too, but means only to change the fields.
func (s *State) reclaim() {
	other, _ := s.header.state.Load().(*State)
	if other == s {
		return
	}
	s.header.state.Store(s)
	if other != nil && other.header == s.header {
		for path, v := range other.UnsavedMembers() {
			s.SetMember(path, v.Store())
		}
	}
}

// MarkWhole notes that a pointer to an embedded parent of o is being handed out
// as o itself, so that placing that pointer places all of o.
func MarkWhole(o Object) {
	s := StateOf(o)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.whole = MostDerived(o.HDMFType(), s.whole)
}

// TypeToWrite returns the type that o is written as: its own, unless it was read
// or saved as a subtype of that, or came from one through [MarkWhole].
func TypeToWrite(o Object) *schema.Type {
	s := StateOf(o)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.origin.Entry != nil && !s.origin.Copy {
		return MostDerived(o.HDMFType(), s.origin.Type)
	}
	return MostDerived(o.HDMFType(), s.whole)
}

// Type returns the most derived type that the object is known to have.
func (s *State) Type() *schema.Type { return s.seen.Load() }

// Object returns the pointer to the struct of that type.
func (s *State) Object() Object { return s.As(s.Type()) }

// As returns the pointer to the struct of type t, which is s.Type or an ancestor.
func (s *State) As(t *schema.Type) Object {
	return reflect.NewAt(BindingOf(t).Pointer.Elem(), unsafe.Pointer(s.header)).Interface().(Object)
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
		return origin.Entry.Node().Text(schema.IDKey)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.id == "" {
		s.id = NewID()
	}
	return s.id
}

// NewID returns a random UUID.
func NewID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
