package nwb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
)

// Append adds samples to a series along with their timestamps. A Save stores both or
// neither, and an error changes neither. There is one time for each sample, and values has
// the samples one after another, as for [hdmf.Array.Append]. It may be called from several
// goroutines, and during a Save.
//
// Other series that share the timestamps get their samples in the same step, as in
//
//	nwb.Append(ctx, position, times, xy, nwb.Also(speed, speeds))
func Append[T any](ctx context.Context, series hdmf.Object, times []float64, values []T, others ...Samples) error {
	stamps, err := using(series, func(m members) (*array.Store, error) { return m.growingTimestamps(ctx) })
	if err != nil {
		return err
	}
	stamps.Gate.Lock()
	defer stamps.Gate.Unlock()

	// All that could be refused comes before any array is changed.
	b := batch{stamps: stamps, times: times}
	for _, s := range append([]Samples{Also(series, values)}, others...) {
		if err := with(s.series, func(m members) error { return b.addData(ctx, m, s.values) }); err != nil {
			return err
		}
	}
	return with(series, func(members) error { return b.commit(ctx) })
}

// Samples are new values of one series.
type Samples struct {
	series hdmf.Object
	values reflect.Value
}

// Also returns samples for [Append] to add to a series that shares the timestamps.
func Also[T any](series hdmf.Object, values []T) Samples {
	return Samples{series, reflect.ValueOf(values)}
}

// batch is what one Append adds.
type batch struct {
	stamps *array.Store
	times  []float64
	parts  []part
}

// part is the new rows of one array, in a type that it has or can be widened to.
type part struct {
	store   *array.Store
	version uint64
	data    driver.Data
	typ     dtype.Type
}

func (b *batch) addData(ctx context.Context, m members, values reflect.Value) error {
	if stamps, err := m.growingTimestamps(ctx); stamps != b.stamps {
		return cmp.Or(err, errors.New("it does not share the timestamps of the first series; append to it separately"))
	}
	data, err := m.growing(ctx, pathData)
	switch {
	case data == nil:
		return cmp.Or(err, errors.New("it has no data to append to; give it an hdmf.Growable"))
	case data == b.stamps || len(b.stamps.Shape()) != 1:
		return errors.New("its timestamps are not an array of their own with one dimension")
	case slices.ContainsFunc(b.parts, func(p part) bool { return p.store == data }):
		return errors.New("samples were given twice for its data")
	}
	return b.add(data, values)
}

// add checks that a takes the values, as one row for each time.
func (b *batch) add(a *array.Store, values reflect.Value) error {
	count, version, err := a.Claim()
	if err != nil {
		return err
	}
	contents := a.Snapshot()
	switch rows, err := contents.CanAppend(values.Len()); {
	case err != nil:
		return err
	case rows != len(b.times):
		return fmt.Errorf("%d samples were given with %d times", rows, len(b.times))
	case count != b.stamps.Rows():
		return fmt.Errorf("%w; series that share timestamps must grow together, by way of Also", unpaired(count, b.stamps.Rows()))
	}
	data, t, err := contents.Encode(values)
	b.parts = append(b.parts, part{a, version, data, t})
	return err
}

func (b *batch) commit(ctx context.Context) error {
	if err := cmp.Or(b.add(b.stamps, reflect.ValueOf(b.times)), ctx.Err()); err != nil || len(b.times) == 0 {
		return err
	}
	for _, p := range b.parts {
		if p.typ.Equal(p.store.Snapshot().Type) {
			continue
		}
		if err := p.store.Widen(p.typ); err != nil {
			return err
		}
	}
	for _, p := range b.parts {
		if _, err := p.store.AppendAt(ctx, p.version, &p.data, &p.typ, len(b.times)); err != nil {
			return err
		}
	}
	return nil
}

func (m members) growingTimestamps(ctx context.Context) (*array.Store, error) {
	stamps, err := m.growing(ctx, pathTimestamps)
	if stamps == nil {
		return nil, cmp.Or(err, errors.New("it has no timestamps to append to; give it an hdmf.Growable or, if it has a rate, append to its Data"))
	}
	return stamps, nil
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
