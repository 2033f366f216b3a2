package dtype_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// pack returns values in little-endian order.
func pack[T any](values ...T) []byte {
	b, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return b
}

func convert(to, from string, src []byte, round bool) ([]byte, error) {
	toType, fromType := mustParse(to), mustParse(from)
	dst := make([]byte, len(src)/fromType.Size*toType.Size)
	return dst, dtype.Convert(dst, toType, src, fromType, round)
}

// exact is the model that Convert is held to: the value of one real element,
// nil for NaN.
func exact(element []byte, t dtype.Type) *big.Float {
	b := slices.Clone(element)
	if !t.BigEndian {
		slices.Reverse(b)
	}
	bits := new(big.Int).SetBytes(b).Uint64()
	var f float64
	switch unused := 64 - 8*t.Size; {
	case t.Kind == dtype.Uint:
		return new(big.Float).SetUint64(bits)
	case t.Kind == dtype.Int:
		return new(big.Float).SetInt64(int64(bits) << unused >> unused)
	case t.Size == 2:
		f = float64(dtype.Float16(bits).Float32())
	case t.Size == 4:
		f = float64(math.Float32frombits(uint32(bits)))
	default:
		f = math.Float64frombits(bits)
	}
	if math.IsNaN(f) {
		return nil
	}
	return big.NewFloat(f)
}

// nearest returns the value of type t closest to v, and false if v is out of range.
func nearest(v *big.Float, t dtype.Type) (*big.Float, bool) {
	if v == nil || v.IsInf() {
		return v, t.Kind == dtype.Float
	}
	f, _ := v.Float64()
	if t.Kind == dtype.Float {
		switch f32, _ := v.Float32(); t.Size {
		case 2:
			f = float64(dtype.NewFloat16(f).Float32())
		case 4:
			f = float64(f32)
		}
		return big.NewFloat(f), !math.IsInf(f, 0)
	}
	if !v.IsInt() {
		v = big.NewFloat(math.RoundToEven(f))
	}
	least, beyond := 0.0, math.Ldexp(1, 8*t.Size)
	if t.Kind == dtype.Int {
		least, beyond = -beyond/2, beyond/2
	}
	return v, v.Cmp(big.NewFloat(least)) >= 0 && v.Cmp(big.NewFloat(beyond)) < 0
}

func same(a, b *big.Float) bool { return a == nil && b == nil || a != nil && b != nil && a.Cmp(b) == 0 }

// edges returns elements of t around every power of two, and its special values.
func edges(t dtype.Type) [][]byte {
	var all [][]byte
	add := func(bits uint64) {
		b := pack(bits)[:t.Size]
		if t.BigEndian {
			slices.Reverse(b)
		}
		all = append(all, b)
	}
	if t.Kind != dtype.Float {
		for i := range 8 * t.Size {
			for _, n := range []uint64{1<<i - 1, 1 << i, 1<<i + 1} {
				add(n)
				add(-n)
			}
		}
		return all
	}
	for _, f := range []float64{0, 0.1, 0.5, 1.5, 2.5, 127.5, 255.5, 0x1p7, 0x1p8, 0x1p15, 65504, 65520, 0x1p16,
		0x1p31, 0x1p32, 0x1p63, 0x1p64, 0x1p-24, 0x1p-149, math.MaxFloat32, math.Inf(1)} {
		bits := map[int]uint64{2: uint64(dtype.NewFloat16(f)), 4: uint64(math.Float32bits(float32(f))), 8: math.Float64bits(f)}[t.Size]
		for _, b := range []uint64{bits - 1, bits, bits + 1} {
			add(b)
			add(b ^ 1<<(8*t.Size-1))
		}
	}
	return all
}

func TestConvertKeepsTheValueOrFails(t *testing.T) {
	reals := strings.Fields("|i1 <i2 >i4 <i4 <i8 |u1 >u2 <u4 <u8 >u8 <f2 >f2 <f4 >f4 <f8 >f8")
	for _, from := range reals {
		for _, to := range reals {
			for _, src := range edges(mustParse(from)) {
				v := exact(src, mustParse(from))
				want, inRange := nearest(v, mustParse(to))
				for round, fits := range map[bool]bool{true: inRange, false: inRange && same(want, v)} {
					dst, err := convert(to, from, src, round)
					if got := exact(dst, mustParse(to)); fits && (err != nil || !same(got, want)) || !fits && !errors.Is(err, dtype.ErrLossy) {
						t.Fatalf("%s %v to %s, rounding %v: got %v, %v; want %v, fits %v", from, v, to, round, got, err, want, fits)
					}
				}
			}
		}
	}
}

