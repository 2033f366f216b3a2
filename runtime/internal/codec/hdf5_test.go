package codec

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// peerChunk is a chunk as libhdf5 stored it, and as it read it back.
type peerChunk struct {
	Name    string
	Filters []Filter
	Mask    uint32
	// Count is the part of Shape that lies within the dataset, and is in Want.
	Shape, Count []int
	Size         int
	Stored, Want []byte
	// Lacking is set if it needs a filter that this package does not have.
	Lacking bool
}

func (c peerChunk) room() []byte {
	return bytes.Repeat([]byte{0xa5}, driver.Whole(c.Shape).Len()*c.Size)
}

func peerChunks(t testing.TB, args ...string) (chunks []peerChunk) {
	python := testenv.Tool(t, "plugins", "python")
	out := testenv.Run(t, exec.CommandContext(t.Context(), python, append([]string{"testdata/chunks.py"}, args...)...))
	for line := range strings.Lines(out) {
		var c peerChunk
		must(t, json.Unmarshal([]byte(line), &c))
		chunks = append(chunks, c)
	}
	return chunks
}

// checkChunks decodes each chunk, and wants every one of some filters to have run.
func checkChunks(t *testing.T, chunks []peerChunk, wanted ...int) {
	ran := map[int]int{}
	for _, c := range chunks {
		pipeline, _ := Filters(c.Filters)
		whole, got := c.room(), make([]byte, len(c.Want))
		err := pipeline.Decode(whole, c.Stored, c.Mask)
		if c.Lacking {
			if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), FilterName(c.Filters[len(c.Filters)-1].ID)) {
				t.Errorf("%s: %v", c.Name, err)
			}
			continue
		}
		element := dtype.Type{Kind: dtype.Opaque, Size: c.Size}
		driver.CopyBox(element, driver.Data{Bytes: got}, c.Count, nil, driver.Data{Bytes: whole}, c.Shape, nil, c.Count)
		if err != nil || !bytes.Equal(got, c.Want) {
			t.Errorf("%s under %v differs (%v)", c.Name, c.Filters, err)
		}
		for i, f := range c.Filters {
			ran[f.ID] += int(^c.Mask >> i & 1)
		}
	}
	t.Log("chunks by filter:", ran)
	for _, id := range wanted {
		if ran[id] == 0 {
			t.Errorf("no chunk went through %s", FilterName(id))
		}
	}
}

var allFilters = []int{
	FilterGzip, FilterShuffle, FilterFletcher32, FilterSzip, FilterNBit, FilterScaleOffset,
	FilterBzip2, FilterLZF, FilterBlosc, FilterLZ4, FilterBitshuffle, FilterZstd,
}

func TestChunksOfLibhdf5(t *testing.T) {
	t.Parallel()
	chunks := peerChunks(t)
	checkChunks(t, chunks, allFilters...)

	t.Run("damaged", func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 3))
		for _, c := range chunks {
			pipeline, _ := Filters(c.Filters)
			if pipeline.Decode(c.room(), c.Stored[:len(c.Stored)/2], c.Mask) == nil {
				t.Errorf("half of %s decodes", c.Name)
			}
			for _, within := range []int{8, 32, len(c.Stored)} {
				stored := bytes.Clone(c.Stored)
				stored[random.IntN(min(within, len(stored)))] ^= 1 << random.IntN(8)
				checkAnyInput(t, pipeline[len(pipeline)-1], stored, len(c.room()))
			}
		}
	})

	t.Run("encoded", func(t *testing.T) {
		var ours bytes.Buffer
		var want strings.Builder
		for _, c := range chunks {
			pipeline, _ := Filters(c.Filters)
			if len(c.Want) != len(c.room()) {
				continue
			}
			err := pipeline.Encode(c.Want, func(stored []byte) error {
				c.Stored = stored
				want.WriteString(base64.StdEncoding.EncodeToString(c.Want) + "\n")
				return json.NewEncoder(&ours).Encode(c)
			})
			if err != nil && !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("%s: %v", c.Name, err)
			}
		}
		cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "plugins", "python"), "testdata/decode.py")
		cmd.Stdin = &ours
		if got := testenv.Run(t, cmd); got == "" || got != want.String() {
			t.Error("libhdf5 reads other bytes than were encoded")
		}
	})
}

