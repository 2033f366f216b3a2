package zarr

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// syncLog notes what is synced, and whether the file named by marker was there.
type syncLog struct {
	mu     sync.Mutex
	marker string
	synced map[bool][]os.FileInfo
	// whole counts the syncs of the whole file system.
	whole int
}

func logSyncs(t *testing.T, marker string) *syncLog {
	log := &syncLog{marker: marker, synced: map[bool][]os.FileInfo{}}
	file, system := syncFile, syncFileSystem
	t.Cleanup(func() { syncFile, syncFileSystem = file, system })
	syncFile = func(f *os.File) error {
		log.mu.Lock()
		defer log.mu.Unlock()
		info, err := f.Stat()
		_, absent := os.Stat(log.marker)
		log.synced[absent == nil] = append(log.synced[absent == nil], info)
		return err
	}
	syncFileSystem = func(*os.File) error { log.whole++; return nil }
	return log
}

func (l *syncLog) want(t *testing.T, marked bool, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		info, err := os.Stat(filepath.Join(dir, name))
		found := false
		for _, synced := range l.synced[marked] {
			found = found || err == nil && os.SameFile(info, synced)
		}
		if !found {
			t.Errorf("%s was not synced while the presence of %s was %t (%v)", name, l.marker, marked, err)
		}
	}
}

func TestDataIsSyncedBeforeItCounts(t *testing.T) {
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "test.zarr")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	store := func(place driver.Location, arrays int) driver.File {
		f, err := place.Create(ctx)
		check(err)
		for i := range arrays {
			check(f.Make(ctx, fmt.Sprint("/", i), &driver.Node{Kind: driver.Dataset, Type: dtype.Binary(), Shape: []int{1}}))
			check(f.Write(ctx, fmt.Sprint("/", i), driver.Whole([]int{1}), driver.Data{Bytes: []byte{1}}))
		}
		check(f.Flush(ctx))
		return f
	}
	overwrite := func(f driver.File) {
		check(f.Write(ctx, "/0", driver.Whole([]int{1}), driver.Data{Bytes: []byte{2}}))
		check(f.Flush(ctx))
		check(f.Close())
	}

	log := logSyncs(t, dir)
	f := store(Dir(dir), 1)
	log.want(t, false, dir, ".", "zarr.json", "0", "0/zarr.json", "0/c", "0/c/0")
	log.want(t, true, dir, "..")

	log = logSyncs(t, filepath.Join(dir, journalKey))
	overwrite(f)
	log.want(t, false, dir, "zarr.json", "0/zarr.json", "0/c/0")
	log.want(t, true, dir, ".", "0", "0/c")

	log = logSyncs(t, dir)
	overwrite(store(Dir(dir).(driver.Configurable).With(driver.WriteOptions{NoSync: true}), 1))
	if len(log.synced) > 0 || log.whole > 0 {
		t.Errorf("with NoSync, %v was synced", log.synced)
	}

	check(store(Dir(dir), manyToSync).Close())
	if files := len(log.synced[true]); log.whole != 1 || files != 1 {
		t.Errorf("a large store took %d syncs of the file system and %d of files", log.whole, files)
	}
}
