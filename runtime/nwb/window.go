package nwb

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
)

// ErrOutside is matched by the error for a window that ends before the first sample of
// its series, or begins after the last.
var ErrOutside = errors.New("is outside the series")

// SamplesBetween returns the samples of a series whose time t has from <= t < to, as a
// range of indices for [hdmf.Span]. A window may reach beyond the series, even to
// infinity, and is empty in a gap between samples. One that lies wholly outside matches
// [ErrOutside].
//
// It reads only a few blocks of the timestamps, which must be in ascending order. It
// is an error if those that it reads are not, and it looks for a clock that was set back.
func SamplesBetween(ctx context.Context, series hdmf.Object, from, to float64) (first, end int, err error) {
	w, err := using(series, func(m members) (window, error) {
		c, err := m.clock(ctx)
		if err != nil {
			return window{}, err
		}
		return c.window(ctx, from, to)
	})
	return w.first, w.end, err
}

// TimesBetween is [Times] for the samples that [SamplesBetween] finds.
func TimesBetween(ctx context.Context, series hdmf.Object, from, to float64) ([]float64, error) {
	return using(series, func(m members) ([]float64, error) {
		c, err := m.clock(ctx)
		if err != nil {
			return nil, err
		}
		w, err := c.window(ctx, from, to)
		if err != nil {
			return nil, err
		}
		return c.ascending(ctx, w.first, w.end)
	})
}

// ValuesBetween is [Values] for the samples that [SamplesBetween] finds.
func ValuesBetween(ctx context.Context, series hdmf.Object, from, to float64) ([]float64, error) {
	return using(series, func(m members) ([]float64, error) {
		c, data, err := m.paired(ctx)
		if err != nil {
			return nil, err
		}
		w, err := c.window(ctx, from, to)
		if err == nil && c.timestamps != nil {
			_, err = c.ascending(ctx, w.first, w.end)
		}
		if err != nil {
			return nil, err
		}
		if data.Len() == 0 {
			return []float64{}, nil
		}
		return m.inUnit(ctx, data.Slice(hdmf.Span(w.first, w.end)))
	})
}

// paired returns the times and the data of a series, if there is a time for each sample.
func (m members) paired(ctx context.Context) (c clock, data *hdmf.Array[float64], err error) {
	if stamps, _ := m.array(ctx, pathTimestamps); stamps != nil { // clock meets the same error
		gate := &array.Of(stamps).Gate
		gate.Hold()
		defer gate.Release()
	}
	if c, err = m.clock(ctx); err != nil {
		return c, nil, err
	}
	samples, err := m.data(ctx)
	if err != nil {
		return c, nil, err
	}
	if c.timestamps != nil && length(samples) != c.count && !m.isExternal(ctx, samples) {
		return c, nil, unpaired(length(samples), c.count)
	}
	data, err = asNumbers(samples, pathData)
	return c, data, err
}

// isExternal reports whether the samples are images in other files, which have only times here.
func (m members) isExternal(ctx context.Context, samples hdmf.AnyArray) bool {
	if length(samples) > 0 {
		return false
	}
	files, err := m.array(ctx, pathExternalFile)
	return files != nil && err == nil
}

func unpaired(samples, timestamps int) error {
	return fmt.Errorf("it has %d samples and %d timestamps", samples, timestamps)
}

// window is the samples from first up to end.
type window struct{ first, end int }

func (c clock) window(ctx context.Context, from, to float64) (w window, err error) {
	if !(from <= to) {
		return w, fmt.Errorf("from %v s to %v s is no window of time", from, to)
	}
	if c.count == 0 {
		return w, fmt.Errorf("the window from %v s to %v s %w, which has no samples", from, to, ErrOutside)
	}
	s := &search{ctx: ctx, clock: c, blocks: map[int][]float64{}}
	earliest, latest := s.at(0), s.at(c.count-1)
	s.seekReset()
	w = window{s.firstFrom(from), s.firstFrom(to)}
	switch {
	case s.err != nil:
		return w, s.err
	case to <= earliest || from > latest:
		return w, fmt.Errorf("the window from %v s to %v s %w, whose samples are from %v s to %v s", from, to, ErrOutside, earliest, latest)
	}
	return w, nil
}

// ascending is times, with an error if they are not in order.
func (c clock) ascending(ctx context.Context, first, end int) ([]float64, error) {
	times, err := c.times(ctx, first, end)
	for i, t := range times {
		if math.IsNaN(t) {
			return nil, fmt.Errorf("the time of sample %d is NaN, so no window can be found", first+i)
		}
		if i > 0 && t < times[i-1] {
			return nil, disorder(first+i-1, first+i)
		}
	}
	return times, err
}

func disorder(before, after int) error {
	return fmt.Errorf("its timestamps go back between samples %d and %d, so no window can be found", before, after)
}