func TestChunksOfTheCorpus(t *testing.T) {
	t.Parallel()
	checkChunks(t, peerChunks(t, testenv.Shared(t, "corpus", "hdf5")),
		FilterGzip, FilterShuffle, FilterFletcher32, FilterSzip, FilterLZF, FilterBlosc, FilterLZ4, FilterBitshuffle)
}

func TestUnknownFilterIsNamed(t *testing.T) {
	for want, f := range map[string]Filter{
		"HDF5 filter zfp (number 32013)":        {ID: 32013, Name: "H5Z-ZFP-1.0"},
		`HDF5 filter "mine\x1b" (number 40000)`: {ID: 40000, Name: "mine\x1b"},
		"HDF5 filter number 40000":              {ID: 40000},
	} {
		pipeline, err := Filters([]Filter{f})
		if !errors.Is(err, errors.ErrUnsupported) || !strings.HasPrefix(err.Error(), want+":") {
			t.Errorf("got %v, want %s", err, want)
		}
		if err := pipeline.Decode(make([]byte, 1), []byte{7}, 1); err != nil {
			t.Errorf("a chunk that skips the filter: %v", err)
		}
	}
}

// checkAnyInput wants an error, or a result that is within the limit and does
// not depend on what the buffer held before.
func checkAnyInput(t *testing.T, c chunk.Codec, stored []byte, limit int) {
	first, err := c.Decode(make([]byte, limit), stored, limit)
	if err != nil {
		return
	}
	second, err := c.Decode(bytes.Repeat([]byte{255}, limit), stored, limit)
	if err != nil || len(first) > limit || !bytes.Equal(first, second) {
		t.Fatalf("%v gives %d bytes, then %d that may differ, within %d (%v)", c, len(first), len(second), limit, err)
	}
}

// FuzzFilters varies the filter, its settings and the chunk together.
func FuzzFilters(f *testing.F) {
	src := recording()[:512]
	add := func(id int, stored []byte, values ...uint32) {
		var settings []byte
		for _, v := range values {
			settings = le.AppendUint32(settings, v)
		}
		if c, err := (Filter{ID: id, Values: values}).Codec(); err != nil {
			f.Fatal(err)
		} else if stored == nil {
			stored = encode(f, chunk.Pipeline{c}, src)
		}
		f.Add(uint16(id), settings, stored)
	}
	for _, id := range []int{FilterGzip, FilterShuffle, FilterFletcher32, FilterLZF, FilterBlosc, FilterLZ4, FilterZstd} {
		add(id, nil, 64)
	}
	for _, compressor := range []uint32{0, 2, 3} {
		add(FilterBitshuffle, nil, 0, 4, 2, 64, compressor)
	}
	for _, sampleBits := range []uint32{5, 16, 24, 64} {
		add(FilterSzip, append([]byte{64, 0, 0, 0}, src...), 169, 8, sampleBits, 20)
	}
	add(FilterNBit, src, 21, 0, 9, nbitCompound, 9, 2, 0, nbitBytes, 3, 3, nbitArray, 6, nbitNumber, 2, 1, 9, 3)
	header := append([]byte{5, 0, 0, 0, 8}, src...)
	add(FilterScaleOffset, header, 2, 0, 99, 0, 2, 1, 0, 1, 7)
	add(FilterScaleOffset, header, 0, 3, 99, 1, 8, 1, 1, 0)
	add(FilterBzip2, []byte("BZh9\x17rE8P\x90\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, id uint16, settings, stored []byte) {
		filter := Filter{ID: int(id)}
		for ; len(settings) >= 4; settings = settings[4:] {
			filter.Values = append(filter.Values, le.Uint32(settings))
		}
		if c, err := filter.Codec(); err == nil {
			checkAnyInput(t, c, stored, 1<<12)
		}
	})
}
