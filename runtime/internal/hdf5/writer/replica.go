package writer

// File is a filecopy.Replica of a file that is open for reading.

import (
	"bytes"
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
)

// BeginCopy copies the user block, if f is new and empty.
func (f *File) BeginCopy(ctx context.Context, src driver.Reader) error {
	from, ok := src.(*reader.File)
	if !ok || from.UserBlockSize() == 0 {
		return nil
	}
	return f.call(ctx, "copy the user block to", f.disk.String(), func() error {
		f.stale = true
		return f.store.AddUserBlock(from.UserBlockSize(), func(p []byte, offset int64) error { return from.ReadUserBlock(ctx, p, offset) })
	})
}

// CopyDetails gives the copy at path the text of its original's link, and its
// special types.
func (f *File) CopyDetails(ctx context.Context, src driver.Reader, path string) error {
	from, ok := src.(*reader.File)
	if !ok {
		return nil
	}
	l, types, err := from.Details(ctx, path)
	if err != nil || l.Kind == message.Hard && len(types) == 0 {
		return contract.PathError("copy", path, err)
	}
	return f.call(ctx, "copy to", path, func() error {
		if l.Kind != message.Hard {
			return f.respell(ctx, path, l)
		}
		n, err := f.withAttributes(ctx, path)
		for i := 0; i < len(types) && err == nil; i++ {
			err = f.retype(ctx, n, types[i])
		}
		return err
	})
}

func (f *File) respell(ctx context.Context, path string, l message.Link) error {
	p, err := f.occupied(ctx, path)
	if err != nil || p.link.Target == l.Target || checkListable(l) != nil {
		return err
	} else if err := f.removeLink(ctx, p); err != nil {
		return err
	}
	return f.addLink(ctx, p.parent, l)
}

// retype changes only how a type is described. The stored elements are the same.
func (f *File) retype(ctx context.Context, n *node, special reader.SpecialType) error {
	datatype, err := element.Datatype(special.Type)
	if err != nil {
		return nil // so the copy has some other type
	}
	plain := datatype.Encode()
	special.CopyDetails(datatype)
	body := datatype.Encode()
	// The copy may have been given another type on purpose.
	isCopy := func(m *message.Message) bool {
		return m != nil && (bytes.Equal(m.Body, plain) || bytes.Equal(m.Body, body))
	}
	var named *node
	if special.Named != "" {
		if named, _, err = f.lookUp(ctx, special.Named); err != nil && !errors.Is(err, errIsLink) {
			return err
		} else if named != nil && (named.kind != driver.NamedType || !isCopy(find(named.messages, message.TypeDatatype))) {
			named = nil
		}
	}
	if special.Attribute == "" {
		if !isCopy(find(n.messages, message.TypeDatatype)) {
			return nil
		}
		m := message.Message{Type: message.TypeDatatype, Flags: message.IsConstant, Body: body}
		if named != nil {
			m.Flags, m.Body = m.Flags|message.IsShared, message.EncodeShared(named.addr)
		}
		n.replace([]message.Message{m}, m.Type)
	} else {
		i := n.attributes.find(special.Attribute)
		if i < 0 {
			return nil
		}
		a := &n.attributes.list[i]
		c := a.Cursor(f.bytes())
		head := message.DecodeAttribute(&c)
		if c.Err != nil || !isCopy(&head.Datatype) {
			return c.Err
		}
		value := c.Rest()
		a.Body = append(message.EncodeAttribute(a.name, body, false, head.Dataspace.Body, 0), value...)
		if named != nil {
			a.shared = append(message.EncodeAttribute(a.name, message.EncodeShared(named.addr), true, head.Dataspace.Body, 0), value...)
		}
		n.attributes.changed = true
	}
	if named != nil {
		named.links++ // which counts its users too
		f.touch(named)
	}
	f.touch(n)
	return nil
}
