package zarr_test

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

func TestReaderGetsWhatItOpenedOrAnError(t *testing.T) {
	replaceWith := func(typ string) func(*testing.T, driver.File) {
		return func(t *testing.T, f driver.File) {
			must(t, f.Remove(t.Context(), "/rows"))
			put(t, f, "/rows", driver.Node{Type: parseType(t, typ), Shape: []int{6}, Storage: growing}, ramp(11, 17))
		}
	}
	changes := map[string]func(*testing.T, driver.File){
		"another type":  replaceWith("<f2"),
		"the same type": replaceWith("<i2"),
		"overwritten":   func(t *testing.T, f driver.File) { must(t, f.Write(t.Context(), "/rows", span(0, 4), ramp(11, 15))) },
		"shrunk and grown": func(t *testing.T, f driver.File) {
			must(t, f.Resize(t.Context(), "/rows", []int{2}))
			must(t, f.Resize(t.Context(), "/rows", []int{6}))
		},
		"moved away": func(t *testing.T, f driver.File) { must(t, f.Move(t.Context(), "/rows", "/other")) },
		"recreated":  nil,
	}
	bothFormats(t, func(t *testing.T, format int) {
		for name, change := range changes {
			dir := tempStore(t)
			folder := scratchDir(dir, zarr.Format(format))
			finish(t, recordingAt(t, folder))
			var readers []driver.File
			for _, place := range []driver.Location{folder, zarr.URL(serve(t, dir, nil).URL)} {
				early, late := start(t, place.Open), start(t, place.Open)
				node(t, early, "/rows")
				readers = append(readers, early, late)
			}
			if change == nil {
				f := start(t, folder.Create)
				put(t, f, "/rows", driver.Node{Type: int16Type, Shape: []int{6}, Storage: growing}, ramp(11, 17))
				finish(t, f)
			} else {
				f := start(t, folder.Update)
				change(t, f)
				finish(t, f)
			}
			for i, f := range readers {
				for range 2 { // the first attempt may leave a chunk in the cache
					got := ramp(0, 3)
					if err := f.Read(t.Context(), "/rows", span(0, 3), got); err != nil {
						wantError(t, err, "since the store was opened")
					} else if !bytes.Equal(got.Bytes, ramp(1, 4).Bytes) {
						t.Errorf("%s: reader %d gets %v", name, i, got.Bytes)
					}
				}
			}
		}
	})
}

func TestReaderOfAScalarGetsWhatItOpenedOrAnError(t *testing.T) {
	eachSite(t, func(t *testing.T, place site) {
		f := recordingAt(t, place)
		for _, next := range []int{7, 6, 8} {
			was, reader := readAll(t, f, "/count"), start(t, place.Open)
			wantValues(t, reader, "/count", was)
			must(t, f.Write(t.Context(), "/count", driver.Box{}, ramp(next, next+1)))
			wantValues(t, reader, "/count", was)
			must(t, f.Flush(t.Context()))
			_, err := tryRead(t.Context(), reader, "/count")
			wantError(t, err, "since the store was opened")
		}
	})
}

func TestReaderBesideARecorderSeesOneFlush(t *testing.T) {
	eachSite(t, func(t *testing.T, place site) {
		ctx, f := t.Context(), recordingAt(t, place)
		put(t, f, "/twin", driver.Node{Type: int16Type, Shape: []int{6}, Storage: growing}, ramp(1, 7))
		must(t, f.Flush(ctx))
		read := func() error {
			r, err := place.Open(ctx)
			if err != nil {
				return err
			}
			defer r.Close()
			rows, err := tryRead(ctx, r, "/rows")
			if err != nil {
				return err
			}
			twin, err := tryRead(ctx, r, "/twin")
			n := len(rows.Bytes) / 2
			if err != nil || !bytes.Equal(rows.Bytes, ramp(1, n+1).Bytes) || !bytes.Equal(rows.Bytes, twin.Bytes) {
				return fmt.Errorf("the arrays hold %v and %v: %w", rows.Bytes, twin.Bytes, err)
			}
			// The scalar is overwritten, so it may have become an error.
			if count, err := tryRead(ctx, r, "/count"); err == nil && !bytes.Equal(count.Bytes, ramp(n, n+1).Bytes) {
				return fmt.Errorf("%d rows go with the count %v", n, count.Bytes)
			}
			return nil
		}
		var done atomic.Bool
		var reader sync.WaitGroup
		defer reader.Wait()
		defer done.Store(true)
		reader.Go(func() {
			for !done.Load() {
				if err := read(); err != nil {
					t.Error(err)
					return
				}
			}
		})
		for n := 7; n < 70; n++ {
			must(t, appendRows(t, f, n))
			must(t, f.Resize(ctx, "/twin", []int{n}))
			must(t, f.Write(ctx, "/twin", span(n-1, n), ramp(n, n+1)))
			must(t, f.Write(ctx, "/count", driver.Box{}, ramp(n, n+1)))
			must(t, f.Flush(ctx))
		}
	})
}
