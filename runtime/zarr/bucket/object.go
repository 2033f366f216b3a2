package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"gocloud.dev/blob"

	"github.com/hdmfgen/hdmfgen/runtime/internal/remote"
)

// ReaderAt returns the object at key and its size, for hdf5.From. ctx governs
// all its reads. Once the object has been replaced they fail with
// hdf5.ErrChanged, if its size or its time shows that.
func ReaderAt(ctx context.Context, b *blob.Bucket, key string) (io.ReaderAt, int64, error) {
	attributes, err := b.Attributes(ctx, key)
	if err != nil {
		return nil, 0, fmt.Errorf("bucket:/%s: %w", key, portable(err))
	}
	return &object{ctx, b, key, attributes.Size, attributes.ModTime}, attributes.Size, nil
}

type object struct {
	ctx      context.Context
	bucket   *blob.Bucket
	key      string
	size     int64
	modified time.Time
}

func (o *object) String() string { return "bucket:/" + o.key }

func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	if offset >= o.size {
		return 0, io.EOF
	}
	length := min(int64(len(p)), o.size-offset)
	r, err := o.bucket.NewRangeReader(o.ctx, o.key, offset, length, nil)
	if err != nil {
		return 0, portable(err)
	}
	defer r.Close()
	// Some stores give a read its time in whole seconds.
	if t := r.ModTime(); r.Size() != o.size || !t.Equal(o.modified) && !t.Equal(o.modified.Truncate(time.Second)) {
		return 0, remote.ErrChanged
	}
	n, err := io.ReadFull(r, p[:length])
	if err == nil && n < len(p) {
		err = io.EOF
	} else if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
