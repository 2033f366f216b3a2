package zarr_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

const (
	beforeChanges = "/goes 6, /grows 6, /moves 6, "
	afterChanges  = "/goes 11, /group/moved 6, /grows 11, "
)

// beginStore flushes the arrays of beforeChanges. Each counts from 1.
func beginStore(t *testing.T, place driver.Location) driver.File {
	f := start(t, place.Create)
	for _, path := range []string{"/grows", "/moves", "/goes"} {
		put(t, f, path, driver.Node{Type: int16Type, Shape: []int{6}, Storage: growing}, ramp(1, 7))
	}
	put(t, f, "/step", driver.Node{Type: textType}, texts(beforeChanges))
	must(t, f.Flush(t.Context()))
	return f
}

// changeSteps lead from beforeChanges to afterChanges. Each may be tried again.
func changeSteps(t *testing.T, f driver.File) []func() error {
	ctx := t.Context()
	return []func() error{
		func() error { return f.Resize(ctx, "/grows", []int{11}) },
		func() error { return f.Write(ctx, "/grows", span(6, 11), ramp(7, 12)) },
		func() error { return f.Write(ctx, "/step", driver.Box{}, texts(afterChanges)) },
		func() error { return f.Make(ctx, "/group", group) },
		func() error { return f.Move(ctx, "/moves", "/group/moved") },
		func() error { return f.Remove(ctx, "/goes") },
		func() error { return f.Move(ctx, "/grows", "/goes") },
		func() error { return f.Make(ctx, "/grows", node(t, f, "/goes")) },
		func() error { return f.Write(ctx, "/grows", span(0, 11), ramp(1, 12)) },
		func() error { return f.Flush(ctx) },
	}
}

// stateOf returns the arrays that a store holds, which its scalar must agree with.
func stateOf(t *testing.T, open func(context.Context) (driver.File, error)) string {
	f := start(t, open)
	state := ramps(t, f, "/")
	if step, err := tryRead(t.Context(), f, "/step"); !errors.Is(err, fs.ErrNotExist) && (err != nil || step.Strings[0] != state) {
		t.Errorf("the arrays %s go with the scalar %q (%v)", state, step.Strings, err)
	}
	must(t, f.Close())
	return state
}

// wantWhole checks that readers and the next writer find one of the states, in
// store and in a folder that is a copy of it, and that the writer tidies up.
func wantWhole(t *testing.T, store *mapStore, states ...string) {
	t.Helper()
	dir := folderOf(t, store.asText())
	for _, place := range []site{{zarr.In(store), store.asText}, {scratchDir(dir), func() map[string]string { return filesIn(t, dir) }}} {
		seen := stateOf(t, place.Open)
		if kept := stateOf(t, place.Update); !slices.Contains(states, seen) || kept != seen || stateOf(t, place.Open) != seen {
			t.Errorf("the store holds %s, and after an update %s; want one of %q", seen, kept, states)
		}
		place.wantNoLitter(t)
	}
	if served := stateOf(t, zarr.URL(serve(t, dir, nil).URL).Open); !slices.Contains(states, served) {
		t.Errorf("on a server the store holds %s", served)
	}
}

var errStopped = errors.New("stopped")

// failAfter makes a store refuse every change after the next few, until mend.
func (s *mapStore) failAfter(changes int) (mend func() (failed bool)) {
	s.changing = func() error {
		changes--
		if changes < 0 {
			return errStopped
		}
		return nil
	}
	return func() bool {
		s.changing = nil
		return changes < 0
	}
}

func TestStoppingAtAnyKey(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for allowed, stopped := 0, true; stopped; allowed++ {
			store := newMapStore()
			f := beginStore(t, zarr.In(store, zarr.Format(format)))
			mend, want := store.failAfter(allowed), afterChanges
			for _, step := range changeSteps(t, f) {
				if step() != nil {
					want = beforeChanges
					break
				}
			}
			_ = f.Close() // a stopped writer cannot tidy up
			stopped = mend()
			wantWhole(t, store, want)
		}
	})
}

func TestStoppingAReplacementAtAnyKey(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for allowed, stopped := 0, true; stopped; allowed++ {
			store := newMapStore()
			must(t, beginStore(t, zarr.In(store)).Close())
			f := start(t, zarr.In(store, zarr.Format(format)).Create)
			put(t, f, "/grows", driver.Node{Type: int16Type, Shape: []int{9}, Storage: growing}, ramp(1, 10))
			mend, want := store.failAfter(allowed), "/grows 9, "
			if f.Flush(t.Context()) != nil {
				want = beforeChanges
			}
			_ = f.Close()
			stopped = mend()
			wantWhole(t, store, want)
		}
	})
}

