//go:build unix || windows

package hdf5

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
)

// TestLiveReads opens and reads a file over and over while it is being recorded.
func TestLiveReads(t *testing.T) {
	t.Setenv("HDF5_USE_FILE_LOCKING", "TRUE")
	h5py := startPython(t, "peers")
	const readsInRound = 50
	reads, saves := times(50, 100, 1000), 0
	for round := range reads / readsInRound {
		path := filepath.Join(tempDir(t), "live.h5")
		f, _, err := openRecording(t.Context(), path)
		must(t, err)
		ctx, stop := context.WithCancel(t.Context())
		var flushed atomic.Int64
		ended := make(chan error)
		go func() {
			var err error
			for step := 0; err == nil; step++ {
				flushed.Store(int64(step))
				err = advance(ctx, f, step)
				time.Sleep(time.Millisecond)
			}
			ended <- errors.Join(err, f.Close())
		}()
		for i := 0; i < readsInRound && !t.Failed(); i++ {
			before := int(flushed.Load())
			if step, err := storedStep(ctx, path); err != nil || step < before {
				t.Errorf("round %d: Go read step %d after step %d was flushed: %v", round, step, before, err)
			}
			time.Sleep(time.Duration(i%5) * time.Millisecond) // in which space is reused
			if err := h5py.call(nil, "check_live", path, flushed.Load()); err != nil {
				t.Errorf("round %d: %v", round, err)
			}
		}
		stop()
		wantError(t, <-ended, context.Canceled)
		saves += int(flushed.Load())
		must(t, os.Remove(path))
	}
	t.Logf("Go and h5py each read %d times, beside %d Saves", reads, saves)
}

// TestReadersKeepTheirSave reads nothing until all later Saves are over.
func TestReadersKeepTheirSave(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(tempDir(t), "kept.h5")
	f, _, err := openRecording(ctx, path)
	must(t, err)
	readers := map[int]driver.File{}
	for step := range 40 {
		if step == 10 {
			must(t, errors.Join(readers[0].Close(), readers[5].Close(), f.Close()))
			clear(readers)
			f = start(t, File(path).Update)
		}
		if step%5 == 0 {
			readers[step] = start(t, File(path).Open)
		}
		must(t, advance(ctx, f, step))
	}
	must(t, f.Close())
	for want, r := range readers {
		if step, err := checkRecording(ctx, r); err != nil || step != want {
			t.Errorf("the reader of step %d finds step %d: %v", want, step, err)
		}
	}
}

func TestSecondWriterIsRefused(t *testing.T) {
	t.Setenv("HDF5_USE_FILE_LOCKING", "TRUE")
	ctx, path := t.Context(), filepath.Join(tempDir(t), "one.h5")
	for range 2 { // as created, then as updated
		f, step, err := openRecording(ctx, path)
		must(t, err)
		must(t, advance(ctx, f, step))
		_, err = File(path).Update(ctx)
		wantError(t, err, ErrLocked, path)
		_, err = File(path).Create(ctx)
		wantError(t, err, ErrLocked, path)
		if hasPython() {
			wantError(t, startPython(t, "peers").call(nil, "edit", path, 1), nil, "lock")
		}
		must(t, errors.Join(advance(ctx, f, step+1), f.Close()))
	}
}

// TestTruncationIsNoticed does what h5py's mode "w" does before it finds the lock.
func TestTruncationIsNoticed(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(tempDir(t), "emptied.h5")
	f, step, err := openRecording(ctx, path)
	must(t, errors.Join(err, os.Truncate(path, 0)))
	wantError(t, advance(ctx, f, step), nil, "another program has truncated the file")
	must(t, f.Close())
}

func TestReadBesideLibhdf5InSWMRMode(t *testing.T) {
	if !hasPython() {
		t.Skip("it needs h5py")
	}
	path := filepath.Join(tempDir(t), "swmr.h5")
	h5py := startPython(t, "peers")
	must(t, h5py.call(nil, "append_in_swmr_mode", path, 10))
	f := start(t, File(path).Open)
	expect := func(name string, length int) {
		if _, got, err := readAll(t.Context(), f, name); err != nil || !bytes.Equal(got.Bytes, ramp(0, length)) {
			t.Errorf("%s has %d values, which are not the first %d: %v", name, len(got.Bytes), length, err)
		}
	}
	expect("/a", 10)
	must(t, h5py.call(nil, "append_in_swmr_mode", path, 50_000))
	expect("/a", 10)
	expect("/b", 50_010)
}

// overtaken is a file whose writer makes a Save just before one of the reads.
type overtaken struct {
	*frailDisk
	readsLeft int
	save      func()
}

