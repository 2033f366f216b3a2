package store

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const (
	pageSize = 4 << 10
	// A write of directSize bytes goes straight to the device.
	directSize = 32 << 10
	// mostDirty is how many pages may wait. With few, the device works while more
	// are filled, and their memory is used again.
	mostDirty = 128
)

type page [pageSize]byte

// pages gathers small writes, which a file of many objects has by the thousand.
type pages struct {
	// dirty holds the pages that the device has yet to get, by their number.
	dirty map[int64]*page
	// spare are pages of zeros, and run is where neighbours are joined for one write.
	spare []*page
	run   []byte
	// written is the offset from which the device has only zeros and the trailer.
	written int64
}

// Write puts b at addr. Those bytes must be ones that no reader looks at: see
// [Store.IsFresh].
func (s *Store) Write(addr wire.Addr, b []byte) error {
	offset := s.offset(addr)
	if len(b) < directSize {
		return s.writeSmall(offset, b)
	}
	// Only whole pages go straight out, since other goroutines may be filling the
	// rest of those at the ends.
	head := int(-offset & (pageSize - 1))
	tail := head + (len(b)-head)&^(pageSize-1)
	if err := errors.Join(s.writeSmall(offset, b[:head]), s.writeSmall(offset+int64(tail), b[tail:])); err != nil {
		return err
	}
	from, to := offset+int64(head), offset+int64(tail)
	s.mu.Lock()
	for number := from / pageSize; number < to/pageSize; number++ {
		delete(s.dirty, number)
	}
	s.written = max(s.written, to)
	s.mu.Unlock()
	_, err := s.device.WriteAt(b[head:tail], from)
	return err
}

func (s *Store) writeSmall(offset int64, b []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil {
		return s.failure
	}
	if len(s.dirty) >= mostDirty {
		if err := s.drain(); err != nil {
			return err
		}
	}
	return s.putInPages(offset, b)
}

func (s *Store) putInPages(offset int64, b []byte) error {
	for len(b) > 0 {
		number := offset / pageSize
		p := s.dirty[number]
		if p == nil {
			p = s.blankPage()
			if number*pageSize < s.written {
				if err := readPadded(s.device, p[:], number*pageSize); err != nil {
					return err
				}
			}
			s.dirty[number] = p
		}
		n := copy(p[offset%pageSize:], b)
		offset, b = offset+int64(n), b[n:]
	}
	return nil
}

func (s *pages) blankPage() (p *page) {
	if len(s.spare) == 0 {
		return new(page)
	}
	p, s.spare = s.spare[len(s.spare)-1], s.spare[:len(s.spare)-1]
	return p
}

// drain hands the dirty pages to the device. Those that it refuses stay dirty.
func (s *Store) drain() error {
	for numbers := slices.Sorted(maps.Keys(s.dirty)); len(numbers) > 0; {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+int64(n) {
			n++
		}
		s.run = slices.Grow(s.run[:0], n*pageSize)
		for _, number := range numbers[:n] {
			s.run = append(s.run, s.dirty[number][:]...)
		}
		s.written = max(s.written, numbers[0]*pageSize+int64(len(s.run)))
		if _, err := s.device.WriteAt(s.run, numbers[0]*pageSize); err != nil {
			return err
		}
		for _, number := range numbers[:n] {
			clear(s.dirty[number][:])
			s.spare = append(s.spare, s.dirty[number])
			delete(s.dirty, number)
		}
		numbers = numbers[n:]
	}
	return nil
}

// Read fills p from addr, as the next Commit would leave it.
func (s *Store) Read(addr wire.Addr, p []byte) error {
	return s.ReadAt(context.Background(), p, s.offset(addr))
}

// ReadAt implements wire.Source.
func (s *Store) ReadAt(_ context.Context, p []byte, offset int64) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	err := s.readUnamended(p, offset)
	for _, a := range s.amendments {
		overlay(p, offset, a.Bytes, s.offset(a.Addr))
	}
	return err
}

// ReadBulk implements wire.Source.
func (s *Store) ReadBulk(ctx context.Context, p []byte, offset int64) error {
	return s.ReadAt(ctx, p, offset)
}

// Size implements wire.Source.
func (s *Store) Size() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.offset(max(s.used, s.Super.End()))
}

func (s *Store) readUnamended(p []byte, offset int64) error {
	err := readPadded(s.device, p, offset)
	for at := offset &^ (pageSize - 1); at < offset+int64(len(p)) && len(s.dirty) > 0; at += pageSize {
		if dirty := s.dirty[at/pageSize]; dirty != nil {
			overlay(p, offset, dirty[:], at)
		}
	}
	return err
}

// readPadded takes what lies past the end of r for zeros.
func readPadded(r io.ReaderAt, p []byte, offset int64) error {
	n, err := r.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		clear(p[n:])
		return nil
	}
	return err
}

// overlay copies to dst what src has of it. Each is given with its offset in the file.
func overlay(dst []byte, dstAt int64, src []byte, srcAt int64) {
	if from := max(dstAt, srcAt); from < dstAt+int64(len(dst)) && from < srcAt+int64(len(src)) {
		copy(dst[from-dstAt:], src[from-srcAt:])
	}
}
