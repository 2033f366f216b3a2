package hdmf

import (
	"context"
	"fmt"
	"io"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// Blob is raw bytes of any length, such as an MP4 or a PNG: the binary dtype.
// It streams in and out, so it need not fit in memory.
type Blob struct{ handle }

// NewBlob returns a blob of all that r holds. r is read once, when the blob is
// written, and is not closed.
func NewBlob(r io.Reader) *Blob { return array.Bind(new(Blob), array.FromReader(r)) }

// NewBlobAt returns a blob of the first size bytes of r. It can be read and
// written any number of times.
func NewBlobAt(r io.ReaderAt, size int64) *Blob {
	return array.Bind(new(Blob), array.FromReaderAt(r, size))
}

// GrowableBlob returns an empty blob that is made for [Blob.Append].
func GrowableBlob() *Blob {
	s := array.Growable(reflect.TypeFor[byte](), nil)
	s.Edit(func(c *array.Contents) { c.Type, c.Blob = dtype.Binary(), true })
	return array.Bind(new(Blob), s)
}

// BlobOf returns a as a blob, without copying it. It is nil if a is. Reading it
// fails unless a's elements are opaque or uint8.
func BlobOf(a AnyArray) *Blob {
	if same, ok := a.(*Blob); ok {
		return same
	}
	if s := array.Of(a); s != nil {
		return array.Bind(new(Blob), s)
	}
	return nil
}

// Shape returns the stored shape, which is usually the one length Size.
func (b *Blob) Shape() []int { return contentsOf(b).Shape }

// DType returns the exact type in which the bytes are held.
func (b *Blob) DType() dtype.Type { return contentsOf(b).Type }

// Size returns the number of bytes, or -1 where that shows only on reading them.
func (b *Blob) Size() int64 {
	if size, ok := contentsOf(b).BlobSize(); ok {
		return size
	}
	return -1
}

// String returns the size, such as "binary[52428]".
func (b *Blob) String() string { return fmt.Sprintf("binary[%d]", b.Size()) }

// With sets how the blob is stored, as [Array.With] does, and returns it.
func (b *Blob) With(options ...StorageOption) *Blob {
	restyle(b, options)
	return b
}

// Open returns a reader of the bytes that the blob has now. It can seek and read
// ranges, for as long as ctx lasts and the blob's file is open. A blob from
// [NewBlob] that has not been written is first read into memory.
func (b *Blob) Open(ctx context.Context) (*io.SectionReader, error) {
	if err := storeOf(b).Load(ctx); err != nil {
		return nil, err
	}
	return contentsOf(b).Open(ctx)
}

// Bytes reads the whole blob.
func (b *Blob) Bytes(ctx context.Context) ([]byte, error) {
	r, err := b.Open(ctx)
	if err != nil {
		return nil, err
	}
	n, err := contentsOf(b).Affordable([]int{int(r.Size())}, 1)
	if err != nil {
		return nil, err
	}
	all := elem.MakeLarge(reflect.TypeFor[[]byte](), n).Bytes()
	if _, err := io.ReadFull(r, all); err != nil {
		return nil, err
	}
	return all, nil
}

// Append adds bytes at the end, as [Array.Append] adds rows.
func (b *Blob) Append(ctx context.Context, p []byte) error { return appendTo(ctx, b, p) }
