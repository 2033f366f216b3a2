package zarr

import (
	"bytes"
	"context"
	"fmt"
	"io"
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

// getEncoded returns a value as the server sends it, if it calls that gzip-encoded.
func (s *httpStore) getEncoded(ctx context.Context, key string, limit int) ([]byte, error) {
	answer, err := s.client.Get(ctx, web.Request{Address: s.base.Below(key), Limit: limit})
	if err != nil || !answer.Gzipped {
		return nil, err
	}
	return answer.Body, nil
}

func gunzip(encoded []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	return chunk.ReadAll(nil, r, maxStored)
}

func (*httpStore) Put(context.Context, string, []byte) error { return errReadOnlyPlace }

func (*httpStore) Delete(context.Context, string) error { return errReadOnlyPlace }
