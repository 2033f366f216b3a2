package codec

import (
	"bytes"
	"compress/zlib"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func encode(t interface{ Fatal(...any) }, p chunk.Pipeline, src []byte) (out []byte) {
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
	for i := range chunk.TargetSize / 2 {
		out = le.AppendUint16(out, uint16(int16(150*math.Sin(float64(i/64)/500)+12*random.NormFloat64())))
	}
	return out
}

func TestPipelinesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 9).Draw(t, "element size")
		codecs := []chunk.Codec{Shuffle(size), Zlib{Level: rapid.IntRange(0, 9).Draw(t, "level"), Planes: size}, Fletcher32{}}
		p := chunk.Pipeline(rapid.SliceOfN(rapid.SampledFrom(codecs), 0, 4).Draw(t, "codecs"))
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
		got, n := encode(t, chunk.Pipeline{Shuffle(size)}, src), len(src)/size
		for i, b := range src[:n*size] {
			if got[i%size*n+i/size] != b {
				t.Fatalf("size %d: byte %d is misplaced", size, i)
			}
		}
	}
}

func TestSkippedCodecsAreLeftOut(t *testing.T) {
	src, got := recording()[:100], make([]byte, 100)
	must(t, chunk.Pipeline{Shuffle(2), Zlib{}, Fletcher32{}}.Decode(got, encode(t, chunk.Pipeline{Zlib{Level: 1}}, src), 0b101))
	if !bytes.Equal(got, src) {
		t.Error("the bytes differ")
	}
}

func TestStandardZlibReadsOurs(t *testing.T) {
	for _, src := range [][]byte{nil, encode(t, chunk.Pipeline{Shuffle(2)}, recording()), bytes.Repeat([]byte{255}, 300_001)} {
		r, err := zlib.NewReader(bytes.NewReader(encode(t, chunk.Pipeline{Zlib{Level: 4, Planes: 2}}, src)))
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
	_, err := w.Write(encode(t, chunk.Pipeline{Shuffle(2)}, recording()))
	must(t, errors.Join(err, w.Close()))
	if n := len(encode(t, chunk.Pipeline{Shuffle(2), Zlib{Level: 4, Planes: 2}}, recording())); n > reference.Len()*105/100 {
		t.Errorf("%d bytes, where the standard library needs %d", n, reference.Len())
	}
}

func TestDamageIsNoticed(t *testing.T) {
	src := recording()[:200]
	for _, p := range []chunk.Pipeline{{Zlib{Level: 4}}, {Fletcher32{}}} {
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

func BenchmarkShuffleZlib(b *testing.B) {
	p, src := chunk.Pipeline{Shuffle(2), Zlib{Level: 4, Planes: 2}}, recording()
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
