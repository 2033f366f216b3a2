package remote

import (
	"bytes"
	"container/list"
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// block is blockSize bytes of the file, or fewer at its end.
type block struct {
	index int64
	// done is closed when the block's request is over. If it failed, data stays
	// nil and the block leaves the cache.
	done chan struct{}
	data []byte
	// read tells a block that was asked for from one that only came along.
	read bool
	// place is the block's element in its shelf, once it has data.
	shelf *shelf
	place *list.Element
}

// shelf is one part of the cache. It holds at most room blocks, with the most
// recently used at the front.
type shelf struct {
	list.List
	room int
	// blocksRead counts all that were ever asked for, cached still or not.
	blocksRead int
}

// span is the blocks from first up to end.
type span struct{ first, end int64 }

// fetch is a request, and the blocks that wait for it. Others in its span are
// already cached: fetching them again costs less than a second request.
type fetch struct {
	span
	blocks []*block
}

// block returns the bytes of one block. If that takes a request, the request
// also asks for those up to last.
func (r *Reader) block(ctx context.Context, s *shelf, index, last int64) ([]byte, error) {
	for {
		var f fetch
		r.mu.Lock()
		if r.blocks[index] == nil {
			around := r.readAhead(s, index)
			around.end = min(max(around.end, last+1), around.first+requestBlocks)
			f = r.reserve(s, around)
		}
		b := r.blocks[index]
		if !b.read {
			b.read = true
			s.blocksRead++
		}
		data := b.data
		if data != nil && (s == b.shelf || s == &r.metadata) {
			r.shelve(b, s)
		}
		r.mu.Unlock()
		if data != nil {
			return data, nil
		}
		if err := r.run(ctx, f); err != nil {
			return nil, err
		}
		select {
		case <-b.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		// Another call's request may have failed for a reason that is that call's
		// alone, such as its context, so this one tries for itself.
		if b.data != nil {
			return b.data, nil
		}
	}
}

// readAhead returns the blocks to fetch for a missing one.
//
// Looking up one object reads a dozen scattered blocks, and gains nothing from
// their neighbours. Listing a file reads every block of some regions, in any
// order, unless large datasets lie between all of its objects. So a request is
// for one block until more than that dozen have been read, and more than a few
// of them nearby. It then doubles with each further one. Spans are aligned to
// their size, so that they leave no small gaps between them.
func (r *Reader) readAhead(s *shelf, index int64) span {
	const lookupBlocks, few, nearby = 12, 6, 64
	readNearby := 0
	for i := index - nearby; i <= index+nearby; i++ {
		if b := r.blocks[i]; b != nil && b.read && b.shelf == s {
			readNearby++
		}
	}
	length := int64(1)
	for range min(s.blocksRead-lookupBlocks, readNearby-few) {
		length = min(2*length, requestBlocks)
	}
	first := index - index%length
	return span{first, first + length}
}

// reserve adds empty blocks for those in a span that the cache lacks. The caller
// holds r.mu, and must run the result.
func (r *Reader) reserve(s *shelf, within span) (f fetch) {
	for i := within.first; i < within.end && i <= (r.size-1)/blockSize; i++ {
		if r.blocks[i] == nil {
			r.blocks[i] = &block{index: i, done: make(chan struct{}), shelf: s}
			f.blocks = append(f.blocks, r.blocks[i])
			f.span = span{f.blocks[0].index, i + 1}
		}
	}
	return f
}

// run makes the request of f, if it has blocks.
func (r *Reader) run(ctx context.Context, f fetch) error {
	if len(f.blocks) == 0 {
		return nil
	}
	offset := f.first * blockSize
	data, err := r.request(ctx, offset, int(min((f.end-f.first)*blockSize, r.size-offset)))
	r.finish(f, data)
	chunk.Release(data)
	return err
}

// finish gives the blocks of f their share of data, which is nil after a failure.
func (r *Reader) finish(f fetch, data []byte) {
	shares := slices.Collect(slices.Chunk(data, blockSize))
	for _, b := range f.blocks {
		var own []byte
		if data != nil {
			own = bytes.Clone(shares[b.index-f.first]) // so that each block is freed alone
		}
		r.mu.Lock()
		b.data = own
		if own == nil {
			delete(r.blocks, b.index)
		} else {
			r.shelve(b, b.shelf)
		}
		r.mu.Unlock()
		close(b.done)
	}
}

// shelve puts b at the front of s, and evicts what no longer fits. The caller
// holds r.mu.
func (r *Reader) shelve(b *block, s *shelf) {
	if b.place != nil && b.shelf == s {
		s.MoveToFront(b.place)
		return
	}
	if b.place != nil {
		b.shelf.Remove(b.place)
	}
	b.shelf, b.place = s, s.PushFront(b)
	if s.Len() > s.room {
		delete(r.blocks, s.Remove(s.Back()).(*block).index)
	}
}

// copyCachedEnds fills as much of the start and the end of p as is cached, and
// returns the rest with its offset.
func (r *Reader) copyCachedEnds(p []byte, offset int64) ([]byte, int64) {
	cached := func(at int64) []byte {
		r.mu.Lock()
		defer r.mu.Unlock()
		if b := r.blocks[at/blockSize]; b != nil {
			return b.data
		}
		return nil
	}
	for len(p) > 0 {
		data := cached(offset)
		if data == nil {
			break
		}
		n := copy(p, data[offset%blockSize:])
		p, offset = p[n:], offset+int64(n)
	}
	for len(p) > 0 {
		last := offset + int64(len(p)) - 1
		data, start := cached(last), max(last-last%blockSize, offset)
		if data == nil {
			break
		}
		copy(p[start-offset:], data[start%blockSize:])
		p = p[:start-offset]
	}
	return p, offset
}
