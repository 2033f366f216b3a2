package store

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const (
	// Every allocation starts and ends on a word.
	word = 8
	// bulkSize is the least that counts as contents rather than metadata.
	bulkSize = 64 << 10
	// largestFile keeps sums of addresses from overflowing.
	largestFile = 1 << 61
)

// extent is the bytes from start up to end.
type extent struct{ start, end wire.Addr }

// allocation is an extent that this writer has taken.
type allocation struct {
	end wire.Addr
	// round is the value of space.round at the time.
	round int
}

// space knows which bytes are unused. Space that a reader could be looking at
// goes from retired to held to free.
type space struct {
	// used is the end of all that has been allocated.
	used  wire.Addr
	owned map[wire.Addr]allocation
	// round counts the Commits that have got as far as showing something.
	round int

	// retired is still part of the last Save. held is part of an earlier one, which a
	// reader may have open.
	retired, held []extent
	// free is sorted, and none of it is longer than longest.
	free    []extent
	longest wire.Addr

	// inherited is the end of what the file held when it was opened.
	inherited wire.Addr
	// leftovers is the offset up to which an earlier writer may have left bytes.
	leftovers int64
	// smallBytes is the metadata so far, and afterBulk says that contents came last.
	smallBytes wire.Addr
	afterBulk  bool
}

// Alloc returns the address of size unused bytes, whose content is unknown.
func (s *Store) Alloc(size int) (wire.Addr, error) { return s.alloc(size, word) }

// AllocSectors returns the address of n sectors of zeros.
func (s *Store) AllocSectors(n int) (wire.Addr, error) {
	addr, err := s.alloc(n*SectorSize, SectorSize)
	if err != nil {
		return 0, err
	}
	return addr, s.Write(addr, make([]byte, n*SectorSize))
}

// AllocZeros returns the address of size zeros. Most take no room on the device.
func (s *Store) AllocZeros(size int) (wire.Addr, error) {
	s.mu.Lock()
	addr, err := s.extend(roundUp(wire.Addr(size), word), word)
	if err == nil {
		s.owned[addr] = allocation{s.used, s.round}
	}
	s.mu.Unlock()
	unknown := min(s.leftovers-s.offset(addr), int64(size))
	for done := int64(0); done < unknown && err == nil; done += bulkSize {
		err = s.Write(addr+wire.Addr(done), make([]byte, min(bulkSize, unknown-done)))
	}
	return addr, err
}

// Put writes b to unused space and returns its address.
func (s *Store) Put(b []byte) (wire.Addr, error) {
	addr, err := s.Alloc(len(b))
	if err != nil {
		return 0, err
	}
	if err := s.Write(addr, b); err != nil {
		s.Free(addr, uint64(len(b)))
		return 0, err
	}
	return addr, nil
}

func (s *Store) alloc(size int, alignment wire.Addr) (addr wire.Addr, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := roundUp(wire.Addr(max(size, 1)), word)
	addr, found := s.reuse(n, alignment)
	if !found {
		// Metadata that follows contents brings room for more, so that it stays
		// together and a reader on a network gets it in a few requests.
		var spare wire.Addr
		if s.afterBulk && n < bulkSize {
			spare = min(s.smallBytes, s.used/64, 4<<20) &^ (word - 1)
		}
		if addr, err = s.extend(n+spare, alignment); err != nil {
			return 0, err
		}
		s.afterBulk = n >= bulkSize
		s.addFree(extent{addr + n, addr + n + spare})
	}
	if n < bulkSize {
		s.smallBytes += n
	}
	s.owned[addr] = allocation{addr + n, s.round}
	return addr, nil
}

// reuse takes n bytes from the first free extent that has them.
func (s *space) reuse(n, alignment wire.Addr) (wire.Addr, bool) {
	if n > s.longest {
		return 0, false
	}
	var longest wire.Addr
	for i, e := range s.free {
		if addr := roundUp(e.start, alignment); addr+n <= e.end {
			s.free[i].start = addr + n
			if addr+n == e.end {
				s.free = slices.Delete(s.free, i, i+1)
			}
			s.addFree(extent{e.start, addr})
			return addr, true
		}
		longest = max(longest, e.end-e.start)
	}
	s.longest = longest
	return 0, false
}

// extend takes n bytes that have never been used.
func (s *Store) extend(n, alignment wire.Addr) (wire.Addr, error) {
	addr := roundUp(s.used, alignment)
	if s.failure != nil {
		return 0, s.failure
	} else if n > largestFile-addr {
		return 0, errors.New("the file would pass the limit of 2 EiB")
	}
	if s.size > 0 { // and so there is a trailer
		if err := s.makeRoom(addr+n, max(leastRoom, min(addr/16, watchedRoom))); err != nil {
			return 0, err
		}
	}
	if s.shared { // in a new file such scraps would only slow every search
		s.addFree(extent{roundUp(s.used, word), addr})
	}
	s.used = addr + n
	return addr, nil
}

// IsFresh reports whether addr was allocated since the last Commit. Only then may
// its bytes simply be written over.
func (s *Store) IsFresh(addr wire.Addr) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	a, ok := s.owned[addr]
	return ok && a.round == s.round
}

// Free gives up the size bytes at addr, which the next Save does not need. It does
// nothing for an undefined address.
func (s *Store) Free(addr wire.Addr, size uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, ours := s.owned[addr]
	delete(s.owned, addr)
	switch {
	case ours && a.round == s.round:
		s.addFree(extent{addr, a.end})
	case ours:
		s.retired = append(s.retired, extent{addr, a.end})
	case addr > 0 && addr < s.inherited && size <= uint64(s.inherited-addr):
		s.retired = append(s.retired, extent{roundUp(addr, word), (addr + wire.Addr(size)) &^ (word - 1)})
	}
}

// release follows a Commit.
func (s *space) release(hasReaders bool) {
	s.held, s.retired = append(s.held, s.retired...), s.retired[:0]
	if hasReaders {
		return
	}
	slices.SortFunc(s.held, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	for _, e := range s.held {
		s.addFree(e)
	}
	s.held = nil
}

// addFree joins e to its neighbours.
func (s *space) addFree(e extent) {
	if e.start >= e.end {
		return
	}
	from, _ := slices.BinarySearchFunc(s.free, e.start, func(f extent, start wire.Addr) int { return cmp.Compare(f.end, start) })
	to := from
	for ; to < len(s.free) && s.free[to].start <= e.end; to++ {
		e = extent{min(e.start, s.free[to].start), max(e.end, s.free[to].end)}
	}
	s.free, s.longest = slices.Replace(s.free, from, to, e), max(s.longest, e.end-e.start)
}

func roundUp[N ~int64 | ~uint64](n, step N) N { return (n + step - 1) / step * step }
