package array

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// Decode reads the part box into the slice dst, which has its length.
func (c *Contents) Decode(ctx context.Context, box driver.Box, dst reflect.Value, round bool) error {
	codec, err := elem.For(dst.Type().Elem())
	if err != nil {
		return err
	}
	if raw, ok := codec.Direct(dst, &c.Type); ok && c.Type.Kind != dtype.Bool {
		return c.Read(ctx, box, driver.Data{Bytes: raw})
	}
	if len(box.Count) == 0 || box.Len() == 0 {
		return c.decodeBatch(ctx, box, codec, dst, round)
	}
	// A conversion needs a second buffer, so it goes a batch at a time.
	width, step, part := box.Len()/box.Count[0], c.BatchRows(), clone(box)
	for done := 0; done < box.Count[0]; done += part.Count[0] {
		part.Start[0] = box.Start[0] + done
		part.Count[0] = min(step-part.Start[0]%step, box.Count[0]-done)
		if err := c.decodeBatch(ctx, part, codec, dst.Slice(done*width, (done+part.Count[0])*width), round); err != nil {
			return err
		}
	}
	return nil
}

func (c *Contents) decodeBatch(ctx context.Context, box driver.Box, codec *elem.Codec, dst reflect.Value, round bool) error {
	d := driver.NewData(c.Type, box.Len())
	if err := c.Read(ctx, box, d); err != nil {
		return err
	}
	o := elem.Decoding{Round: round, Object: func(ref string) (any, error) { return c.Object(ctx, ref) }}
	if dataset, ok := c.Root().(interface{ Zoneless(string) error }); ok {
		o.Zoneless = dataset.Zoneless
	}
	err := codec.Decode(dst, d, c.Type, o)
	if errors.Is(err, dtype.ErrLossy) {
		if len(box.Start) > 0 && box.Start[0] > 0 {
			err = fmt.Errorf("counting from row %d: %w", box.Start[0], err)
		}
		natural := "any"
		if t := c.Type.GoType(); t != nil {
			natural = t.String()
		}
		err = fmt.Errorf("%w; read it through hdmf.View[%s]", err, natural)
		if !round {
			err = fmt.Errorf("%w or, if the nearest value in range will do, Rounded", err)
		}
	}
	return c.Wrap(err)
}

// Encode returns the slice values in the array's stored type or, if only that
// holds them all, in its Widest one.
func (c *Contents) Encode(values reflect.Value) (driver.Data, dtype.Type, error) {
	codec, err := elem.For(values.Type().Elem())
	if err := cmp.Or(c.Err, err); err != nil {
		return driver.Data{}, c.Type, err
	}
	for t := &c.Type; ; t = c.Widest {
		d, err := codec.Encode(values, *t, c.Refs)
		if err == nil {
			err = elem.Storable(d, *t)
		}
		if err == nil || c.Widest == nil || t == c.Widest {
			return d, *t, c.Wrap(err)
		}
	}
}

// AppendValues adds the slice values as whole rows.
func (s *Store) AppendValues(ctx context.Context, values reflect.Value) error {
	if err := cmp.Or(ctx.Err(), s.Load(ctx), s.Unwrap(ctx)); err != nil {
		return err
	}
	c := s.Snapshot()
	rows, err := c.CanAppend(values.Len())
	if err != nil || rows == 0 {
		return err
	}
	d, t, err := c.Encode(values)
	if err != nil {
		return err
	}
	return s.Append(ctx, d, &t, rows)
}
