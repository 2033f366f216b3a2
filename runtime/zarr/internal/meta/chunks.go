package meta

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/element"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/pickle"
)

// Raw reports whether a stored chunk is nothing but its elements' own bytes.
func (a *Array) Raw() bool {
	return len(a.pipeline) == 0 && a.order == nil && a.encoding == records && element.Verbatim(a.Type, a.Stored)
}

// EndsInGzip reports whether a stored chunk is a gzip file.
func (a *Array) EndsInGzip() bool {
	return len(a.codecs) > 0 && a.codecs[len(a.codecs)-1].ID() == "gzip"
}

// Encode passes the stored form of a whole chunk to use, which must not keep it.
func (a *Array) Encode(src driver.Data, use func([]byte) error) error {
	n := driver.Box{Count: a.Chunks}.Len()
	if a.order != nil {
		reordered := driver.NewData(a.Type, n)
		a.reorder(reordered, src, true)
		src = reordered
	}
	var plain []byte
	switch a.encoding {
	case records:
		plain = element.Pack(a.Type, a.Stored, src)
	case vlen:
		plain = joinStrings(a.asStrings(src, n))
	default:
		items := element.Nested(a.Type, src, []int{n}, references{Origin: a.origin}).([]any)
		if a.encoding == pickled {
			plain = pickle.Encode(a.descr, items)
		} else {
			plain = pyjson.Append(nil, append(items, objectDescr, []int{n}))
		}
	}
	if len(plain) > chunk.MaxSize {
		return chunk.ErrTooLarge
	}
	return a.pipeline.Encode(plain, use)
}

// Decode decodes a stored chunk into dst, which holds a whole one.
func (a *Array) Decode(dst driver.Data, stored []byte) error {
	if a.encoding == records && a.order == nil && element.Verbatim(a.Type, a.Stored) {
		return a.pipeline.Decode(dst.Bytes, stored, 0)
	}
	d, err := a.decode(stored, driver.Box{Count: a.Chunks}.Len())
	if err != nil {
		return err
	}
	cleanReferences(a.Type, d)
	if a.order == nil {
		dst.CopyFrom(d)
	} else {
		a.reorder(dst, d, false)
	}
	return nil
}

func (a *Array) decode(stored []byte, n int) (d driver.Data, err error) {
	if a.encoding == records {
		plain := make([]byte, n*a.Stored.ItemSize())
		if err := a.pipeline.Decode(plain, stored, 0); err != nil {
			return d, err
		}
		return element.Unpack(a.Type, a.Stored, plain), nil
	}
	plain, err := a.pipeline.DecodeAll(stored)
	if err != nil {
		return d, err
	}
	var items []any
	switch a.encoding {
	case vlen:
		if d.Strings, err = splitStrings(plain, n); err != nil || !a.inJSON() {
			return d, err
		}
		items, err = parseEach(d.Strings)
	case json2:
		items, err = parseJSON2(plain)
	case pickled:
		items, err = pickle.Decode(plain)
	}
	if err != nil {
		return d, err
	}
	if len(items) != n {
		return d, fmt.Errorf("it holds %d elements, not %d", len(items), n)
	}
	return element.FromValues(a.Type, items, references{Origin: a.origin})
}

// inJSON reports whether the strings of a vlen array are elements as JSON.
func (a *Array) inJSON() bool {
	return a.Type.Kind != dtype.Text && a.Type.Kind != dtype.FixedBytes && a.Type.Kind != dtype.Reference
}

func (a *Array) asStrings(d driver.Data, n int) []string {
	if !a.inJSON() {
		return d.Strings
	}
	texts := make([]string, n)
	for i := range texts {
		texts[i] = string(pyjson.Append(nil, element.Value(a.Type, d, i, references{Origin: a.origin})))
	}
	return texts
}

func parseEach(texts []string) (items []any, err error) {
	items = make([]any, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		items[i], err = pyjson.Parse([]byte(texts[i]))
	}
	return items, err
}

func joinStrings(texts []string) []byte {
	size := 4
	for _, s := range texts {
		size += 4 + len(s)
	}
	out := binary.LittleEndian.AppendUint32(make([]byte, 0, size), uint32(len(texts)))
	for _, s := range texts {
		out = append(binary.LittleEndian.AppendUint32(out, uint32(len(s))), s...)
	}
	return out
}

func splitStrings(b []byte, n int) ([]string, error) {
	if len(b)/4 <= n || int64(binary.LittleEndian.Uint32(b)) != int64(n) {
		return nil, fmt.Errorf("it does not hold %d strings", n)
	}
	texts, rest := make([]string, n), b[4:]
	for i := range texts {
		if len(rest) < 4 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-4) {
			return nil, fmt.Errorf("it is cut short in string %d", i)
		}
		end := 4 + int(binary.LittleEndian.Uint32(rest))
		texts[i], rest = string(rest[4:end]), rest[end:]
	}
	if len(rest) > 0 {
		return nil, errors.New("it has bytes after its last string")
	}
	return texts, nil
}

// parseJSON2 reads a list of the elements, followed by their type and shape.
func parseJSON2(b []byte) ([]any, error) {
	v, err := pyjson.Parse(b)
	if err != nil {
		return nil, err
	}
	if list, _ := v.([]any); len(list) >= 2 {
		if shape, ok := integers(list[len(list)-1], 0); ok && len(shape) == 0 {
			return list[:len(list)-2], nil
		} else if ok {
			return element.Flatten(list[:len(list)-2], shape)
		}
	}
	return nil, errors.New("json2: it is not a list that ends in a type and a shape")
}

func cleanReferences(t dtype.Type, d driver.Data) {
	for i := range d.Fields {
		if t.Kind == dtype.Struct {
			cleanReferences(t.Fields[i].Type, d.Fields[i])
		}
	}
	for i := 0; t.Kind == dtype.Reference && i < len(d.Strings); i++ {
		d.Strings[i] = cleanReference(d.Strings[i])
	}
}

// reorder copies a chunk from row-major order to its stored order, or back.
func (a *Array) reorder(dst, src driver.Data, toStored bool) {
	size, plain, next := a.Type.ItemSize(), a.Type.Plain(), 0
	var walk func(axes []int, at int)
	walk = func(axes []int, at int) {
		if len(axes) > 0 {
			step := driver.Box{Count: a.Chunks[axes[0]+1:]}.Len()
			for i := range a.Chunks[axes[0]] {
				walk(axes[1:], at+i*step)
			}
			return
		}
		to, from := at, next
		next++
		if toStored {
			to, from = from, to
		}
		if plain {
			copy(dst.Bytes[to*size:(to+1)*size], src.Bytes[from*size:])
		} else {
			dst.Slice(a.Type, to, to+1).CopyFrom(src.Slice(a.Type, from, from+1))
		}
	}
	walk(a.order, 0)
}
