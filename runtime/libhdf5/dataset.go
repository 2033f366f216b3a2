//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// dataset is what is known of a dataset. Its slices are replaced, never changed.
type dataset struct {
	*element
	shape   []int
	null    bool
	storage driver.Storage
	layout  C.H5D_layout_t
	// blank says that a small dataset has no space yet. libhdf5 does not clear
	// the space that it gives it, which may have been in use before.
	blank bool
	// external says that the contents are in files that are not HDF5.
	external bool
	// wholeEdges says that chunks at the edges are filtered like the rest.
	wholeEdges bool
	// array moves the chunks, unless that is left to libhdf5.
	array *chunk.Array
}

func (d *dataset) isSmall() bool {
	return driver.Box{Count: d.shape}.Len() <= smallTransfer/d.size && !d.typ.Contains(dtype.Text, dtype.Sequence)
}

// view is a dataset as it was at one moment, for use without holding lib.
type view struct {
	f *file
	o *object
	dataset
}

func (f *file) view(path string) (v view, err error) {
	err = f.locked(func() error {
		o, err := f.find(path)
		if err == nil {
			_, err = f.datasetOf(o)
		}
		if err == nil {
			v = view{f, o, *o.dataset}
		}
		return err
	})
	return v, err
}

// locked calls do under lib, with the dataset's identifier.
func (v *view) locked(do func(id C.hid_t) error) error {
	return v.f.locked(func() error {
		id, err := v.f.handle(v.o)
		if err != nil {
			return err
		}
		return do(id)
	})
}

// flush hands the chunks that wait in the cache to libhdf5.
func (v *view) flush(ctx context.Context) error {
	if v.array == nil {
		return nil
	}
	return v.array.Flush(ctx)
}

// release empties the cache of the dataset's chunks, before they change by
// another way.
func (v *view) release(ctx context.Context) error {
	err := v.flush(ctx)
	if err == nil && v.array != nil {
		v.array.Forget()
	}
	return err
}

// datasetOf returns the description of o.
func (f *file) datasetOf(o *object) (*dataset, error) {
	if o.dataset != nil {
		return o.dataset, nil
	}
	id, err := f.handle(o)
	if err != nil {
		return nil, err
	}
	if o.kind != driver.Dataset {
		return nil, contract.ErrNotDataset
	}
	o.dataset, err = f.inspectDataset(o, id)
	return o.dataset, err
}

// openDataset is datasetOf with the dataset's identifier.
func (f *file) openDataset(o *object) (d *dataset, id C.hid_t, err error) {
	if d, err = f.datasetOf(o); err == nil {
		id, err = f.handle(o)
	}
	return d, id, err
}

func (f *file) inspectDataset(o *object, id C.hid_t) (*dataset, error) {
	info := &lib.array
	if err := check(C.hg_dataset_info(id, info)); err != nil {
		return nil, err
	}
	e, err := f.stock.storedElement(info)
	C.H5Tclose(info._type)
	if err != nil {
		return nil, err
	}
	d := &dataset{element: e, shape: goDims(info.shape[:info.rank]), null: bool(info.null)}
	if slices.Contains(d.shape, driver.Unlimited) {
		return nil, fmt.Errorf("shape %v is too large", info.shape[:info.rank])
	}
	if _, err := dtype.Count(d.shape, e.size); err != nil {
		return nil, err
	}
	if !slices.Equal(info.shape[:info.rank], info.max_shape[:info.rank]) {
		d.storage.MaxShape = goDims(info.max_shape[:info.rank])
	}
	if err := d.inspectStorage(id); err != nil {
		return nil, err
	}
	if d.layout == C.H5D_CONTIGUOUS && !d.external {
		d.blank = C.H5Dget_storage_size(id) == 0 && d.isSmall() && d.storage.Fill == nil
	}
	d.array = f.arrayFor(o, d)
	return d, nil
}

// makeDataset also returns the description, where that takes no further calls.
func (f *file) makeDataset(s slot, n *driver.Node, roomy bool) (id C.hid_t, d *dataset, err error) {
	if err := contract.Dataset(n); err != nil {
		return 0, nil, err
	}
	e, err := f.stock.elementFor(&n.Type)
	if err != nil {
		return 0, nil, err
	}
	storage, err := settle(n, e)
	if err != nil {
		return 0, nil, err
	}
	propertiesID := idOf(f.stock.datasetCreate)
	if storage.Chunks == nil && storage.Fill == nil && !roomy {
		d = &dataset{element: e, shape: slices.Clone(n.Shape), null: n.Null, storage: storage, layout: C.H5D_CONTIGUOUS}
		// Any other properties are copied, which is a fifth of a small dataset's cost.
		if d.isSmall() {
			propertiesID, d.blank = C.H5P_DEFAULT, true
		}
	} else {
		properties, err := f.stock.datasetCreate.Copy()
		if err != nil {
			return 0, nil, explain(err)
		}
		defer properties.Close()
		propertiesID = idOf(properties)
		if err := setStorage(properties, storage, e); err != nil {
			return 0, nil, err
		}
		if roomy {
			if err := check(C.hg_make_roomy(propertiesID)); err != nil {
				return 0, nil, err
			}
		}
	}
	space, err := f.stock.space(n.Shape, storage.MaxShape, n.Null)
	if err != nil {
		return 0, nil, err
	}
	id = C.H5Dcreate2(s.id, s.cName, e.id, space, C.H5P_DEFAULT, propertiesID, C.H5P_DEFAULT)
	return id, d, check(id)
}

var errShrinks = errors.New("the dataset shrinks")

func (f *file) Resize(ctx context.Context, path string, shape []int) error {
	err := f.change(ctx, together, "resize", path, func() error { return f.resize(path, shape, false) })
	if !errors.Is(err, errShrinks) {
		return err
	}
	// libhdf5 drops and trims chunks itself, so no others may be under way.
	return f.runChange(ctx, alone, "resize", path, func() error {
		v, err := f.view(path)
		if err == nil {
			err = v.release(ctx)
		}
		if err == nil && v.mayLose() {
			err = v.rehearseShrink(ctx, shape)
		}
		if err != nil {
			return err
		}
		return f.locked(func() error { return f.resize(path, shape, true) })
	})
}

func (f *file) resize(path string, shape []int, mayShrink bool) error {
	o, err := f.find(path)
	if err != nil {
		return err
	}
	d, id, err := f.openDataset(o)
	if err != nil || slices.Equal(shape, d.shape) {
		return err
	}
	n := driver.Node{Type: d.typ, Shape: d.shape, Storage: d.storage}
	if n.Storage.MaxShape == nil && d.layout == C.H5D_CHUNKED {
		n.Storage.MaxShape = d.shape // HDF5 cannot tell a fixed shape from a full one
	}
	if err := contract.Resize(&n, shape); err != nil {
		return err
	}
	for i := range shape {
		if shape[i] < d.shape[i] && !mayShrink {
			return errShrinks
		}
	}
	if err := check(C.H5Dset_extent(id, cDims(shape))); err != nil {
		return err
	}
	d.shape, d.storage.MaxShape = slices.Clone(shape), n.Storage.MaxShape
	if mayShrink {
		return f.closeHandle(o) // which empties libhdf5's cache of the trimmed chunks
	}
	return nil
}
