//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"errors"
	"slices"

	h5 "gonum.org/v1/hdf5"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

const (
	// smallTransfer is the conversion buffer for transfers of few bytes, for
	// each of which libhdf5 would otherwise clear a megabyte.
	smallTransfer = 8 << 10
	keptSpaces    = 16
)

// stock holds the types, dataspaces and property lists that a file's calls
// share, because making them costs as much as using them.
type stock struct {
	datasetCreate, smallTransfer *h5.PropList

	spaces []space
	// stored finds an element by the key of its HDF5 type, and simple and
	// composite by the type that it was asked for as.
	stored    map[string]*element
	simple    map[simpleType]*element
	composite []compositeType
}

type space struct {
	*h5.Dataspace
	shape, maxShape []int
	null            bool
}

// simpleType is a dtype.Type with no parts.
type simpleType struct {
	kind                    dtype.Kind
	bigEndian, utf8, region bool
	size                    int
	unit, tag               string
}

type compositeType struct {
	typ dtype.Type
	*element
}

func (s *stock) open() (err error) {
	s.stored, s.simple = map[string]*element{}, map[simpleType]*element{}
	if s.datasetCreate, err = h5.NewPropList(h5.P_DATASET_CREATE); err != nil {
		return explain(err)
	}
	if s.smallTransfer, err = h5.NewPropList(h5.PropType(C.hg_transfer_class())); err != nil {
		return explain(err)
	}
	return errors.Join(
		// By default, unwritten elements hold whatever was in the space before.
		check(C.H5Pset_fill_time(idOf(s.datasetCreate), C.H5D_FILL_TIME_ALLOC)),
		check(C.H5Pset_buffer(idOf(s.smallTransfer), smallTransfer, nil, nil)),
	)
}

func (s *stock) close() {
	for _, p := range []*h5.PropList{s.datasetCreate, s.smallTransfer} {
		if p != nil {
			p.Close()
		}
	}
	for _, sp := range s.spaces {
		sp.Close()
	}
	for _, e := range s.stored {
		C.H5Tclose(e.id)
	}
	*s = stock{}
}

// space returns a dataspace that lasts until the next call.
func (s *stock) space(shape, maxShape []int, null bool) (C.hid_t, error) {
	for _, sp := range s.spaces {
		if sp.null == null && slices.Equal(sp.shape, shape) && slices.Equal(sp.maxShape, maxShape) {
			return C.hid_t(sp.ID()), nil
		}
	}
	sp := space{shape: slices.Clone(shape), maxShape: slices.Clone(maxShape), null: null}
	var err error
	switch {
	case null:
		sp.Dataspace, err = h5.CreateDataspace(h5.S_NULL)
	case len(shape) == 0:
		sp.Dataspace, err = h5.CreateDataspace(h5.S_SCALAR)
	default:
		sp.Dataspace, err = h5.CreateSimpleDataspace(gonumDims(shape), gonumDims(maxShape))
	}
	if err != nil {
		return 0, explain(err)
	}
	if len(s.spaces) == keptSpaces {
		s.spaces[0].Close()
		s.spaces = slices.Delete(s.spaces, 0, 1)
	}
	s.spaces = append(s.spaces, sp)
	return idOf(sp.Dataspace), nil
}

// storedElement returns the element for the type that info describes.
func (s *stock) storedElement(info *C.hg_array) (*element, error) {
	key := cBytes(info.key, info.key_size)
	if e := s.stored[string(key)]; e != nil {
		return e, nil
	}
	e, err := inspect(info._type, 0)
	if err != nil {
		return nil, err
	}
	if e.id = C.H5Tcopy(info._type); e.id < 0 {
		return nil, lastError()
	}
	e.messageSize = len(key)
	s.stored[string(key)] = e
	return e, nil
}

// elementFor returns the element that stores t.
func (s *stock) elementFor(t *dtype.Type) (*element, error) {
	key := simpleType{t.Kind, t.BigEndian, t.UTF8, t.Region, t.Size, t.Unit, t.Tag}
	simple := t.Elem == nil && len(t.Fields) == 0 && len(t.Labels) == 0
	if e := s.simple[key]; simple && e != nil {
		return e, nil
	}
	for _, c := range s.composite {
		if c.typ.Equal(*t) {
			return c.element, nil
		}
	}
	built, err := build(*t)
	if err != nil {
		return nil, err
	}
	defer built.Close()
	e, err := s.elementOf(idOf(built))
	switch {
	case err != nil:
	case simple:
		s.simple[key] = e
	default:
		s.composite = append(s.composite, compositeType{*t, e})
	}
	return e, err
}

// elementOf returns the element for an open type.
func (s *stock) elementOf(id C.hid_t) (*element, error) {
	if err := check(C.hg_type_key(id, &lib.array)); err != nil {
		return nil, err
	}
	return s.storedElement(&lib.array)
}