func TestFailedCallCanBeTriedAgain(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for allowed, stopped := 0, true; stopped; allowed++ {
			store := newMapStore()
			place := zarr.In(store, zarr.Format(format))
			f := beginStore(t, place)
			mend := store.failAfter(allowed)
			for _, step := range changeSteps(t, f) {
				if step() == nil {
					continue
				}
				mend()
				if got := stateOf(t, place.Open); got != beforeChanges {
					t.Errorf("after %d changes and a failure the store holds %s", allowed, got)
				}
				must(t, step())
			}
			// The writer goes on, even if its Flush counted but is not yet in place.
			if got := ramps(t, f, "/"); got != afterChanges {
				t.Errorf("after %d changes the writer sees %s", allowed, got)
			}
			stopped = mend()
			must(t, f.Resize(t.Context(), "/goes", []int{3}))
			must(t, f.Remove(t.Context(), "/step"))
			finish(t, f)
			site{place, store.asText}.wantNoLitter(t)
			if got := stateOf(t, place.Open); got != "/goes 3, /group/moved 6, /grows 11, " {
				t.Errorf("after %d changes the store ends as %s", allowed, got)
			}
		}
	})
}

// doubtfulStore stores a journal once, and says that it has failed to.
type doubtfulStore struct {
	*mapStore
	armed bool
}

func (s *doubtfulStore) Put(ctx context.Context, key string, value []byte) error {
	err := s.mapStore.Put(ctx, key, value)
	if key == ".hdmfgen-journal" && s.armed {
		s.armed = false
		return errStopped
	}
	return err
}

func TestFlushThatSeemsToFailDoesNotCount(t *testing.T) {
	store := &doubtfulStore{mapStore: newMapStore()}
	f := beginStore(t, zarr.In(store))
	store.armed = true
	var err error
	for _, step := range changeSteps(t, f) {
		must(t, err)
		err = step()
	}
	if got := stateOf(t, zarr.In(store).Open); !errors.Is(err, errStopped) || got != beforeChanges {
		t.Errorf("the flush gave %v, and the store holds %s", err, got)
	}
	finish(t, f)
	wantWhole(t, store.mapStore, afterChanges)
}

// The files in testdata list, in order, what the first release did to a Store
// in two flushes. Each beginning of that is what a killed writer left.
func TestJournalOfTheFirstRelease(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		text, err := os.ReadFile(fmt.Sprintf("testdata/release1-v%d.jsonl", format))
		must(t, err)
		values, want := map[string][]byte{}, []string(nil)
		for line := range bytes.Lines(text) {
			var step struct {
				Put, Value, Delete string
				Flushed            bool
			}
			must(t, json.Unmarshal(line, &step))
			delete(values, step.Delete)
			if step.Put != "" {
				values[step.Put] = []byte(step.Value)
			}
			if step.Flushed && want == nil {
				want = []string{beforeChanges}
			} else if step.Put == ".hdmfgen-journal" {
				want = []string{afterChanges}
			}
			if want != nil {
				wantWhole(t, &mapStore{values: maps.Clone(values)}, want...)
			}
		}
	})
}

// ramps lists the arrays below path and their lengths. Each must count from 1.
func ramps(t *testing.T, f driver.File, path string) (found string) {
	if n := node(t, f, path); n.Type.Kind == dtype.Text {
		return ""
	} else if n.Kind == driver.Dataset {
		if got := readAll(t, f, path); !bytes.Equal(got.Bytes, ramp(1, 1+n.Shape[0]).Bytes) {
			t.Errorf("%s holds %v", path, got.Bytes)
		}
		return fmt.Sprint(path, " ", n.Shape[0], ", ")
	}
	names, err := f.List(t.Context(), path)
	must(t, err)
	for _, name := range names {
		found += ramps(t, f, strings.TrimSuffix(path, "/")+"/"+name)
	}
	return found
}

func TestJournalCannotLeadOut(t *testing.T) {
	const start = `{"ID": "a", "Stage": ".hdmfgen-work/a/", `
	for _, journal := range []string{
		`{"Doomed": ["../"]}`, `{"Doomed": [""]}`, `{"Objects": [{"Key": "zarr.json", "Prefix": "a/", "Home": "a/../../"}]}`,
		`{"ID": "a", "Stage": "ramp/"}`, start + `"Removes": ["../"]}`, start + `"Puts": [[{"Key": "a", "Staged": "../b"}]]}`,
	} {
		_, err := scratchDir(folderOf(t, map[string]string{"zarr.json": groupV3(""), ".hdmfgen-journal": journal})).Update(t.Context())
		wantError(t, err, "cannot be in the store")
	}
}

