// Package zarr stores files as Zarr, in the layouts of hdmf-zarr: Zarr v3 as it
// has been since version 0.14, and Zarr v2 as it was before. It is pure Go.
//
// A store is a folder ([Dir]), a folder on a web server ([URL]) or any [Store]
// ([In]), such as a cloud bucket from package bucket. Reading detects the
// format.
//
// A store takes no locks. Several processes may open it for update at once if
// each writes only whole chunks of its own and none changes anything else.
package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
)

// Option changes how a store is reached or written.
type Option func(*options)

type options struct {
	format         int
	followSymlinks bool
	web            web.Client
}

func newOptions(opts []Option) options {
	o := options{format: 3, web: web.Default()}
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

// Format chooses the version of Zarr for a new store: 3, the default, or 2.
func Format(version int) Option { return func(o *options) { o.format = version } }

// FollowSymlinks lets [Dir] read through symbolic links that lead out of the
// folder, as in a git-annex or DataLad checkout. It never writes through them.
func FollowSymlinks() Option { return func(o *options) { o.followSymlinks = true } }

// HTTPClient makes [URL] send its requests with client, which may add
// credentials or limit redirects.
func HTTPClient(client *http.Client) Option { return func(o *options) { o.web.HTTP = client } }

// Timeout sets how long a request of [URL] may go without progress. The default
// is 30 seconds.
func Timeout(d time.Duration) Option { return func(o *options) { o.web.Timeout = d } }

// Retries sets how often [URL] repeats a request that timed out, broke off or
// met a server error. The default is 3.
func Retries(n int) Option { return func(o *options) { o.web.Retries = n } }

// Dir returns the location of the store in the folder at path. Creating it
// replaces a Zarr store or an empty folder there, and nothing else.
func Dir(path string, opts ...Option) driver.Location {
	o := newOptions(opts)
	return &location{
		name: path, options: o,
		open:  func() (Store, error) { return openDir(path, o.followSymlinks) },
		draft: func(ctx context.Context) (draft, error) { return newDirDraft(ctx, path) },
	}
}

// URL returns the location of a store on an HTTP or HTTPS server, which can
// only be read. A query in the URL is sent with every request.
func URL(url string, opts ...Option) driver.Location {
	o := newOptions(opts)
	base, err := web.Parse(url)
	store := &httpStore{o.web, base}
	return &location{name: store.String(), options: o, open: func() (Store, error) { return store, err }}
}

// In returns the location of the Zarr store that takes up the whole of store.
// Creating it replaces a Zarr store there, and nothing else.
func In(store Store, opts ...Option) driver.Location {
	return &location{
		name: store.String(), options: newOptions(opts),
		open:  func() (Store, error) { return store, nil },
		draft: func(ctx context.Context) (draft, error) { return newStoreDraft(ctx, store) },
	}
}

type location struct {
	options
	name string
	open func() (Store, error)
	// draft is nil for a place that can only be read.
	draft func(context.Context) (draft, error)
}

var errReadOnlyPlace = fmt.Errorf("a store on a web server can only be read: %w", fs.ErrPermission)

func (l *location) String() string { return l.name }

func (l *location) Open(ctx context.Context) (driver.File, error) { return l.existing(ctx, false) }

func (l *location) Update(ctx context.Context) (driver.File, error) { return l.existing(ctx, true) }

func (l *location) existing(ctx context.Context, writable bool) (_ driver.File, err error) {
	defer l.explain(&err)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if writable && l.draft == nil {
		return nil, errReadOnlyPlace
	}
	store, err := l.open()
	if err != nil {
		return nil, err
	}
	f := newFile(l.name, store, writable)
	if err := f.loadRoot(ctx); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (l *location) Create(ctx context.Context) (_ driver.File, err error) {
	defer l.explain(&err)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case l.draft == nil:
		return nil, errReadOnlyPlace
	case l.format != 2 && l.format != 3:
		return nil, fmt.Errorf("the Zarr format is 2 or 3, not %d", l.format)
	}
	d, err := l.draft(ctx)
	if err != nil {
		return nil, err
	}
	f := newFile(l.name, d.store(), true)
	f.draft, f.origin.Format, f.changed = d, l.format, true
	if f.root, err = f.newEntry("", &driver.Node{Kind: driver.Group}); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (l *location) explain(err *error) {
	if *err != nil {
		*err = fmt.Errorf("%s: %w", l.name, *err)
	}
}
