package nwb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
)

// Times returns the time of each sample of a series: its timestamps or, if it has
// none, what follows from its starting time and rate.
func Times(ctx context.Context, series hdmf.Object) ([]float64, error) {
	return using(series, func(m members) ([]float64, error) {
		c, err := m.clock(ctx)
		if err != nil {
			return nil, err
		}
		return c.times(ctx, 0, c.count)
	})
}

// clock is the times of a series, at one moment.
type clock struct {
	// timestamps is nil where start and rate give the times.
	timestamps  *hdmf.Array[float64]
	start, rate float64
	// count is the number of times.
	count int
}

func (m members) clock(ctx context.Context) (c clock, err error) {
	if c.timestamps, err = m.numbers(ctx, pathTimestamps); err != nil {
		return c, err
	}
	if c.timestamps == nil {
		return m.regularClock(ctx)
	}
	if shape := c.timestamps.Shape(); len(shape) == 0 || c.timestamps.Len() != product(shape) {
		return c, fmt.Errorf("its timestamps have the shape %v, and not one time for each sample", shape)
	}
	c.count = c.timestamps.Len()
	return c, nil
}

func (m members) regularClock(ctx context.Context) (c clock, err error) {
	if c.start, err = m.number(ctx, pathStart, 0); err != nil {
		return c, err
	}
	if rate, err := m.array(ctx, pathRate); rate == nil {
		return c, cmp.Or(err, errors.New("it has neither timestamps nor a rate"))
	}
	if c.rate, err = m.number(ctx, pathRate, 0); err != nil {
		return c, err
	}
	data, err := m.data(ctx)
	if err != nil {
		return c, err
	}
	// One sample needs no rate, and writers then give it 0 or NaN.
	if c.count = length(data); c.count > 1 && (!(c.rate > 0) || math.IsInf(c.rate, 0)) {
		return c, fmt.Errorf("its rate is %v, which gives its %d samples no times", c.rate, c.count)
	}
	return c, nil
}

// regular returns the time of sample i by the rate.
func (c clock) regular(i int) float64 {
	if i == 0 {
		return c.start
	}
	return float64(i)/c.rate + c.start
}

// times returns those of the samples from first up to end.
func (c clock) times(ctx context.Context, first, end int) ([]float64, error) {
	if c.timestamps != nil {
		return c.timestamps.Slice(hdmf.Span(first, end)).Read(ctx)
	}
	// A file can declare far more samples than it holds.
	if _, err := new(array.Contents).Affordable([]int{end - first}, 8); err != nil {
		return nil, fmt.Errorf("its %d times are too many to hold; ask for a window of them", end-first)
	}
	times := make([]float64, end-first)
	for i := range times {
		times[i] = c.regular(first + i)
	}
	return times, ctx.Err()
}

func product(lengths []int) int { return driver.Box{Count: lengths}.Len() }
