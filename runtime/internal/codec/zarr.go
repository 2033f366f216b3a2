package codec

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// Spec is a codec as Zarr's metadata names and configures it.
type Spec struct {
	Name   string
	Config map[string]any
}

// ID returns the name without the prefix that Zarr v3 gives to v2's codecs.
func (s Spec) ID() string { return strings.TrimPrefix(s.Name, "numcodecs.") }

// Int returns a whole number of the configuration, or 0.
func (s Spec) Int(key string) int {
	n, _ := s.Config[key].(int64)
	return int(n)
}

// Text returns a string of the configuration, or "".
func (s Spec) Text(key string) string {
	text, _ := s.Config[key].(string)
	return text
}

// Shuffles reports whether the codec regroups the bytes or bits of elements.
func (s Spec) Shuffles() bool {
	return s.ID() == "shuffle" || s.ID() == "blosc" && s.Config["shuffle"] != int64(0) && s.Text("shuffle") != "noshuffle"
}

// Unsupported returns the error for a codec that this package lacks.
func (s Spec) Unsupported() error {
	return fmt.Errorf("codec %.60q: %w", s.Name, errors.ErrUnsupported)
}

// New returns the pipeline of codecs from bytes to bytes that specs describe.
// itemSize is the width of the array's elements, or 0 if they have none.
func New(specs []Spec, itemSize int) (chunk.Pipeline, error) {
	pipeline := make(chunk.Pipeline, len(specs))
	for i, s := range specs {
		pipeline[i] = s.codec(itemSize)
		if pipeline[i] == nil {
			return nil, s.Unsupported()
		}
	}
	return pipeline, nil
}

func (s Spec) codec(itemSize int) chunk.Codec {
	switch s.ID() {
	case "blosc":
		return Blosc{Compressor: s.Text("cname"), Level: s.Int("clevel"), Shuffle: s.Shuffles(), ItemSize: itemSize}
	case "zstd":
		return Zstd{Level: s.Int("level")}
	case "gzip":
		return Gzip{Level: s.Int("level")}
	case "zlib":
		return Zlib{Level: s.Int("level")}
	case "bz2":
		return Bzip2{}
	case "lz4":
		return LZ4{}
	case "shuffle":
		if s.Config["elementsize"] == nil {
			return Shuffle(4) // as in numcodecs, whatever the elements are
		}
		return Shuffle(s.Int("elementsize"))
	case "fletcher32":
		return Fletcher32{}
	case "crc32c":
		return CRC32C{AtStart: s.Text("location") == "start"}
	case "delta":
		t, err := dtype.Parse(s.Text("dtype"))
		sameType := s.Text("astype") == "" || s.Text("astype") == s.Text("dtype")
		if err == nil && sameType && (t.Kind == dtype.Int || t.Kind == dtype.Uint) {
			return Delta{t.Size, t.BigEndian}
		}
	}
	return nil
}
