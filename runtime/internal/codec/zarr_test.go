package codec

import (
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

func TestZarrSettings(t *testing.T) {
	// Each stored form is what numcodecs gives for the bytes 0, 255, 1, 0, 0, 1, 2, 3.
	for stored, spec := range map[string]Spec{
		"\x00\x00\xff\x01\x01\x02\x00\x03": {Name: "shuffle"},
		"\x00\xff\x00\x01\xff\x01\x02\x02": {Name: "delta", Config: map[string]any{"dtype": ">i2"}},
		"\x00\xff\x01\x01\xff\x00\x02\x02": {Name: "delta", Config: map[string]any{"dtype": "<i2"}},
	} {
		pipeline, err := New([]Spec{spec}, 2)
		must(t, err)
		got := make([]byte, 8)
		must(t, pipeline.Decode(got, []byte(stored), 0))
		if string(got) != "\x00\xff\x01\x00\x00\x01\x02\x03" || string(encode(t, pipeline, got)) != stored {
			t.Errorf("%v gives %v", spec, got)
		}
	}
}

// FuzzZarrCodecs covers those that are no HDF5 filter.
func FuzzZarrCodecs(f *testing.F) {
	codecs := []chunk.Codec{Gzip{4}, LZ4{}, CRC32C{}, CRC32C{true}, Delta{4, false}, Delta{8, true}}
	for i, c := range codecs {
		f.Add(uint8(i), encode(f, chunk.Pipeline{c}, recording()[:300]))
	}
	f.Fuzz(func(t *testing.T, i uint8, stored []byte) {
		checkAnyInput(t, codecs[int(i)%len(codecs)], stored, 1<<12)
	})
}
