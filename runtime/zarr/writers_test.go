package zarr_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

var growing = driver.Storage{Chunks: []int{4}, MaxShape: []int{driver.Unlimited}}

// site is a place for a store, and a way to see the keys that are there.
type site struct {
	driver.Location
	keys func() map[string]string
}

// eachSite runs a test in a folder and in a Store, in both formats.
func eachSite(t *testing.T, test func(*testing.T, site)) {
	bothFormats(t, func(t *testing.T, format int) {
		t.Run("folder", func(t *testing.T) {
			dir := tempStore(t)
			test(t, site{scratchDir(dir, zarr.Format(format)), func() map[string]string { return filesIn(t, filepath.Dir(dir)) }})
		})
		t.Run("store", func(t *testing.T) {
			store := newMapStore()
			test(t, site{zarr.In(store, zarr.Format(format)), store.asText})
		})
	})
}

func (s site) wantNoLitter(t *testing.T) {
	t.Helper()
	for key := range s.keys() {
		if strings.Contains(key, ".hdmfgen-") {
			t.Errorf("%s is left", key)
		}
	}
}

// recordingAt stores /rows, which has 1 to 6 and can grow, the scalar /count,
// and /empty, whose 40 elements are yet to be written.
func recordingAt(t *testing.T, place driver.Location) driver.File {
	f := start(t, place.Create)
	put(t, f, "/rows", driver.Node{Type: int16Type, Shape: []int{6}, Storage: growing}, ramp(1, 7))
	put(t, f, "/count", driver.Node{Type: int16Type}, ramp(6, 7))
	empty := driver.Node{Kind: driver.Dataset, Type: int16Type, Shape: []int{40}, Storage: driver.Storage{Chunks: []int{4}}}
	must(t, f.Make(t.Context(), "/empty", &empty))
	must(t, f.Flush(t.Context()))
	return f
}

func span(first, end int) driver.Box {
	return driver.Box{Start: []int{first}, Count: []int{end - first}}
}

// appendRows makes /rows count on from its present length up to length.
func appendRows(t *testing.T, f driver.File, length int) error {
	had := node(t, f, "/rows").Shape[0]
	if err := f.Resize(t.Context(), "/rows", []int{length}); err != nil {
		return err
	}
	return f.Write(t.Context(), "/rows", span(had, length), ramp(had+1, length+1))
}

func wantValues(t *testing.T, f driver.Reader, path string, want driver.Data) {
	t.Helper()
	if got := readAll(t, f, path); !bytes.Equal(got.Bytes, want.Bytes) {
		t.Errorf("%s holds %v, want %v", path, got.Bytes, want.Bytes)
	}
}

