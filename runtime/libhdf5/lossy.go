//go:build cgo && unix

package libhdf5

// A lossy filter can change the values that are written, and with them others in
// the same chunk. So each chunk is first tried on a dataset in memory.

// #include "shim.h"
import "C"

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
)

// isLossy reports whether a filter may fail to give back bytes as they were.
func isLossy(f codec.Filter) bool {
	return !slices.Contains(writtenInGo, f.ID) && f.ID != codec.FilterSzip && f.ID != codec.FilterBzip2
}

// mayLose reports whether a filter could change the dataset's values.
func (d *dataset) mayLose() bool {
	return !d.typ.Contains(dtype.Text, dtype.Sequence, dtype.Reference, dtype.Other) &&
		slices.ContainsFunc(d.filters(), isLossy)
}

// rawType describes the elements as libhdf5 lays them out.
func (d *dataset) rawType() dtype.Type { return dtype.Type{Kind: dtype.Opaque, Size: d.size} }

func (v *view) rehearseWrite(ctx context.Context, box driver.Box, src driver.Data) error {
	raw := src.Bytes
	if !v.packed {
		raw = make([]byte, box.Len()*v.size)
		if err := v.f.locked(func() error { return v.f.encodeAll(v.element, raw, &src) }); err != nil {
			return err
		}
	}
	for index := range chunk.Positions(chunk.Covering(v.storage.Chunks, box)) {
		bounds := chunk.Bounds(v.storage.Chunks, index)
		err := v.rehearse(ctx, bounds, v.shape, func(values driver.Data) {
			chunk.Copy(v.rawType(), values, bounds, driver.Data{Bytes: raw}, box, chunk.Intersect(bounds, box))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// rehearseShrink tries the chunks that the new shape cuts through.
func (v *view) rehearseShrink(ctx context.Context, shape []int) error {
	before := driver.Whole(v.shape)
	after := chunk.Intersect(before, driver.Whole(shape))
	for index := range chunk.Positions(chunk.Covering(v.storage.Chunks, after)) {
		bounds := chunk.Bounds(v.storage.Chunks, index)
		if chunk.Intersect(bounds, after).Len() == chunk.Intersect(bounds, before).Len() {
			continue
		}
		if err := v.rehearse(ctx, bounds, after.Count, func(driver.Data) {}); err != nil {
			return err
		}
	}
	return nil
}

// rehearse checks that the part of a chunk that is inside shape survives the
// filters, once change has been applied to it.
func (v *view) rehearse(ctx context.Context, bounds driver.Box, shape []int, change func(driver.Data)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t, inside := v.rawType(), chunk.Intersect(bounds, driver.Whole(shape))
	values, want, got := driver.NewData(t, bounds.Len()), driver.NewData(t, inside.Len()), driver.NewData(t, inside.Len())
	return v.locked(func(id C.hid_t) error {
		if err := v.transfer(id, false, inside, want.Bytes); err != nil {
			return err
		}
		chunk.Fill(t, values, bounds, bounds, driver.Data{Bytes: v.storage.Fill})
		chunk.Copy(t, values, bounds, want, inside, inside)
		change(values)
		chunk.Copy(t, want, inside, values, bounds, inside)
		if err := check(C.hg_rehearse(id, v.id, C.int(len(shape)), cDims(bounds.Count), buffer(values.Bytes))); err != nil {
			return v.blame(err)
		}
		chunk.Copy(t, got, inside, values, bounds, inside)
		if !bytes.Equal(got.Bytes, want.Bytes) {
			lossy := v.filters()[slices.IndexFunc(v.filters(), isLossy)]
			return fmt.Errorf("the dataset's lossy filter %s would change values in the chunk at %v; store them in a new dataset", codec.FilterName(lossy.ID), bounds.Start)
		}
		return nil
	})
}
