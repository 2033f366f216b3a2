package meta

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// native is this backend's driver.Storage.Native.
type native struct {
	format int
	codecs []codec.Spec
}

// compressors gives the driver's name for each codec that compresses.
var compressors = map[string]string{
	"zstd": driver.Zstd, "gzip": driver.Gzip, "zlib": driver.Gzip, "lz4": "lz4", "blosc": "blosc",
}

// effort gives the default and the highest level of each compressor we write.
var effort = map[string]struct{ usual, most int }{driver.NoCompression: {}, driver.Gzip: {4, 9}, driver.Zstd: {1, 22}}

// minShuffled is the smallest chunk that is shuffled by default. Below it there
// is too little to gain.
const minShuffled = 4 << 10

// setStorage checks s and chooses the chunks, the fill and the codecs by it.
func (a *Array) setStorage(s driver.Storage) error {
	itemSize := a.Stored.ItemSize()
	if s.MaxShape != nil && !within(a.Shape, s.MaxShape) {
		return fmt.Errorf("the shape %v is not within the maximum %v", a.Shape, s.MaxShape)
	}
	a.Chunks = s.Chunks
	if s.Chunks == nil {
		a.Chunks = chunk.DefaultShape(a.Shape, s.MaxShape, itemSize)
	} else if len(s.Chunks) != len(a.Shape) {
		return fmt.Errorf("the chunk shape %v does not suit the shape %v", s.Chunks, a.Shape)
	}
	length, err := chunk.Size(a.Chunks, max(itemSize, chunk.Footprint(a.Type)))
	if err != nil {
		return err
	}
	if err := contract.Fill(a.Type, &s); err != nil {
		return err
	}
	s.SetFill(a.Type, s.FillValue()) // which drops zeros
	a.Fill = s.FillValue()
	if own, ok := s.Native.(native); ok && own.format == a.origin.Format {
		a.codecs = own.codecs
	} else {
		if s.Compression == driver.DefaultCompression {
			s.Compression = driver.Zstd
			s.Shuffle = s.Shuffle || a.Type.Plain() && itemSize > 1 && itemSize < 256 && length*itemSize >= minShuffled
			// zstd's own checksum covers neither Blosc's header nor what it leaves uncompressed.
			s.Checksum = s.Checksum || s.Shuffle && a.origin.Format == 3
		}
		if a.codecs, err = codecsFor(s, itemSize, a.origin.Format); err != nil {
			return err
		}
	}
	a.contiguous = s.Chunks == nil && s.MaxShape == nil && len(a.codecs) == 0 && len(a.Shape) > 0 && within(a.Shape, a.Chunks)
	return nil
}

// codecsFor uses Blosc to shuffle, as the only way that every Zarr reader has.
func codecsFor(s driver.Storage, itemSize, format int) (specs []codec.Spec, _ error) {
	levels, ok := effort[s.Compression]
	if !ok {
		return nil, unsupported("compression %q", s.Compression)
	}
	level := int64(min(cmp.Or(s.Level, levels.usual), levels.most))
	if s.Level < 0 || s.Level > levels.most && levels.most > 0 {
		return nil, unsupported("level %d of %s, which has 1 to %d", s.Level, s.Compression, levels.most)
	}
	if s.Checksum && format == 2 {
		specs = append(specs, codec.Spec{Name: "fletcher32", Config: map[string]any{}})
	}
	switch {
	case s.Shuffle:
		config := map[string]any{"cname": "zstd", "clevel": min(level, 9), "shuffle": int64(1), "blocksize": int64(0)}
		if s.Compression == driver.Gzip {
			config["cname"] = "zlib"
		}
		if format == 3 {
			maps.Copy(config, map[string]any{"shuffle": "shuffle", "typesize": int64(max(itemSize, 1))})
		}
		specs = append(specs, codec.Spec{Name: "blosc", Config: config})
	case s.Compression == driver.Zstd && format == 3:
		specs = append(specs, codec.Spec{Name: "zstd", Config: map[string]any{"level": level, "checksum": true}})
	case s.Compression != driver.NoCompression:
		specs = append(specs, codec.Spec{Name: s.Compression, Config: map[string]any{"level": level}})
	}
	if s.Checksum && format == 3 {
		specs = append(specs, codec.Spec{Name: "crc32c"})
	}
	return specs, nil
}

// storage is the reverse of setStorage.
func (a *Array) storage() driver.Storage {
	s := driver.Storage{Compression: driver.NoCompression}
	s.SetFill(a.Type, a.Fill)
	// Zarr v3 has ASCII as text in any case, which says nothing of what it means.
	usual, _ := formOf(a.Type, a.origin.Format)
	s.AsText = schema.IsByteString(a.Type) && a.Stored.UTF8 && !usual.Equal(a.Stored)
	if len(a.Shape) == 0 || a.Null {
		return s // other backends can neither chunk nor compress these
	}
	s.MaxShape = a.MaxShape
	if !a.contiguous || len(a.codecs) > 0 {
		s.Chunks = a.Chunks
	}
	for _, spec := range a.codecs {
		s.Shuffle = s.Shuffle || spec.Shuffles()
		switch id := spec.ID(); id {
		case "shuffle", "delta":
		case "crc32c", "fletcher32":
			s.Checksum = true
		case "blosc":
			if level := spec.Int("clevel"); level > 0 {
				s.Compression, s.Level = cmp.Or(compressors[spec.Text("cname")], spec.Text("cname"), id), level
			}
		default:
			s.Compression, s.Level = cmp.Or(compressors[id], id), max(spec.Int("level"), 0)
		}
	}
	if len(a.codecs) > 0 && a.Unreadable == nil {
		s.Native = native{a.origin.Format, a.codecs}
	}
	return s
}
