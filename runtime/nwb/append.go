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
//
// A new series that has no times yet is given timestamps that can grow.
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
	isNew := stamps == nil
	if err == nil && isNew {
		stamps, err = m.newTimestamps(ctx)
	}
	if err != nil {
		return err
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
	if err == nil && isNew {
		set(m.State, pathTimestamps, stamps)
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

// newTimestamps returns timestamps for a series that has none, if it may have them.
func (m members) newTimestamps(ctx context.Context) (*array.Store, error) {
	if rate, err := m.array(ctx, pathRate); rate != nil || err != nil {
		return nil, cmp.Or(err, errors.New("it has a rate, and so takes no timestamps; append to its Data"))
	}
	// A Save reads the fields of a stored series without its lock.
	if hdmf.Path(m.Object()) != "" {
		return nil, errors.New("it has no timestamps to append to; give it an hdmf.Growable")
	}
	return array.Of(hdmf.Growable[float64]()), nil
}
