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
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
)

// slabSize is about how many bytes move in one step. Between steps a transfer
// can be cancelled, and other goroutines can use libhdf5.
const slabSize = 8 << 20

func (f *file) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	return f.run(ctx, together, "read", path, func() error {
		v, err := f.view(path)
		if err != nil {
			return err
		}
		if empty, err := v.checkTransfer(box, dst); empty || err != nil {
			return err
		}
		if v.array != nil {
			return v.array.Read(ctx, v.shape, box, dst)
		}
		if v.layout == C.H5D_VIRTUAL {
			if err := f.checkSources(ctx, path, box); err != nil {
				return err
			}
		}
		return v.eachSlab(ctx, box, dst, v.readSlab)
	})
}

func (f *file) Write(ctx context.Context, path string, box driver.Box, src driver.Data) error {
	return f.runChange(ctx, together, "write", path, func() error {
		v, err := f.view(path)
		if err != nil {
			return err
		}
		if empty, err := v.checkTransfer(box, src); empty || err != nil {
			return err
		}
		if v.layout == C.H5D_VIRTUAL {
			return fmt.Errorf("%w: writing to a virtual dataset", errors.ErrUnsupported)
		}
		if v.array != nil {
			return v.array.Write(ctx, v.shape, box, src)
		}
		if err := v.checkWrite(ctx, box, src); err != nil {
			return err
		}
		return v.eachSlab(ctx, box, src, v.writeSlab)
	})
}

func (d *dataset) checkTransfer(box driver.Box, data driver.Data) (empty bool, err error) {
	switch {
	case d.typ.Kind == dtype.Other:
		return false, fmt.Errorf("%w: the elements are of a type that Go cannot hold: %s", errors.ErrUnsupported, d.typ.Tag)
	case d.external:
		return false, reader.ErrExternal
	case d.null:
		return true, contract.Data(d.typ, []int{0}, data)
	}
	if d.array == nil && len(d.filters()) > 0 {
		if _, err := chunk.Size(d.storage.Chunks, d.diskSize); err != nil {
			return false, err
		}
	}
	return box.Len() == 0, contract.Box(d.typ, d.shape, box, data)
}

// checkWrite finds what would make a write stop halfway, or change a value.
func (v *view) checkWrite(ctx context.Context, box driver.Box, src driver.Data) error {
	if err := checkNesting(&v.typ, 1); err != nil {
		return err
	} else if v.mayLose() {
		return v.rehearseWrite(ctx, box, src)
	}
	if v.plain || box.Len()*v.size <= slabSize {
		return nil
	}
	return v.eachSlab(ctx, box, src, func(_ C.hid_t, slab driver.Box, part driver.Data) error {
		_, err := v.f.encode(v.element, &part, slab.Len())
		return err
	})
}

// eachSlab calls move under lib for runs of the rows of box.
func (v *view) eachSlab(ctx context.Context, box driver.Box, data driver.Data, move func(C.hid_t, driver.Box, driver.Data) error) error {
	if len(box.Count) == 0 || box.Len()*v.size <= slabSize {
		return v.locked(func(id C.hid_t) error { return move(id, box, data) })
	}
	rowLen, end := box.Len()/box.Count[0], box.Start[0]+box.Count[0]
	rows := max(slabSize/(rowLen*v.size), 1)
	if chunks := v.storage.Chunks; chunks != nil {
		rows = max(rows/chunks[0], 1) * chunks[0]
	}
	slab := driver.Box{Start: slices.Clone(box.Start), Count: slices.Clone(box.Count)}
	for ; slab.Start[0] < end; slab.Start[0] += slab.Count[0] {
		slab.Count[0] = min(rows-slab.Start[0]%rows, end-slab.Start[0])
		from := (slab.Start[0] - box.Start[0]) * rowLen
		err := ctx.Err()
		if err == nil {
			err = v.locked(func(id C.hid_t) error { return move(id, slab, data.Slice(v.typ, from, from+slab.Len())) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *view) readSlab(id C.hid_t, box driver.Box, dst driver.Data) error {
	if v.packed {
		clear(dst.Bytes) // libhdf5 leaves unwritten elements alone if told never to fill
		return v.transfer(id, false, box, dst.Bytes)
	}
	raw := lib.alloc(box.Len() * v.size)
	clear(raw)
	if err := v.transfer(id, false, box, raw); err != nil {
		return err
	}
	d := decoder{f: v.f, owner: v.o}
	d.all(v.element, raw, &dst)
	return d.err
}

func (v *view) writeSlab(_ C.hid_t, box driver.Box, src driver.Data) error {
	raw, err := v.f.encode(v.element, &src, box.Len())
	if err != nil {
		return err
	}
	id, err := v.f.handle(v.o) // finding the targets of references may have closed it
	if err != nil {
		return err
	}
	if whole := (driver.Box{Count: v.shape}); v.o.dataset.blank && box.Len() < whole.Len() {
		if err := v.transfer(id, true, whole, make([]byte, whole.Len()*v.size)); err != nil {
			return err
		}
	}
	v.o.dataset.blank = false
	if !isFragile(&v.typ) {
		return v.transfer(id, true, box, raw)
	}
	one := driver.Box{Count: slices.Repeat([]int{1}, len(box.Count))}
	for i := 0; i < box.Len() && err == nil; i++ {
		one.Start = chunk.Position(box, i)
		err = v.transfer(id, true, one, raw[i*v.size:][:v.size])
	}
	return err
}

func (v *view) transfer(id C.hid_t, write bool, box driver.Box, raw []byte) error {
	properties, rank := C.hid_t(C.H5P_DEFAULT), len(box.Count)
	if box.Len()*max(v.size, v.diskSize) <= smallTransfer {
		properties = idOf(v.f.stock.smallTransfer)
	}
	if slices.Equal(box.Count, v.o.dataset.shape) && v.layout != C.H5D_VIRTUAL {
		rank = 0
	}
	if C.hg_transfer(id, C.bool(write), v.id, properties, C.int(rank), cDims(box.Start), cDims(box.Count), buffer(raw)) < 0 {
		return v.blame(lastError())
	}
	return nil
}