func TestOfTwoWritersOfOneThingOneFails(t *testing.T) {
	for name, change := range map[string]func(t *testing.T, f driver.File, value int) error{
		"a row": func(t *testing.T, f driver.File, value int) error { return appendRows(t, f, value) },
		"a scalar": func(t *testing.T, f driver.File, value int) error {
			return f.Write(t.Context(), "/count", driver.Box{}, ramp(value, value+1))
		},
		"a chunk": func(t *testing.T, f driver.File, value int) error {
			return f.Write(t.Context(), "/empty", span(value, value+1), ramp(1, 2))
		},
		"a link": func(t *testing.T, f driver.File, value int) error {
			return f.Make(t.Context(), fmt.Sprint("/link", value), &driver.Node{Kind: driver.SoftLink, Target: "/rows"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachSite(t, func(t *testing.T, place site) {
				for _, overlap := range []bool{false, true} {
					finish(t, recordingAt(t, place))
					first, second := start(t, place.Update), start(t, place.Update)
					node(t, second, "/rows")
					must(t, change(t, first, 8))
					var err error
					if overlap {
						err = change(t, second, 9)
					}
					finish(t, first)
					want := place.keys()
					if !overlap {
						err = change(t, second, 9)
					}
					if err == nil {
						err = second.Flush(t.Context())
					}
					wantError(t, err, "another writer")
					must(t, second.Close())
					maps.DeleteFunc(want, func(key, _ string) bool { return strings.Contains(key, ".hdmfgen-") })
					if !maps.Equal(place.keys(), want) {
						t.Errorf("the second writer changed the store to %q", slices.Sorted(maps.Keys(place.keys())))
					}
				}
			})
		})
	}
}

func TestWritersFillTheirOwnChunks(t *testing.T) {
	eachSite(t, func(t *testing.T, place site) {
		creator := recordingAt(t, place)
		var writers sync.WaitGroup
		for at := 0; at < 40; at += 8 {
			f := start(t, place.Update)
			writers.Go(func() {
				for i := at; i < at+8; i += 2 { // so each chunk is flushed twice
					err := errors.Join(f.Write(t.Context(), "/empty", span(i, i+2), ramp(i, i+2)), f.Flush(t.Context()))
					if err != nil {
						t.Error(err)
					}
				}
				if err := f.Close(); err != nil {
					t.Error(err)
				}
			})
		}
		must(t, appendRows(t, creator, 9))
		must(t, creator.Flush(t.Context()))
		writers.Wait()
		must(t, creator.SetAttrs(t.Context(), "/empty", []driver.Attr{{Name: "state", Type: textType, Data: texts("full")}}))
		finish(t, creator)
		f := start(t, place.Open)
		wantValues(t, f, "/empty", ramp(0, 40))
		wantValues(t, f, "/rows", ramp(1, 10))
		place.wantNoLitter(t)
	})
}

func TestChunksOfAReplacedArrayAreRefused(t *testing.T) {
	eachSite(t, func(t *testing.T, place site) {
		finish(t, recordingAt(t, place))
		filler, f := start(t, place.Update), start(t, place.Update)
		must(t, filler.Write(t.Context(), "/empty", span(0, 4), ramp(1, 5)))
		n := node(t, f, "/empty")
		must(t, f.Remove(t.Context(), "/empty"))
		must(t, f.Make(t.Context(), "/empty", n))
		finish(t, f)
		wantError(t, filler.Flush(t.Context()), "another writer", "empty")
		wantValues(t, start(t, place.Open), "/empty", driver.NewData(int16Type, 40))
	})
}

func TestNobodyDisturbsARecording(t *testing.T) {
	eachSite(t, func(t *testing.T, place site) {
		ctx, recorder := t.Context(), recordingAt(t, place)
		_, err := place.Create(ctx)
		wantError(t, err, "another writer")
		for _, change := range []func(driver.File) error{
			func(f driver.File) error { return f.Remove(ctx, "/rows") },
			func(f driver.File) error { return f.Write(ctx, "/rows", span(4, 5), ramp(0, 1)) },
			func(f driver.File) error { return f.Write(ctx, "/count", driver.Box{}, ramp(0, 1)) },
		} {
			f := start(t, place.Update)
			wantError(t, errors.Join(change(f), f.Flush(ctx)), "another writer")
			must(t, f.Close())
		}
		must(t, appendRows(t, recorder, 7))
		finish(t, recorder)
		wantValues(t, start(t, place.Open), "/rows", ramp(1, 8))
	})
}

func TestRecordingThatBeginsDuringAReplacementIsKept(t *testing.T) {
	eachSite(t, func(t *testing.T, place site) {
		finish(t, recordingAt(t, place))
		successor := start(t, place.Create)
		other := start(t, place.Update)
		wantError(t, successor.Flush(t.Context()), "another writer")
		wantValues(t, start(t, place.Open), "/rows", ramp(1, 7))
		must(t, other.Close())
		finish(t, successor)
		if _, err := start(t, place.Open).Node(t.Context(), "/rows"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the old array gives %v", err)
		}
		place.wantNoLitter(t)
	})
}

func TestCloseLeavesNoUnflushedKey(t *testing.T) {
	eachSite(t, func(t *testing.T, place site) {
		finish(t, recordingAt(t, place))
		before := place.keys()
		f := start(t, place.Update)
		must(t, appendRows(t, f, 50))
		must(t, f.Write(t.Context(), "/count", driver.Box{}, ramp(50, 51)))
		must(t, f.Close())
		if after := place.keys(); !maps.Equal(before, after) {
			t.Errorf("the store has become %q", slices.Sorted(maps.Keys(after)))
		}
	})
}

func TestUndoneMoveChangesNothing(t *testing.T) {
	ctx, store := t.Context(), newMapStore()
	f := recordingAt(t, zarr.In(store))
	before := store.asText()
	must(t, f.Make(ctx, "/trash", group))
	must(t, f.Move(ctx, "/rows", "/trash/0"))
	must(t, f.Move(ctx, "/trash/0", "/rows"))
	must(t, f.Remove(ctx, "/trash"))
	must(t, f.Flush(ctx))
	if after := store.asText(); !maps.Equal(after, before) {
		t.Errorf("the store has become %q", after)
	}
}

func TestWriterInAnotherProcessHoldsALease(t *testing.T) {
	const work = ".hdmfgen-work/aaaaaaaaaaaa"
	store := newMapStore()
	place := site{zarr.In(store), store.asText}
	finish(t, recordingAt(t, place))
	renewed := func(ago time.Duration) {
		store.values[work+".alive"] = fmt.Append(nil, "elsewhere ", time.Now().Add(-ago).UnixMilli())
		store.values[work+".owner"], store.values[work+"/stage/1"] = nil, []byte("a chunk")
	}
	renewed(time.Second)
	_, err := place.Create(t.Context())
	f := start(t, place.Update)
	if !errors.Is(err, zarr.ErrConflict) || !errors.Is(appendRows(t, f, 7), zarr.ErrConflict) {
		t.Errorf("a living writer is not respected: %v", err)
	}
	renewed(time.Minute)
	must(t, appendRows(t, f, 7))
	finish(t, f)
	place.wantNoLitter(t)
}

func TestWriterThatWasTakenForDeadFlushesNothing(t *testing.T) {
	store := newMapStore()
	f := recordingAt(t, zarr.In(store))
	must(t, appendRows(t, f, 50))
	maps.DeleteFunc(store.values, func(key string, _ []byte) bool { return strings.HasPrefix(key, ".hdmfgen-work/") })
	wantError(t, f.Flush(t.Context()), "silent for so long")
	wantError(t, f.Close(), "silent for so long")
	wantValues(t, start(t, zarr.In(store).Open), "/rows", ramp(1, 7))
}

func TestFlushReadsAndStoresOnlyWhatChanged(t *testing.T) {
	calls := func(series int) int64 {
		store := newMapStore()
		f := recordingAt(t, zarr.In(store))
		for i := range series {
			put(t, f, fmt.Sprint("/series", i), driver.Node{Type: int16Type}, ramp(0, 1))
		}
		must(t, f.Flush(t.Context()))
		store.calls.Store(0)
		must(t, appendRows(t, f, 7))
		must(t, f.Flush(t.Context()))
		return store.calls.Load()
	}
	if few, many := calls(1), calls(100); many != few {
		t.Errorf("a flush makes %d calls beside one series, and %d beside 100", few, many)
	}
}
