package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
)

const mib = 1 << 20

// pattern is what a fake file repeats. Its length is a prime, so that bytes from
// a wrong block differ.
var pattern = func() []byte {
	p := make([]byte, 100_003)
	_, _ = rand.NewChaCha8([32]byte{}).Read(p)
	return p
}()

// fake is an endless file that counts its reads.
type fake struct {
	requests, bytes atomic.Int64
	delay           time.Duration
	broken          atomic.Bool
}

var errBroken = errors.New("broken")

func (f *fake) ReadAt(p []byte, offset int64) (n int, _ error) {
	f.requests.Add(1)
	f.bytes.Add(int64(len(p)))
	time.Sleep(f.delay)
	if f.broken.Load() {
		return 0, errBroken
	}
	for n < len(p) {
		n += copy(p[n:], pattern[(offset+int64(n))%int64(len(pattern)):])
	}
	return n, nil
}

// spent checks what has been asked of f since the last call.
func (f *fake) spent(t *testing.T, requests, size int64) {
	t.Helper()
	if n, b := f.requests.Swap(0), f.bytes.Swap(0); n > requests || b > size {
		t.Errorf("%d requests for %d KiB, where %d for %d would do", n, b>>10, requests, size>>10)
	}
}

func expect(t *testing.T, read func(context.Context, []byte, int64) error, offset int64, length int) {
	t.Helper()
	got, want := make([]byte, length), make([]byte, length)
	_, _ = new(fake).ReadAt(want, offset)
	if err := read(t.Context(), got, offset); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%d bytes at %d differ (%v)", length, offset, err)
	}
}

func TestConcurrentReadsOfAnySize(t *testing.T) {
	const size = 20*mib + 17
	r := From(new(fake), size)
	r.metadata.room, r.bulk.room = 20, 6
	var group sync.WaitGroup
	for seed := range uint64(6) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 60 {
				length := random.IntN(1 << random.IntN(25))
				offset := min(random.Int64N(size), size-int64(length))
				if random.IntN(4) == 0 {
					_ = r.Prefetch(t.Context(), []Range{{offset, int64(length)}, {-1, 5}, {size - 1, 1 << 62}, {size, 1}})
				}
				expect(t, []func(context.Context, []byte, int64) error{r.ReadAt, r.ReadBulk}[random.IntN(2)], offset, length)
			}
		})
	}
	group.Wait()
	if len(r.blocks) > 26 || len(r.blocks) != r.metadata.Len()+r.bulk.Len() {
		t.Errorf("%d blocks are cached, of which %d and %d are shelved", len(r.blocks), r.metadata.Len(), r.bulk.Len())
	}
	for _, offset := range []int64{-1, size, 1<<63 - 1} {
		if err := r.ReadAt(t.Context(), make([]byte, 1), offset); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("offset %d: %v", offset, err)
		}
	}
}

func TestReadAheadAdapts(t *testing.T) {
	// The headers of 2,000 objects lie on both sides of a large array.
	header := func(i int) int64 { return int64(i*15_000 + i/1000*256*mib) }
	random := rand.New(rand.NewPCG(1, 2))
	shuffled := random.Perm(2000)
	for name, c := range map[string]struct {
		n              int
		offset         func(i int) int64
		requests, size int64
	}{
		"a lookup":           {16, func(i int) int64 { return int64(i) * 900_000 }, 16, 8 * mib},
		"all in order":       {2000, header, 40, 64 * mib},
		"all backwards":      {2000, func(i int) int64 { return header(1999 - i) }, 40, 64 * mib},
		"all in any order":   {2000, func(i int) int64 { return header(shuffled[i]) }, 40, 64 * mib},
		"in three regions":   {2000, func(i int) int64 { return int64(shuffled[i]*7000 + shuffled[i]/700*256*mib) }, 40, 64 * mib},
		"between large data": {100, func(i int) int64 { return int64(i) * 5 * mib }, 100, 25 * mib},
	} {
		t.Run(name, func(t *testing.T) {
			f := new(fake)
			r := From(f, 1<<30)
			for i := range c.n {
				expect(t, r.ReadAt, c.offset(i), 512)
			}
			f.spent(t, c.requests, c.size)
		})
	}
}

func TestBulkReadsLeaveMetadata(t *testing.T) {
	f := new(fake)
	r := From(f, 1<<30)
	r.metadata.room = 1
	expect(t, r.ReadAt, 100, 100)
	expect(t, r.ReadBulk, 200, 20*mib)
	f.spent(t, 4, 20*mib+200)
	for offset := int64(0); offset < 64*mib; offset += 64 << 10 {
		expect(t, r.ReadBulk, offset, 1000)
	}
	f.spent(t, 25, 72*mib)
	expect(t, r.ReadAt, 100, 100)
	f.spent(t, 0, 0)
}

