// Package store changes the bytes of an HDF5 file so that a Save is whole and
// durable. It knows nothing of groups or datasets.
//
// A writer puts all that is new in unused space, which no reader looks at. What
// makes it visible is a few small patches to bytes that are in use, and only
// [Store.Commit] applies those. It first writes them to a record, with the bytes
// that they replace. That record has two uses:
//
//   - After a crash it finishes or undoes the Save that was cut short.
//   - A reader that has the file open undoes, in what it reads, each later Save.
//     See [Snapshot].
//
// While a writer is at work the file looks like this:
//
//	superblock | objects and records | room to grow | room to grow | trailer
//	                            used ^  end address ^
//
// The trailer leads to the latest record. It lies past the superblock's end
// address, so other readers ignore it, and libhdf5 cuts it off when it changes
// the file and so outdates the record. Close removes the room and the trailer.
package store

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/object"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// SectorSize is how many aligned bytes a device writes either wholly or not at all.
const SectorSize = 512

// Bytes is a file that may be growing or shrinking.
type Bytes interface {
	io.ReaderAt
	Size() (int64, error)
}

// Device is an open file of which the Store is the only writer.
type Device interface {
	Bytes
	io.WriterAt
	Truncate(size int64) error
	// Sync returns once all earlier writes would outlast a power cut.
	Sync() error
	// HasReaders reports whether anyone else may have the file open.
	HasReaders() bool
}

// Store is a file that is being written. Allocating, freeing, reading and writing
// are safe for concurrent use. Nothing may run beside the other methods.
type Store struct {
	// Super is the superblock, as the last Commit left it.
	Super object.Superblock

	device Device
	mu     sync.RWMutex
	pages
	space

	// size is that of the device, once it has a trailer.
	size int64
	// shared is false for a new file until its first Commit: nobody can see it yet.
	shared bool
	// kept is the end of all that any reader may have been shown.
	kept wire.Addr
	// watched says that a reader has been noticed.
	watched bool
	// latest is the record that the trailer leads to.
	latest recordPlace
	// amendments are patches that wait for the next Commit.
	amendments []Patch
	// failure ends all writing, because what is on the device is no longer known.
	failure error
}

// Create starts a file on an empty device. The root's header is to be named
// with [Store.SetRoot].
func Create(device Device) *Store {
	s := newStore(device)
	s.Super = object.NewSuperblock()
	s.used = wire.Addr(len(s.Super.Bytes))
	return s
}

func newStore(device Device) *Store {
	return &Store{
		device: device, pages: pages{dirty: map[int64]*page{}}, space: space{owned: map[wire.Addr]allocation{}},
		// No record that an earlier writer has left can be taken for one of ours.
		latest: recordPlace{number: rand.Uint64()},
	}
}

// SetRoot says where the root group of a new file is.
func (s *Store) SetRoot(root wire.Addr) error {
	s.Super.SetRoot(root)
	return s.Write(0, s.Super.Bytes)
}

// AddUserBlock puts size bytes, which read supplies, before the superblock. It does
// nothing unless the file is new, and the device still empty.
func (s *Store) AddUserBlock(size int64, read func(p []byte, offset int64) error) error {
	if s.shared || s.written > 0 || s.Super.Base > 0 {
		return nil
	}
	start := make([]byte, s.used)
	if err := s.Read(0, start); err != nil {
		return err
	}
	s.written = size
	for step, done := make([]byte, min(size, bulkSize)), int64(0); done < size; done += int64(len(step)) {
		if err := read(step, done); err != nil {
			return err
		} else if _, err := s.device.WriteAt(step, done); err != nil {
			return err
		}
	}
	clear(s.dirty)
	s.Super.SetBase(size)
	copy(start, s.Super.Bytes)
	return s.Write(0, start)
}

// Open takes over an existing file, which nobody else has open. If a Save was cut
// short, it finishes or undoes that.
func Open(ctx context.Context, device Device) (*Store, error) {
	s := newStore(device)
	last, size, err := findTrailer(device)
	if err != nil {
		return nil, err
	}
	s.size, s.written, s.leftovers, s.used = size, size, size, wire.Addr(size)
	if last != nil {
		if err := s.repair(last); err != nil {
			return nil, err
		}
	}
	f, err := object.Open(ctx, s)
	if err != nil {
		return nil, err
	}
	if s.Super, err = f.Superblock(ctx); err != nil {
		return nil, err
	}
	s.used = wire.Addr(f.Size())
	if last != nil && s.offset(f.End) <= size-trailerSize && last.kept <= s.used {
		s.used = last.kept // which takes back the room that the last writer had
	}
	s.kept, s.inherited, s.shared = s.used, s.used, true
	// A reader must find a record from the start, to learn of the Saves that follow.
	first, err := s.writeRecord(nil)
	if err == nil {
		err = s.announce(first)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// repair makes the device hold the one Save that readers in Go already see.
func (s *Store) repair(last *trailer) error {
	r, err := readRecord(s.device, last.latest)
	// A writer that was killed may not have synced what it wrote.
	if err == nil {
		err = s.sync()
	}
	if err != nil || r == nil {
		return err
	}
	switched, err := r.hasSwitched(s.device)
	if err != nil {
		return err
	} else if switched {
		return s.apply(r.changes)
	}
	return s.undo(r.changes)
}

// Close drops what was not committed, and gives back the room to grow. It leaves
// the device open.
func (s *Store) Close() error {
	if !s.shared || s.failure != nil {
		return nil // the next writer needs the trailer
	} else if err := s.checkSize(); err != nil {
		return err
	}
	clear(s.dirty)
	if s.Super.End() > s.kept {
		// libhdf5 refuses a file that is shorter than its end address.
		at, b := s.Super.WithEnd(s.kept)
		if _, err := s.device.WriteAt(b, s.offset(at)); err != nil {
			return err
		}
		if err := s.sync(); err != nil {
			return err
		}
	}
	return s.device.Truncate(s.offset(s.kept))
}

func (s *Store) offset(addr wire.Addr) int64 { return s.Super.Base + int64(addr) }
