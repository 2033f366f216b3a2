package heap

import (
	"context"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const (
	globalHeap = "global heap"
	// A file keeps this many collections of up to smallCollection bytes, and one larger.
	keptCollections, smallCollection = 128, 128 << 10
)

// Global is a file's global heap, which holds strings, sequences and selections.
// It is safe for concurrent use.
type Global struct {
	file         *wire.File
	small, large wire.Table[Collection]
}

// NewGlobal returns the global heap of f.
func NewGlobal(f *wire.File) *Global {
	return &Global{f, wire.NewTable[Collection](keptCollections), wire.NewTable[Collection](1)}
}

// Collection is one block of the global heap.
type Collection struct {
	Addr wire.Addr

	file  *wire.File
	bytes []byte
	// objects holds where the header of each object is, by its number, or 0.
	objects []uint32
}

// Collection returns the collection at addr.
func (g *Global) Collection(ctx context.Context, addr wire.Addr) (*Collection, error) {
	for _, table := range []wire.Table[Collection]{g.small, g.large} {
		if c := table.Get(addr.Hash()); c != nil && c.Addr == addr {
			return c, nil
		}
	}
	c, err := readCollection(ctx, g.file, addr)
	switch {
	case err != nil || g.file.IsFollowed():
	case c.Size() <= smallCollection:
		g.small.Put(addr.Hash(), c)
	default:
		g.large.Put(0, c)
	}
	return c, err
}

// headerSize is that of a collection, and also that of each object in it.
func headerSize(f *wire.File) int { return wire.Padded(8 + f.LengthSize) }

func readCollection(ctx context.Context, f *wire.File, addr wire.Addr) (*Collection, error) {
	header := headerSize(f)
	c := f.At(ctx, globalHeap, addr, uint64(header))
	c.Signature("GCOL")
	c.Version(1, 1)
	c.Skip(3)
	size := c.Length()
	if size >= 1<<32 {
		c.Fail("its %d bytes pass the limit of 4 GiB", size)
	}
	if c.Err != nil {
		return nil, c.Err
	}
	b, err := f.Bytes(ctx, globalHeap, addr, size)
	if err != nil {
		return nil, err
	}
	collection := &Collection{Addr: addr, file: f, bytes: b, objects: make([]uint32, 1, min(len(b)/32+2, 1<<12))}
	for at := header; at <= len(b)-header; {
		number, length := int(wire.Uint(b[at:at+2])), wire.Uint(b[at+8:][:f.LengthSize])
		// Object 0 is free space, and counts its header too.
		if number == 0 && length < uint64(header) || length > uint64(len(b)-at) || number > 0 && length > uint64(len(b)-at-header) {
			break // which makes an error of each object that is lost
		}
		if number == 0 {
			at += int(length)
			continue
		}
		for len(collection.objects) <= number {
			collection.objects = append(collection.objects, 0)
		}
		collection.objects[number] = uint32(at)
		at += header + wire.Padded(int(length))
	}
	return collection, nil
}

// Size returns the bytes that the collection takes.
func (c *Collection) Size() int { return len(c.bytes) }

// Object returns an object, which the caller must not change, and its address.
func (c *Collection) Object(number uint32) ([]byte, wire.Addr, error) {
	if uint64(number) >= uint64(len(c.objects)) || c.objects[number] == 0 {
		return nil, 0, c.file.Damaged(globalHeap, c.Addr, "it has no object %d", number)
	}
	at := int(c.objects[number])
	start := at + headerSize(c.file)
	return c.bytes[start:][:wire.Uint(c.bytes[at+8:][:c.file.LengthSize])], c.Addr + wire.Addr(start), nil
}

// Text returns part of an object as a string. Since the bytes never change it
// shares them, so that a string takes no more memory for being pointed to often.
func Text(object []byte) string { return unsafe.String(unsafe.SliceData(object), len(object)) }
