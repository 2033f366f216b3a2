// Package zarr stores files as Zarr, in the layouts of hdmf-zarr: Zarr v3 as it
// has been since version 0.14, and Zarr v2 as it was before. It is pure Go.
//
// A store is a folder ([Dir]), a folder on a web server ([URL]) or any [Store]
// ([In]), such as a cloud bucket from package bucket. Reading detects the
// format.
//
// A Flush is whole: nothing of it shows before, and a crash leaves all of it or
// none. Several processes may open a store for update at once. One of them may
// change its objects, and each may write chunks of its own. Any other change is
// an [ErrConflict].
package zarr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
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
	return &location{options: newOptions(opts), name: path}
}

// URL returns the location of a store on an HTTP or HTTPS server, which can
// only be read. A query in the URL is sent with every request.
func URL(url string, opts ...Option) driver.Location {
	o := newOptions(opts)
	base, err := web.Parse(url)
	return &location{options: o, name: base.String(), store: &httpStore{o.web, base}, invalid: err}
}

// In returns the location of the Zarr store that takes up the whole of store.
// Creating it replaces a Zarr store there, and nothing else.
func In(store Store, opts ...Option) driver.Location {
	return &location{options: newOptions(opts), name: store.String(), store: store}
}

type location struct {
	options
	write driver.WriteOptions
	name  string
	// store is nil for a folder, whose path is name.
	store   Store
	invalid error
}

var errReadOnlyPlace = fmt.Errorf("a store on a web server can only be read: %w", fs.ErrPermission)

func (l *location) String() string { return l.name }

// With implements [driver.Configurable].
func (l *location) With(o driver.WriteOptions) driver.Location {
	configured := *l
	configured.write = o
	return &configured
}

func (l *location) Open(ctx context.Context) (driver.File, error) { return l.start(ctx, false, l.open) }

func (l *location) Update(ctx context.Context) (driver.File, error) {
	return l.start(ctx, true, l.update)
}

func (l *location) Create(ctx context.Context) (driver.File, error) {
	return l.start(ctx, true, l.create)
}

// start calls how. If that fails it closes the file, if any, and names the place.
func (l *location) start(ctx context.Context, writing bool, how func(context.Context) (*file, error)) (driver.File, error) {
	err := cmp.Or(ctx.Err(), l.invalid)
	if _, isWeb := l.store.(*httpStore); err == nil && isWeb && writing {
		err = errReadOnlyPlace
	}
	if err == nil {
		var f *file
		if f, err = how(ctx); err == nil {
			return f, nil
		} else if f != nil {
			err = errors.Join(err, f.Close())
		}
	}
	return nil, fmt.Errorf("%s: %w", l.name, err)
}

func (l *location) newFile() (*file, error) {
	if l.store != nil {
		return newFile(l.name, l.store), nil
	}
	dir, err := openDir(l.name, l.followSymlinks)
	if err != nil {
		return nil, err
	}
	dir.noSync = l.write.NoSync
	return newFile(l.name, dir), nil
}

func (l *location) open(ctx context.Context) (*file, error) {
	f, err := l.newFile()
	if err != nil {
		return nil, err
	}
	return f, f.openForReading(ctx)
}

func (l *location) update(ctx context.Context) (*file, error) {
	if l.store == nil {
		if target, err := realPath(l.name); err == nil {
			sweepDrafts(ctx, target)
		}
	}
	f, err := l.newFile()
	if err != nil {
		return nil, err
	}
	// Nothing is written to a place that holds no store.
	top, err := f.store.List(ctx, "")
	if err != nil {
		return f, err
	} else if !isStore(top) && !slices.ContainsFunc(top, func(e Entry) bool { return e.Name == journalKey }) {
		return f, errNoStore
	}
	f.writer, err = join(ctx, f.store.Store, func(*writer) error {
		if f.dir != nil && !f.dir.isAt(l.name) {
			return fmt.Errorf("%w has just replaced the store", ErrConflict)
		}
		return f.loadRoot(ctx, false)
	})
	return f, err
}

func (l *location) create(ctx context.Context) (f *file, err error) {
	switch {
	case l.format != 2 && l.format != 3:
		return nil, fmt.Errorf("the Zarr format is 2 or 3, not %d", l.format)
	case l.store == nil:
		f, err = createInFolder(ctx, l.name, l.write)
	default:
		f, err = createInStore(ctx, l.store, l.write)
	}
	if err != nil {
		return nil, err
	}
	f.origin.Format = l.format
	object, err := meta.New(f.origin, &driver.Node{Kind: driver.Group})
	f.root = &entry{object: object, listed: true, hasHome: f.creation.inPlace}
	f.edited(f.root)
	return f, err
}
