package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Stage says when a Patch is applied. Each stage is durable before the next starts.
type Stage uint8

// The stages, in order.
const (
	// grow raises the superblock's end address, past which libhdf5 reads nothing.
	grow Stage = iota
	// Prepare changes nothing that a reader would notice.
	Prepare
	// Switch makes the Save visible. Readers in Go see all of it or none, and others
	// do if the patches that matter share a sector.
	Switch
	// Tidy would harm the last Save, and the new one can do without it.
	Tidy
)

// Patch replaces bytes that are in use.
type Patch struct {
	Stage Stage
	Addr  wire.Addr
	Bytes []byte
}

// libhdf5 notes the size of a file and then its end address once, on opening it.
// So that it can go on reading during later Saves, the end address stays some room
// ahead of what is used, and the size ahead of that.
const leastRoom, watchedRoom, mostRoom = 2 << 20, 64 << 20, 256 << 20

// Amend adds a patch to the next Commit that succeeds. Reads see it at once.
func (s *Store) Amend(p Patch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.amendments = append(s.amendments, p)
}

// Commit makes a Save of all that has been written, by applying the patches. After
// an error the file holds the last Save, and Commit can be tried again. Only if
// the device fails to sync or to take back a patch is that Save or the new one
// left for the next writer to settle.
func (s *Store) Commit(ctx context.Context, patches []Patch) error {
	if err := s.checkSize(); err != nil {
		return err
	} else if !s.shared {
		return s.commitFirst(ctx)
	}
	patches = slices.Concat(s.amendments, patches)

	// 1. Write all that is new, and the record of the patches, to unused space.
	end, err := s.planEnd(s.used + wire.Addr(recordSize(patches)))
	if err != nil {
		return err
	} else if end != s.Super.End() {
		at, b := s.Super.WithEnd(end)
		patches = append(patches, Patch{grow, at, b})
	}
	r, err := s.writeRecord(patches)
	if err != nil {
		return err
	}
	// A switch that is itself new must be durable before a record can be judged by it.
	if slices.ContainsFunc(patches, func(p Patch) bool { return p.Stage == Prepare }) {
		err = s.sync()
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		s.Free(s.addrOf(r.recordPlace), 0)
		return err
	}

	// 2. Lead readers and the next writer to the record. From here on a reader may
	// come to see what was written, so none of it is fresh any more.
	s.kept = s.used
	s.round++
	if err := s.announce(r); err != nil {
		return err
	}
	if err := s.sync(); err != nil {
		return err
	}

	// 3. Apply the patches, stage by stage.
	if err := s.apply(r.changes); err != nil {
		if s.failure == nil {
			s.fail(s.undo(r.changes))
		}
		return err
	}

	// 4. The Save is durable, and what it has replaced can go once nobody reads it.
	s.Super.SetEnd(end)
	s.amendments = nil
	hasReaders := s.device.HasReaders()
	s.watched = s.watched || hasReaders
	s.release(hasReaders)
	return nil
}

// commitFirst needs no order, since a new file has no name until it is done.
func (s *Store) commitFirst(ctx context.Context) error {
	r, err := s.writeRecord(nil)
	if err != nil {
		return err
	}
	s.kept = s.used
	end, err := s.planEnd(s.used)
	if err != nil {
		return err
	}
	s.Super.SetEnd(end)
	if err := errors.Join(s.Write(0, s.Super.Bytes), s.drain(), s.announce(r), ctx.Err()); err != nil {
		return err
	}
	s.shared = true
	s.round++
	return s.sync()
}

// planEnd returns the end address for a Save that uses the file up to used, and
// makes the file that long.
func (s *Store) planEnd(used wire.Addr) (wire.Addr, error) {
	room := max(leastRoom, min(8*(used-s.kept), mostRoom))
	if runtime.GOOS == "windows" { // where libhdf5 cannot read beside us, and room is filled with zeros
		room = leastRoom
	} else if s.watched {
		room = max(room, watchedRoom)
	}
	if end := s.Super.End(); end >= used+room {
		return end, nil
	} else if s.makeRoom(used+2*room, 2*room) == nil {
		return used + 2*room, nil
	}
	return max(used, s.Super.End()), s.makeRoom(used, 0)
}

