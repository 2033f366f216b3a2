package hdf5

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/writer"
)

type sector [store.SectorSize]byte

// image is the bytes of a file. A sector that it lacks is zeros, and none is ever changed.
type image struct {
	sectors map[int64]*sector
	size    int64
}

func (m image) clone() image { return image{maps.Clone(m.sectors), m.size} }

func (m image) save(path string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	var run []byte
	numbers := slices.Sorted(maps.Keys(m.sectors))
	for i, number := range numbers {
		run = append(run, m.sectors[number][:]...)
		if err == nil && (i+1 == len(numbers) || numbers[i+1] != number+1) {
			_, err = f.WriteAt(run, (number+1)*store.SectorSize-int64(len(run)))
			run = run[:0]
		}
	}
	return errors.Join(err, f.Truncate(m.size), f.Close())
}

// frailDisk is a writer.Disk in memory. Until a sync, its device may have any of the
// versions of each sector, and any of the sizes.
type frailDisk struct {
	mu           sync.Mutex
	now, durable image
	versions     map[int64][]*sector
	sizes        []int64
	watched      bool
	// beforeSync and beforeWrite may be nil, and may fail.
	beforeSync, beforeWrite func() error
}

func newFrailDisk(m image) *frailDisk {
	return &frailDisk{now: m.clone(), durable: m.clone(), versions: map[int64][]*sector{}}
}

func (d *frailDisk) String() string                { return "a frail disk" }
func (d *frailDisk) HasReaders() bool              { return d.watched }
func (d *frailDisk) Publish(context.Context) error { return nil }
func (d *frailDisk) Close() error                  { return nil }
func (d *frailDisk) Size() (int64, error)          { return d.now.size, nil }

