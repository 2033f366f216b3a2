package hdmf_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

func counting32(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}

// stored returns a as it reads back from a new file.
func stored(t testing.TB, at hdmf.Location, a hdmf.AnyArray) hdmf.AnyArray {
	t.Helper()
	root := new(kit.Root)
	hdmf.SetMember(root, "array", a)
	_, root = opened(t, written(t, at, root))
	return must(hdmf.Member(ctx, root, "array"))
}

func TestSliceMatchesIndexing(t *testing.T) {
	// The first three rows are in a file, and the last two in memory.
	all := counting32(5 * 4 * 3)
	a, root := hdmf.NewArray(all[:36], 3, 4, 3), new(kit.Root)
	hdmf.SetMember(root, "array", a)
	defer must(hdmf.Create(ctx, memory.New(), root)).Close()
	check(t, a.Append(ctx, all[36:]...))
	rapid.Check(t, func(t *rapid.T) {
		var from, to [3]int
		var ranges []hdmf.Range
		shape := []int{}
		for dim, length := range []int{5, 4, 3} {
			from[dim] = rapid.IntRange(0, length-1).Draw(t, "from")
			if to[dim] = rapid.IntRange(from[dim], length+1).Draw(t, "to"); to[dim] > length {
				to[dim], ranges = from[dim]+1, append(ranges, hdmf.At(from[dim]))
			} else {
				shape, ranges = append(shape, to[dim]-from[dim]), append(ranges, hdmf.Span(from[dim], to[dim]))
			}
		}
		want := slices.DeleteFunc(slices.Clone(all), func(v int32) bool {
			i, j, k := int(v/12), int(v/3%4), int(v%3)
			return i < from[0] || i >= to[0] || j < from[1] || j >= to[1] || k < from[2] || k >= to[2]
		})
		part := a.Slice(hdmf.From(0)).Slice(ranges...)
		if got := must(part.Read(ctx)); !slices.Equal(got, want) || !slices.Equal(part.Shape(), shape) {
			t.Fatalf("got %v of shape %v, want %v of shape %v", got, part.Shape(), want, shape)
		}
	})
}

func TestNoValueChangesSilently(t *testing.T) {
	wide := stored(t, memory.New(), hdmf.Of(0.5, 0.1))
	_, err := hdmf.View[float32](wide).Read(ctx)
	failsWith(t, err, "hdmf.View[float64]")
	if !errors.Is(err, hdmf.ErrLossy) {
		t.Errorf("%v is not ErrLossy", err)
	}
	same(t, must(hdmf.View[float32](wide).Slice(hdmf.At(0)).Read(ctx)), []float32{0.5})
	same(t, must(hdmf.View[float32](wide).Rounded().Slice().Read(ctx)), []float32{0.5, 0.1})

	narrow := hdmf.Growable[int8]()
	if err := hdmf.View[int](narrow).Append(ctx, 1, 300); !errors.Is(err, hdmf.ErrLossy) || narrow.Len() != 0 {
		t.Errorf("got %v and %d rows", err, narrow.Len())
	}
	violates(t, hdmf.Write(ctx, memory.New(), rootOf("v", &kit.Values{Word: "w", Swapped: hdmf.View[float32](hdmf.Of(0.1))})), "/things/v/swapped write-value")

	f, _ := opened(t, written(t, memory.New(), rootOf("v", &kit.Values{Counts: hdmf.View[int32](hdmf.Of(1 << 40))})))
	same(t, must(hdmf.View[int64](get[*kit.Values](t, f, "/things/v").Counts).Read(ctx)), []int64{1 << 40})
}

func TestMistakesSurfaceAsErrors(t *testing.T) {
	read := func(a *hdmf.Array[int]) error { _, err := a.Read(ctx); return err }
	write := func(a *hdmf.Array[int]) error {
		return hdmf.Write(ctx, memory.New(), &kit.Root{Main: &kit.Series{Data: a}})
	}
	for want, err := range map[string]error{
		"is absent":                 read(nil),
		"has 6 elements, but 1":     read(hdmf.NewArray([]int{1}, 2, 3)),
		"negative":                  read(hdmf.Growable[int](-1)),
		"too many for the shape":    read(hdmf.Of(1).Slice(hdmf.At(0), hdmf.At(0))),
		"[0:2] is outside":          read(hdmf.Of(1).Slice(hdmf.Span(0, 2))),
		"cannot be read as int":     read(hdmf.View[int](hdmf.Of("a"))),
		"limit of 16 GiB":           read(hdmf.Zeros[int](1<<20, 1<<20)),
		"from 1 to 9":               write(hdmf.Of(1).With(hdmf.Gzip(10))),
		"do not suit the shape":     write(hdmf.Of(1).With(hdmf.Chunks(1, 1))),
		"not whole rows":            hdmf.Growable[int](2).Append(ctx, 1),
		"scalar cannot be appended": hdmf.Scalar(1).Append(ctx, 1),
		"the slice has 3":           hdmf.Of(1).ReadInto(ctx, make([]int, 3)),
		"cannot be an element":      hdmf.Growable[chan int]().Append(ctx, nil),
		"open only for reading":     hdmf.View[int](stored(t, memory.New(), hdmf.Of(1))).Write(ctx, []int{2}),
	} {
		failsWith(t, err, want)
	}
}

