package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
)

// maxWhole is the largest file that is taken whole from a server that ignores
// ranges. It fits in the cache.
const maxWhole = 32 << 20

// ErrNoRanges is the error for a large file on a server that ignores ranges.
var ErrNoRanges = fmt.Errorf("the server ignores requests for ranges, and the file is over %d MiB; download it first", maxWhole>>20)

// From returns a Reader of the first size bytes of file, whose ReadAt it calls
// from several goroutines. A call whose context ends returns at once, and leaves
// its ReadAt to finish unheeded. The only change that it can notice is that the
// file has become shorter.
func From(file io.ReaderAt, size int64) *Reader {
	return newReader(size, func(ctx context.Context, offset int64, length int) ([]byte, error) {
		data, done := chunk.Buffer(length), make(chan error, 1)
		go func() {
			n, err := file.ReadAt(data, offset)
			switch {
			case n == length:
				err = nil // it may be io.EOF
			case err == nil || errors.Is(err, io.EOF):
				err = fmt.Errorf("%w, or its size was given wrongly: it ends before byte %d of %d", ErrChanged, offset+int64(n), size)
			}
			done <- err
		}()
		select {
		case err := <-done:
			if err != nil {
				return nil, err
			}
			return data, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
}

// URL returns a Reader of the file at an address. It makes one request, which
// gets the file's size and its first block.
func URL(ctx context.Context, client web.Client, address web.Address) (*Reader, error) {
	s := &server{client: client, address: address}
	first, err := s.get(ctx, 0, blockSize)
	switch {
	case isPastTheEnd(err): // only an empty file lacks byte 0
		return newReader(0, s.read), nil
	case err != nil:
		return nil, err
	case first.Version.Size < 0:
		return nil, errors.New("the server does not say how large the file is")
	}
	s.version = first.Version
	r := newReader(s.version.Size, s.read)
	r.finish(r.reserve(&r.metadata, span{0, (int64(len(first.Body)) + blockSize - 1) / blockSize}), first.Body)
	chunk.Release(first.Body)
	return r, nil
}

// server is the source of a file on the web.
type server struct {
	client  web.Client
	address web.Address
	// version is that of the first answer.
	version web.Version
}

func (s *server) get(ctx context.Context, offset int64, length int) (*web.Answer, error) {
	answer, err := s.client.Get(ctx, web.Request{Address: s.address, Offset: offset, Length: int64(length), Limit: maxWhole})
	switch {
	case errors.Is(err, web.ErrTooLarge):
		return nil, ErrNoRanges
	case err == nil && answer.Gzipped:
		return nil, errors.New("the server sends the file only gzip-encoded; download it first")
	}
	return answer, err
}

func (s *server) read(ctx context.Context, offset int64, length int) ([]byte, error) {
	answer, err := s.get(ctx, offset, length)
	switch {
	case isPastTheEnd(err):
		return nil, ErrChanged
	case err != nil:
		return nil, err
	case !sameVersion(s.version, answer.Version):
		return nil, ErrChanged
	case !answer.Partial:
		return answer.Body[offset:][:length], nil
	case len(answer.Body) != length:
		return nil, ErrChanged
	}
	return answer.Body, nil
}

func isPastTheEnd(err error) bool {
	status, ok := errors.AsType[*web.StatusError](err)
	return ok && status.Code == http.StatusRequestedRangeNotSatisfiable
}

// sameVersion prefers the ETag to the time, in which the mirrors of one file may
// differ. Proxies may mark an ETag as weak.
func sameVersion(a, b web.Version) bool {
	switch {
	case a.Size != b.Size && b.Size >= 0:
		return false
	case a.ETag != "" && b.ETag != "":
		return strings.TrimPrefix(a.ETag, "W/") == strings.TrimPrefix(b.ETag, "W/")
	}
	return a.LastModified == b.LastModified || a.LastModified == "" || b.LastModified == ""
}
