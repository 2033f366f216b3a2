package reader

import (
	"context"
	"iter"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// slabSize is about how many stored bytes move in one step.
const slabSize = 8 << 20

// Read implements driver.Reader.
func (f *File) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	d, err := f.findDataset(ctx, path)
	if err == nil {
		err = d.read(ctx, box, dst)
	}
	return contract.PathError("read", path, err)
}

func (d *dataset) read(ctx context.Context, box driver.Box, dst driver.Data) error {
	switch err := d.Check(box, dst); {
	case err != nil || d.Null || box.Len() == 0:
		return err
	case d.virtual != nil:
		return d.readVirtual(ctx, box, dst)
	case d.Layout.Addr == wire.Undefined:
		return d.fillIn(ctx, box, dst)
	case d.Packed:
		return d.readStored(ctx, box, dst.Bytes)
	}
	return d.readAndDecode(ctx, box, dst)
}

// fillIn sets all of dst, which holds box, to the fill value.
func (d *dataset) fillIn(ctx context.Context, box driver.Box, dst driver.Data) error {
	value, err := d.FillValue(ctx, d.file.decoder(d.entry))
	if err != nil {
		return err
	}
	chunk.Fill(d.Type, dst, box, box, value)
	return nil
}

// readAndDecode reads elements that are not stored as Go holds them.
func (d *dataset) readAndDecode(ctx context.Context, box driver.Box, dst driver.Data) error {
	decoder := d.file.decoder(d.entry)
	readSlab := func(slab driver.Box, dst driver.Data) error {
		stored := chunk.Buffer(slab.Len() * d.Size)
		defer chunk.Release(stored)
		if err := d.readStored(ctx, slab, stored); err != nil {
			return err
		}
		return decoder.Decode(ctx, d.Element, stored, &dst)
	}
	if box.Len()*d.Size <= slabSize {
		return readSlab(box, dst)
	} else if d.chunked != nil && d.chunked.tooLarge != nil {
		return d.chunked.tooLarge
	}
	for slab := range d.slabs(box) {
		values := driver.NewData(d.Type, slab.Len())
		if err := readSlab(slab, values); err != nil {
			return err
		}
		chunk.Copy(d.Type, dst, box, values, slab, slab)
	}
	return nil
}

// slabs covers box with parts of about slabSize, which end where chunks do.
func (d *dataset) slabs(box driver.Box) iter.Seq[driver.Box] {
	around := driver.Box{Start: make([]int, len(box.Start)), Count: make([]int, len(box.Start))}
	for axis, first := range box.Start {
		around.Start[axis] = first
		if d.chunked != nil {
			around.Start[axis] -= first % d.Layout.Chunks[axis]
		}
		around.Count[axis] = first + box.Count[axis] - around.Start[axis]
	}
	return func(yield func(driver.Box) bool) {
		for slab := range filetree.Blocks(around.Count, d.Layout.Chunks, d.Size, slabSize) {
			for axis, first := range around.Start {
				slab.Start[axis] += first
			}
			if !yield(chunk.Intersect(slab, box)) {
				return
			}
		}
	}
}

// readStored fills dst with the elements in box as they are stored.
func (d *dataset) readStored(ctx context.Context, box driver.Box, dst []byte) error {
	switch d.Layout.Class {
	case message.Compact:
		chunk.Copy(d.StoredType(), driver.Data{Bytes: dst}, box, driver.Data{Bytes: d.Layout.Data}, driver.Whole(d.Shape), box)
		return nil
	case message.Contiguous:
		return d.readContiguous(ctx, box, dst)
	}
	return d.chunked.read(ctx, box, dst)
}