const recordInto = "ZARR_TEST_RECORD_INTO"

// record appends for ever, and prints how many samples each flush has saved. It
// also begins a second store, which it never flushes.
func record(t *testing.T, dir string, format int) {
	ctx, f := t.Context(), start(t, scratchDir(dir, zarr.Format(format)).Create)
	put(t, start(t, scratchDir(dir+"-draft").Create), "/a", driver.Node{Type: int16Type}, ramp(0, 1))
	storage := driver.Storage{Chunks: []int{50}, MaxShape: []int{driver.Unlimited}}
	must(t, f.Make(ctx, "/samples", &driver.Node{Kind: driver.Dataset, Type: int16Type, Shape: []int{0}, Storage: storage}))
	for _, path := range []string{"/overwritten", "/replaced"} {
		must(t, f.Make(ctx, path, &driver.Node{Kind: driver.Dataset, Type: textType}))
	}
	for n := 17; ; n += 17 {
		must(t, f.Resize(ctx, "/samples", []int{n}))
		must(t, f.Write(ctx, "/samples", span(n-17, n), ramp(n-17, n)))
		if n%4 == 0 {
			must(t, f.Write(ctx, "/overwritten", driver.Box{}, texts(fmt.Sprint(n))))
			put(t, f, "/next", driver.Node{Type: textType}, texts(fmt.Sprint(n)))
			must(t, f.Remove(ctx, "/replaced"))
			must(t, f.Move(ctx, "/next", "/replaced"))
			must(t, f.Flush(ctx))
			fmt.Println(n)
		}
	}
}

// killRecorder returns the number of samples that it was known to have flushed.
func killRecorder(t *testing.T, dir string, after time.Duration) (flushed int) {
	recorder := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	recorder.Env = append(os.Environ(), recordInto+"="+dir)
	out, err := recorder.StdoutPipe()
	must(t, err)
	must(t, recorder.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if flushed == 0 {
			time.AfterFunc(after, func() { _ = recorder.Process.Kill() })
		}
		flushed, err = strconv.Atoi(lines.Text())
		must(t, err)
	}
	_ = recorder.Wait() // it was killed
	return flushed
}

func TestKilledRecorderKeepsWhatItFlushed(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		if dir := os.Getenv(recordInto); dir != "" {
			record(t, dir, format)
		}
		random := rand.New(rand.NewPCG(1, uint64(format)))
		for range 20 {
			dir := tempStore(t)
			flushed := killRecorder(t, dir, time.Duration(random.IntN(20_000))*time.Microsecond)
			f := start(t, scratchDir(dir).Open)
			n := node(t, f, "/samples").Shape[0]
			wantScalars := func() {
				for _, path := range []string{"/overwritten", "/replaced"} {
					if got := readAll(t, f, path).Strings[0]; got != fmt.Sprint(n) || n < flushed {
						t.Errorf("%d samples were flushed, %d are there, and %s is %q", flushed, n, path, got)
					}
				}
			}
			wantScalars()
			f = start(t, scratchDir(dir).Update)
			wantScalars()
			must(t, f.Resize(t.Context(), "/samples", []int{n + 100}))
			wantValues(t, f, "/samples", driver.Data{Bytes: append(ramp(0, n).Bytes, make([]byte, 200)...)})
			must(t, f.Close())

			chunks := 0
			for key := range filesIn(t, dir) {
				if strings.HasPrefix(key, "samples/") && !strings.Contains(key, ".") {
					chunks++
				}
			}
			hidden, _ := filepath.Glob(filepath.Join(dir, ".hdmfgen-*"))
			beside, _ := os.ReadDir(filepath.Dir(dir))
			if chunks != (n+49)/50 || len(hidden) > 0 || len(beside) != 1 {
				t.Errorf("%d samples are in %d chunks, with the litter %q and %v", n, chunks, hidden, beside)
			}
		}
	})
}

// Where folders cannot be exchanged, a process may die with the old store set aside.
func TestStoreThatWasSetAsideComesBack(t *testing.T) {
	dir := rampStore(t, 3)
	aside := filepath.Join(filepath.Dir(dir), ".hdmfgen-draft-aaaaaaaaaaaa", "old")
	must(t, os.MkdirAll(aside, 0o777))
	must(t, os.Rename(dir, filepath.Join(aside, filepath.Base(dir))))
	wantValues(t, start(t, scratchDir(dir).Update), "/ramp", ramp(0, 100))
	if beside, _ := os.ReadDir(filepath.Dir(dir)); len(beside) != 1 {
		t.Errorf("the folder holds %v", beside)
	}
}
