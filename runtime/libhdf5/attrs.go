//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	elements "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

func (f *file) attrs(o *object) ([]driver.Attr, error) {
	id, err := f.handle(o)
	if err == nil {
		err = check(C.hg_list_attrs(id, &lib.names))
	}
	if err != nil || lib.names.count == 0 {
		return nil, err
	}
	attrs := make([]driver.Attr, 0, lib.names.count)
	for name := range listedNames() {
		attrs = append(attrs, driver.Attr{Name: name})
		if err := f.readAttr(o, &attrs[len(attrs)-1]); err != nil {
			return nil, fmt.Errorf("attribute %q: %w", name, err)
		}
	}
	return attrs, nil
}

// readAttr fills in the attribute that a names.
func (f *file) readAttr(o *object, a *driver.Attr) error {
	id, err := f.handle(o) // following a reference may have closed it
	if err != nil {
		return err
	}
	info := &lib.array
	attr := C.hg_open_attr(id, lib.text(a.Name), info)
	if attr < 0 {
		return lastError()
	}
	a.Shape, a.Null = goDims(info.shape[:info.rank]), bool(info.null)
	var n int
	var raw []byte
	e, err := f.stock.storedElement(info)
	if err == nil && !a.Null && e.typ.Kind != dtype.Other {
		if n, err = dtype.Count(a.Shape, e.size); err == nil && f.scratch == nil && uint64(n*e.size) > 2*f.size() {
			err = fmt.Errorf("shape %v is more than the file can hold", a.Shape)
		} else if err == nil {
			raw = lib.alloc(n * e.size)
			clear(raw)
		}
	}
	if err = errors.Join(err, check(C.hg_finish_attr(attr, info._type, buffer(raw)))); err != nil {
		return err
	}
	a.Type = e.typ
	if a.Null || e.typ.Kind == dtype.Other {
		return nil
	}
	a.Data, a.Large = driver.NewData(e.typ, n), elements.IsBytes(a.Type) && oversize(a, e) != nil
	d := decoder{f: f, owner: o}
	d.all(e, raw, &a.Data)
	return d.err
}

// readyAttr is an attribute that has passed every check.
type readyAttr struct {
	*driver.Attr
	element *element
	raw     []byte
}

func (f *file) prepareAttr(o *object, a *driver.Attr) (r readyAttr, err error) {
	if a.Name == "" {
		return r, errors.New("the name is empty")
	}
	if _, err := cName(a.Name); err != nil {
		return r, err
	}
	r.Attr = a
	if r.element, err = f.stock.elementFor(&a.Type); err != nil {
		return r, err
	}
	// libhdf5 finds these faults only once the attribute of that name is gone.
	if len(a.Shape) > C.H5S_MAX_RANK {
		return r, fmt.Errorf("HDF5 has at most %d dimensions, not %d", C.H5S_MAX_RANK, len(a.Shape))
	}
	if r.element.messageSize > message.MaxAttributeSize {
		return r, errors.New("the description of its type passes HDF5's limit of 64 KiB")
	}
	if err := oversize(a, r.element); err != nil {
		if err := f.admit(o, a, err); err != nil {
			return r, err
		}
	}
	if n := (driver.Box{Count: a.Shape}).Len(); n > 0 && !a.Null {
		if err = checkNesting(&a.Type, n); err == nil {
			r.raw, err = f.encode(r.element, &a.Data, n)
		}
	}
	return r, err
}

// putAttrs writes attrs, or none of them if one is refused.
func (f *file) putAttrs(o *object, attrs []driver.Attr, replace bool) error {
	ready := make([]readyAttr, 0, 16)
	for i := range attrs {
		if err := contract.Attr(&attrs[i]); err != nil {
			return err
		}
		r, err := f.prepareAttr(o, &attrs[i])
		if err != nil {
			return fmt.Errorf("attribute %q: %w", attrs[i].Name, err)
		}
		ready = append(ready, r)
	}
	id, err := f.handle(o)
	if err != nil {
		return err
	}
	f.pristine = false
	for _, r := range ready {
		space, err := f.stock.space(r.Shape, nil, r.Null)
		if err == nil {
			err = check(C.hg_put_attr(id, lib.text(r.Name), C.bool(replace), r.element.id, space, buffer(r.raw)))
		}
		if err != nil {
			return fmt.Errorf("attribute %q: %w", r.Name, err)
		}
	}
	return nil
}

func (f *file) SetAttrs(ctx context.Context, path string, attrs []driver.Attr) error {
	return f.change(ctx, together, "set attributes of", path, func() error {
		if f.pristine && path == "/" && f.needRoom(attrs) {
			return f.startRoomy(attrs)
		}
		o, err := f.find(path)
		if err != nil {
			return err
		}
		return f.putAttrs(o, attrs, true)
	})
}

func (f *file) RemoveAttr(ctx context.Context, path, name string) error {
	return f.change(ctx, together, "remove attribute of", path, func() error {
		_, id, err := f.reach(path)
		if err != nil {
			return err
		}
		attr, err := cName(name)
		if err != nil || C.H5Aexists(id, attr) == 0 {
			return fmt.Errorf("attribute %q: %w", name, fs.ErrNotExist)
		}
		return check(C.H5Adelete(id, attr))
	})
}
