package reader

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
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
	hash    uint64
	attr    driver.Attr
	element *element.Element
	// len is how many elements the value has.
	len int
}

// value returns the stored elements of an attribute with this head.
func (h *attributeHead) value(m *message.Message) []byte {
	return m.Body[len(h.bytes):][:h.len*h.element.Size]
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
	h := &attributeHead{bytes: bytes.Clone(start), hash: hash, attr: driver.Attr{Name: string(a.Name)}}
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
	if space.Null || h.attr.Type.Kind == dtype.Other {
		h.len = 0
	}
	h.attr.Large = element.IsBytes(h.attr.Type) && h.len*h.element.Size > message.RoomForValue(len(a.Name), len(a.Datatype.Body), len(space.Shape))
	return c.Err
}

// attrs returns the attributes of e, whose header is in s.
func (f *File) attrs(ctx context.Context, e *entry, kind driver.Kind, s *scratch) (_ []driver.Attr, err error) {
	if s.attributes, err = f.stored.Attributes(ctx, &s.header, s.attributes[:0]); len(s.attributes) == 0 {
		return nil, err
	}
	hash, err := f.readHeads(ctx, s)
	if err != nil {
		return nil, err
	}
	decoder := f.decoder(e)
	if kind != driver.Dataset {
		return decodeAttrs(ctx, &decoder, s)
	} else if known := f.lists.Get(hash); known.matches(ctx, s.heads, s.attributes, &decoder, &driver.Data{Strings: s.text[:]}) {
		return known.attrs, nil
	}
	attrs, err := decodeAttrs(ctx, &decoder, s)
	if err == nil {
		f.lists.Put(hash, listOf(s.heads, attrs))
	}
	return attrs, err
}

// readHeads fills s.heads for s.attributes, and returns the sum of their hashes.
func (f *File) readHeads(ctx context.Context, s *scratch) (hash uint64, _ error) {
	s.heads = s.heads[:0]
	for i := range s.attributes {
		m := &s.attributes[i]
		h, err := f.headOf(ctx, m)
		if err != nil {
			return 0, err
		} else if h.len*h.element.Size > len(m.Body)-len(h.bytes) {
			return 0, fmt.Errorf("attribute %q: %w", h.attr.Name, f.stored.Damaged("attribute", m.Addr, "shape %v is more than it holds", h.attr.Shape))
		}
		s.heads, hash = append(s.heads, h), hash+h.hash
	}
	return hash, nil
}

func decodeAttrs(ctx context.Context, decoder *element.Decoder, s *scratch) ([]driver.Attr, error) {
	attrs := make([]driver.Attr, len(s.heads))
	var spare []string // most attributes are one string, and those share a slice
	for i, h := range s.heads {
		a := &attrs[i]
		*a = h.attr
		switch {
		case a.Null || a.Type.Kind == dtype.Other:
			continue
		case a.Type.Kind == dtype.Text && h.len == 1:
			if len(spare) == 0 {
				spare = make([]string, len(attrs)-i)
			}
			a.Data.Strings, spare = spare[:1:1], spare[1:]
		default:
			a.Data = driver.NewData(a.Type, h.len)
		}
		switch err := decoder.Decode(ctx, h.element, h.value(&s.attributes[i]), &a.Data); {
		case err == nil:
		case errors.Is(err, errors.ErrUnsupported): // which must not hide the rest of the object
			a.Type, a.Data = element.Other("value that cannot be read (%v)", err), driver.Data{}
		default:
			return nil, fmt.Errorf("attribute %q: %w", a.Name, err)
		}
	}
	return attrs, nil
}
