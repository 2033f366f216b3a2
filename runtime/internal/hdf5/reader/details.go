package reader

// What a driver.Node leaves out, and a copy between HDF5 files keeps.

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// UserBlockSize returns how many bytes precede the superblock.
func (f *File) UserBlockSize() int64 { return f.stored.Offset(0) }

// ReadUserBlock fills p from an offset in those bytes.
func (f *File) ReadUserBlock(ctx context.Context, p []byte, offset int64) error {
	return f.source.ReadBulk(ctx, p, offset)
}

// SpecialType is a type that has bit fields or terminated strings, or is that of a named type.
type SpecialType struct {
	*element.Element
	// Attribute has the type, or is "" for the object itself.
	Attribute string
	// Named is the path of the named type, or "".
	Named string
}

// Details returns the link at path as it is stored, and the special types of its object.
func (f *File) Details(ctx context.Context, path string) (_ message.Link, types []SpecialType, _ error) {
	e, err := f.find(ctx, path)
	if err != nil {
		return message.Link{}, nil, err
	} else if e.Kind != message.Hard {
		return e.Link, nil, nil
	}
	add := func(attribute string, t *element.Element, m *message.Message) error {
		named, err := f.namedType(ctx, e, m)
		if named != "" || t.HasDetails() {
			types = append(types, SpecialType{t, attribute, named})
		}
		return err
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	if _, err := f.readHeader(ctx, e, &s.header); err != nil {
		return e.Link, nil, err
	} else if m := s.header.Find(message.TypeDatatype); m != nil {
		t, err := f.elementOf(ctx, m)
		if err != nil {
			return e.Link, nil, err
		} else if err := add("", t, m); err != nil {
			return e.Link, nil, err
		}
	}
	if s.attributes, err = f.stored.Attributes(ctx, &s.header, s.attributes[:0]); err == nil {
		_, err = f.readHeads(ctx, s)
	}
	for i := 0; i < len(s.attributes) && err == nil; i++ {
		var datatype message.Message
		if m := &s.attributes[i]; m.Body[0] > 1 { // the first version cannot share
			datatype = message.DecodeAttribute(new(m.Cursor(f.stored.File))).Datatype
		}
		err = add(s.heads[i].attr.Name, s.heads[i].element, &datatype)
	}
	return e.Link, types, err
}

// namedType returns the path that a datatype message of e leads to, or "".
func (f *File) namedType(ctx context.Context, e *entry, m *message.Message) (string, error) {
	if m.Flags&message.IsShared == 0 {
		return "", nil
	}
	c := m.Cursor(f.stored.File)
	shared := message.DecodeShared(&c)
	if c.Err != nil || shared.HeapID != nil {
		return "", c.Err
	}
	path, err := f.decoder(e).Paths.PathOf(ctx, shared.Addr)
	if path == driver.Dangling {
		return "", err
	}
	return path, err
}