// Long, misaligned and overlapping runs must give what single elements give.
func TestConvertOfManyIsConvertOfEach(t *testing.T) {
	numbers := rapid.StringMatching(`[<>]([iu][1248]|f[248]|c8|c16)`)
	rapid.Check(t, func(t *rapid.T) {
		from, to := numbers.Draw(t, "from"), numbers.Draw(t, "to")
		fromType, toType := mustParse(from), mustParse(to)
		n := rapid.SampledFrom([]int{1, 3, 9, 2048, 2049, 5000}).Draw(t, "n")
		small := make([]byte, n)
		for i := range small {
			small[i] = byte(i % 101)
		}
		want, _ := convert(to, "|u1", small, false)
		values, _ := convert(from, "|u1", small, false)
		at, odd := rapid.IntRange(0, n-1).Draw(t, "at"), rapid.SliceOfN(rapid.Byte(), fromType.Size, fromType.Size).Draw(t, "odd")
		copy(values[at*fromType.Size:], odd)
		one, wantErr := convert(to, from, odd, false)
		copy(want[at*toType.Size:], one)

		shift := rapid.IntRange(0, 7)
		src := append(make([]byte, shift.Draw(t, "source shift")), values...)
		src = src[len(src)-len(values):]
		dst := make([]byte, len(want)+7)[shift.Draw(t, "target shift"):][:len(want)]
		if len(src) == len(dst) && rapid.Bool().Draw(t, "in place") {
			dst = src
		}
		var loss *dtype.LossError
		switch err := dtype.Convert(dst, toType, src, fromType, false); {
		case wantErr == nil && (err != nil || !bytes.Equal(dst, want)):
			t.Fatalf("the elements differ; error %v", err)
		case wantErr != nil && (!errors.As(err, &loss) || loss.Index != at):
			t.Fatalf("got %v, want a loss at %d", err, at)
		}
	})
}

func TestByteOrderKeepsEveryBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.StringMatching(`[iuf][248]|c8|c16|[Mm]8\[s\]`).Draw(t, "type")
		typ := mustParse("<" + body)
		size := typ.Size * rapid.IntRange(0, 9).Draw(t, "n")
		src, word := rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "bytes"), typ.Size
		if typ.Kind == dtype.Complex {
			word /= 2
		}
		want := slices.Clone(src)
		for part := range slices.Chunk(want, word) {
			slices.Reverse(part)
		}
		if got, err := convert(">"+body, "<"+body, src, false); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %x, %v; want %x", got, err, want)
		}
	})
}

func TestConvertOtherKinds(t *testing.T) {
	const nat = int64(dtype.NaT)
	for _, c := range []struct {
		from, to  string
		src, want []byte
		err       error
	}{
		{"|b1", "<i2", []byte{1, 0}, pack[int16](1, 0), nil},
		{"<i4", "|b1", pack[int32](0, 1), []byte{0, 1}, nil},
		{"|i1", "|b1", pack[int8](-1), nil, dtype.ErrLossy},
		{"|b1", "|b1", []byte{2}, nil, dtype.ErrLossy},
		{"|b1", "<f4", []byte{1}, nil, errors.ErrUnsupported},
		{"|V1", "<u2", []byte{255}, pack[uint16](255), nil},
		{"|V2", "<u2", []byte{1, 2}, nil, errors.ErrUnsupported},
		{"|S2", "|S2", []byte("ab"), nil, errors.ErrUnsupported},
		{"<c8", "<c16", pack[complex64](1 - 2i), pack(1 - 2i), nil},
		{"<c16", "<c8", pack(1 + 0.1i), nil, dtype.ErrLossy},
		{"<c16", "|i1", pack(-3 + 0i), pack[int8](-3), nil},
		{"<c16", "<f8", pack(1i), nil, dtype.ErrLossy},
		{"<M8[s]", "<M8[ms]", pack(-2, nat), pack(-2000, nat), nil},
		{"<m8[ms]", "<m8[s]", pack(-2000, nat), pack(-2, nat), nil},
		{"<m8[ms]", "<m8[s]", pack[int64](1500), nil, dtype.ErrLossy},
		{"<m8[3s]", "<m8[2s]", pack[int64](4), pack[int64](6), nil},
		{"<M8[s]", "<M8[ns]", pack[int64](1e10), nil, dtype.ErrLossy},
		{"<m8[2s]", "<m8[s]", pack(nat / 2), nil, dtype.ErrLossy}, // it would become NaT
		{"<m8[W]", "<m8[as]", pack[int64](0), pack[int64](0), nil},
		{"<m8[Y]", "<m8[M]", pack[int64](2), pack[int64](24), nil},
		{"<m8[M]", "<m8[D]", pack[int64](1), nil, dtype.ErrLossy},
		{"<M8[s]", "<i4", pack[int64](7), pack[int32](7), nil},
		{"<M8[s]", "<m8[s]", pack[int64](7), nil, errors.ErrUnsupported},
	} {
		if got, err := convert(c.to, c.from, c.src, false); !errors.Is(err, c.err) || err == nil && !bytes.Equal(got, c.want) {
			t.Errorf("%s %v to %s: got %v, %v; want %v, %v", c.from, c.src, c.to, got, err, c.want, c.err)
		}
	}
	if err := dtype.Convert(make([]byte, 3), mustParse("<i2"), []byte{1}, mustParse("|u1"), false); err == nil {
		t.Error("a target of the wrong size is taken")
	}
}

