//go:build cgo && unix

package hdf5

// #include "shim.h"
import "C"

import (
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/classic"
)

// shortcut reads common objects of a file that cannot change without opening
// them in libhdf5, which takes far longer than reading them. libhdf5 still
// interprets each type the first time, and all that the short cut declines.
type shortcut struct {
	reader *classic.Reader // nil where there is no short cut
	// elements holds what libhdf5 has made of each datatype message.
	elements map[string]*element
	// names saves allocating the same names of attributes again and again.
	names map[string]string

	// header belongs to the object last, and is valid or not.
	header classic.Header
	last   *object
	valid  bool
}

func newShortcut(f *file) shortcut {
	return shortcut{
		reader:   classic.NewReader(f.disk, uint64(f.store.committed)),
		elements: map[string]*element{}, names: map[string]string{},
	}
}

// headerOf returns o's header, or nil. It lasts until the next call.
func (s *shortcut) headerOf(o *object) *classic.Header {
	if s.reader != nil && s.last != o {
		s.last, s.valid = o, s.reader.Header(uint64(o.addr), &s.header)
	}
	if !s.valid {
		return nil
	}
	if o.kind = driver.Dataset; s.header.Group {
		o.kind = driver.Group
	}
	return &s.header
}

// members lists the group o, unless it is large and only a small one is wanted.
func (s *shortcut) members(o *object, onlySmall bool) ([]classic.Member, bool) {
	h := s.headerOf(o)
	if h == nil || h.Members == (classic.Table{}) {
		return nil, false
	}
	nameBytes := ^uint64(0)
	if onlySmall {
		nameBytes = 16 * crowd
	}
	return s.reader.Members(h.Members, nameBytes)
}

// dataset returns the description of o, or nil.
func (s *shortcut) dataset(o *object) *dataset {
	h := s.headerOf(o)
	if h == nil || !h.Simple {
		return nil
	}
	e := s.elements[string(h.Type)]
	if e == nil {
		return nil
	}
	if n, err := dtype.Count(h.Shape, e.diskSize); err != nil || uint64(n*e.diskSize) != h.Size {
		return nil
	}
	return &dataset{
		element: e, shape: h.Shape, layout: C.H5D_CONTIGUOUS, offset: max(int64(h.Offset), 0),
		storage: driver.Storage{Compression: driver.NoCompression},
	}
}

// learn notes that libhdf5 has found the dataset o to hold e.
func (s *shortcut) learn(o *object, e *element) {
	if h := s.headerOf(o); h != nil {
		s.elements[string(h.Type)] = e
	}
}

// decodes reports whether decode can make elements of e from their stored form.
func (s *shortcut) decodes(e *element) bool {
	return e.packed || s.reader != nil && (e.typ.Kind == dtype.Text || e.typ.Kind == dtype.FixedBytes)
}

func (s *shortcut) decode(e *element, stored []byte, dst driver.Data) bool {
	if e.typ.Kind == dtype.Text {
		return s.reader.Texts(dst.Strings, stored)
	}
	new(decoder).all(e, stored, &dst)
	return true
}

// attr fills in a from its stored form, if it can.
func (s *shortcut) attr(a *driver.Attr, stored *classic.Attr) bool {
	e := s.elements[string(stored.Type)]
	if e == nil || !s.decodes(e) {
		return false
	}
	n, err := dtype.Count(stored.Shape, e.diskSize)
	if err != nil || n*e.diskSize > len(stored.Data) {
		return false
	}
	if a.Type, a.Shape = e.typ, stored.Shape; e.plain {
		a.Data.Bytes = make([]byte, n*e.size)
	} else {
		a.Data.Strings = make([]string, n)
	}
	return s.decode(e, stored.Data[:n*e.diskSize], a.Data)
}

func (s *shortcut) name(b []byte) string {
	name, ok := s.names[string(b)]
	if !ok {
		if name = string(b); len(s.names) < 1024 {
			s.names[name] = name
		}
	}
	return name
}
