package writer

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// stepSize is about how many bytes move between two looks at the context.
const stepSize = 4 << 20

func (d *dataset) contiguousSize() int {
	if d.Null {
		return 0
	}
	return driver.Box{Count: d.Shape}.Len() * d.Size
}

// writeContiguous writes to space that no Save holds. So the first change to saved
// contents copies all that it does not replace.
func (d *dataset) writeContiguous(ctx context.Context, box driver.Box, stored []byte) error {
	s, size := d.file.store, d.contiguousSize()
	d.file.stale = true
	if d.Layout.Class == message.Contiguous && s.IsFresh(d.Layout.Addr) {
		return d.writeRuns(ctx, d.Layout.Addr, box, stored)
	}
	addr, err := d.startCopy(ctx, len(stored) == size)
	if err == nil {
		err = d.writeRuns(ctx, addr, box, stored)
	}
	if err != nil {
		s.Free(addr, 0)
		return err
	}
	if d.Layout.Class == message.Contiguous {
		s.Free(d.Layout.Addr, uint64(size))
	}
	d.Layout = message.Layout{Class: message.Contiguous, Addr: addr, Size: uint64(size), HasSize: true}
	d.touch()
	return nil
}

// startCopy returns new space for the contents, which holds them unless all are
// about to be replaced.
func (d *dataset) startCopy(ctx context.Context, replaced bool) (wire.Addr, error) {
	s, size := d.file.store, d.contiguousSize()
	isBlank := d.Layout.Addr == wire.Undefined
	if !replaced && isBlank && d.Fill == nil && size > stepSize {
		return s.AllocZeros(size)
	}
	addr, err := s.Alloc(size)
	if err != nil || replaced {
		return addr, err
	} else if d.Layout.Class == message.Compact {
		return addr, s.Write(addr, d.Layout.Data[:size])
	}
	step := chunk.Buffer(min(max(stepSize/d.Size, 1)*d.Size, size))
	defer chunk.Release(step)
	for done := 0; done < size && err == nil; done += len(step) {
		part := step[:min(len(step), size-done)]
		err = ctx.Err()
		if err == nil && isBlank {
			err = d.fill(ctx, part)
		} else if err == nil {
			err = s.Read(d.Layout.Addr+wire.Addr(done), part)
		}
		if err == nil {
			err = s.Write(addr+wire.Addr(done), part)
		}
	}
	return addr, err
}

// writeRuns writes box in runs, each of the elements that follow each other in the file.
func (d *dataset) writeRuns(ctx context.Context, addr wire.Addr, box driver.Box, stored []byte) error {
	outer, run := len(d.Shape), d.Size
	for outer > 0 {
		outer--
		run *= box.Count[outer]
		if box.Count[outer] != d.Shape[outer] {
			break
		}
	}
	runs := driver.Box{Start: box.Start[:outer], Count: box.Count[:outer]}
	for i := range runs.Len() {
		first := 0
		for axis, at := range append(chunk.Position(runs, i), box.Start[outer:]...) {
			first = first*d.Shape[axis] + at
		}
		for done := 0; done < run; done += stepSize {
			if err := ctx.Err(); err != nil {
				return err
			} else if err := d.file.store.Write(addr+wire.Addr(first*d.Size+done), stored[i*run+done:][:min(stepSize, run-done)]); err != nil {
				return err
			}
		}
	}
	return nil
}
