package reader

import (
	"context"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/selection"
)

// maxPending is how many runs a gathering holds before it reads them.
const maxPending = 1 << 16

// gathering copies runs of elements from one source of a virtual dataset. Runs
// are often short, so it lets them wait and reads the box around many at once.
type gathering struct {
	virtual *dataset
	mapping *mapping
	dst     driver.Data

	// source and its elements are looked up for the first run.
	source   *dataset
	elements *selection.Set
	// most is how many elements are read at once.
	most int

	// For each run that waits, pending has its position in the source, its place in
	// dst and its length. They lie between the corners low and high.
	pending, low, high []int
}

func (g *gathering) open(ctx context.Context) (err error) {
	if g.source, err = g.virtual.source(ctx, g.mapping.Mapping); err != nil {
		return err
	}
	g.most = max(slabSize/max(chunk.Footprint(g.source.Type), 1), 1)
	g.elements, err = selection.New(g.mapping.Source, g.source.Shape)
	if err == nil && g.elements.Len != g.mapping.elements.Len {
		err = fmt.Errorf("it gives %d elements where %d are needed", g.elements.Len, g.mapping.elements.Len)
	}
	if err != nil {
		return sourceError(g.mapping.Mapping, err)
	}
	return nil
}

// add asks for n elements from the one with that number, to go to dst from at.
func (g *gathering) add(ctx context.Context, number, at, n int) error {
	if g.source == nil {
		if err := g.open(ctx); err != nil {
			return err
		}
	}
	var room [dtype.MaxRank]int
	position := room[:len(g.source.Shape)]
	for n > 0 {
		run := min(g.elements.Locate(number, position), n, g.most)
		if len(g.pending) > 0 && (g.lenWith(position, run) > g.most || len(g.pending) >= maxPending*(len(position)+2)) {
			if err := g.flush(ctx); err != nil {
				return err
			}
		}
		if len(g.pending) == 0 {
			g.low, g.high = append(g.low[:0], position...), append(g.high[:0], position...)
		}
		for axis := range position {
			g.low[axis], g.high[axis] = min(g.low[axis], position[axis]), max(g.high[axis], endOf(position, run, axis))
		}
		g.pending = append(append(g.pending, position...), at, run)
		number, at, n = number+run, at+run, n-run
	}
	return nil
}

// endOf returns where a run ends along an axis.
func endOf(position []int, run, axis int) int {
	if axis == len(position)-1 {
		return position[axis] + run
	}
	return position[axis] + 1
}

// lenWith returns the elements in the box around what waits and one more run.
func (g *gathering) lenWith(position []int, run int) int {
	n := 1
	for axis := range position {
		n *= max(g.high[axis], endOf(position, run, axis)) - min(g.low[axis], position[axis])
	}
	return n
}

func (g *gathering) flush(ctx context.Context) error {
	if len(g.pending) == 0 {
		return ctx.Err()
	}
	rank, from, to := len(g.low), g.source.Type, g.virtual.Type
	box := driver.Box{Start: g.low, Count: make([]int, rank)}
	for axis := range rank {
		box.Count[axis] = g.high[axis] - g.low[axis]
	}
	values, same := driver.NewData(from, box.Len()), from.Equal(to) || from.Kind == dtype.Text && to.Kind == dtype.Text
	err := g.source.read(ctx, box, values)
	for runs := g.pending; len(runs) > 0 && err == nil; runs = runs[rank+2:] {
		first, at, n := 0, runs[rank], runs[rank+1]
		for axis := range rank {
			first = first*box.Count[axis] + runs[axis] - box.Start[axis]
		}
		switch dst, src := g.dst.Slice(to, at, at+n), values.Slice(from, first, first+n); {
		case same || from.Kind == dtype.FixedBytes && to.Kind == dtype.FixedBytes && from.Size <= to.Size:
			dst.CopyFrom(src)
		case from.Plain() && to.Plain():
			err = dtype.Convert(dst.Bytes, to, src.Bytes, from, false)
		default:
			err = fmt.Errorf("%w: it holds %s, not %s", errors.ErrUnsupported, from, to)
		}
	}
	g.pending = g.pending[:0]
	if err != nil {
		return sourceError(g.mapping.Mapping, err)
	}
	return nil
}
