package element

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Destination is the file that elements are encoded for.
type Destination interface {
	// Keep puts b in the global heap, and returns its collection and number.
	Keep(b []byte) (wire.Addr, uint32, error)
	// Object returns the header of the object at path.
	Object(ctx context.Context, path string) (wire.Addr, error)
	// Rank returns the rank of the dataset at path.
	Rank(ctx context.Context, path string) (int, error)
}

// nowhere is inside the superblock, so no object is ever there.
const nowhere wire.Addr = 1

// Encode is the reverse of [Decoder.Decode]. stored starts as zeros.
func (e *Element) Encode(ctx context.Context, to Destination, stored []byte, src *driver.Data) error {
	if e.Packed {
		copy(stored, src.Bytes)
		return nil
	}
	for i := 0; len(stored) >= e.Size; i, stored = i+1, stored[e.Size:] {
		if i%1024 == 1023 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := e.encodeOne(ctx, to, stored[:e.Size], src, i); err != nil {
			return err
		}
	}
	return nil
}

func (e *Element) encodeOne(ctx context.Context, to Destination, stored []byte, src *driver.Data, i int) (err error) {
	if e.Plain {
		return e.unpack(stored, src.Bytes[i*e.width:][:e.width])
	}
	switch e.Type.Kind {
	case dtype.Text:
		if strings.IndexByte(src.Strings[i], 0) >= 0 {
			return fmt.Errorf("HDF5 text cannot hold the NUL in %.40q; store bytes as binary", src.Strings[i])
		}
		return keepItems(to, stored, []byte(src.Strings[i]), len(src.Strings[i]))
	case dtype.FixedBytes:
		return e.pad(stored, src.Strings[i])
	case dtype.Reference:
		return e.encodeReference(ctx, to, stored, src.Strings[i])
	case dtype.Struct:
		for j, m := range e.members {
			if err := m.encodeOne(ctx, to, stored[m.offset:][:m.Size], &src.Fields[j], i); err != nil {
				return fmt.Errorf("field %q: %w", e.Type.Fields[j].Name, err)
			}
		}
	case dtype.Array:
		for j, n := 0, e.Size/e.inner.Size; j < n && err == nil; j++ {
			err = e.inner.encodeOne(ctx, to, stored[j*e.inner.Size:][:e.inner.Size], src, i*n+j)
		}
	case dtype.Sequence:
		n := src.Lists[i].Len(e.inner.Type)
		if err := contract.Data(e.inner.Type, []int{n}, src.Lists[i]); err != nil || n == 0 {
			return err
		}
		items := make([]byte, n*e.inner.Size)
		if err := e.inner.Encode(ctx, to, items, &src.Lists[i]); err != nil {
			return err
		}
		return keepItems(to, stored, items, n)
	}
	return err
}

// unpack is the reverse of pack.
func (e *Element) unpack(stored, src []byte) (err error) {
	switch {
	case e.Packed:
		copy(stored, src)
	case e.members != nil:
		for _, m := range e.members {
			if err := m.unpack(stored[m.offset:], src[:m.width]); err != nil {
				return err
			}
			src = src[m.width:]
		}
	case e.inner != nil:
		for ; len(src) > 0 && err == nil; src, stored = src[e.inner.width:], stored[e.inner.Size:] {
			err = e.inner.unpack(stored, src[:e.inner.width])
		}
	default:
		err = fmt.Errorf("%w: writing numbers of %d bits in %d bytes; store them in a new dataset", errors.ErrUnsupported, e.stored.Precision, e.Size)
	}
	return err
}

func (e *Element) pad(stored []byte, s string) error {
	if n := copy(stored, s); e.stored.Padding == message.SpacePadded {
		copy(stored[n:], strings.Repeat(" ", len(stored)-n))
	}
	if string(Unpad(stored, e.stored.Padding)) != s {
		return fmt.Errorf("%.40q would not read back from a padded string of %d bytes", s, e.Size)
	}
	return nil
}

// keepItems stores a string or sequence of n items.
func keepItems(to Destination, stored, items []byte, n int) error {
	binary.LittleEndian.PutUint32(stored, uint32(n))
	return keep(to, stored[4:], items)
}

// keep puts b in the heap, and where that is in id.
func keep(to Destination, id, b []byte) error {
	if len(b) > math.MaxInt32 {
		return errTooWide
	}
	collection, number, err := to.Keep(b)
	binary.LittleEndian.PutUint64(id, uint64(collection))
	binary.LittleEndian.PutUint32(id[8:], number)
	return err
}

func (e *Element) encodeReference(ctx context.Context, to Destination, stored []byte, ref string) error {
	isObject := e.stored.Form == message.ObjectReference && len(stored) >= objectReferenceSize
	switch isRegion := e.stored.Form == message.RegionReference && len(stored) >= heapIDSize; {
	case ref == "" || ref == driver.Dangling && !isObject:
		return nil
	case !isObject && !isRegion:
		return fmt.Errorf("%w: writing references in the format of HDF5 1.12; store them in a new dataset", errors.ErrUnsupported)
	case ref == driver.Dangling:
		binary.LittleEndian.PutUint64(stored, uint64(nowhere))
		return nil
	}
	path, region := driver.SplitReference(ref)
	target, err := to.Object(ctx, path)
	switch {
	case err != nil:
	case !isObject:
		err = encodeRegion(ctx, to, stored, target, path, region)
	case region != "":
		err = errors.New("an object reference cannot select a region")
	default:
		binary.LittleEndian.PutUint64(stored, uint64(target))
	}
	if err != nil {
		return fmt.Errorf("reference to %s: %w", path, err)
	}
	return nil
}

func encodeRegion(ctx context.Context, to Destination, stored []byte, target wire.Addr, path, region string) error {
	rank, err := to.Rank(ctx, path)
	if err != nil {
		return err
	}
	s, err := parseSelection(region, rank)
	if err != nil {
		return fmt.Errorf("region %.80s: %w", region, err)
	}
	return keep(to, stored, append(wire.AppendAddrs(nil, target), s.Encode()...))
}

// parseSelection reads the JSON that [driver.SplitReference] describes.
func parseSelection(region string, rank int) (message.Selection, error) {
	s := message.Selection{Kind: message.SelectAll, Rank: rank}
	if region == "" {
		return s, nil
	}
	var parsed struct {
		Blocks [][2][]int
		Points [][]int
	}
	if err := json.Unmarshal([]byte(region), &parsed); err != nil {
		return s, err
	}
	suits := func(position []int) bool {
		return rank > 0 && len(position) == rank && slices.Min(position) >= 0 && uint64(slices.Max(position)) <= math.MaxUint32
	}
	errPosition := errors.New("a position does not suit the dataset, or is above 2³²")
	s.Kind = message.SelectNone
	for _, point := range parsed.Points {
		if !suits(point) || len(parsed.Blocks) > 0 {
			return s, errPosition
		}
		s.Kind, s.Corners = message.SelectPoints, append(s.Corners, point...)
	}
	for _, block := range parsed.Blocks {
		if !suits(block[0]) || !suits(block[1]) {
			return s, errPosition
		}
		least := 1
		for axis, first := range block[0] {
			least = min(least, block[1][axis]-first)
		}
		if least < 0 {
			return s, errPosition
		} else if least > 0 {
			s.Kind, s.Corners = message.SelectBlocks, append(append(s.Corners, block[0]...), block[1]...)
		}
	}
	return s, nil
}
