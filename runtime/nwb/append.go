package nwb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
)

// Append adds samples to a series along with their timestamps. A Save stores both or
// neither, and an error changes neither. There is one time for each sample, and values has
// the samples one after another, as for [hdmf.Array.Append]. It may be called from several
// goroutines, and during a Save.
func Append[T any](ctx context.Context, series hdmf.Object, times []float64, values []T) error {
	_, err := using(series, func(m members) (struct{}, error) {
		return struct{}{}, m.append(ctx, times, reflect.ValueOf(values))
	})
	return err
}

func (m members) append(ctx context.Context, times []float64, values reflect.Value) error {
	m.Rows.Lock()
	defer m.Rows.Unlock()
	data, err := m.growing(ctx, pathData)
	if data == nil {
		return cmp.Or(err, errors.New("it has no data to append to; give it an hdmf.Growable"))
	}
	stamps, err := m.growing(ctx, pathTimestamps)
	if stamps == nil {
		return cmp.Or(err, errors.New("it has no timestamps to append to; give it an hdmf.Growable or, if it has a rate, append to its Data"))
	}

	// All that could refuse the timestamps comes before the data is changed.
	count, version, err := stamps.Claim()
	if err != nil {
		return err
	}
	rows, err := data.Snapshot().CanAppend(values.Len())
	switch contents := stamps.Snapshot(); {
	case err != nil:
		return err
	case rows != len(times):
		return fmt.Errorf("%d samples were given with %d times", rows, len(times))
	case data.Rows() != count:
		return unpaired(data.Rows(), count)
	case data == stamps || len(contents.Shape) != 1:
		return errors.New("its timestamps are not an array of their own with one dimension")
	}
	encoded, t, err := stamps.Snapshot().Encode(reflect.ValueOf(times))
	if err == nil && !t.Equal(stamps.Snapshot().Type) {
		err = stamps.Widen(t)
	}
	if err == nil {
		err = data.AppendValues(ctx, values)
	}
	if err == nil && rows > 0 {
		_, err = stamps.AppendAt(ctx, version, &encoded, &t, rows)
	}
	return err
}

// growing returns the array at path, ready for more rows, or nil if the series has none.
func (m members) growing(ctx context.Context, path string) (*array.Store, error) {
	a, err := m.array(ctx, path)
	if a != nil && err == nil {
		err = array.Of(a).Unwrap(ctx)
	}
	if err != nil {
		return nil, err
	}
	return array.Of(a), nil
}
