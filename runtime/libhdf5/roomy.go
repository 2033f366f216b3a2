//go:build cgo && unix

package libhdf5

// In HDF5's earliest format an attribute is limited to 64 KiB. An object that
// is made with a larger one is "roomy": it alone gets the header of HDF5 1.8.

// #include "shim.h"
import "C"

import (
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	elements "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// oversize returns an error if a, stored as e, does not fit the earliest format.
func oversize(a *driver.Attr, e *element) error {
	const keyPrefix = 2
	room := message.RoomForValue(len(a.Name), e.messageSize-keyPrefix, len(a.Shape))
	size := 0
	if !a.Null {
		size = driver.Box{Count: a.Shape}.Len() * e.diskSize
	}
	if size <= room {
		return nil
	}
	return fmt.Errorf("it takes %d bytes, and HDF5's limit of 64 KiB for an attribute leaves room for %d", size, max(room, 0))
}

// needRoom reports whether attrs call for a roomy object. It leaves their faults
// to putAttrs.
func (f *file) needRoom(attrs []driver.Attr) bool {
	for i := range attrs {
		a := &attrs[i]
		if len(a.Shape) == 0 && a.Type.Kind == dtype.Text {
			continue // by far the most common, and its characters are in a heap
		}
		if e, err := f.stock.elementFor(&a.Type); err == nil && oversize(a, e) != nil {
			return true
		}
	}
	return false
}

// admit returns nil if o may take a, although that is oversize for the reason given.
func (f *file) admit(o *object, a *driver.Attr, reason error) error {
	// PyNWB cannot export such a file, and a blob has a better place.
	if elements.IsBytes(a.Type) && !a.Large || len(a.Name) > message.MaxAttributeSize/2 {
		return fmt.Errorf("%w; store it as a dataset", reason)
	}
	id, err := f.handle(o)
	if err != nil {
		return err
	}
	roomy := C.hg_is_roomy(id)
	if roomy == 0 {
		return fmt.Errorf("%w; only a new object can take more, so write the file anew", reason)
	}
	return check(roomy)
}

// startRoomy gives the root of a pristine file attrs, which need room.
func (f *file) startRoomy(attrs []driver.Attr) error {
	if f.failure = f.restart(true); f.failure != nil {
		return f.failure
	}
	err := f.putAttrs(f.root, attrs, true)
	if err != nil {
		f.failure = f.restart(false)
	}
	return err
}

// restart makes a pristine file again, with a root that is roomy or not.
func (f *file) restart(roomy bool) error {
	if err := f.detach(); err != nil {
		return err
	}
	f.search.restart()
	return f.startScratch(roomy)
}
