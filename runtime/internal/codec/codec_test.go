package codec

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// fromBlosc returns chunks that c-blosc made of the int16 i/9 for i below 1024.
func fromBlosc(t testing.TB) (chunks [][]byte) {
	names, _ := filepath.Glob("testdata/*.blosc")
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		chunks = append(chunks, data)
	}
	if len(chunks) != 4 {
		t.Fatalf("%d chunks in testdata", len(chunks))
	}
	return chunks
}

func TestChunksOfCBlosc(t *testing.T) {
	var want []byte
	for i := range 1024 {
		want = le.AppendUint16(want, uint16(i/9))
	}
	for i, stored := range fromBlosc(t) {
		if got, err := (Blosc{}).Decode(nil, stored, len(want)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("chunk %d differs (%v)", i, err)
		}
	}
}

func TestCodecsRoundTripWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		level := rapid.IntRange(0, 9).Draw(t, "level")
		blosc := Blosc{
			Compressor: rapid.SampledFrom([]string{"zstd", "zlib", "lz4"}).Draw(t, "compressor"), Level: level,
			Shuffle: rapid.Bool().Draw(t, "shuffle"), ItemSize: rapid.IntRange(0, 300).Draw(t, "item size"),
		}
		c := rapid.SampledFrom([]chunk.Codec{
			blosc, Zstd{level}, Gzip{level}, Zlib{level, 2}, LZ4{}, FramedLZ4{level * 500}, LZF{}, CRC32C{}, CRC32C{true}, Delta{2, false}, Delta{4, true},
			Bitshuffle{ItemSize: 1, BlockLength: 64 * level}, Bitshuffle{ItemSize: 1, Compressor: "lz4"}, Bitshuffle{ItemSize: 1, Compressor: "zstd"},
		}).Draw(t, "codec")
		src := bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"), rapid.SampledFrom([]int{1, 3, 30_001}).Draw(t, "repeats"))
		stored, err := c.Encode(nil, src)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := c.Decode(nil, stored, len(src)); err != nil || !bytes.Equal(got, src) {
			t.Fatalf("%d bytes come back as %d (%v)", len(src), len(got), err)
		}
		if _, err := c.Decode(nil, stored, len(src)-1); len(src) > 0 && !errors.Is(err, chunk.ErrOverrun) {
			t.Fatalf("over the limit: %v", err)
		}
	})
}

func TestZstdStreamsAndSeveralFrames(t *testing.T) {
	half := bytes.Repeat([]byte("frame"), 50_000)
	var stream bytes.Buffer
	w, _ := zstd.NewWriter(&stream) // a stream does not know its size
	if _, err := w.Write(half); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	frame, _ := Zstd{}.Encode(nil, half)
	for _, one := range [][]byte{stream.Bytes(), frame} {
		if got, err := (Zstd{}).Decode(nil, bytes.Repeat(one, 2), 2*len(half)); err != nil || !bytes.Equal(got, bytes.Repeat(half, 2)) {
			t.Errorf("got %d bytes (%v)", len(got), err)
		}
		if _, err := (Zstd{}).Decode(nil, bytes.Repeat(one, 2), len(half)); !errors.Is(err, chunk.ErrOverrun) {
			t.Error(err)
		}
	}
}

func FuzzBlosc(f *testing.F) {
	for _, stored := range fromBlosc(f) {
		f.Add(stored)
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		if len(stored) >= bloscHeader { // or hardly any input would get past the header
			stored = bytes.Clone(stored)
			le.PutUint32(stored[12:], uint32(len(stored)))
		}
		// The result must not depend on what the buffer held before.
		first, err := Blosc{}.Decode(make([]byte, 1<<13), stored, 1<<13)
		second, _ := Blosc{}.Decode(bytes.Repeat([]byte{255}, 1<<13), stored, 1<<13)
		if err == nil && (len(first) != int(le.Uint32(stored[4:])) || !bytes.Equal(first, second)) {
			t.Fatalf("two decodings give %d and %d bytes that differ", len(first), len(second))
		}
	})
}
