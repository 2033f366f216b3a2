package reader

import (
	"cmp"
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/heap"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/index"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/object"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Messages lends the reader's decoding to a writer, which keeps the tree of
// objects itself.
type Messages struct{ file File }

// NewMessages returns one that is ready after its first Reload.
func NewMessages() *Messages {
	return &Messages{File{types: wire.NewTable[knownType](251), heads: wire.NewTable[attributeHead](1021)}}
}

// Reload forgets the bytes that have been read, since some have changed.
func (m *Messages) Reload(ctx context.Context, source wire.Source) error {
	stored, err := object.Open(ctx, source)
	if err == nil {
		m.file.stored, m.file.heap = stored, heap.NewGlobal(stored.File)
	}
	return err
}

// File returns the file as of the last Reload.
func (m *Messages) File() *object.File { return m.file.stored }

// Decoder returns a decoder for the elements that the object at owner holds.
func (m *Messages) Decoder(owner wire.Addr, paths element.Paths) element.Decoder {
	return element.Decoder{File: m.file.stored.File, Heap: m.file.heap, Paths: paths, Owner: owner}
}

// Attrs decodes attribute messages.
func (m *Messages) Attrs(ctx context.Context, stored []message.Message, decoder element.Decoder) ([]driver.Attr, error) {
	s := &scratch{attributes: stored}
	if _, err := m.file.readHeads(ctx, s); err != nil {
		return nil, err
	}
	return decodeAttrs(ctx, &decoder, s)
}

// Element decodes a datatype message.
func (m *Messages) Element(ctx context.Context, datatype *message.Message) (*element.Element, error) {
	return m.file.elementOf(ctx, datatype)
}

// Describe decodes the header of a dataset.
func (m *Messages) Describe(ctx context.Context, h *object.Header) (d Description, err error) {
	err = m.file.describeDataset(ctx, h, &d)
	return d, err
}

// ReadStored fills dst with a box of compact or contiguous contents, as they are stored.
func (m *Messages) ReadStored(ctx context.Context, d *Description, box driver.Box, dst []byte) error {
	return (&dataset{Description: *d, file: &m.file}).readStored(ctx, box, dst)
}

// CheckChunkShape returns an error if the shape of a dataset's chunks is large, and
// its first stored chunk shows that to be damage.
func (m *Messages) CheckChunkShape(ctx context.Context, d *Description) error {
	c, err := (&dataset{Description: *d, file: &m.file}).openChunked(ctx)
	if err != nil || c.size <= slabSize {
		return err
	}
	errSound := errors.New("one chunk is enough")
	err = c.each(ctx, func(position []int, at index.Chunk) error { return cmp.Or(c.proveBy(ctx, position, at), errSound) })
	if errors.Is(err, errSound) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// PathOf returns a path of the object at addr, or [driver.Dangling].
func (f *File) PathOf(ctx context.Context, addr wire.Addr) (string, error) {
	return f.decoder(&f.root).Paths.PathOf(ctx, addr)
}
