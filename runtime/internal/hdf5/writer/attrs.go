package writer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// attributes is those of one object.
type attributes struct {
	list    []attribute
	changed bool
	// dense is what this writer has allocated for them outside the header.
	dense []wire.Addr
}

type attribute struct {
	name string
	message.Message
	held holding
	// shared, if not nil, is stored in place of Body. It leads to a named type, which
	// cannot be read back until it has been saved.
	shared []byte
}

func (a *attribute) stored() []byte {
	if a.shared != nil {
		return a.shared
	}
	return a.Body
}

func (a *attributes) find(name string) int {
	return slices.IndexFunc(a.list, func(a attribute) bool { return a.name == name })
}

func (a *attributes) messages() []message.Message {
	all := make([]message.Message, len(a.list))
	for i := range all {
		all[i] = a.list[i].Message
	}
	return all
}

func (f *File) attributesOf(ctx context.Context, n *node) (*attributes, error) {
	if n.attributes != nil {
		return n.attributes, nil
	}
	stored, err := f.stored.File().Attributes(ctx, n.header(), nil)
	if err != nil {
		return nil, err
	}
	a := &attributes{list: make([]attribute, len(stored))}
	for i, m := range stored {
		c := m.Cursor(f.bytes())
		a.list[i] = attribute{name: string(message.DecodeAttribute(&c).Name), Message: m}
		if c.Err != nil {
			return nil, c.Err
		}
	}
	n.attributes = a
	return a, nil
}

// withAttributes returns the object at path, having read its attributes.
func (f *File) withAttributes(ctx context.Context, path string) (*node, error) {
	n, _, err := f.lookUp(ctx, path)
	if err == nil {
		_, err = f.attributesOf(ctx, n)
	}
	return n, err
}

// SetAttrs implements driver.File.
func (f *File) SetAttrs(ctx context.Context, path string, attrs []driver.Attr) error {
	return f.call(ctx, "set attributes of", path, func() error {
		n, err := f.withAttributes(ctx, path)
		if err != nil || len(attrs) == 0 {
			return err
		}
		ready, err := f.encodeAttrs(ctx, attrs)
		if err == nil && len(n.attributes.list)+len(ready) > mostAttributes {
			err = errTooManyAttributes
		}
		if err != nil {
			return err
		}
		f.putAttrs(n, ready)
		f.touch(n)
		return nil
	})
}

// RemoveAttr implements driver.File.
func (f *File) RemoveAttr(ctx context.Context, path, name string) error {
	return f.call(ctx, "remove attribute of", path, func() error {
		n, err := f.withAttributes(ctx, path)
		if err != nil {
			return err
		}
		a := n.attributes
		i := a.find(name)
		if i < 0 {
			return fmt.Errorf("attribute %q: %w", name, fs.ErrNotExist)
		}
		f.letGo(a.list[i].held)
		a.list, a.changed = slices.Delete(a.list, i, i+1), true
		f.touch(n)
		return nil
	})
}

// mostAttributes is what one node of a version 2 B-tree can count.
const mostAttributes = 1<<16 - 1

var errTooManyAttributes = fmt.Errorf("an object is limited to %d attributes", mostAttributes)

func (f *File) encodeAttrs(ctx context.Context, attrs []driver.Attr) ([]attribute, error) {
	if len(attrs) > mostAttributes {
		return nil, errTooManyAttributes
	}
	ready := make([]attribute, len(attrs))
	for i := range attrs {
		if err := contract.Attr(&attrs[i]); err != nil {
			return nil, err
		} else if err := f.encodeAttr(ctx, &attrs[i], &ready[i]); err != nil {
			return nil, fmt.Errorf("attribute %q: %w", attrs[i].Name, err)
		}
	}
	return ready, nil
}

func (f *File) encodeAttr(ctx context.Context, a *driver.Attr, out *attribute) error {
	if a.Name == "" || len(a.Name) > message.MaxSize/2 || strings.IndexByte(a.Name, 0) >= 0 {
		return errors.New("the name is empty, holds a NUL, or is longer than 32 KiB")
	} else if len(a.Shape) > dtype.MaxRank {
		return fmt.Errorf("HDF5 has at most %d dimensions, not %d", dtype.MaxRank, len(a.Shape))
	}
	t, err := f.typeFor(&a.Type)
	if err != nil {
		return err
	}
	size := 0
	if !a.Null {
		size = driver.Box{Count: a.Shape}.Len() * t.Size
	}
	// PyNWB cannot export a file with a large attribute, and a blob has a better place.
	if room := message.RoomForValue(len(a.Name), len(t.body), len(a.Shape)); size > room && element.IsBytes(a.Type) && !a.Large {
		return fmt.Errorf("it takes %d bytes, and HDF5's limit of 64 KiB for an attribute leaves room for %d; store it as a dataset", size, max(room, 0))
	}
	space := message.Dataspace{Shape: a.Shape, MaxShape: a.Shape, Null: a.Null}
	body := message.EncodeAttribute(a.Name, t.body, false, space.Encode(), size)
	out.name, out.Message = a.Name, message.Message{Type: message.TypeAttribute, Body: body}
	return t.Encode(ctx, destination{f, &f.shared, &out.held}, body[len(body)-size:], &a.Data)
}

// putAttrs may take over the memory of ready.
func (f *File) putAttrs(n *node, ready []attribute) {
	a := n.attributes
	if a.list == nil {
		a.list = ready[:0]
	}
	for _, next := range ready {
		if i := a.find(next.name); i >= 0 {
			f.letGo(a.list[i].held)
			a.list[i] = next
		} else {
			a.list = append(a.list, next)
		}
		a.changed = true
	}
}

func (f *File) discardAttrs(n *node) {
	if n.attributes == nil {
		return
	}
	for _, a := range n.attributes.list {
		f.letGo(a.held)
	}
	f.freeAll(n.attributes.dense)
}

// freeAll frees what this writer has allocated.
func (f *File) freeAll(addrs []wire.Addr) {
	for _, addr := range addrs {
		f.store.Free(addr, 0)
	}
}

// settleAttributes puts them in the header, unless one is too large for that.
func (f *File) settleAttributes(n *node) error {
	a := n.attributes
	if a == nil || !a.changed {
		return nil
	}
	stored, d := a.messages(), dense{store: f.store}
	for i := range stored {
		stored[i].Body = a.list[i].stored()
	}
	if slices.ContainsFunc(stored, func(m message.Message) bool { return len(m.Body) > message.MaxSize }) {
		place := d.write(a.list)
		if d.err != nil {
			f.freeAll(d.allocated)
			return d.err
		}
		n.version, stored = 2, []message.Message{{Type: message.TypeAttributeInfo, Body: place.Encode()}}
	}
	f.freeAll(a.dense)
	n.replace(stored, message.TypeAttribute, message.TypeAttributeInfo)
	a.dense, a.changed = d.allocated, false
	return nil
}