func (d *frailDisk) ReadAt(p []byte, offset int64) (n int, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for want := int(min(int64(len(p)), d.now.size-offset)); n < want; {
		at, s := offset+int64(n), &sector{}
		if known := d.now.sectors[at/store.SectorSize]; known != nil {
			s = known
		}
		n += copy(p[n:want], s[at%store.SectorSize:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (d *frailDisk) WriteAt(p []byte, offset int64) (n int, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for n < len(p) {
		if at := offset + int64(n); d.beforeWrite != nil && (n == 0 || at%4096 == 0) {
			if err := d.beforeWrite(); err != nil {
				return n, err
			}
		}
		at, s := offset+int64(n), new(sector)
		number := at / store.SectorSize
		if old := d.now.sectors[number]; old != nil {
			*s = *old
		}
		n += copy(s[at%store.SectorSize:], p[n:])
		d.now.sectors[number], d.versions[number] = s, append(d.versions[number], s)
		d.now.size = max(d.now.size, offset+int64(n))
	}
	d.sizes = append(d.sizes, d.now.size)
	return n, nil
}

func (d *frailDisk) Truncate(size int64) error {
	maps.DeleteFunc(d.now.sectors, func(number int64, _ *sector) bool { return number*store.SectorSize >= size })
	d.now.size, d.sizes = size, append(d.sizes, size)
	return nil
}

func (d *frailDisk) Sync() error {
	if d.beforeSync != nil {
		if err := d.beforeSync(); err != nil {
			return err
		}
	}
	d.durable, d.versions, d.sizes = d.now.clone(), map[int64][]*sector{}, nil
	return nil
}

// cut returns what a power cut could leave.
func (d *frailDisk) cut(random *rand.Rand) image {
	m, share := d.durable.clone(), []float64{0.05, 0.5, 0.5, 0.95}[random.IntN(4)]
	for _, number := range slices.Sorted(maps.Keys(d.versions)) {
		if versions := d.versions[number]; random.Float64() < share {
			m.sectors[number] = versions[random.IntN(len(versions))]
		}
	}
	if i := random.IntN(len(d.sizes) + 1); i < len(d.sizes) {
		m.size = d.sizes[i]
	}
	maps.DeleteFunc(m.sectors, func(number int64, _ *sector) bool { return number*store.SectorSize >= m.size })
	return m
}

// firstImage returns step 0 of a recording, as Go writes it or as h5py copies it
// with those options.
func firstImage(t *testing.T, h5py *python, options string) image {
	path := filepath.Join(tempDir(t), "first.h5")
	f, _, err := openRecording(t.Context(), path)
	must(t, err)
	must(t, f.Close())
	if options != "" {
		must(t, h5py.call(nil, "rewrite_recording", path, options))
	}
	b, err := os.ReadFile(path)
	must(t, err)
	d := newFrailDisk(image{sectors: map[int64]*sector{}})
	_, err = d.WriteAt(b, 0)
	must(t, err)
	return d.now
}

// TestPowerCuts looks at some of the states that a cut could leave before each sync.
// Every few steps the recorder goes on from one of them, so repairs are cut too.
func TestPowerCuts(t *testing.T) {
	h5py, ctx, states, mended := startPython(t, "peers"), t.Context(), 0, 0
	path := filepath.Join(tempDir(t), "cut.h5")
	for seed, options := range []string{"", "earliest", "latest"} {
		random, acknowledged := rand.New(rand.NewPCG(uint64(seed), 14)), 0
		next := firstImage(t, h5py, options)
		for range times(2, 4, 15) {
			disk := newFrailDisk(next)
			look := func() error {
				for range times(1, 1, 12) {
					next = disk.cut(random)
					must(t, next.save(path))
					step, err := storedStep(ctx, path)
					peerErr := h5py.call(nil, "check_recording", path, acknowledged)
					// Another writer's header may cross a sector, and tear when it is first changed.
					if peerErr != nil && options != "" && acknowledged < stepsInRow {
						must(t, start(t, File(path).Update).Close())
						peerErr = h5py.call(nil, "check_recording", path, acknowledged)
						mended++
					}
					if err := errors.Join(err, peerErr); err != nil || step < acknowledged || step > acknowledged+1 {
						t.Fatalf("%q: state %d is at step %d after step %d was flushed: %v", options, states, step, acknowledged, err)
					}
					states++
				}
				return nil
			}
			disk.beforeSync = look
			f, err := writer.Update(ctx, disk, nil)
			must(t, err)
			acknowledged, err = checkRecording(ctx, f)
			must(t, err)
			for range 4 {
				must(t, advance(ctx, f, acknowledged))
				acknowledged++
			}
			// The next round starts from a cut somewhere in a further step, or in closing.
			syncs, errCut := random.IntN(6), errors.New("the power is cut")
			disk.beforeSync = func() error {
				if err := look(); err != nil || syncs == 0 {
					return errCut
				}
				syncs--
				return nil
			}
			if err := advance(ctx, f, acknowledged); err == nil {
				acknowledged++
			} else if !errors.Is(err, errCut) {
				t.Fatal(err)
			}
			if err := f.Close(); err == nil {
				must(t, look())
			}
		}
	}
	t.Logf("%d states each held one whole Save; in %d, h5py needed Go to mend a header that h5py had written", states, mended)
}

// TestFailedWrites has writes fail at random, and each step tried until it works.
func TestFailedWrites(t *testing.T) {
	h5py, ctx, random := startPython(t, "peers"), t.Context(), rand.New(rand.NewPCG(7, 14))
	disk, path := newFrailDisk(firstImage(t, nil, "")), filepath.Join(tempDir(t), "failed.h5")
	f, err := writer.Update(ctx, disk, nil)
	must(t, err)
	failures, inRow := 0, 0
	for step := 0; step < times(20, 30, 300); {
		writes := random.IntN(30 + 10*inRow)
		disk.beforeWrite = func() error {
			writes--
			if writes == -1 {
				return syscall.ENOSPC
			}
			return nil
		}
		if err := advance(ctx, f, step); err == nil {
			step, inRow = step+1, 0
		} else if errors.Is(err, syscall.ENOSPC) && inRow < 50 {
			failures, inRow = failures+1, inRow+1
		} else {
			t.Fatal(err)
		}
		must(t, disk.now.save(path))
		if stored, err := storedStep(ctx, path); err != nil || stored != step {
			t.Fatalf("after %d failures the file is at step %d, not %d: %v", failures, stored, step, err)
		}
		must(t, h5py.call(nil, "check_recording", path, step))
	}
	if failures < 10 {
		t.Errorf("only %d writes failed", failures)
	}
}

// TestAppendIsTakenBackOnAFullDisk shrinks an array through chunks that wait in
// memory and chunks that are stored, and then grows it over what they held.
func TestAppendIsTakenBackOnAFullDisk(t *testing.T) {
	const chunk, kept = 100_000, 10
	for i, added := range []int{20, chunk, 20, chunk, 20, chunk} {
		ctx, disk := t.Context(), newFrailDisk(image{sectors: map[int64]*sector{}})
		f, err := writer.Create(ctx, disk, nil)
		must(t, err)
		storage := driver.Storage{Chunks: []int{chunk}, MaxShape: []int{driver.Unlimited}, Shuffle: i >= 4}
		must(t, errors.Join(putBytes(ctx, f, "/a", ramp(0, kept), storage), f.Flush(ctx)))
		must(t, errors.Join(f.Resize(ctx, "/a", []int{kept + added}), f.Write(ctx, "/a", span(kept, added), driver.Data{Bytes: ramp(1, 1+added)})))
		if i >= 2 && i < 4 {
			must(t, f.Flush(ctx))
		}
		disk.beforeWrite = func() error { return syscall.ENOSPC }
		must(t, f.Resize(ctx, "/a", []int{kept}))
		disk.beforeWrite = nil
		must(t, f.Resize(ctx, "/a", []int{kept + added}))
		for range 2 {
			if _, got, err := readAll(ctx, f, "/a"); err != nil || !bytes.Equal(got.Bytes, append(ramp(0, kept), make([]byte, added)...)) {
				t.Errorf("case %d: the rows that were taken back are there: %v", i, err)
			}
			finish(t, f)
			f, err = writer.Update(ctx, disk, nil)
			must(t, err)
		}
	}
}

// countdown is a context that is cancelled once it has been asked often enough.
type countdown struct {
	context.Context
	mu   sync.Mutex
	left int
}

func (c *countdown) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelledFlush(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(tempDir(t), "cancelled.h5")
	f, step, err := openRecording(ctx, path)
	must(t, err)
	defer f.Close()
	for ; step < 4; step++ {
		must(t, change(ctx, f, step))
		for patience := 0; ; patience++ {
			err := f.Flush(&countdown{Context: ctx, left: patience})
			if err == nil {
				break
			}
			wantError(t, err, context.Canceled)
			if stored, err := storedStep(ctx, path); err != nil || stored != step {
				t.Fatalf("the file is at step %d, not %d: %v", stored, step, err)
			}
		}
	}
}

// TestLeftoversAreNeverSeen grows an array over a row that a Save which was cut
// short had appended in place.
func TestLeftoversAreNeverSeen(t *testing.T) {
	ctx, disk := t.Context(), newFrailDisk(image{sectors: map[int64]*sector{}})
	f, err := writer.Create(ctx, disk, nil)
	must(t, err)
	must(t, errors.Join(putBytes(ctx, f, "/a", []byte{1}, driver.Storage{MaxShape: []int{driver.Unlimited}}), f.Flush(ctx)))
	must(t, errors.Join(f.Resize(ctx, "/a", []int{2}), f.Write(ctx, "/a", span(1, 1), driver.Data{Bytes: []byte{2}})))
	disk.beforeSync = func() error { return syscall.EIO }
	wantError(t, f.Flush(ctx), syscall.EIO)
	disk.beforeSync = nil
	wantError(t, f.Flush(ctx), syscall.EIO, "opened again")

	f, err = writer.Update(ctx, newFrailDisk(disk.now), nil)
	must(t, err)
	must(t, f.Resize(ctx, "/a", []int{3}))
	if _, got, err := readAll(ctx, f, "/a"); !bytes.Equal(got.Bytes, []byte{1, 0, 0}) {
		t.Errorf("it holds %v, %v", got.Bytes, err)
	}
}

func TestFirstFlushCanBeTriedAgain(t *testing.T) {
	for patience := range 8 {
		ctx, path := t.Context(), filepath.Join(tempDir(t), "first.h5")
		f := start(t, File(path).Create)
		_ = f.Flush(&countdown{Context: ctx, left: patience}) // which fails at each of its steps in turn
		want := ramp(0, 10<<20)
		must(t, putBytes(ctx, f, "/a", want, driver.Storage{}))
		finish(t, f)
		if _, got, err := readAll(ctx, start(t, File(path).Open), "/a"); err != nil || !bytes.Equal(got.Bytes, want) {
			t.Errorf("after %d steps the contents differ: %v", patience, err)
		}
	}
}
