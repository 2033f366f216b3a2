package zarr

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

const (
	firstPause   = 100 * time.Millisecond // before a retry; it doubles each time
	longestPause = 5 * time.Second
)

// defaultClient keeps a connection open for each worker.
var defaultClient = sync.OnceValue(func() *http.Client {
	transport, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultClient
	}
	transport = transport.Clone()
	transport.MaxIdleConnsPerHost = remoteWorkers
	return &http.Client{Transport: transport}
})

// httpStore is a folder on a web server.
type httpStore struct {
	options
	base url.URL
}

// newHTTPStore returns a store whose String works even with an error.
func newHTTPStore(address string, o options) (*httpStore, error) {
	s := &httpStore{options: o, base: url.URL{Opaque: "URL"}}
	base, err := url.Parse(address)
	if err != nil {
		return s, withoutURL(err)
	}
	if s.base = *base; base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return s, errors.New("the address must begin with http:// or https:// and name a host")
	}
	return s, nil
}

// String leaves out the password and the query, which often is a signature.
func (s *httpStore) String() string {
	shown := s.base
	shown.User, shown.RawQuery, shown.Fragment = nil, "", ""
	return shown.String()
}

func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

// Get reads the whole answer first, so that one that breaks off can be retried.
func (s *httpStore) Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	for attempt, pause := 0, firstPause; ; attempt, pause = attempt+1, min(2*pause, longestPause) {
		body, again, err := s.fetch(ctx, key, offset, length)
		switch {
		case err == nil:
			return body, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !again:
			return nil, err
		case attempt >= s.retries:
			return nil, fmt.Errorf("on attempt %d: %w", attempt+1, err)
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// fetch makes one request, and says whether a failure is worth another.
func (s *httpStore) fetch(ctx context.Context, key string, offset, length int64) (_ io.ReadCloser, again bool, _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.timeout, func() { cancel(fmt.Errorf("the server was silent for %v", s.timeout)) })
	defer watchdog.Stop()

	response, err := s.send(ctx, key, offset, length)
	if err != nil {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return nil, !untrusted, cmp.Or(context.Cause(ctx), withoutURL(err))
	}
	defer response.Body.Close()
	if again, err := checkAnswer(response, offset); err != nil {
		_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // so that the connection can be used again
		return nil, again, err
	}
	buf := chunk.Buffer(int(min(max(response.ContentLength, 0), 8*chunk.TargetSize)))
	body, err := chunk.ReadAll(buf, progressReader{response.Body, func() { watchdog.Reset(s.timeout) }}, maxStored)
	if err != nil {
		return nil, !errors.Is(err, chunk.ErrOverrun), cmp.Or(context.Cause(ctx), err)
	}
	if response.StatusCode == http.StatusPartialContent {
		offset = 0
	}
	offset, length = clampRange(offset, length, int64(len(body))) // a server may ignore the range
	release := sync.OnceValue(func() error { chunk.Release(buf); return nil })
	return readCloser{bytes.NewReader(body[offset : offset+length]), release}, false, nil
}

func (s *httpStore) send(ctx context.Context, key string, offset, length int64) (*http.Response, error) {
	address := s.base
	address.RawPath = strings.TrimSuffix(s.base.EscapedPath(), "/") + (&url.URL{Path: "/" + key}).EscapedPath()
	address.Path = strings.TrimSuffix(s.base.Path, "/") + "/" + key
	// Object stores take a bare plus in a path for a space.
	address.RawPath = strings.ReplaceAll(address.RawPath, "+", "%2B")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	switch {
	case offset < 0:
		request.Header.Set("Range", fmt.Sprintf("bytes=%d", offset))
	case length > 0:
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	case offset > 0:
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	return cmp.Or(s.client, defaultClient()).Do(request)
}

func checkAnswer(response *http.Response, offset int64) (again bool, _ error) {
	code := response.StatusCode
	switch code {
	case http.StatusOK:
		return false, nil
	case http.StatusPartialContent:
		var first, last, size int64
		n, _ := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &size)
		if n < 2 || offset >= 0 && first != offset || offset < 0 && n == 3 && first != max(size+offset, 0) {
			return false, errors.New("the server sent another range than it was asked for")
		}
		return false, nil
	}
	err := fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	switch code {
	case http.StatusNotFound:
		err = fmt.Errorf("%w: %w", err, fs.ErrNotExist)
	case http.StatusUnauthorized, http.StatusForbidden:
		err = fmt.Errorf("%w: %w", err, fs.ErrPermission)
	}
	return code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout, err
}

type progressReader struct {
	io.Reader
	progress func()
}

func (r progressReader) Read(p []byte) (int, error) {
	defer r.progress()
	return r.Reader.Read(p)
}

var linkPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)href="([^"?#]+)/"`) })

// List finds the folders in the index page that a plain file server shows.
// Only a store without consolidated metadata needs it.
func (s *httpStore) List(ctx context.Context, prefix string) (entries []Entry, _ error) {
	page, err := read(ctx, s, prefix, 0, -1, nil, maxDocument)
	isPage := bytes.Contains(bytes.ToLower(page), []byte("href="))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || err == nil && !isPage && prefix == "" {
		return nil, fmt.Errorf("the store has no consolidated metadata, and the server lists no folders: %w", errors.ErrUnsupported)
	}
	for _, match := range linkPattern().FindAllSubmatch(page, -1) {
		link := html.UnescapeString(string(match[1]))
		if name, err := url.PathUnescape(link[strings.LastIndexByte(link, '/')+1:]); err == nil {
			entries = append(entries, Entry{Name: name + "/"})
		}
	}
	return entries, err
}

func (*httpStore) Put(context.Context, string, []byte) error { return errReadOnlyPlace }

func (*httpStore) Delete(context.Context, string) error { return errReadOnlyPlace }
