package array

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// Window is a Source that is a part of another array.
type Window struct {
	Of  *Store
	typ dtype.Type
	box driver.Box
	// kept lists the dimensions of box that the window has.
	kept []int
}

// Cut returns the part box of s, without the dimensions that are not in kept.
func (s *Store) Cut(box driver.Box, kept []int) *Store {
	of := s.Snapshot()
	c := Contents{Type: of.Type, Widest: of.Widest, Refs: of.Refs, Source: &Window{s, of.Type, box, kept}}
	for _, dim := range kept {
		c.Shape = append(c.Shape, box.Count[dim])
	}
	c.Blob = len(kept) == 1 && (of.Blob || of.Type.Equal(dtype.Binary()))
	if len(kept) > 0 {
		c.Storage = driver.Storage{Compression: of.Storage.Compression, Level: of.Storage.Level, Shuffle: of.Storage.Shuffle}
	}
	if c.Storage.Compression != driver.Gzip {
		c.Storage = driver.Storage{}
	}
	c.Stored = c.Rows()
	return New(c)
}

// Presented returns s, or a view of one row if s is a scalar that stands for that.
func (s *Store) Presented() *Store {
	s.mu.Lock()
	c, scalar := &s.c, s.c.OneRow && len(s.c.Shape) == 0
	defer s.mu.Unlock()
	if !scalar {
		return s
	}
	return New(Contents{Type: c.Type, Refs: c.Refs, Shape: []int{1}, Stored: 1, Source: &Window{Of: s, typ: c.Type}})
}

func (w *Window) outer(box driver.Box) driver.Box {
	outer := clone(w.box)
	for i, dim := range w.kept {
		outer.Start[dim] += box.Start[i]
		outer.Count[dim] = box.Count[i]
	}
	return outer
}

// Read implements Source.
func (w *Window) Read(ctx context.Context, box driver.Box, dst driver.Data) error {
	of, outer := w.Of.Snapshot(), w.outer(box)
	if len(outer.Count) < len(of.Shape) { // a scalar has been unwrapped since
		outer = of.RowBox(0, 1)
	}
	// The array may have been stored in another type since the window was cut.
	return of.ReadAs(ctx, outer, dst, w.typ)
}

// Object implements Source.
func (w *Window) Object(ctx context.Context, path string) (any, error) {
	return w.Of.Snapshot().Object(ctx, path)
}

func (w *Window) String() string {
	if source := w.Of.Snapshot().Source; source != nil {
		return fmt.Sprintf("%s from %v", source, w.box.Start)
	}
	return fmt.Sprintf("slice from %v", w.box.Start)
}

// Root returns the Source that is behind any windows, or nil.
func (c *Contents) Root() Source {
	if w, ok := c.Source.(*Window); ok {
		return w.Of.Snapshot().Root()
	}
	return c.Source
}

// unreferring completes a Source that holds no references.
type unreferring struct{}

func (unreferring) Object(_ context.Context, path string) (any, error) {
	return nil, fmt.Errorf("the reference %q leads nowhere", path)
}

// Zeros is a Source in which nothing has been written.
type Zeros struct {
	unreferring
	Type dtype.Type
}

// Read implements Source.
func (z Zeros) Read(_ context.Context, box driver.Box, dst driver.Data) error {
	dst.CopyFrom(driver.NewData(z.Type, box.Len()))
	return nil
}

func (Zeros) String() string { return "array of zeros" }

// CatchPanic is deferred around a program's own source of values. If that panics it fails
// like any other, so that the Save is taken back and Close still stores the appended rows.
func CatchPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("its source panicked: %v\n%s", cause, debug.Stack())
	}
}

type readerAt struct {
	unreferring
	r io.ReaderAt
}

// FromReaderAt returns a blob of the first size bytes of r.
func FromReaderAt(r io.ReaderAt, size int64) *Store {
	if r == nil || size < 0 {
		return Failed(fmt.Errorf("a blob needs a reader and a size of 0 or more, not %T and %d", r, size))
	}
	return New(Contents{Type: dtype.Binary(), Blob: true, Shape: []int{int(size)}, Source: readerAt{r: r}, Stored: int(size)})
}

func (r readerAt) Read(_ context.Context, box driver.Box, dst driver.Data) (err error) {
	defer CatchPanic(&err)
	n, err := r.r.ReadAt(dst.Bytes, int64(box.Start[0]))
	if n == len(dst.Bytes) {
		return nil
	}
	if err == nil || errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("reading the blob at byte %d: %w", box.Start[0]+n, err)
}

func (readerAt) String() string { return "blob" }

// FromReader returns a blob of all that r holds. It reads r once, when needed.
func FromReader(r io.Reader) *Store {
	if r == nil {
		return Failed(errors.New("a blob needs a reader, not nil"))
	}
	var used atomic.Bool
	stream := func(ctx context.Context, yield func(driver.Data) error) (err error) {
		defer CatchPanic(&err)
		if used.Swap(true) {
			return errors.New("the blob's reader has been consumed already; NewBlobAt makes a blob that can be written again")
		}
		return readBatches(ctx, r, yield)
	}
	return New(Contents{Type: dtype.Binary(), Blob: true, Shape: []int{Unknown}, Stream: stream})
}

// readBatches grows its buffer only as far as r fills it, since most blobs are
// small. It avoids io.ReadFull, which would hide r's own io.ErrUnexpectedEOF.
func readBatches(ctx context.Context, r io.Reader, yield func(driver.Data) error) error {
	buf := make([]byte, 0, 16<<10)
	for ctx.Err() == nil {
		n, err := r.Read(buf[len(buf):min(cap(buf), batchBytes)])
		buf = buf[:len(buf)+n]
		switch {
		case err == io.EOF: //nolint:errorlint // A wrapped EOF is a failure, by io.Reader's contract.
			return yield(driver.Data{Bytes: buf})
		case err != nil:
			return fmt.Errorf("reading the blob: %w", err)
		case len(buf) == batchBytes:
			if err := yield(driver.Data{Bytes: buf}); err != nil {
				return err
			}
			buf = buf[:0]
		case len(buf) == cap(buf):
			buf = slices.Grow(buf, min(7*len(buf), batchBytes-len(buf)))
		}
	}
	return ctx.Err()
}
