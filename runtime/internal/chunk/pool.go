package chunk

import (
	"context"
	"math/bits"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// pools holds spare buffers by size class.
var pools [bits.UintSize]sync.Pool

// capacity is a little over a power of two, so that a chunk and the same chunk
// grown by a codec's framing share a class.
func capacity(class int) int { return 1<<class + 1<<class/64 + 512 }

func classOf(size int) int {
	class := max(bits.Len(uint(size))-1, 9)
	if size > capacity(class) {
		class++
	}
	return class
}

// Buffer returns size bytes of unknown content. [Release] takes them back.
func Buffer(size int) []byte {
	class := classOf(size)
	if class > 26 {
		return make([]byte, size) // too rare to keep, and too large to round up
	}
	if spare, ok := pools[class].Get().(*[]byte); ok {
		return (*spare)[:size]
	}
	return make([]byte, size, capacity(class))
}

// Release offers a buffer that nothing uses any more to later calls of [Buffer].
func Release(b []byte) {
	if class := classOf(cap(b)); cap(b) == capacity(class) {
		pools[class].Put(&b)
	}
}

// Parallel calls f for 0 up to n on at most workers goroutines, and stops at
// the first error or when ctx is done.
func Parallel(ctx context.Context, n, workers int, f func(ctx context.Context, i int) error) error {
	var next atomic.Int64
	work := func(ctx context.Context) error {
		for {
			if err := ctx.Err(); err != nil {
				return err
			}
			i := int(next.Add(1)) - 1
			if i >= n {
				return nil
			}
			if err := f(ctx, i); err != nil {
				return err
			}
		}
	}
	if min(n, workers) <= 1 {
		return work(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range min(n, workers) {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}
