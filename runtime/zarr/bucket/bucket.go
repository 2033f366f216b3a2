// Package bucket keeps Zarr stores in S3, Google Cloud Storage, Azure Blob
// Storage or any other bucket of gocloud.dev/blob, and reads HDF5 files from
// there. It is a module of its own, so that only programs that use it depend on
// a cloud SDK.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// Store returns the keys of b below folder, such as "sessions/day1.nwb.zarr",
// for [zarr.In]. The caller closes b after the files in it. Time-outs and
// retries are those of the bucket's own client.
func Store(b *blob.Bucket, folder string) zarr.Store {
	folder = strings.Trim(folder, "/")
	if folder != "" {
		folder += "/"
	}
	return store{b, folder}
}

type store struct {
	bucket *blob.Bucket
	prefix string
}

func (s store) String() string { return "bucket:/" + strings.TrimSuffix(s.prefix, "/") }

func (s store) Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	key = s.prefix + key
	if offset < 0 {
		attributes, err := s.bucket.Attributes(ctx, key)
		if err != nil {
			return nil, portable(err)
		}
		offset = max(attributes.Size+offset, 0)
	}
	r, err := s.bucket.NewRangeReader(ctx, key, offset, length, nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
		// An archived object is also "not found", and must not pass for fill values.
		if exists, askErr := s.bucket.Exists(ctx, key); askErr != nil {
			return nil, portable(askErr)
		} else if exists {
			return nil, fmt.Errorf("it exists but cannot be read: %w", err)
		}
	}
	if err != nil {
		return nil, portable(err)
	}
	return r, nil
}

func (s store) Put(ctx context.Context, key string, value []byte) error {
	return portable(s.bucket.WriteAll(ctx, s.prefix+key, value, &blob.WriterOptions{ContentType: "application/octet-stream"}))
}

// CopyKey implements [zarr.KeyCopier].
func (s store) CopyKey(ctx context.Context, from, to string) error {
	return s.bucket.Copy(ctx, s.prefix+to, s.prefix+from, nil)
}

func (s store) Delete(ctx context.Context, key string) error {
	if err := s.bucket.Delete(ctx, s.prefix+key); gcerrors.Code(err) != gcerrors.NotFound {
		return portable(err)
	}
	return nil
}

func (s store) List(ctx context.Context, prefix string) (entries []zarr.Entry, _ error) {
	prefix = s.prefix + prefix
	for objects := s.bucket.List(&blob.ListOptions{Prefix: prefix, Delimiter: "/"}); ; {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, portable(err)
		}
		// Some tools mark a folder with an object of the same name.
		if name := strings.TrimPrefix(object.Key, prefix); name != "" {
			entries = append(entries, zarr.Entry{Name: name, Size: object.Size})
		}
	}
}

// portable makes err match the standard error of its kind.
func portable(err error) error {
	switch gcerrors.Code(err) {
	case gcerrors.NotFound:
		return fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	case gcerrors.PermissionDenied:
		return fmt.Errorf("%w: %w", fs.ErrPermission, err)
	}
	return err
}