// makeRoom moves the trailer past end, and by spare more if the device allows.
func (s *Store) makeRoom(end, spare wire.Addr) error {
	// The trailer has a page to itself, which is never among the dirty ones.
	sizeFor := func(end wire.Addr) int64 { return roundUp(s.offset(end), pageSize) + pageSize }
	if s.size%pageSize == 0 && s.size >= sizeFor(end+spare/2) {
		return nil
	}
	old, size := s.size, max(sizeFor(end+spare), sizeFor(s.Super.End()), roundUp(s.size, pageSize))
	if err := s.writeTrailer(size); err != nil {
		if s.size%pageSize == 0 && s.size >= sizeFor(end) {
			return nil
		} else if spare > 0 {
			return s.makeRoom(end, 0)
		}
		return err
	}
	s.size = size
	if old > s.leftovers && old < size {
		// AllocZeros relies on finding nothing there.
		if _, err := s.device.WriteAt(make([]byte, trailerSize), old-trailerSize); err != nil {
			s.leftovers, s.written = old, max(s.written, old)
		}
	}
	return nil
}

// checkSize notices a program that takes no heed of the lock. libhdf5 is one when
// it creates a file: it empties the old one first, and only then finds it locked.
func (s *Store) checkSize() error {
	size, err := s.device.Size()
	if err == nil && size < s.size && s.failure == nil {
		s.failure = errors.New("another program has truncated the file while it was being written")
	}
	return cmp.Or(s.failure, err)
}

func (s *Store) writeTrailer(size int64) error {
	if err := s.checkSize(); err != nil {
		return err
	}
	_, err := s.device.WriteAt(trailer{s.latest, s.kept}.encode(size), size-trailerSize)
	return err
}

func (s *Store) addrOf(r recordPlace) wire.Addr { return wire.Addr(r.offset - s.Super.Base) }

// recordSize is no less than what the record of patches adds to the file.
func recordSize(patches []Patch) int {
	size := SectorSize // for its prefix, and a patch to the superblock
	for _, p := range patches {
		size += changePrefix + 2*len(p.Bytes)
	}
	return size
}

// writeRecord hands the record of patches to the device, with all other writes.
func (s *Store) writeRecord(patches []Patch) (*record, error) {
	r := &record{recordPlace: recordPlace{number: s.latest.number + 1}}
	for _, p := range patches {
		c := change{p.Stage, s.offset(p.Addr), make([]byte, len(p.Bytes)), p.Bytes}
		if err := s.readUnamended(c.old, c.offset); err != nil {
			return nil, err
		}
		r.changes = append(r.changes, c)
	}
	s.afterBulk = false // so that it takes no more than its size
	addr, err := s.Put(r.encode())
	if err != nil {
		return nil, err
	}
	r.offset = s.offset(addr)
	if err := s.drain(); err != nil {
		s.Free(addr, 0)
		return nil, err
	}
	return r, nil
}

// announce makes r the latest record: first for the readers that have the file
// open, and then for those to come.
func (s *Store) announce(r *record) error {
	if s.latest.offset != 0 {
		if _, err := s.device.WriteAt(le.AppendUint64(nil, uint64(r.offset)), s.latest.offset); err != nil {
			return err
		}
		s.Free(s.addrOf(s.latest), 0)
	}
	s.latest = r.recordPlace
	return s.writeTrailer(s.size)
}

func (s *Store) apply(changes []change) error {
	for stage := grow; stage <= Tidy; stage++ {
		if err := s.writeStage(changes, stage, func(c change) []byte { return c.new }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) undo(changes []change) error {
	for _, stage := range []Stage{Tidy, Switch, Prepare, grow} {
		if err := s.writeStage(changes, stage, func(c change) []byte { return c.old }); err != nil {
			return err
		}
	}
	return nil
}

// writeStage writes whole pages, so that the patches in a sector go out together.
func (s *Store) writeStage(changes []change, stage Stage, pick func(change) []byte) error {
	defer clear(s.dirty) // a patch that has failed must not go out later
	for _, c := range changes {
		if c.stage != stage {
			continue
		}
		now := make([]byte, len(c.old))
		err := s.readUnamended(now, c.offset)
		if err == nil && !bytes.Equal(now, pick(c)) {
			err = s.putInPages(c.offset, pick(c))
		}
		if err != nil {
			return err
		}
	}
	if len(s.dirty) == 0 {
		return nil
	} else if err := s.drain(); err != nil {
		return err
	}
	return s.sync()
}

// sync cannot be tried again: a system that has failed to write pages drops them,
// and reports success the next time.
func (s *Store) sync() error {
	s.fail(s.device.Sync())
	return s.failure
}

func (s *Store) fail(err error) {
	if err != nil && s.failure == nil {
		s.failure = fmt.Errorf("%w; the file holds one whole Save, and must be opened again", err)
	}
}
