package nwb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// The members of a series.
const (
	pathData              = "data"
	pathConversion        = "data@conversion"
	pathOffset            = "data@offset"
	pathChannelConversion = "channel_conversion"
	pathExternalFile      = "external_file"
	pathTimestamps        = "timestamps"
	pathStart             = "starting_time"
	pathRate              = "starting_time@rate"
)

// members reaches the members of a series by their paths, whatever its bindings.
type members struct{ *graph.State }

// using calls job with the members of a series, and adds its name to any error.
func using[R any](series hdmf.Object, job func(members) (R, error)) (result R, err error) {
	if graph.IsNil(series) {
		return result, errors.New("the series is nil")
	}
	s := graph.StateOf(series)
	name := hdmf.Path(series)
	if name == "" {
		name = "the new " + s.Type().Name
	}
	if !schema.Is(s.Type(), "core:TimeSeries") {
		return result, fmt.Errorf("%s: the type %s is not a TimeSeries", name, s.Type().Name)
	}
	if result, err = job(members{s}); err != nil {
		var none R
		return none, fmt.Errorf("%s: %w", name, err)
	}
	return result, nil
}

// with is using for a job that has no result.
func with(series hdmf.Object, job func(members) error) error {
	_, err := using(series, func(m members) (struct{}, error) { return struct{}{}, job(m) })
	return err
}

// array returns the member at path, or nil if the series has none.
func (m members) array(ctx context.Context, path string) (hdmf.AnyArray, error) {
	f := m.Binding().FieldAt(path)
	if f == nil {
		// The file may be of a later version than the bindings, or of an extension that they lack.
		a, err := hdmf.Member(ctx, m.Object(), path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return a, err
	}
	switch held := m.Values()[f.Index].Held.(type) {
	case nil:
		return nil, m.unread(f)
	case *array.Store:
		return hdmf.Natural(array.Bind(new(hdmf.Blob), held)), held.Load(ctx)
	default:
		one := reflect.Append(reflect.Zero(reflect.SliceOf(reflect.TypeOf(held))), reflect.ValueOf(held))
		return hdmf.Natural(array.Bind(new(hdmf.Blob), array.FromValues(one, nil))), nil
	}
}

// unread returns an error if a field is empty only because its member could not be read.
func (m members) unread(f *graph.Field) error {
	stored := m.Origin().Entry
	if stored == nil {
		return nil
	}
	if why, unread := stored.Loaded().Unread[f]; unread {
		return fmt.Errorf("its %s could not be read: %s", f.Path, why.Message)
	}
	return nil
}

// numbers is array for a member that must hold real numbers.
func (m members) numbers(ctx context.Context, path string) (*hdmf.Array[float64], error) {
	a, err := m.array(ctx, path)
	if a == nil || err != nil {
		return nil, err
	}
	return asNumbers(a, path)
}

// asNumbers returns a view of a, which is the member at path.
func asNumbers(a hdmf.AnyArray, path string) (*hdmf.Array[float64], error) {
	_, isBlob := a.(*hdmf.Blob)
	isReal := slices.Contains([]dtype.Kind{dtype.Bool, dtype.Int, dtype.Uint, dtype.Float}, a.DType().Kind)
	switch {
	case isBlob:
		return nil, fmt.Errorf("its %s holds raw bytes, and no numbers", path)
	case !isReal:
		return nil, fmt.Errorf("its %s holds %s, and no real numbers", path, a.DType())
	}
	return hdmf.View[float64](a).Rounded(), nil
}

// number returns the one number at path, or otherwise if the series has none.
func (m members) number(ctx context.Context, path string, otherwise float64) (float64, error) {
	a, err := m.numbers(ctx, path)
	if a == nil {
		return otherwise, err
	}
	var one [1]float64
	err = a.ReadInto(ctx, one[:])
	return one[0], err
}

// data returns the samples. A stored series that lacks its data has none, as in PyNWB.
// Older versions of NWB store images that are in other files so.
func (m members) data(ctx context.Context) (hdmf.AnyArray, error) {
	data, err := m.array(ctx, pathData)
	if data != nil || err != nil {
		return data, err
	}
	if m.Origin().Entry == nil {
		return nil, errors.New("it has no data")
	}
	return hdmf.Of[float64](), nil
}

// length returns the number of samples in a.
func length(a hdmf.AnyArray) int { return hdmf.View[any](a).Len() }
