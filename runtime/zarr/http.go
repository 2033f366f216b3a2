package zarr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
)

// httpStore is a folder on a web server.
type httpStore struct {
	client web.Client
	base   web.Address
}

func (s *httpStore) String() string { return s.base.String() }

func (s *httpStore) Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	answer, err := s.client.Get(ctx, web.Request{Address: s.base.Below(key), Offset: offset, Length: length, Limit: maxStored})
	if err != nil {
		return nil, err
	}
	value := answer.Body
	if answer.Gzipped {
		if value, err = gunzip(value); err != nil {
			return nil, fmt.Errorf("the server's gzip encoding: %w", err)
		}
	}
	if !answer.Partial { // a server may ignore the range
		offset, length = clampRange(offset, length, int64(len(value)))
		value = value[offset : offset+length]
	}
	release := sync.OnceValue(func() error { chunk.Release(answer.Body); return nil })
	return readCloser{bytes.NewReader(value), release}, nil
}

func gunzip(encoded []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	return chunk.ReadAll(nil, r, maxStored)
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
