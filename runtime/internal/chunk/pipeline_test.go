package chunk

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func encode(t interface{ Fatal(...any) }, p Pipeline, src []byte) (out []byte) {
	must(t, p.Encode(src, func(encoded []byte) error {
		out = bytes.Clone(encoded)
		return nil
	}))
	return out
}

// recording returns a chunk of 64 channels of int16: noise on a slow sine.
func recording() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var out []byte
	for i := range TargetSize / 2 {
		out = le.AppendUint16(out, uint16(int16(150*math.Sin(float64(i/64)/500)+12*random.NormFloat64())))
	}
	return out
}

func TestPipelinesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 9).Draw(t, "element size")
		codecs := []Codec{Shuffle(size), Zlib{Level: rapid.IntRange(0, 9).Draw(t, "level"), Planes: size}, Fletcher32{}}
		p := Pipeline(rapid.SliceOfN(rapid.SampledFrom(codecs), 0, 4).Draw(t, "codecs"))
		src := rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "bytes")
		stored, got := encode(t, p, src), make([]byte, len(src))
		must(t, p.Decode(got, stored, 0))
		all, err := p.DecodeAll(stored)
		must(t, err)
		if !bytes.Equal(got, src) || !bytes.Equal(all, src) {
			t.Fatalf("got %v and %v", got, all)
		}
		if p.Decode(got[1:], stored, 0) == nil || p.Decode(append(got, 0), stored, 0) == nil {
			t.Fatal("a chunk of the wrong size decodes")
		}
	})
}

func TestShuffleGroupsBytes(t *testing.T) {
	src := recording()[:1003]
	for size := 1; size <= 16; size++ {
		got, n := encode(t, Pipeline{Shuffle(size)}, src), len(src)/size
		for i, b := range src[:n*size] {
			if got[i%size*n+i/size] != b {
				t.Fatalf("size %d: byte %d is misplaced", size, i)
			}
		}
	}
}

func TestSkippedCodecsAreLeftOut(t *testing.T) {
	src, got := recording()[:100], make([]byte, 100)
	must(t, Pipeline{Shuffle(2), Zlib{}, Fletcher32{}}.Decode(got, encode(t, Pipeline{Zlib{Level: 1}}, src), 0b101))
	if !bytes.Equal(got, src) {
		t.Error("the bytes differ")
	}
}

func TestStandardZlibReadsOurs(t *testing.T) {
	for _, src := range [][]byte{nil, encode(t, Pipeline{Shuffle(2)}, recording()), bytes.Repeat([]byte{255}, 300_001)} {
		r, err := zlib.NewReader(bytes.NewReader(encode(t, Pipeline{Zlib{Level: 4, Planes: 2}}, src)))
		must(t, err)
		got, err := io.ReadAll(r)
		if err != nil || !bytes.Equal(got, src) {
			t.Errorf("%d bytes come back as %d: %v", len(src), len(got), err)
		}
	}
}

func TestNoisySamplesShrinkAsUnderZlib(t *testing.T) {
	var reference bytes.Buffer
	w, _ := zlib.NewWriterLevel(&reference, 4)
	_, err := w.Write(encode(t, Pipeline{Shuffle(2)}, recording()))
	must(t, errors.Join(err, w.Close()))
	if n := len(encode(t, Pipeline{Shuffle(2), Zlib{Level: 4, Planes: 2}}, recording())); n > reference.Len()*105/100 {
		t.Errorf("%d bytes, where the standard library needs %d", n, reference.Len())
	}
}

func TestDamageIsNoticed(t *testing.T) {
	src := recording()[:200]
	for _, p := range []Pipeline{{Zlib{Level: 4}}, {Fletcher32{}}} {
		stored, got := encode(t, p, src), make([]byte, len(src))
		for i := range stored {
			changed := bytes.Clone(stored)
			changed[i] ^= 1
			if p.Decode(got, changed, 0) == nil && !bytes.Equal(got, src) || p.Decode(got, stored[:i], 0) == nil {
				t.Errorf("%T misses damage at byte %d", p[0], i)
			}
		}
	}
}

// deflated returns src as the standard library compresses it.
func deflated(t testing.TB, src []byte, level int) []byte {
	var stream bytes.Buffer
	w, _ := flate.NewWriter(&stream, level)
	_, err := w.Write(src)
	must(t, errors.Join(err, w.Close()))
	return stream.Bytes()
}

func TestShortCutTakesOrdinaryStreams(t *testing.T) {
	noise := encode(t, Pipeline{Shuffle(2)}, recording())
	ours, err := Zlib{Level: 4, Planes: 2}.Deflate(nil, noise)
	must(t, err)
	check := func(t rapid.TB, src, stream []byte) {
		got := make([]byte, len(src))
		if written, read, ok := inflate(got, append(stream[:len(stream):len(stream)], "sum."...)); !ok || written != len(src) || read != len(stream) || !bytes.Equal(got, src) {
			t.Fatalf("%t: %d bytes of %d, from %d of %d, or other ones", ok, written, len(src), read, len(stream))
		}
	}
	check(t, noise, ours)
	check(t, noise, deflated(t, noise, 4))
	rapid.Check(t, func(rt *rapid.T) {
		var src []byte
		for _, word := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(rt, "words") {
			src = append(append(src, bytes.Repeat(word, rapid.IntRange(1, 300).Draw(rt, "times"))...), noise[len(src):][:len(word)*9]...)
		}
		check(rt, src, deflated(t, src, rapid.IntRange(flate.HuffmanOnly, flate.BestCompression).Draw(rt, "level")))
	})
}

// FuzzShortCut checks that the standard library agrees with whatever it decodes.
func FuzzShortCut(f *testing.F) {
	noise := encode(f, Pipeline{Shuffle(2)}, recording())
	for _, src := range [][]byte{noise[:2000], noise[len(noise)-2000:], bytes.Repeat(noise[:9], 200), []byte("abcabcabc")} {
		f.Add(deflated(f, src, flate.HuffmanOnly))
		f.Add(deflated(f, src, 6))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		got := make([]byte, 2100)
		if written, read, ok := inflate(got, stream); ok {
			want, err := io.ReadAll(flate.NewReader(bytes.NewReader(append(stream[:read:read], 0, 0, 0, 0))))
			if err != nil || !bytes.Equal(got[:written], want) {
				t.Fatalf("%d bytes, where the library has %d (%v)", written, len(want), err)
			}
		}
	})
}

func BenchmarkShuffleZlib(b *testing.B) {
	p, src := Pipeline{Shuffle(2), Zlib{Level: 4, Planes: 2}}, recording()
	stored := encode(b, p, src)
	b.Run("encode", func(b *testing.B) {
		b.SetBytes(int64(len(src)))
		for b.Loop() {
			must(b, p.Encode(src, func([]byte) error { return nil }))
		}
		b.ReportMetric(float64(len(stored))/float64(len(src)), "ratio")
	})
	b.Run("decode", func(b *testing.B) {
		b.SetBytes(int64(len(src)))
		for b.Loop() {
			must(b, p.Decode(src, stored, 0))
		}
	})
}
