// Package object reads the objects of an HDF5 file: from the superblock to their
// headers, and on to the links and attributes that those lead to.
package object

import (
	"context"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Signature starts the superblock.
const Signature = "\x89HDF\r\n\x1a\n"

// The flags by which a newer superblock says that a writer has the file open.
const openForWriting, openInSWMR = 1 << 0, 1 << 2

// ErrNotHDF5 is the error for bytes that have no superblock.
var ErrNotHDF5 = errors.New("not an HDF5 file")

var errSeveralFiles = fmt.Errorf("%w: it is one part of a file that was written as several; h5repart joins them", errors.ErrUnsupported)

// File is an HDF5 file whose superblock has been read.
type File struct {
	*wire.File
	// Version is that of the superblock.
	Version int
	// Root is the header of the root group, and End where the superblock says that
	// the file ends. A writer that died may have got further.
	Root, End wire.Addr

	sharedHeaps []sharedHeap
}

// Open finds the superblock, which is at the start or after a user block whose
// size is a power of two from 512 up.
func Open(ctx context.Context, source wire.Source) (*File, error) {
	start := make([]byte, len(Signature))
	for base := int64(0); base >= 0 && base <= source.Size()-int64(len(start)); base = max(2*base, 512) {
		if err := source.ReadAt(ctx, start, base); err != nil {
			return nil, err
		}
		if string(start) == Signature {
			f := &File{File: wire.NewFile(source, base)}
			return f, f.readSuperblock(ctx)
		}
	}
	if source.Size() == 0 {
		return nil, fmt.Errorf("%w: it is empty", ErrNotHDF5)
	}
	return nil, ErrNotHDF5
}

func (f *File) readSuperblock(ctx context.Context) error {
	const longest = 256
	c := f.Near(ctx, "superblock", 0, longest)
	c.Skip(len(Signature))
	f.Version = c.Version(0, 3)
	if f.Version < 2 {
		c.Skip(4) // the versions of other structures
	}
	f.OffsetSize, f.LengthSize = c.U8(), c.U8()
	for _, size := range []int{f.OffsetSize, f.LengthSize} {
		if size != 2 && size != 4 && size != 8 && size != 16 {
			c.Fail("addresses and lengths cannot have %d bytes", size)
		}
	}
	// A file that is marked as open is read all the same, since its writer may have died.
	if f.Version < 2 {
		c.Skip(9 + 4*f.Version)
	} else if c.U8()&openInSWMR != 0 {
		f.Follow()
	}
	base, extension, end, driverInfo := c.Addr(), c.Addr(), c.Addr(), wire.Undefined
	if f.Version < 2 {
		extension, driverInfo = wire.Undefined, c.Addr()
		c.Length() // the root's name
	}
	f.Root = c.Addr()
	if f.Version >= 2 {
		c.Skip(wire.ChecksumSize)
		c.Stop(f.Verify("superblock", 0, c.Taken()))
	}
	// Unlike other addresses, the end counts from where the file started when it was written.
	f.End = end - min(base, end)
	switch {
	case c.Err != nil && f.Size() < 96:
		return fmt.Errorf("the file is truncated: %w", c.Err)
	case c.Err != nil:
		return c.Err
	case driverInfo != wire.Undefined:
		return errSeveralFiles
	case uint64(f.End) > f.Size():
		return fmt.Errorf("the file is truncated: it ends at offset %d, and its superblock says %d", f.Offset(wire.Addr(f.Size())), end)
	case extension != wire.Undefined:
		return f.readExtension(ctx, extension)
	}
	return nil
}

// readExtension reads the header that holds the rest of a newer superblock.
func (f *File) readExtension(ctx context.Context, addr wire.Addr) error {
	var h Header
	if err := f.ReadHeader(ctx, addr, &h); err != nil {
		return err
	}
	switch table := h.Find(message.TypeSharedTable); {
	case h.Find(message.TypeDriverInfo) != nil:
		return errSeveralFiles
	case h.Find(message.TypeCacheImage) != nil:
		return fmt.Errorf("%w: its metadata is in a cache image; h5clear --image puts it back", errors.ErrUnsupported)
	case table != nil:
		return f.readSharedTable(ctx, table)
	}
	return nil
}
