package writer

import (
	"bytes"
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// readHeapFill sets d.heapFill if the fill value leads to the heap.
func (d *dataset) readHeapFill(ctx context.Context) error {
	if !d.InHeap() || !slices.ContainsFunc(d.Fill, func(b byte) bool { return b != 0 }) {
		return nil
	}
	decoder, err := d.file.decoder(ctx, d.node)
	if err != nil {
		return err
	}
	d.heapFill = new(driver.NewData(d.Type, 1))
	return decoder.Decode(ctx, d.Element, d.Fill, d.heapFill)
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