func TestStreamsAndBlocks(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		for _, rows := range []int{0, 5, 1<<20 + 7} {
			want := counting32(rows * 3)
			blocks := func(yield func([]int32, error) bool) {
				for block := range slices.Chunk(want, 3*70001) {
					if !yield(block, nil) {
						return
					}
				}
			}
			a, got := stored(t, place(), hdmf.FromSeq(blocks, 3).With(hdmf.Uncompressed())), []int32{}
			for block, err := range hdmf.View[int32](a).Blocks(ctx) {
				check(t, err)
				same(t, []int{block.Start * 3, block.Shape[0] * 3}, []int{len(got), len(block.Values)})
				got = append(got, block.Values...)
			}
			if !slices.Equal(got, want) || a.Size() != int64(rows*12) {
				t.Errorf("%d rows differ", rows)
			}
		}
	})
}

func TestLengthOfAStreamIsChecked(t *testing.T) {
	rows := hdmf.FromSeq(func(yield func([]int16, error) bool) { yield([]int16{1, 2, 3}, nil) }, 3)
	violates(t, hdmf.Write(ctx, memory.New(), &kit.Root{Main: &kit.Voltage{Series: kit.Series{Data: rows}}}), "/main/data shape")
}

func TestStorageIsChosenAndKept(t *testing.T) {
	first, second := hdf5.File(t.TempDir()+"/a.h5"), hdf5.File(t.TempDir()+"/b.h5")
	a := hdmf.NewArray(counting32(600), 200, 3).With(hdmf.Chunks(50, 9), hdmf.Gzip(3), hdmf.Shuffle(), hdmf.Checksum(), hdmf.StoredAs(">i2"))
	again := stored(t, second, stored(t, first, a))
	for _, at := range []hdmf.Location{first, second} {
		s := node(t, at, "/array").Storage
		same(t, []any{s.Chunks, s.Compression, s.Level, s.Shuffle, s.Checksum}, []any{[]int{50, 3}, driver.Gzip, 3, true, true})
	}
	got := make([]int32, 600)
	check(t, hdmf.View[int32](again).ReadInto(ctx, got))
	same(t, []any{got, fmt.Sprint(again), again.Size()}, []any{counting32(600), "big-endian int16[200 3]", int64(1200)})
	third := hdf5.File(t.TempDir() + "/c.h5")
	stored(t, third, hdmf.Of(1).With(hdmf.Zstd(3)))
	same(t, node(t, third, "/array").Storage.Compression, driver.Zstd)
}

func TestElementTypes(t *testing.T) {
	type point struct {
		X    float32  `hdmf:"x"`
		Pair [2]int16 `hdmf:"pair"`
		Name string   `hdmf:"name"`
	}
	testschema.EachBackend(t, func(t *testing.T, place place) {
		roundTrip(t, place, true, false)
		roundTrip(t, place, "", "é")
		roundTrip(t, place, dtype.NewFloat16(1.5))
		roundTrip(t, place, complex64(1+2i))
		roundTrip(t, place, [3]byte{1, 0, 2})
		roundTrip(t, place, point{1, [2]int16{2, 3}, "a"}, point{})
		when := stored(t, place(), hdmf.Of[dtype.Datetime64](5).With(hdmf.StoredAs("<M8[ms]")))
		same(t, []any{when.DType().Unit, must(when.(*hdmf.Array[dtype.Datetime64]).Read(ctx))}, []any{"ms", []dtype.Datetime64{5}})
	})
	same(t, must(hdmf.View[any](hdmf.Of(point{1, [2]int16{2, 3}, "a"})).Read(ctx)),
		[]any{map[string]any{"x": float32(1), "pair": []any{int16(2), int16(3)}, "name": "a"}})
}

func roundTrip[T any](t *testing.T, place place, values ...T) {
	t.Helper()
	same(t, must(hdmf.View[T](stored(t, place(), hdmf.Of(values...))).Read(ctx)), values)
}

func TestZerosAreFilledInPlace(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		at, a := place(), hdmf.Zeros[float64](3, 2)
		f := must(hdmf.Create(ctx, at, &kit.Root{Main: &kit.Series{Data: a, DataUnit: "m"}}))
		check(t, errors.Join(a.Slice(hdmf.From(1), hdmf.At(1)).Write(ctx, []float64{5, 6}), f.Close()))
		_, root := opened(t, at)
		same(t, floats(root.Main.AsSeries().Data), []float64{0, 0, 0, 5, 0, 6})
	})
}

func TestSeveralWritersFillOneZarrArray(t *testing.T) {
	dir := t.TempDir() + "/a.zarr"
	written(t, zarr.Dir(dir), &kit.Root{Main: &kit.Series{Data: hdmf.Zeros[float64](4).With(hdmf.Chunks(2)), DataUnit: "m"}})
	first, a := updated(t, zarr.Dir(dir))
	second, b := updated(t, zarr.Dir(dir))
	check(t, hdmf.View[float64](a.Main.AsSeries().Data).Slice(hdmf.Span(0, 2)).Write(ctx, []float64{1, 2}))
	check(t, hdmf.View[float64](b.Main.AsSeries().Data).Slice(hdmf.From(2)).Write(ctx, []float64{3, 4}))
	check(t, errors.Join(second.Close(), first.Close()))
	_, root := opened(t, zarr.Dir(dir))
	same(t, floats(root.Main.AsSeries().Data), []float64{1, 2, 3, 4})
}