func TestEveryFloat16SurvivesWideningAndPrinting(t *testing.T) {
	for bits := range 1 << 16 {
		h := dtype.Float16(bits)
		f := float64(h.Float32())
		if math.IsNaN(f) {
			h |= 0x0200 // widening makes a NaN quiet
		}
		if got := dtype.NewFloat16(f); got != h {
			t.Fatalf("%#x comes back as %#x", bits, uint16(got))
		}
	}
	for f, want := range map[float64]string{0.1: "0.1", -2: "-2", 65504: "65500", 1e9: "+Inf", 6e-8: "6e-08"} {
		if got := dtype.NewFloat16(f).String(); got != want {
			t.Errorf("%v prints as %s, want %s", f, got, want)
		}
	}
}

func TestTimesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.StringMatching(`(25)?(Y|M|W|D|h|m|s|ms|us|ns)`).Draw(t, "unit")
		n := rapid.Int64Range(-500, 500).Draw(t, "n")
		moment, err := dtype.Datetime64(n).Time(unit)
		if back, backErr := dtype.NewDatetime64(moment, unit); err != nil || backErr != nil || int64(back) != n {
			t.Fatalf("%v comes back as %d: %v, %v", moment, back, err, backErr)
		}
		span, err := dtype.Timedelta64(n).Duration(unit)
		if strings.ContainsAny(unit, "YM") {
			if !errors.Is(err, dtype.ErrLossy) {
				t.Fatalf("months have the length %v, %v", span, err)
			}
		} else if back, backErr := dtype.NewTimedelta64(span, unit); err != nil || backErr != nil || int64(back) != n {
			t.Fatalf("%v comes back as %d: %v, %v", span, back, err, backErr)
		}
	})
}

func TestTimesThatDoNotFit(t *testing.T) {
	failure := func(_ any, err error) error { return err }
	for i, err := range []error{
		failure(dtype.NewDatetime64(time.Unix(1, 5), "s")),
		failure(dtype.NewDatetime64(time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC), "ns")),
		failure(dtype.NewTimedelta64(time.Hour, "D")),
		failure(dtype.Datetime64(1).Time("ps")),
		failure(dtype.Datetime64(math.MaxInt64).Time("Y")),
		failure(dtype.Timedelta64(1e6).Duration("D")),
	} {
		if !errors.Is(err, dtype.ErrLossy) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
	if _, err := dtype.Datetime64(dtype.NaT).Time("s"); err == nil {
		t.Error("NaT became a time")
	}
}

func BenchmarkConvert(b *testing.B) {
	for _, pair := range []string{"<i2 <f8", "<f8 <f4", ">i2 <i2", ">f4 <f8", "<f2 <f4", "<M8[s] <M8[ns]"} {
		b.Run(pair, func(b *testing.B) {
			const n = 1 << 16
			from, to := mustParse(strings.Fields(pair)[0]), mustParse(strings.Fields(pair)[1])
			src, _ := convert(from.Typestr(), "|u1", bytes.Repeat([]byte{1, 20, 50, 100}, n/4), false)
			dst := make([]byte, n*to.Size)
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				if err := dtype.Convert(dst, to, src, from, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		mustParse("<f8")
	}
}
