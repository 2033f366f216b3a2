//go:build unix

package hdf5

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// reportCPU adds processor time, which a busy machine disturbs less.
func reportCPU(b *testing.B) (stop func()) {
	used := func() float64 {
		var u syscall.Rusage
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
		return float64(u.Utime.Nano()+u.Stime.Nano()) / 1e6
	}
	before := used()
	b.ReportAllocs()
	return func() { b.ReportMetric((used()-before)/float64(b.N), "cpu-ms/op") }
}

// writeSeries writes n objects laid out as NWB's TimeSeries, with 11 attributes.
func writeSeries(t testing.TB, loc driver.Location, n int) {
	ctx, double := t.Context(), dtype.Type{Kind: dtype.Float, Size: 8}
	text := func(name string) driver.Attr { return stringAttr(name, textType, "the "+name) }
	number := func(name string) driver.Attr {
		return driver.Attr{Name: name, Type: double, Data: driver.NewData(double, 1)}
	}
	series := &driver.Node{Kind: driver.Group, Attrs: []driver.Attr{
		text("namespace"), text("neurodata_type"), text("object_id"), text("description"), text("comments"),
	}}
	data := &driver.Node{Kind: driver.Dataset, Type: dtype.Type{Kind: dtype.Float, Size: 4}, Shape: []int{100}, Attrs: []driver.Attr{
		text("unit"), number("conversion"), number("offset"), number("resolution"),
	}}
	starting := &driver.Node{Kind: driver.Dataset, Type: double, Attrs: []driver.Attr{text("unit"), number("rate")}}
	values := driver.Data{Bytes: samples(400)}
	f := start(t, loc.Create)
	must(t, f.Make(ctx, "/acquisition", group))
	for i := range n {
		p := fmt.Sprint("/acquisition/series", i)
		if err := errors.Join(
			f.Make(ctx, p, series),
			f.Make(ctx, p+"/data", data), f.Write(ctx, p+"/data", span(0, 100), values),
			f.Make(ctx, p+"/starting_time", starting), f.Write(ctx, p+"/starting_time", driver.Box{}, values.Slice(double, 0, 1)),
		); err != nil {
			t.Fatal(err)
		}
	}
	finish(t, f)
}

func BenchmarkSeries(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			loc := File(filepath.Join(b.TempDir(), "series.h5"))
			writeSeries(b, loc, n)
			b.Run("write", func(b *testing.B) {
				defer reportCPU(b)()
				for b.Loop() {
					writeSeries(b, loc, n)
				}
			})
			for name, dir := range map[string]string{"read": "/", "one": "/acquisition/series1234"} {
				b.Run(name, func(b *testing.B) {
					defer reportCPU(b)()
					for b.Loop() {
						f := start(b, loc.Open)
						visit(b, f, dir, func(string, *driver.Node) bool { return true })
						must(b, f.Close())
					}
				})
			}
		})
	}
}

// samples returns size bytes of int16: noise on a slow sine.
func samples(size int) []byte {
	random, b := rand.New(rand.NewPCG(1, 2)), make([]byte, size)
	for i := range min(size, 4<<20) / 2 {
		binary.LittleEndian.PutUint16(b[2*i:], uint16(int16(150*math.Sin(float64(i)/6400)+12*random.NormFloat64())))
	}
	for at := 4 << 20; at < size; {
		at += copy(b[at:], b[:at])
	}
	return b
}

func BenchmarkBulk(b *testing.B) {
	const channels, size = 64, 256 << 20
	shape, data := []int{size / 2 / channels, channels}, driver.Data{Bytes: samples(size)}
	for name, storage := range map[string]driver.Storage{
		"contiguous": {},
		"chunked":    {Chunks: []int{8192, channels}},
		"gzip":       {Chunks: []int{8192, channels}, Shuffle: true, Compression: driver.Gzip},
	} {
		path := filepath.Join(b.TempDir(), "bulk.h5")
		write := func() {
			f := start(b, File(path).Create)
			n := &driver.Node{Kind: driver.Dataset, Type: dtype.Type{Kind: dtype.Int, Size: 2}, Shape: shape, Storage: storage}
			must(b, f.Make(b.Context(), "/data", n))
			must(b, f.Write(b.Context(), "/data", driver.Whole(shape), data))
			finish(b, f)
		}
		b.Run(name+"/write", func(b *testing.B) {
			b.SetBytes(size)
			defer reportCPU(b)()
			for b.Loop() {
				write()
				must(b, os.Remove(path))
			}
		})
		b.Run(name+"/read", func(b *testing.B) {
			write()
			b.SetBytes(size)
			defer reportCPU(b)()
			for b.Loop() {
				f := start(b, File(path).Open)
				must(b, f.Read(b.Context(), "/data", driver.Whole(shape), data))
				must(b, f.Close())
			}
		})
	}
}

// BenchmarkAppend adds 256 bytes at a time to a compressed dataset.
func BenchmarkAppend(b *testing.B) {
	for name, flushEvery := range map[string]int{"unflushed": math.MaxInt, "flushed": 1} {
		b.Run(name, func(b *testing.B) {
			ctx, f, data := b.Context(), start(b, File(filepath.Join(b.TempDir(), "append.h5")).Create), samples(1<<20)
			storage := driver.Storage{Chunks: []int{64 << 10}, MaxShape: []int{driver.Unlimited}, Compression: driver.Gzip}
			must(b, putBytes(ctx, f, "/data", nil, storage))
			defer reportCPU(b)()
			for i := 0; b.Loop(); i++ {
				must(b, f.Resize(ctx, "/data", []int{256 * (i + 1)}))
				must(b, f.Write(ctx, "/data", span(256*i, 256), driver.Data{Bytes: data[256*i%len(data):][:256]}))
				if (i+1)%flushEvery == 0 {
					must(b, f.Flush(ctx))
				}
			}
		})
	}
}
