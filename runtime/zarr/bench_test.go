package zarr_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// recording returns 64 MiB in 64 channels of int16: noise on a slow sine.
func recording() (driver.Node, driver.Data) {
	n := driver.Node{Type: int16Type, Shape: []int{1 << 19, 64}}
	random := rand.New(rand.NewPCG(1, 2))
	b := make([]byte, 0, 64<<20)
	for row := range n.Shape[0] {
		level := 150 * math.Sin(float64(row)/500)
		for range n.Shape[1] {
			b = binary.LittleEndian.AppendUint16(b, uint16(int16(level+12*random.NormFloat64())))
		}
	}
	return n, driver.Data{Bytes: b}
}

func BenchmarkRecording(b *testing.B) {
	n, data := recording()
	place := zarr.Dir(tempStore(b))
	write := func(b *testing.B) {
		f := start(b, place.Create)
		put(b, f, "/data", n, data)
		size, err := f.(driver.Sizer).StoredSize(b.Context(), "/data")
		must(b, err)
		b.ReportMetric(float64(size)/float64(len(data.Bytes)), "ratio")
		finish(b, f)
	}
	write(b)
	b.Run("write", func(b *testing.B) {
		b.SetBytes(int64(len(data.Bytes)))
		for b.Loop() {
			write(b)
		}
	})
	b.Run("read", func(b *testing.B) {
		b.SetBytes(int64(len(data.Bytes)))
		f := start(b, place.Open)
		for b.Loop() {
			must(b, f.Read(b.Context(), "/data", driver.Whole(n.Shape), data))
		}
	})
}

func BenchmarkAppendRow(b *testing.B) {
	ctx, f, row := b.Context(), start(b, zarr.Dir(tempStore(b)).Create), ramp(0, 64)
	storage := driver.Storage{MaxShape: []int{driver.Unlimited, 64}}
	must(b, f.Make(ctx, "/data", &driver.Node{Kind: driver.Dataset, Type: int16Type, Shape: []int{0, 64}, Storage: storage}))
	for rows := 0; b.Loop(); rows++ {
		must(b, f.Resize(ctx, "/data", []int{rows + 1, 64}))
		must(b, f.Write(ctx, "/data", driver.Box{Start: []int{rows, 0}, Count: []int{1, 64}}, row))
	}
}

func Benchmark2000Series(b *testing.B) {
	place := zarr.Dir(tempStore(b))
	writeSeries(b, place, 2000)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			writeSeries(b, zarr.Dir(tempStore(b)), 2000)
		}
	})
	b.Run("read one", func(b *testing.B) {
		for b.Loop() {
			f := start(b, place.Open)
			readAll(b, f, "/acquisition/series1234/data")
			must(b, f.Close())
		}
	})
}

func BenchmarkFlushBeside2000Series(b *testing.B) {
	ctx, place := b.Context(), scratchDir(tempStore(b))
	writeSeries(b, place, 2000)
	f := start(b, place.Update)
	put(b, f, "/log", driver.Node{Type: int16Type, Shape: []int{0}, Storage: driver.Storage{Chunks: []int{1024}, MaxShape: []int{driver.Unlimited}}}, driver.Data{})
	must(b, f.Flush(ctx))
	for rows := 0; b.Loop(); rows++ {
		must(b, f.Resize(ctx, "/log", []int{rows + 1}))
		must(b, f.Write(ctx, "/log", driver.Box{Start: []int{rows}, Count: []int{1}}, ramp(rows, rows+1)))
		must(b, f.Flush(ctx))
	}
}