func (o *overtaken) ReadAt(p []byte, offset int64) (int, error) {
	o.readsLeft--
	if o.readsLeft == -1 {
		o.save()
	}
	return o.frailDisk.ReadAt(p, offset)
}

// TestReaderIsOvertakenWhileItOpens has a Save turn back the switch of the one
// before, as it does if it reuses the space that that one has freed.
func TestReaderIsOvertakenWhileItOpens(t *testing.T) {
	for reads := range 6 {
		ctx, disk := t.Context(), newFrailDisk(image{sectors: map[int64]*sector{}})
		s := store.Create(disk)
		addr, err := s.Put([]byte{0, 0})
		must(t, errors.Join(err, s.Commit(ctx, nil), s.Commit(ctx, []store.Patch{{Stage: store.Switch, Addr: addr, Bytes: []byte{1}}})))
		disk.watched = true
		snapshot, err := store.OpenSnapshot(&overtaken{disk, reads, func() {
			must(t, s.Commit(ctx, []store.Patch{{Stage: store.Switch, Addr: addr, Bytes: []byte{0, 1}}}))
		}})
		must(t, err)
		seen := make([]byte, 2)
		if err := snapshot.ReadAt(ctx, seen, int64(addr)); err != nil || seen[0]+seen[1] != 1 {
			t.Errorf("a reader that is overtaken after %d reads sees %v, %v", reads, seen, err)
		}
	}
}

// TestSpaceIsReused compares a table that got a row in each Save with one that got
// them all at once.
func TestSpaceIsReused(t *testing.T) {
	rows := times(1000, 2000, 10_000)
	number := dtype.Type{Kind: dtype.Float, Size: 8}
	for name, types := range map[string][]dtype.Type{"numbers": {number, number, number}, "text": {number, number, textType}} {
		size := func(inSave int) int64 {
			ctx, path := t.Context(), filepath.Join(tempDir(t), "rows.h5")
			f := start(t, File(path).(driver.Configurable).With(driver.WriteOptions{NoSync: true}).Create)
			for i, typ := range types {
				must(t, f.Make(ctx, fmt.Sprint("/", i), &driver.Node{Kind: driver.Dataset, Type: typ, Shape: []int{0}, Storage: driver.Storage{MaxShape: []int{driver.Unlimited}}}))
			}
			for row := 0; row < rows; row += inSave {
				for i, typ := range types {
					values := driver.NewData(typ, inSave)
					for j := range values.Strings {
						values.Strings[j] = "trial " + strconv.Itoa(row+j)
					}
					must(t, errors.Join(f.Resize(ctx, fmt.Sprint("/", i), []int{row + inSave}), f.Write(ctx, fmt.Sprint("/", i), span(row, inSave), values)))
				}
				must(t, f.Flush(ctx))
			}
			must(t, f.Close())
			info, err := os.Stat(path)
			must(t, err)
			return info.Size()
		}
		once, often := size(rows), size(1)
		t.Logf("%s: %d Saves leave %d bytes, and one leaves %d", name, rows, often, once)
		if often > 3*once {
			t.Error("that is more than three times as many")
		}
	}
}

func TestShortGrowableArrayTakesLittleRoom(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(tempDir(t), "short.h5")
	f := start(t, File(path).Create)
	must(t, errors.Join(putBytes(ctx, f, "/a", ramp(0, 80), driver.Storage{MaxShape: []int{driver.Unlimited}}), f.Flush(ctx), f.Close()))
	if info, err := os.Stat(path); err != nil || info.Size() > 8<<10 {
		t.Errorf("the file is %+v, %v", info, err)
	}
	// One that goes on growing gets chunks of the usual size.
	f = start(t, File(path).Create)
	must(t, putBytes(ctx, f, "/a", nil, driver.Storage{MaxShape: []int{driver.Unlimited}}))
	const step, steps = 30_000, 400
	for i := range steps {
		must(t, errors.Join(f.Resize(ctx, "/a", []int{(i + 1) * step}), f.Write(ctx, "/a", span(i*step, step), driver.Data{Bytes: ramp(i*step, (i+1)*step)})))
		if i%7 == 0 {
			must(t, f.Flush(ctx))
		}
	}
	finish(t, f)
	n, got, err := readAll(ctx, start(t, File(path).Open), "/a")
	if err != nil || n.Storage.Chunks[0] < 1<<19 || string(got.Bytes) != string(ramp(0, step*steps)) {
		t.Errorf("the long array is wrong, or has the chunks %v: %v", n.Storage.Chunks, err)
	}
}
