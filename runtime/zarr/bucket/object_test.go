package bucket_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"testing"

	"gocloud.dev/blob"
	"gocloud.dev/blob/memblob"

	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/bucket"
)

func checkReaderAt(t *testing.T, b *blob.Bucket) {
	ctx := t.Context()
	if _, _, err := bucket.ReaderAt(ctx, b, "day1.h5"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent object gives %v", err)
	}
	content, err := os.ReadFile("../../hdf5/testdata/samples/latest.h5")
	must(t, errors.Join(err, b.WriteAll(ctx, "day1.h5", content, nil)))
	r, size, err := bucket.ReaderAt(ctx, b, "day1.h5")
	must(t, err)
	f, err := hdf5.From(r, size).Open(ctx)
	must(t, err)
	defer f.Close()
	if names, err := f.List(ctx, "/chunks"); !slices.Equal(names, []string{"fixed", "free", "growing", "single"}) {
		t.Errorf("the file lists %q, %v", names, err)
	}
	if n, err := r.ReadAt(make([]byte, 9), size-4); n != 4 || !errors.Is(err, io.EOF) {
		t.Errorf("a read past the end gives %d, %v", n, err)
	}
	must(t, b.WriteAll(ctx, "day1.h5", append(content, 0), nil))
	if _, err := hdf5.From(r, size).Open(ctx); !errors.Is(err, hdf5.ErrChanged) {
		t.Errorf("a replaced object gives %v", err)
	}
}

func TestReaderAt(t *testing.T) {
	b := memblob.OpenBucket(nil)
	defer b.Close()
	checkReaderAt(t, b)
}
