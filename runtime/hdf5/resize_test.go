package hdf5

import (
	"bytes"
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/writer"
)

// TestResizesAgainstAModel grows, shrinks and writes an array along both axes, between
// Flushes of which some fail. What a shrink has dropped must never come back.
func TestResizesAgainstAModel(t *testing.T) {
	const side, fill = 12, 7
	type state struct {
		shape  [2]int
		values [side][side]byte
	}
	for seed := range uint64(times(20, 60, 2000)) {
		ctx, r, disk := t.Context(), rand.New(rand.NewPCG(seed, 14)), newFrailDisk(image{sectors: map[int64]*sector{}})
		f, err := writer.Create(ctx, disk, nil)
		must(t, err)
		storage := driver.Storage{Chunks: []int{5, 4}, MaxShape: []int{side, side}, Fill: []byte{fill}, Checksum: seed%2 == 0}
		must(t, f.Make(ctx, "/a", &driver.Node{Kind: driver.Dataset, Type: byteType, Shape: []int{0, 0}, Storage: storage}))
		must(t, f.Flush(ctx))
		var now, saved state
		for step := range 100 {
			switch action := r.IntN(10); {
			case action < 4:
				old := now.shape
				now.shape[action/3] = r.IntN(side + 1)
				must(t, f.Resize(ctx, "/a", now.shape[:]))
				for i := range side * side {
					if i/side >= old[0] || i%side >= old[1] {
						now.values[i/side][i%side] = fill
					}
				}
			case action < 7 && now.shape[0]*now.shape[1] > 0:
				row, values := r.IntN(now.shape[0]), bytes.Repeat([]byte{byte(10 + step)}, now.shape[1])
				must(t, f.Write(ctx, "/a", driver.Box{Start: []int{row, 0}, Count: []int{1, len(values)}}, driver.Data{Bytes: values}))
				copy(now.values[row][:], values)
			case action < 9:
				writes := r.IntN(12)
				disk.beforeWrite = func() error {
					writes--
					if writes == -1 {
						return syscall.ENOSPC
					}
					return nil
				}
				if f.Flush(ctx) == nil {
					saved = now
				}
				disk.beforeWrite = nil
			default:
				must(t, f.Close())
				f, err = writer.Update(ctx, disk, nil)
				must(t, err)
				now = saved
			}
			if r.IntN(3) > 0 { // since reading fills the cache
				continue
			}
			var want []byte
			for _, row := range now.values[:now.shape[0]] {
				want = append(want, row[:now.shape[1]]...)
			}
			if _, got, err := readAll(ctx, f, "/a"); err != nil || !bytes.Equal(got.Bytes, want) {
				t.Fatalf("seed %d, step %d: shape %v holds %v, want %v: %v", seed, step, now.shape, got.Bytes, want, err)
			}
		}
	}
}
