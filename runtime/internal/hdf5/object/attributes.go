package object

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Attributes appends to list the attribute messages of an object, wherever they
// are kept. None of them is shared.
func (f *File) Attributes(ctx context.Context, h *Header, list []message.Message) ([]message.Message, error) {
	for i := range h.Messages {
		var err error
		switch m := &h.Messages[i]; {
		case m.Type == message.TypeAttribute && m.Flags&message.IsShared == 0:
			list = append(list, *m)
		case m.Type == message.TypeAttribute:
			list, err = appendAttribute(list, f.Body(ctx, m))
		case m.Type == message.TypeAttributeInfo:
			list, err = f.denseAttributes(ctx, m, list)
		}
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

func appendAttribute(list []message.Message, c wire.Cursor) ([]message.Message, error) {
	return append(list, message.Message{Type: message.TypeAttribute, Addr: c.Start, Body: c.Rest()}), c.Err
}

func (f *File) denseAttributes(ctx context.Context, info *message.Message, list []message.Message) ([]message.Message, error) {
	c := info.Cursor(f.File)
	place := message.DecodeAttributeInfo(&c)
	if c.Err != nil || place.Heap == wire.Undefined {
		return list, c.Err
	}
	d, err := f.openDense(ctx, place, btree.AttributeNames)
	if err != nil {
		return nil, err
	}
	var total uint64
	err = d.names.Search(ctx, nil, func(record wire.Cursor) (err error) {
		var body wire.Cursor
		switch id, flags := record.Bytes(8), record.U8(); {
		case record.Err != nil:
			return record.Err
		case flags&message.IsShared != 0:
			body = f.sharedBody(ctx, message.TypeAttribute, record.Start, id)
		default:
			body = d.heap.Object(ctx, "attribute", id)
		}
		// A damaged index could name one large attribute again and again.
		total += uint64(body.Left())
		if total > f.Size() {
			body.Fail("the object's attributes are more than the file holds")
		}
		list, err = appendAttribute(list, body)
		return err
	})
	return list, err
}
