// Package remote reads a file of which every read is slow, such as one on a web
// server, in few requests.
//
// A [Reader] caches the file in blocks. It keeps metadata, which is small,
// scattered and read again and again, apart from the contents of datasets, so
// that a pass over a large array does not push the metadata out.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
)

const (
	// blockSize is the least that a request asks for. On a usual connection it
	// takes less time to arrive than a request takes to be answered.
	blockSize = 256 << 10
	// requestBlocks is the most blocks that a request asks for.
	requestBlocks = 32
	// metadataBlocks and bulkBlocks bound the two parts of the cache.
	metadataBlocks, bulkBlocks = 256, 128
	// maxGap is how many blocks that nobody wants are fetched to save a request.
	maxGap = 2
	// parallel is how many requests one call has under way at once.
	parallel = 8
)

// ErrChanged is matched by the error for a file that is no longer the one that
// was opened.
var ErrChanged = errors.New("the file changed while it was being read")

// Reader reads one version of a file. It is safe for concurrent use, and needs
// no closing. Its errors do not name the file.
type Reader struct {
	size int64
	// source returns just the bytes asked for, in a buffer for [chunk.Release].
	source func(ctx context.Context, offset int64, length int) ([]byte, error)
	// requests has an element for each call of source that is under way.
	requests chan struct{}

	mu             sync.Mutex
	blocks         map[int64]*block
	metadata, bulk shelf
}

// Range is a part of the file.
type Range struct{ Off, Len int64 }

func newReader(size int64, source func(context.Context, int64, int) ([]byte, error)) *Reader {
	return &Reader{
		size: size, source: source, requests: make(chan struct{}, web.Connections),
		blocks: map[int64]*block{}, metadata: shelf{room: metadataBlocks}, bulk: shelf{room: bulkBlocks},
	}
}

// Size returns the size of the file.
func (r *Reader) Size() int64 { return r.size }

// ReadAt fills p with metadata, from the cache where it can. A range that is not
// within the file gives an error that matches [io.ErrUnexpectedEOF].
func (r *Reader) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if err := r.check(ctx, p, offset); err != nil {
		return err
	}
	return r.readBlocks(ctx, &r.metadata, p, offset)
}

// ReadBulk is ReadAt for the contents of a dataset. It never evicts metadata. A
// short read is cached, since its neighbours are likely to follow. A long one is
// not, and is fetched in parallel parts.
func (r *Reader) ReadBulk(ctx context.Context, p []byte, offset int64) error {
	if err := r.check(ctx, p, offset); err != nil {
		return err
	}
	if len(p) < blockSize {
		return r.readBlocks(ctx, &r.bulk, p, offset)
	}
	const partSize = requestBlocks * blockSize
	return chunk.Parallel(ctx, (len(p)-1)/partSize+1, parallel, func(ctx context.Context, i int) error {
		part := p[i*partSize:]
		part, at := r.copyCachedEnds(part[:min(len(part), partSize)], offset+int64(i*partSize))
		if len(part) == 0 {
			return nil
		}
		data, err := r.request(ctx, at, len(part))
		copy(part, data)
		chunk.Release(data)
		return err
	})
}

func (r *Reader) check(ctx context.Context, p []byte, offset int64) error {
	if offset < 0 || offset > r.size-int64(len(p)) {
		return fmt.Errorf("%d bytes at offset %d are not within the file's %d: %w", len(p), offset, r.size, io.ErrUnexpectedEOF)
	}
	return ctx.Err()
}

func (r *Reader) readBlocks(ctx context.Context, s *shelf, p []byte, offset int64) error {
	last := (offset + int64(len(p)) - 1) / blockSize
	for len(p) > 0 {
		data, err := r.block(ctx, s, offset/blockSize, last)
		if err != nil {
			return err
		}
		n := copy(p, data[offset%blockSize:])
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

// Prefetch caches what ReadBulk is about to read, in as few requests as it can,
// which run in parallel. It is a hint: it passes over what is outside the file,
// and over the last ranges if all would take more than half of the cache.
func (r *Reader) Prefetch(ctx context.Context, ranges []Range) error {
	s, wanted := &r.bulk, map[int64]bool{}
	for _, part := range ranges {
		if part.Off < 0 || part.Off >= r.size || part.Len <= 0 {
			continue
		}
		last := (part.Off + min(part.Len, r.size-part.Off) - 1) / blockSize
		for i := part.Off / blockSize; i <= last && len(wanted) < s.room/2; i++ {
			wanted[i] = true
		}
	}
	spans := r.merge(wanted, int64(s.room/2-len(wanted)))
	return chunk.Parallel(ctx, len(spans), parallel, func(ctx context.Context, i int) error {
		r.mu.Lock()
		f := r.reserve(s, spans[i])
		r.mu.Unlock()
		return r.run(ctx, f)
	})
}

// merge returns spans that cover the wanted blocks that the cache lacks, and at
// most spare others.
func (r *Reader) merge(wanted map[int64]bool, spare int64) (spans []span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, i := range slices.Sorted(maps.Keys(wanted)) {
		if r.blocks[i] != nil {
			continue
		}
		if len(spans) > 0 {
			previous := &spans[len(spans)-1]
			if gap := i - previous.end; gap <= min(maxGap, spare) && i-previous.first < requestBlocks {
				previous.end, spare = i+1, spare-gap
				continue
			}
		}
		spans = append(spans, span{i, i + 1})
	}
	return spans
}

// request calls the source once it may.
func (r *Reader) request(ctx context.Context, offset int64, length int) ([]byte, error) {
	select {
	case r.requests <- struct{}{}:
		defer func() { <-r.requests }()
		return r.source(ctx, offset, length)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
