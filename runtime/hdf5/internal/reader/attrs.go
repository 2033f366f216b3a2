package reader

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/element"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/message"
)

// A file repeats the same few types and attributes thousands of times, so what
// their bytes decode to is kept, for those of up to longestKept bytes.
const longestKept = 4 << 10

var seed = maphash.MakeSeed()

type knownType struct {
	bytes []byte
	*element.Element
}

// elementOf returns the element that a datatype message describes.
func (f *File) elementOf(ctx context.Context, m *message.Message) (*element.Element, error) {
	c := f.stored.Body(ctx, m)
	if c.Err != nil {
		return nil, c.Err
	}
	whole := c
	body := whole.Rest()
	hash := maphash.Bytes(seed, body)
	if known := f.types.Get(hash); known != nil && bytes.Equal(known.bytes, body) {
		return known.Element, nil
	}
	t := message.DecodeDatatype(&c)
	if c.Err != nil {
		return nil, c.Err
	}
	e := element.New(t)
	if len(body) <= longestKept {
		f.types.Put(hash, &knownType{bytes.Clone(body), e})
	}
	return e, nil
}

// attributeHead is an attribute but for its value.
type attributeHead struct {
	bytes   []byte
	attr    driver.Attr
	element *element.Element
	// len is how many elements the value has.
	len int
}

func (f *File) headOf(ctx context.Context, m *message.Message) (*attributeHead, error) {
	start := message.AttributeHead(m.Body)
	hash := maphash.Bytes(seed, start)
	if known := f.heads.Get(hash); known != nil && bytes.Equal(known.bytes, start) {
		return known, nil
	}
	c := m.Cursor(f.stored.File)
	a := message.DecodeAttribute(&c)
	if c.Err != nil {
		return nil, c.Err
	}
	h := &attributeHead{bytes: bytes.Clone(start), attr: driver.Attr{Name: string(a.Name)}}
	if err := f.decodeHead(ctx, h, &a); err != nil {
		return nil, fmt.Errorf("attribute %q: %w", a.Name, err)
	}
	if len(start) <= longestKept {
		f.heads.Put(hash, h)
	}
	return h, nil
}

func (f *File) decodeHead(ctx context.Context, h *attributeHead, a *message.Attribute) (err error) {
	if h.element, err = f.elementOf(ctx, &a.Datatype); err != nil {
		return err
	}
	c := f.stored.Body(ctx, &a.Dataspace)
	space := message.DecodeDataspace(&c)
	h.attr.Type, h.attr.Shape, h.attr.Null = h.element.Type, space.Shape, space.Null
	if h.len, err = dtype.Count(space.Shape, h.element.Size); err != nil {
		c.Fail("%v", err)
	}
	if !space.Null {
		h.attr.Large = element.IsBytes(h.attr.Type) && h.len*h.element.Size > message.RoomForValue(len(a.Name), len(a.Datatype.Body), len(space.Shape))
	}
	return c.Err
}

// attrs returns the attributes of e, whose header is in s.
func (f *File) attrs(ctx context.Context, e *entry, s *scratch) (_ []driver.Attr, err error) {
	if s.attributes, err = f.stored.Attributes(ctx, &s.header, s.attributes[:0]); len(s.attributes) == 0 {
		return nil, err
	}
	attrs, decoder := make([]driver.Attr, len(s.attributes)), f.decoder(e)
	var spare []string // most attributes are one string, and those share a slice
	for i := range attrs {
		a, m := &attrs[i], &s.attributes[i]
		h, err := f.headOf(ctx, m)
		if err != nil {
			return nil, err
		}
		*a = h.attr
		value, size := m.Body[len(h.bytes):], h.len*h.element.Size
		switch {
		case a.Null || a.Type.Kind == dtype.Other:
			continue
		case size > len(value):
			return nil, fmt.Errorf("attribute %q: %w", a.Name, f.stored.Damaged("attribute", m.Addr, "shape %v is more than it holds", a.Shape))
		case h.element.Packed:
			a.Data.Bytes = make([]byte, size)
		case a.Type.Kind == dtype.Text && h.len == 1:
			if len(spare) == 0 {
				spare = make([]string, len(attrs)-i)
			}
			a.Data.Strings, spare = spare[:1:1], spare[1:]
		default:
			a.Data = driver.NewData(a.Type, h.len)
		}
		if err := decoder.Decode(ctx, h.element, value[:size], &a.Data); err == nil {
			continue
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return nil, fmt.Errorf("attribute %q: %w", a.Name, err)
		} else { // which must not hide the rest of the object
			a.Type, a.Data = element.Other("value that cannot be read (%v)", err), driver.Data{}
		}
	}
	return attrs, nil
}