func TestPrefetchMergesAndRunsInParallel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, start := &fake{delay: time.Second}, time.Now()
		r := From(f, 1<<30)
		ranges := []Range{{90 * mib, 10}, {blockSize - 1, 2}, {3 * blockSize, 9}, {50 * mib, mib}, {0, 1}}
		if err := r.Prefetch(t.Context(), ranges); err != nil || time.Since(start) != time.Second {
			t.Errorf("it took %v (%v)", time.Since(start), err)
		}
		f.spent(t, 3, 9*blockSize)
		for _, part := range ranges {
			expect(t, r.ReadAt, part.Off, int(part.Len))
			expect(t, r.ReadBulk, part.Off, int(part.Len))
		}
		f.spent(t, 0, 0)
	})
}

func TestCallsShareARequestButNotItsFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{delay: time.Minute}
		r := From(f, mib)
		var group sync.WaitGroup
		group.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			start := time.Now()
			if err := r.ReadAt(ctx, make([]byte, 1), 0); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Second {
				t.Errorf("after %v: %v", time.Since(start), err)
			}
		})
		synctest.Wait()
		for i := range int64(5) {
			group.Go(func() { expect(t, r.ReadAt, i, 10) })
		}
		group.Wait()
		f.spent(t, 2, 2*blockSize)

		f.broken.Store(true)
		if err := r.ReadAt(t.Context(), make([]byte, 1), mib-1); !errors.Is(err, errBroken) {
			t.Error(err)
		}
		f.broken.Store(false)
		expect(t, r.ReadAt, mib-1, 1)
	})
}

func TestShorterFileHasChanged(t *testing.T) {
	if err := From(bytes.NewReader(pattern), mib).ReadAt(t.Context(), make([]byte, 1), 0); !errors.Is(err, ErrChanged) {
		t.Error(err)
	}
}

// served is a version of a file on a server.
type served struct {
	size     int64
	etag     string
	modified int64
	noRanges bool
}

func (s *served) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.etag != "" {
		w.Header().Set("ETag", s.etag)
	}
	if s.noRanges {
		r.Header.Del("Range")
	}
	http.ServeContent(w, r, "a.h5", time.Unix(s.modified, 0), io.NewSectionReader(new(fake), 0, s.size))
}

// open serves each version for one request, and the last for all the rest.
func open(t *testing.T, versions ...http.Handler) (*Reader, error) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		versions[min(int(requests.Add(1)), len(versions))-1].ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	address, err := web.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return URL(t.Context(), web.Default(), address)
}

func TestServers(t *testing.T) {
	gone := http.NotFoundHandler()
	for name, c := range map[string]struct {
		first *served
		later http.Handler
		want  error
	}{
		"the same file":          {&served{mib, `"a"`, 1, false}, &served{mib, `W/"a"`, 2, false}, nil},
		"one block":              {&served{size: 100}, gone, nil},
		"an empty file":          {&served{}, gone, nil},
		"small, without ranges":  {&served{size: mib + 1, noRanges: true}, gone, nil},
		"small, ranges at first": {&served{size: mib}, &served{size: mib, noRanges: true}, nil},
		"large, without ranges":  {&served{size: 1 << 40, noRanges: true}, gone, ErrNoRanges},
		"large, ranges at first": {&served{size: 1 << 40}, &served{size: 1 << 40, noRanges: true}, ErrNoRanges},
		"another ETag":           {&served{size: mib, etag: `"a"`}, &served{size: mib, etag: `"b"`}, ErrChanged},
		"another time":           {&served{size: mib, modified: 1}, &served{size: mib, modified: 2}, ErrChanged},
		"longer":                 {&served{size: mib}, &served{size: mib + 1}, ErrChanged},
		"shorter":                {&served{size: mib}, &served{size: 9}, ErrChanged},
		"removed":                {&served{size: mib}, gone, fs.ErrNotExist},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := open(t, c.first, c.later)
			if err == nil && r.Size() > 0 {
				err = r.ReadAt(t.Context(), make([]byte, 1), r.Size()-1)
			}
			if !errors.Is(err, c.want) {
				t.Fatalf("got %v, want %v", err, c.want)
			}
			if err == nil {
				expect(t, r.ReadBulk, 0, int(c.first.size))
			}
		})
	}
}
