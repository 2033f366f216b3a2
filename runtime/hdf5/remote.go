package hdf5

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
	"github.com/hdmfgen/hdmfgen/runtime/internal/remote"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
)

// URL returns the location of a file on an HTTP or HTTPS server, which can only
// be read. Only the parts that are needed are fetched. A query in the URL is sent
// with every request, and appears in no message.
func URL(url string, opts ...Option) driver.Location {
	p := onServer{client: web.Default()}
	p.address, p.invalid = web.Parse(url)
	for _, o := range opts {
		o.apply(&p.client)
	}
	return readOnly{p}
}

// FileOrURL is [URL] for a name that starts with http:// or https://, and [File] for any
// other. It is for a name that the program's user gives.
func FileOrURL(name string, opts ...Option) driver.Location {
	if lower := strings.ToLower(name); strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://") {
		return URL(name, opts...)
	}
	return File(name)
}

// Option adjusts [URL].
type Option struct{ apply func(*web.Client) }

// HTTPClient makes URL send its requests with client, which may add credentials
// or limit redirects.
func HTTPClient(client *http.Client) Option { return Option{func(c *web.Client) { c.HTTP = client }} }

// Timeout sets how long a request may go without progress. The default is 30 seconds.
func Timeout(d time.Duration) Option { return Option{func(c *web.Client) { c.Timeout = d }} }

// Retries sets how often a request is repeated that timed out, broke off or met
// a server error. The default is 3.
func Retries(n int) Option { return Option{func(c *web.Client) { c.Retries = n }} }

// From returns the location of the file in the first size bytes of r, which can
// only be read. r is read from several goroutines, in large cached blocks, and
// is not closed. If it has a String method, that names it in messages.
func From(r io.ReaderAt, size int64) driver.Location { return readOnly{inReader{r, size}} }

// readOnly is the location of a file that cannot be written.
type readOnly struct{ reader.Place }

var errReadOnly = fmt.Errorf("%w: a remote HDF5 file can only be read", fs.ErrPermission)

func (l readOnly) Open(ctx context.Context) (driver.File, error) { return openToRead(ctx, l.Place) }

func (l readOnly) Update(context.Context) (driver.File, error) {
	return nil, contract.PathError("update", l.String(), errReadOnly)
}

func (l readOnly) Create(context.Context) (driver.File, error) {
	return nil, contract.PathError("create", l.String(), errReadOnly)
}

type onServer struct {
	client  web.Client
	address web.Address
	invalid error
}

func (p onServer) String() string { return p.address.String() }

func (p onServer) Source(ctx context.Context) (wire.Source, error) {
	if p.invalid != nil {
		return nil, p.invalid
	}
	return remote.URL(ctx, p.client, p.address)
}

func (p onServer) Beside(name string) (reader.Place, error) {
	name, err := relativeName(name)
	p.address = p.address.Beside(name)
	return p, err
}

type inReader struct {
	io.ReaderAt
	size int64
}

func (p inReader) String() string {
	if named, ok := p.ReaderAt.(fmt.Stringer); ok {
		return named.String()
	}
	return "HDF5 data"
}

func (p inReader) Source(context.Context) (wire.Source, error) {
	if p.ReaderAt == nil || p.size < 0 {
		return nil, errors.New("it has no reader, or a negative size")
	}
	return remote.From(p.ReaderAt, p.size), nil
}

func (p inReader) Beside(string) (reader.Place, error) {
	return nil, fmt.Errorf("%w: a file that is read through hdf5.From has no others beside it", errors.ErrUnsupported)
}
