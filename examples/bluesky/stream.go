package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/examples/bluesky/gen/scan"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// stream is the arrays that the events of one stream go to.
type stream struct {
	time   *hdmf.Array[float64]
	seqNum *hdmf.Array[int64]
	// readings is by the name of the data key.
	readings map[string]hdmf.AnyArray
}

// newPrimary returns the root of the file, and its stream.
func newPrimary() (*scan.Primary, *stream) {
	p := &scan.Primary{
		Time:     hdmf.Growable[float64](),
		SeqNum:   hdmf.Growable[int64](),
		Motor:    hdmf.Growable[float64](),
		DetImage: hdmf.Growable[uint16](2, 3),
		Shutter:  hdmf.Growable[string](),
	}
	return p, &stream{p.Time, p.SeqNum, map[string]hdmf.AnyArray{"motor": p.Motor, "det-image": p.DetImage, "shutter": p.Shutter}}
}

// addStream gives root a group for a stream that the bindings do not know.
func addStream(root hdmf.Object, d descriptor) (*stream, error) {
	s := &stream{hdmf.Growable[float64](), hdmf.Growable[int64](), map[string]hdmf.AnyArray{}}
	datasets := map[string]hdmf.AnyArray{"time": s.time, "seq_num": s.seqNum}
	for _, name := range slices.Sorted(maps.Keys(d.DataKeys)) {
		key := d.DataKeys[name]
		if key.External == "STREAM:" { // its readings are in no event
			continue
		}
		if slices.ContainsFunc(key.Shape, func(n int) bool { return n < 1 }) && key.External == "" {
			return nil, fmt.Errorf("%q has no fixed shape", name)
		}
		s.readings[name] = key.newArray()
		place := name
		for datasets[place] != nil {
			place = "key_" + place
		}
		datasets[place] = s.readings[name]
	}
	group := "streams/" + schema.Escape(d.Name)
	for name, array := range datasets {
		hdmf.SetMember(root, group+"/"+schema.Escape(name), array)
	}
	hdmf.SetMember(root, group+"@bluesky_stream", hdmf.Scalar(d.Name))
	return s, nil
}

func (k dataKey) newArray() hdmf.AnyArray {
	typestr, _ := k.DTypeNumpy.(string)
	switch {
	case k.External != "": // an event has the id of a datum
		return hdmf.Growable[string]()
	case k.DType == "string" || strings.ContainsAny(typestr, "SU"):
		return hdmf.Growable[string](k.Shape...)
	case k.DType == "boolean" || strings.Contains(typestr, "b"):
		return hdmf.Growable[bool](k.Shape...)
	case strings.Contains(typestr, "u"):
		return hdmf.Growable[uint64](k.Shape...)
	case k.DType == "integer" || strings.Contains(typestr, "i"):
		return hdmf.Growable[int64](k.Shape...)
	}
	return hdmf.Growable[float64](k.Shape...)
}

// append adds an event, which must have a reading for each array and no other.
func (s *stream) append(ctx context.Context, e event) error {
	if have, want := slices.Sorted(maps.Keys(e.Data)), slices.Sorted(maps.Keys(s.readings)); !slices.Equal(have, want) {
		return fmt.Errorf("it has the readings %q, and its stream %q", have, want)
	}
	for name, array := range s.readings {
		values, err := flatten(e.Data[name], array.Shape()[1:])
		if err == nil {
			err = hdmf.View[any](array).Append(ctx, values...)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return errors.Join(s.time.Append(ctx, e.Time), s.seqNum.Append(ctx, e.SeqNum))
}

// flatten returns the elements of a reading, which must have that shape.
func flatten(reading any, shape []int) (values []any, err error) {
	list, isList := reading.([]any)
	switch {
	case isList && len(shape) > 0 && len(list) == shape[0]:
		for _, item := range list {
			more, err := flatten(item, shape[1:])
			if err != nil {
				return nil, err
			}
			values = append(values, more...)
		}
		return values, nil
	case isList || slices.ContainsFunc(shape, func(n int) bool { return n != 1 }):
		return nil, errors.New("the reading does not have the shape of its data key")
	}
	if number, ok := reading.(json.Number); ok {
		reading, err = parseNumber(number.String())
	}
	return []any{reading}, err
}

// parseNumber keeps the digits of an integer that a float64 would round.
func parseNumber(text string) (any, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return n, nil
	}
	return strconv.ParseFloat(text, 64)
}
