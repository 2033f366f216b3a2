package codec

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// Zlib is the codec of HDF5's gzip filter and Zarr's zlib compressor.
type Zlib struct {
	// Level is the effort on zlib's scale of 1 to 9. At 0 nothing is compressed.
	Level int
	// Planes is the element size of a Shuffle just before this codec, or 0.
	Planes int
}

const (
	// minPlane is the shortest run of bytes that is worth a coding of its own.
	minPlane = 16 << 10
	// huffmanBlock is how many bytes share a Huffman code. Short blocks follow a
	// signal as it drifts.
	huffmanBlock = 16 << 10
	// lastBlock is an empty block that ends a stream.
	lastBlock = "\x03\x00"
)

var (
	deflaters              [flate.BestCompression - flate.HuffmanOnly + 1]sync.Pool
	inflaters, gzipReaders sync.Pool
)

// Encode implements [chunk.Codec].
func (z Zlib) Encode(buf, src []byte) ([]byte, error) {
	out, err := z.deflate(append(buf[:0], 0x78, 0x9c), src)
	return be.AppendUint32(out, adler32(src)), err
}

// deflate appends the raw DEFLATE stream of src to dst.
//
// The low bytes of noisy samples repeat nothing, and the library's search for
// matches then gives up and stores them as they are. Huffman coding alone makes
// them a fifth smaller, so each plane gets whichever does better.
func (z Zlib) deflate(dst, src []byte) (_ []byte, err error) {
	level, size := min(max(z.Level, 0), flate.BestCompression), max(len(src), 1)
	if z.Planes > 1 && len(src)/z.Planes >= minPlane {
		size = (len(src) + z.Planes - 1) / z.Planes
	}
	for plane := range slices.Chunk(src, size) {
		start := len(dst)
		if dst, err = appendBlocks(dst, plane, level, len(plane)); err != nil {
			return nil, err
		}
		matched := len(dst) - start
		if level == 0 || matched < len(plane)/2 {
			continue
		}
		coded, err := appendBlocks(chunk.Buffer(len(plane))[:0], plane, flate.HuffmanOnly, huffmanBlock)
		if err != nil {
			return nil, err
		}
		if len(coded) < matched {
			dst = append(dst[:start], coded...)
		}
		chunk.Release(coded)
	}
	return append(dst, lastBlock...), nil
}

// appendBlocks deflates src in pieces of at most step bytes. It ends on a byte
// boundary and leaves the stream open, so that another writer can go on.
func appendBlocks(dst, src []byte, level, step int) ([]byte, error) {
	out, pool := bytes.NewBuffer(dst), &deflaters[level-flate.HuffmanOnly]
	w, ok := pool.Get().(*flate.Writer)
	if ok {
		w.Reset(out)
	} else {
		w, _ = flate.NewWriter(out, level) // fails only for a level out of range
	}
	defer pool.Put(w)
	for piece := range slices.Chunk(src, step) {
		if _, err := w.Write(piece); err != nil {
			return nil, err
		}
		if err := w.Flush(); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

// Decode implements [chunk.Codec].
func (Zlib) Decode(buf, src []byte, limit int) ([]byte, error) {
	const methodDeflate, flagDictionary = 8, 0x20
	if len(src) < 2 || src[0]&0x0f != methodDeflate || src[1]&flagDictionary != 0 || be.Uint16(src)%31 != 0 {
		return nil, errors.New("zlib: the header is not valid")
	}
	in := bytes.NewReader(src[2:])
	r, ok := inflaters.Get().(io.Reader)
	if !ok {
		r = flate.NewReader(in)
	} else if err := r.(flate.Resetter).Reset(in, nil); err != nil {
		return nil, fmt.Errorf("zlib: %w", err)
	}
	defer inflaters.Put(r)
	out, err := chunk.ReadAll(buf, r, limit)
	if err != nil {
		return nil, fmt.Errorf("zlib: %w", err)
	}
	if sum := src[len(src)-in.Len():]; len(sum) < 4 || be.Uint32(sum) != adler32(out) {
		return nil, errors.New("zlib: the checksum does not match")
	}
	return out, nil
}

// Gzip is Zarr's gzip codec. HDF5's filter of that name is [Zlib].
type Gzip struct{ Level int }

// Encode implements [chunk.Codec].
func (g Gzip) Encode(buf, src []byte) ([]byte, error) {
	const header = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff" // no name, no time
	out, err := Zlib{Level: g.Level}.deflate(append(buf[:0], header...), src)
	return le.AppendUint32(le.AppendUint32(out, crc32.ChecksumIEEE(src)), uint32(len(src))), err
}

// Decode implements [chunk.Codec].
func (Gzip) Decode(buf, src []byte, limit int) (out []byte, err error) {
	r, ok := gzipReaders.Get().(*gzip.Reader)
	if !ok {
		r = new(gzip.Reader)
	}
	defer gzipReaders.Put(r)
	if err = r.Reset(bytes.NewReader(src)); err == nil {
		out, err = chunk.ReadAll(buf, r, limit)
	}
	if err != nil {
		return nil, fmt.Errorf("gzip: %w", err)
	}
	return out, nil
}
