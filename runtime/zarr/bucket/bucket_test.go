package bucket_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"testing"

	"gocloud.dev/blob/memblob"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/driver/drivertest"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/bucket"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	drivertest.Run(t, drivertest.Backend{RollsBack: true, New: func(t *testing.T) driver.Location {
		b := memblob.OpenBucket(nil)
		must(t, b.WriteAll(t.Context(), "lab/test.zarr2", []byte("a neighbour"), nil))
		t.Cleanup(func() {
			if kept, _ := b.Exists(context.Background(), "lab/test.zarr2"); !kept {
				t.Error("a key outside the store is gone")
			}
			must(t, b.Close())
		})
		return zarr.In(bucket.Store(b, "lab/test.zarr"))
	}})
}

func checkRanges(t *testing.T, store zarr.Store) {
	t.Helper()
	must(t, store.Put(t.Context(), "digits", []byte("0123456789")))
	for want, r := range map[string][2]int64{"234": {2, 3}, "789": {-3, 3}, "89": {8, 5}, "56789": {5, -1}, "0123456789": {-20, 20}} {
		body, err := store.Get(t.Context(), "digits", r[0], r[1])
		must(t, err)
		got, err := io.ReadAll(body)
		must(t, body.Close())
		if err != nil || string(got) != want {
			t.Errorf("the range %v is %q, want %q (%v)", r, got, want, err)
		}
	}
}

func TestRanges(t *testing.T) {
	b := memblob.OpenBucket(nil)
	defer b.Close()
	checkRanges(t, bucket.Store(b, ""))
}

func ExampleStore() {
	ctx := context.Background()
	b := memblob.OpenBucket(nil) // or blob.OpenBucket(ctx, "s3://my-bucket")
	defer b.Close()

	place := zarr.In(bucket.Store(b, "sessions/day1.nwb.zarr"))

	file, err := place.Create(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Println(file.Flush(ctx))
	fmt.Println(b.Exists(ctx, "sessions/day1.nwb.zarr/zarr.json"))
	// Output:
	// <nil>
	// true <nil>
}
