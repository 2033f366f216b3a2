package writer

import (
	"bytes"
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// setFill gives a new dataset its fill value.
func (d *dataset) setFill(ctx context.Context, s *driver.Storage) error {
	if s.Fill == nil && s.FillData == nil {
		return nil
	}
	stored := make([]byte, d.Size)
	err := d.Element.Encode(ctx, d.destination(), stored, new(s.FillValue()))
	if err != nil || !slices.ContainsFunc(stored, func(b byte) bool { return b != 0 }) {
		return err
	}
	d.Fill = stored
	return d.readHeapFill(ctx)
}

// readHeapFill sets d.heapFill if the fill value leads to the heap.
func (d *dataset) readHeapFill(ctx context.Context) error {
	if !d.InHeap() || !slices.ContainsFunc(d.Fill, func(b byte) bool { return b != 0 }) {
		return nil
	}
	decoder, err := d.file.decoder(ctx, d.node)
	if err != nil {
		return err
	}
	value, err := d.FillValue(ctx, decoder)
	d.heapFill = &value
	return err
}

// separateFills gives each element that is such a fill value its own copy in the
// heap. libhdf5 frees that of an element which it overwrites, and without its fill
// value the dataset could not be opened again.
func (d *dataset) separateFills(ctx context.Context, stored []byte) error {
	if d.heapFill == nil {
		return nil
	}
	d.file.heapMu.Lock()
	defer d.file.heapMu.Unlock()
	own := make([]byte, d.Size)
	for element := range slices.Chunk(stored, d.Size) {
		if !bytes.Equal(element, d.Fill) {
			continue
		}
		clear(own)
		if err := d.Element.Encode(ctx, d.destination(), own, d.heapFill); err != nil {
			return err
		}
		copy(element, own)
	}
	return nil
}

// fill sets stored to the fill value, in the form in which it can be written.
func (d *dataset) fill(ctx context.Context, stored []byte) error {
	all := driver.Whole([]int{len(stored) / d.Size})
	chunk.Fill(d.StoredType(), driver.Data{Bytes: stored}, all, all, driver.Data{Bytes: d.Fill})
	return d.separateFills(ctx, stored)
}
