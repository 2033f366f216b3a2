package nwb

import (
	"context"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// Values returns the data of a series in its unit: each element times the conversion,
// and that of its channel if there is one, plus the offset. Channels are the second
// dimension. The result has the shape of the data, with the last dimension varying
// fastest, and is empty for images that are in other files.
func Values(ctx context.Context, series hdmf.Object) ([]float64, error) {
	return using(series, func(m members) ([]float64, error) {
		data, err := m.data(ctx)
		if err != nil {
			return nil, err
		}
		return m.inUnit(ctx, data)
	})
}

// inUnit returns the values of some whole samples of the series.
func (m members) inUnit(ctx context.Context, samples hdmf.AnyArray) ([]float64, error) {
	numbers, err := asNumbers(samples, pathData)
	if err != nil {
		return nil, err
	}
	// A fixed number of rows, since the series may be growing.
	shape := numbers.Shape()
	if len(shape) > 0 {
		numbers = numbers.Slice(hdmf.Span(0, shape[0]))
	}
	channels, run := 1, 1
	if len(shape) > 1 {
		channels, run = shape[1], product(shape[2:])
	}
	factors, err := m.factors(ctx, channels)
	if err != nil {
		return nil, err
	}
	offset, err := m.number(ctx, pathOffset, 0)
	if err != nil {
		return nil, err
	}
	values, err := readFloats(ctx, numbers)
	if len(factors) == 1 {
		run = len(values)
	}
	// Each run of values belongs to one channel.
	for first, channel := 0, 0; first < len(values); first += run {
		for i := first; i < first+run; i++ {
			// The conversion to float64 forbids a fused operation, so all machines agree.
			values[i] = float64(values[i]*factors[channel]) + offset
		}
		if channel++; channel == len(factors) {
			channel = 0
		}
	}
	return values, err
}

// readFloats reads a, and takes a bool for 0 or 1, which a view does only for integers.
func readFloats(ctx context.Context, a *hdmf.Array[float64]) ([]float64, error) {
	if a.DType().Kind != dtype.Bool {
		return a.Read(ctx)
	}
	bits, err := hdmf.View[uint8](a).Read(ctx)
	if err != nil {
		return nil, err
	}
	return hdmf.View[float64](hdmf.NewArray(bits)).Read(ctx)
}

// factors returns the whole conversion of each channel, or one for them all.
func (m members) factors(ctx context.Context, channels int) ([]float64, error) {
	conversion, err := m.number(ctx, pathConversion, 1)
	if err != nil {
		return nil, err
	}
	byChannel, err := m.numbers(ctx, pathChannelConversion)
	if byChannel == nil {
		return []float64{conversion}, err
	}
	if n := product(byChannel.Shape()); n != channels && n != 1 {
		return nil, fmt.Errorf("its %s has %d factors, and its data %d channels", pathChannelConversion, n, channels)
	}
	factors, err := byChannel.Read(ctx)
	for i := range factors {
		factors[i] *= conversion
	}
	return factors, err
}
