package hdf5

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

var damaged = flag.Int("damaged", 250, "how many damaged files of the corpus are read")

// exercise reads all that a file holds, and returns its errors. Of a dataset it
// reads what is stored, and stops after most bytes: a sound file too can declare
// any number of elements that were never written.
func exercise(ctx context.Context, loc driver.Location, most int) (errs []error) {
	f, err := loc.Open(ctx)
	if err != nil {
		return []error{err}
	}
	defer f.Close()
	seen := map[string]bool{}
	for paths := []string{"/"}; len(paths) > 0 && ctx.Err() == nil; paths = paths[1:] {
		path := paths[0]
		n, err := f.Node(ctx, path)
		switch {
		case err != nil || n.ID != "" && seen[n.ID]:
		case n.Kind == driver.Group:
			var names []string
			names, err = f.List(ctx, path)
			for _, name := range names {
				paths = append(paths, filetree.Join(path, name))
			}
			seen[n.ID] = true
		case n.Kind == driver.Dataset && !n.Null && n.Type.Kind != dtype.Other:
			err = exerciseDataset(ctx, f, path, n, most)
		}
		if err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

func exerciseDataset(ctx context.Context, f driver.File, path string, n *driver.Node, most int) error {
	size := max(chunk.Footprint(n.Type), 1)
	if _, err := f.(driver.Sizer).StoredSize(ctx, path); err != nil || size > most {
		return err
	}
	parts, err := f.(filetree.Sparse).StoredParts(ctx, path)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	} else if err != nil || parts == nil {
		parts = []driver.Box{driver.Whole(n.Shape)}
	}
	for _, part := range parts {
		part = chunk.Intersect(part, driver.Whole(n.Shape))
		for box := range filetree.Blocks(part.Count, nil, size, min(most, 8<<20)) {
			for axis, first := range part.Start {
				box.Start[axis] += first
			}
			most -= box.Len() * size
			if err := f.Read(ctx, path, box, driver.NewData(n.Type, box.Len())); err != nil || most <= 0 {
				return err
			}
		}
	}
	return nil
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func fromBytes(b []byte) driver.Location { return From(bytes.NewReader(b), int64(len(b))) }

// spoil flips four bits of a file, or zeroes its tail.
func spoil(sound []byte, r *rand.Rand) (b []byte, how string) {
	b = slices.Clone(sound)
	if r.IntN(5) == 0 {
		from := r.IntN(len(b))
		clear(b[from:])
		return b, fmt.Sprint("zeroed from ", from)
	}
	how = "flipped at"
	for range 4 {
		// Much of a file is unused zeros, so most flips aim near something else.
		at := r.IntN(len(b))
		for try := 0; try < 20 && !slices.ContainsFunc(b[max(at-8, 0):at+1], func(c byte) bool { return c != 0 }); try++ {
			at = r.IntN(len(b))
		}
		b[at] ^= 1 << r.IntN(8)
		how += fmt.Sprint(" ", at)
	}
	return b, how
}

// saysWhere matches the errors that name an offset, or need none.
var saysWhere = regexp.MustCompile(`offset \d|not an HDF5 file|unsupported operation|limited to`)

func TestDamagedCorpus(t *testing.T) {
	if testing.Short() {
		t.Skip("the corpus is not read in a short test")
	}
	paths, copied := corpusFiles(t), filepath.Join(scratchFolder(t), "damaged.h5")
	var slowest time.Duration
	var mostMemory uint64
	refused := 0
	for i := range *damaged {
		sound, err := os.ReadFile(paths[i%len(paths)])
		must(t, err)
		b, how := spoil(sound, rand.New(rand.NewPCG(uint64(*firstSeed), uint64(i))))
		must(t, os.WriteFile(copied, b, 0o600))
		// The deadline only keeps a loop from hanging the test.
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		started, before := time.Now(), allocated()
		errs := exercise(ctx, File(copied), 64<<20)
		took, memory := time.Since(started), allocated()-before
		if ctx.Err() != nil || memory > 1<<30 {
			t.Errorf("%s %s: %v and %d MiB", paths[i%len(paths)], how, took, memory>>20)
		}
		cancel()
		for _, err := range errs {
			if !saysWhere.MatchString(err.Error()) {
				t.Errorf("%s %s: the error names no place: %v", paths[i%len(paths)], how, err)
			}
		}
		slowest, mostMemory, refused = max(slowest, took), max(mostMemory, memory), refused+min(len(errs), 1)
	}
	t.Logf("%d of %d files gave errors; the slowest took %v, and the largest allocated %d MiB in all", refused, *damaged, slowest, mostMemory>>20)
}

// changeAll changes or removes whatever it can, and saves that.
func changeAll(ctx context.Context, loc driver.Location) error {
	f, err := loc.Update(ctx)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for i, paths := 0, []string{"/"}; i < len(paths) && ctx.Err() == nil; i++ {
		path := paths[i]
		n, err := f.Node(ctx, path)
		if err != nil || n.ID != "" && seen[n.ID] || i%7 == 6 {
			_ = f.Remove(ctx, path)
			continue
		}
		seen[n.ID] = true
		_ = f.SetAttrs(ctx, path, []driver.Attr{stringAttr("changed", textType, "yes")})
		if n.Kind == driver.Group {
			names, _ := f.List(ctx, path)
			for _, name := range names {
				paths = append(paths, filetree.Join(path, name))
			}
			_ = f.Make(ctx, filetree.Join(path, "new"), group)
		} else if n.Kind == driver.Dataset && len(n.Shape) > 0 && chunk.Footprint(n.Type) < 1<<16 && filetree.Size(n) < 1<<24 {
			first := driver.Box{Start: make([]int, len(n.Shape)), Count: slices.Repeat([]int{1}, len(n.Shape))}
			value := driver.NewData(n.Type, 1)
			_, _ = f.Read(ctx, path, first, value), f.Write(ctx, path, first, value)
			_ = f.Resize(ctx, path, append([]int{n.Shape[0] + i%3 - 1}, n.Shape[1:]...))
		}
	}
	return errors.Join(f.Flush(ctx), f.Close())
}

// TestDamagedFilesAreUpdated expects any answer, but in time and within memory.
func TestDamagedFilesAreUpdated(t *testing.T) {
	path, saved := filepath.Join(scratchFolder(t), "damaged.h5"), 0
	for i := range *damaged / 2 {
		name := []string{"earliest.h5", "latest.h5", "shared.h5"}[i%3]
		b, how := spoil(sample(t, name), rand.New(rand.NewPCG(uint64(*firstSeed), uint64(i))))
		must(t, os.WriteFile(path, b, 0o600))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		before := allocated()
		if changeAll(ctx, File(path).(driver.Configurable).With(driver.WriteOptions{NoSync: true})) == nil {
			saved++
		}
		if memory := allocated() - before; ctx.Err() != nil || memory > 1<<30 {
			t.Errorf("%s %s: %v after %d MiB", name, how, ctx.Err(), memory>>20)
		}
		cancel()
	}
	if saved < *damaged/8 {
		t.Errorf("only %d files could be saved", saved)
	}
}

func sample(t testing.TB, name string) []byte {
	b, err := os.ReadFile(filepath.Join("testdata", "samples", name))
	must(t, err)
	return b
}

func TestDamageIsNamed(t *testing.T) {
	for _, c := range []struct{ file, at, want string }{
		{"earliest.h5", "TREE", "B-tree node"}, {"earliest.h5", "SNOD", "symbol table node"}, {"earliest.h5", "HEAP", "local heap"},
		{"earliest.h5", "GCOL", "global heap"}, {"shared.h5", "SMTB", "shared message table"}, {"latest.h5", "OHDR", "object header"},
		{"latest.h5", "FRHP", "fractal heap"}, {"latest.h5", "FHDB", "fractal heap"}, {"latest.h5", "BTHD", "B-tree header"},
		{"latest.h5", "BTLF", "B-tree node"}, {"latest.h5", "FAHD", "fixed array"}, {"latest.h5", "FADB", "fixed array"},
		{"latest.h5", "EAHD", "extensible array"}, {"latest.h5", "EAIB", "extensible array"}, {"latest.h5", "EADB", "extensible array"},
		{"latest.h5", "\x89HDF", "superblock"},
	} {
		b := sample(t, c.file)
		at, spoilt := bytes.Index(b, []byte(c.at)), 0
		if c.file != "earliest.h5" {
			spoilt = 13 // which only the checksum guards
		}
		b[at+spoilt] ^= 1
		wantError(t, errors.Join(exercise(t.Context(), fromBytes(b), 1<<20)...), nil, fmt.Sprintf("the %s at offset %d is damaged", c.want, at))
	}
}

func TestDamagedChunkShapeTakesNoMemory(t *testing.T) {
	b := sample(t, "earliest.h5")
	for _, shape := range []string{"\x06\x00\x00\x00\x07\x00\x00\x00\x02", "\x04\x00\x00\x00\x04\x00\x00\x00\x02"} {
		b[bytes.Index(b, []byte(shape))+3] = 4
	}
	before := allocated()
	wantError(t, errors.Join(exercise(t.Context(), fromBytes(b), 1<<20)...), nil, "84 bytes, not 939524180", "32 bytes, not 536870944")
	path := filepath.Join(scratchFolder(t), "damaged.h5")
	must(t, os.WriteFile(path, b, 0o600))
	first := driver.Box{Start: []int{0, 0}, Count: []int{1, 1}}
	wantError(t, start(t, File(path).Update).Write(t.Context(), "/chunks/free", first, driver.Data{Bytes: []byte{1, 0}}), nil, "32 bytes, not 536870944")
	if n := allocated() - before; n > 64<<20 {
		t.Errorf("it allocated %d MiB", n>>20)
	}
}

func TestZeroedTailIsAnError(t *testing.T) {
	for _, name := range []string{"earliest.h5", "latest.h5"} {
		sound := sample(t, name)
		for from := 0; from < len(sound)*3/4; from += 97 {
			b := slices.Clone(sound)
			clear(b[from:])
			if exercise(t.Context(), fromBytes(b), 1<<20) == nil {
				t.Errorf("%s reads without an error when it is zero from %d", name, from)
			}
		}
	}
}

func TestUncountedLinkDoesNotLeadInACircle(t *testing.T) {
	b := sample(t, "earliest.h5")
	n, err := start(t, fromBytes(b).Open).Node(t.Context(), "/links")
	must(t, err)
	var addr int
	_, err = fmt.Sscan(n.ID, &addr)
	must(t, err)
	b[addr+4] = 1 // its header now counts one link of two
	view, err := viewOf(t.Context(), fromBytes(b))
	if err != nil || !strings.HasPrefix(view["/links/hard/hard"], "same as /links") {
		t.Errorf("the walk ends with %q, %v", view["/links/hard/hard"], err)
	}
}

var sampleNames = []string{"earliest.h5", "shared.h5", "latest.h5", "beyond.h5"}

// fuzzed fails if reading b panics, or does not end.
func fuzzed(t *testing.T, b []byte) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	exercise(ctx, fromBytes(b), 64<<10)
	if ctx.Err() != nil {
		t.Error("reading does not end")
	}
}

func FuzzFile(f *testing.F) {
	for _, name := range sampleNames {
		f.Add(sample(f, name))
	}
	f.Fuzz(fuzzed)
}

// guarded is a stretch of a file with the place of its checksum.
type guarded struct{ from, to, sumAt int }

func (g guarded) sum(b []byte) uint32 {
	part := slices.Clone(b[g.from:g.to])
	if g.sumAt < g.to {
		clear(part[g.sumAt-g.from:][:4])
	}
	return wire.Checksum(part)
}

// guardedIn finds the structures that have a checksum, by trying every length.
func guardedIn(b []byte) (all []guarded) {
	for _, match := range regexp.MustCompile(`HDF\r|OHDR|OCHK|BT[HIL].|FRHP|FH[DI]B|FA[HD].|EA[HIDS].|SMTB`).FindAllIndex(b, -1) {
		from := match[0]
		if b[from] == 'H' {
			from--
		}
		tries := []guarded{{from, from + 512, from + 17}, {from, from + 1024, from + 18}}
		for to := from + 8; to < from+1024; to++ {
			tries = append(tries, guarded{from, to, to})
		}
		if i := slices.IndexFunc(tries, func(g guarded) bool {
			return max(g.to, g.sumAt+4) <= len(b) && g.sum(b) == binary.LittleEndian.Uint32(b[g.sumAt:])
		}); i >= 0 {
			all = append(all, tries[i])
		}
	}
	return all
}

// FuzzStructures changes single bytes of a sample and mends its checksums, which
// would otherwise turn nearly every change away at the door. A change is three
// bytes: a number among the places worth changing, and the new value.
func FuzzStructures(f *testing.F) {
	var files [][]byte
	var guards [][]guarded
	var places [][]int
	for i, name := range sampleNames {
		b := sample(f, name)
		files, guards, places = append(files, b), append(guards, guardedIn(b)), append(places, nil)
		for at := range b {
			if slices.ContainsFunc(b[max(at-8, 0):at+1], func(c byte) bool { return c != 0 }) {
				places[i] = append(places[i], at)
			}
		}
		f.Add(uint8(i), []byte{200, 0, 255, 0, 9, 1})
	}
	f.Fuzz(func(t *testing.T, which uint8, changes []byte) {
		i := int(which) % len(files)
		b := slices.Clone(files[i])
		for ; len(changes) >= 3; changes = changes[3:] {
			b[places[i][int(binary.LittleEndian.Uint16(changes))%len(places[i])]] = changes[2]
		}
		for _, g := range guards[i] {
			binary.LittleEndian.PutUint32(b[g.sumAt:], g.sum(b))
		}
		fuzzed(t, b)
	})
}
