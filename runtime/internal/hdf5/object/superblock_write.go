package object

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

var le = binary.LittleEndian

// SymbolSize is that of an entry of a symbol table, and cacheKindAt where it says
// what it repeats of its object.
const SymbolSize, cacheKindAt = 40, 16

// Superblock is a superblock as a writer needs it. Its addresses have eight bytes.
type Superblock struct {
	Bytes []byte
	// Base is its offset, which is the size of the user block.
	Base int64
	// Extension is the header that holds the rest of a newer one, or undefined.
	Extension wire.Addr
	// A node of symbols, of a group's tree or of a tree of chunks has room for this
	// many entries.
	SymbolsInNode, GroupFanOut, ChunkFanOut int

	// addressesAt is where its four addresses start: the base first, the end third.
	addressesAt int
}

// NewSuperblock returns one of version 0, with libhdf5's sizes for nodes.
func NewSuperblock() Superblock {
	s := Superblock{Extension: wire.Undefined, SymbolsInNode: 8, GroupFanOut: 32, ChunkFanOut: 64, addressesAt: 24}
	b := append([]byte(Signature), 0, 0, 0, 0, 0, 8, 8, 0)
	b = le.AppendUint32(le.AppendUint16(le.AppendUint16(b, uint16(s.SymbolsInNode/2)), uint16(s.GroupFanOut/2)), 0)
	b = wire.AppendAddrs(b, 0, wire.Undefined, 0, wire.Undefined)
	s.Bytes = append(b, make([]byte, SymbolSize)...)
	return s
}

// Superblock returns the superblock, unless the file cannot be changed.
func (f *File) Superblock(ctx context.Context) (Superblock, error) {
	s := NewSuperblock()
	if f.OffsetSize != 8 || f.LengthSize != 8 {
		return s, fmt.Errorf("%w: changing a file whose addresses have %d bytes and lengths %d; change a copy of it",
			errors.ErrUnsupported, f.OffsetSize, f.LengthSize)
	}
	s.Base, s.addressesAt = f.Offset(0), []int{24, 28, 12, 12}[f.Version]
	b, err := f.Bytes(ctx, "superblock", 0, []uint64{96, 100, 48, 48}[f.Version])
	if err != nil {
		return s, err
	}
	s.Bytes = slices.Clone(b)
	switch {
	case f.Version == 3 && b[11]&(openForWriting|openInSWMR) != 0:
		// Such a writer may hold no lock.
		return s, errors.New("the file is marked as open for writing; if its writer has died, h5clear -s clears the mark")
	case f.Version >= 2:
		s.Extension = f.Addr(b[s.addressesAt+8:])
		err = s.readNodeSizes(ctx, f)
	case f.Version == 1:
		s.ChunkFanOut = 2 * int(le.Uint16(b[24:]))
		fallthrough
	default:
		s.SymbolsInNode, s.GroupFanOut = 2*int(le.Uint16(b[16:])), 2*int(le.Uint16(b[18:]))
	}
	if sizes := []int{s.SymbolsInNode, s.GroupFanOut, s.ChunkFanOut}; err == nil && (slices.Min(sizes) == 0 || slices.Max(sizes) >= 1<<16) {
		err = f.Damaged("superblock", 0, "its nodes cannot have %v entries", sizes)
	}
	return s, err
}

func (s *Superblock) readNodeSizes(ctx context.Context, f *File) error {
	if s.Extension == wire.Undefined {
		return nil
	}
	var h Header
	err := f.ReadHeader(ctx, s.Extension, &h)
	if m := h.Find(message.TypeNodeSizes); err == nil && m != nil {
		c := m.Cursor(f.File)
		c.Version(0, 0)
		s.ChunkFanOut, s.GroupFanOut, s.SymbolsInNode = 2*c.U16(), 2*c.U16(), 2*c.U16()
		return c.Err
	}
	return err
}

func (s *Superblock) isEarly() bool { return s.Bytes[len(Signature)] < 2 }

func (s *Superblock) storedBase() wire.Addr { return wire.Addr(le.Uint64(s.Bytes[s.addressesAt:])) }

// End returns the end address, or 0 for the zero Superblock.
func (s *Superblock) End() wire.Addr {
	if s.Bytes == nil {
		return 0
	}
	end := wire.Addr(le.Uint64(s.Bytes[s.addressesAt+16:]))
	return end - min(s.storedBase(), end)
}

// WithEnd returns the bytes that would change with the end address, and their place.
func (s *Superblock) WithEnd(end wire.Addr) (wire.Addr, []byte) {
	at, b := s.addressesAt+16, slices.Clone(s.Bytes)
	le.PutUint64(b[at:], uint64(end+s.storedBase()))
	if s.isEarly() {
		return wire.Addr(at), b[at : at+8]
	}
	return wire.Addr(at), wire.AppendChecksum(b[:len(b)-wire.ChecksumSize])[at:]
}

// SetEnd changes the end address.
func (s *Superblock) SetEnd(end wire.Addr) {
	at, b := s.WithEnd(end)
	copy(s.Bytes[at:], b)
}

// SetRoot changes the root of a new superblock.
func (s *Superblock) SetRoot(root wire.Addr) {
	le.PutUint64(s.Bytes[s.addressesAt+32+8:], uint64(root))
}

// SetBase makes room for a user block before a new superblock.
func (s *Superblock) SetBase(base int64) {
	s.Base = base
	le.PutUint64(s.Bytes[s.addressesAt:], uint64(base))
}

// RootCacheAt returns where the superblock says that it repeats the addresses in
// the root's header, or 0 if it does not.
func (s *Superblock) RootCacheAt() wire.Addr {
	if at := s.addressesAt + 32 + cacheKindAt; s.isEarly() && s.Bytes[at] != 0 {
		return wire.Addr(at)
	}
	return 0
}
