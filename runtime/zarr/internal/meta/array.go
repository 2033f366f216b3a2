package meta

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/element"
)

const maxRank = dtype.MaxRank

// Array says how an array's elements are stored. Only Shape ever changes, and
// it is then replaced.
type Array struct {
	// Type is what callers see, and Stored what Zarr's own metadata says.
	Type, Stored dtype.Type
	Shape        []int
	// Chunks is the shape of what is encoded as one: in a shard, the inner chunk.
	Chunks   []int
	MaxShape []int
	// Null marks HDF5's null dataspace, which is stored with the shape [0].
	Null bool
	// Fill is one element of Type, or the zero Data.
	Fill driver.Data
	// Shard is nil unless chunks are stored in shards.
	Shard *Shard
	// Unreadable says why the contents cannot be decoded, if they cannot.
	Unreadable error

	origin     Origin
	encoding   encoding
	descr      any   // the type as Zarr v2 spells it
	order      []int // the axes of a stored chunk, or nil if in order
	codecs     []codec.Spec
	pipeline   chunk.Pipeline
	keyPrefix  []string
	separator  string
	wrapped    bool // a scalar that is stored with the shape [1]
	contiguous bool // one chunk only because Zarr has no other way
}

// Shard describes the files that each hold a block of chunks, and an index.
type Shard struct {
	// Grid is how many chunks a shard holds along each axis.
	Grid         []int
	IndexAtStart bool
	// IndexSize is the stored size of the index, and Index decodes it.
	IndexSize int
	Index     chunk.Pipeline
	BigEndian bool
}

// Key returns the key, within the array, of the chunk or shard at a position.
func (a *Array) Key(index []int) string {
	if a.wrapped || len(index)+len(a.keyPrefix) == 0 {
		index = []int{0}
	}
	parts := slices.Clone(a.keyPrefix)
	for _, i := range index {
		parts = append(parts, strconv.Itoa(i))
	}
	return strings.Join(parts, a.separator)
}

// Position is the reverse of Key.
func (a *Array) Position(key string) (index []int, ok bool) {
	parts := strings.Split(key, a.separator)
	for _, part := range parts[len(a.keyPrefix):] {
		i, _ := strconv.Atoi(part)
		index = append(index, i)
	}
	return index, len(index) == len(a.Chunks) && a.Key(index) == key
}

// count returns the number of elements in a shape, or why there is none.
func count(shape []int, t dtype.Type) (int, error) {
	if len(shape) > maxRank {
		return 0, fmt.Errorf("an array is limited to %d dimensions", maxRank)
	}
	return dtype.Count(shape, max(chunk.Footprint(t), 1))
}

// parseArray works out o.Array from the documents.
func (o *Object) parseArray() (err error) {
	a := &Array{origin: o.origin}
	var ok bool
	if a.Shape, ok = integers(o.fields["shape"], 0); !ok {
		return fmt.Errorf("shape must be a list of at most %d whole numbers", maxRank)
	}
	if o.origin.Format == 2 {
		err = a.parseV2(o.fields)
	} else {
		err = a.parseV3(o.fields)
	}
	if err != nil {
		return err
	}
	a.Type = a.markedType(o.attrs)
	if t, ok := unspell(o.hints[hintType], 0); ok && a.holds(t) {
		a.Type = t
	}
	if _, err := count(a.Shape, a.Type); err != nil {
		return err
	}
	o.parseLayoutHints(a)
	a.pipeline, err = codec.New(a.codecs, a.Stored.ItemSize())
	a.cannotRead(err)
	_, err = chunk.Size(a.Chunks, max(chunk.Footprint(a.Type), a.Stored.ItemSize()))
	a.cannotRead(err)
	if a.Unreadable == nil {
		if err := a.parseFill(o.fields["fill_value"]); err != nil {
			return fmt.Errorf("fill_value: %w", err)
		}
	}
	if exact := base64Value(o.hints[hintBytes]); exact != nil && len(exact) == len(a.Fill.Bytes) {
		a.Fill.Bytes = exact
	}
	o.Array, o.node = a, nil
	return nil
}

// cannotRead records a reason that need not keep the array from being listed.
func (a *Array) cannotRead(err error) {
	if a.Unreadable == nil {
		a.Unreadable = err
	}
}

// setStored takes the result of reading the data type.
func (a *Array) setStored(t dtype.Type, err error) error {
	a.Stored = t
	if errors.Is(err, errors.ErrUnsupported) {
		a.Stored = dtype.Type{Kind: dtype.Other, Tag: err.Error()}
		a.cannotRead(err)
		return nil
	}
	return err
}

func (a *Array) setChunks(v any) error {
	var ok bool
	if a.Chunks, ok = integers(v, 0); !ok || len(a.Chunks) != len(a.Shape) {
		return errors.New("the chunk shape must have a whole number for each dimension")
	}
	for i, length := range a.Chunks {
		if length == 0 && a.Shape[i] > 0 {
			return errors.New("the chunk shape has a length of 0")
		}
		a.Chunks[i] = max(length, 1)
	}
	return nil
}

func (o *Object) parseLayoutHints(a *Array) {
	one := []int{1}
	marked := o.attrs[dtypeAttr[2]] == "scalar" || o.hints[hintShape] != nil
	if marked && slices.Equal(a.Shape, one) && slices.Equal(a.Chunks, one) && a.Shard == nil {
		a.Shape, a.Chunks, a.order, a.wrapped = nil, nil, nil, true
	}
	a.Null = o.hints[hintNull] == true && slices.Equal(a.Shape, []int{0})
	a.contiguous = o.hints[hintContiguous] == true
	if limits, ok := integers(o.hints[hintMaxShape], driver.Unlimited); ok && within(a.Shape, limits) {
		a.MaxShape = limits
	}
}

func within(shape, limits []int) bool {
	return slices.EqualFunc(shape, limits, func(length, limit int) bool {
		return length >= 0 && (limit == driver.Unlimited || length <= limit)
	})
}

// makeArray writes the documents of a new array and reads them back, so that a
// new array and a stored one cannot differ.
func (o *Object) makeArray(n *driver.Node) error {
	spelled, err := spellChecked(n.Type)
	if err != nil {
		return err
	}
	a := &Array{origin: o.origin, Type: n.Type, Shape: n.Shape}
	storage := n.Storage
	if n.Null {
		a.Shape, storage, o.hints[hintNull] = []int{0}, driver.Storage{}, true
	}
	if _, err := count(a.Shape, a.Type); err != nil {
		return err
	}
	a.Stored, a.encoding = formOf(a.Type, o.origin.Format)
	if storage.AsText && schema.IsByteString(a.Type) {
		a.Stored, a.encoding = textType, vlen
	}
	if err := a.setStorage(storage); err != nil {
		return err
	}
	if len(storage.MaxShape) > 0 {
		o.hints[hintMaxShape] = jsonList(storage.MaxShape)
	}
	if a.contiguous {
		o.hints[hintContiguous] = true
	}
	if o.origin.Format == 2 {
		o.writeV2(a)
	} else {
		o.writeV3(a)
	}
	if err := o.parseArray(); err != nil {
		return err
	}
	sameType, sameFill := o.Array.Type.Equal(a.Type), bytes.Equal(o.Array.Fill.Bytes, a.Fill.Bytes)
	if !sameType {
		o.hints[hintType] = spelled
	}
	if !sameFill && a.Type.Contains(dtype.Float, dtype.Complex) {
		o.hints[hintBytes] = base64.StdEncoding.EncodeToString(a.Fill.Bytes)
	}
	if !sameType || !sameFill {
		if err := o.parseArray(); err != nil {
			return err
		}
	}
	return o.Array.Unreadable
}

// CheckShape returns an error unless the array may take that shape.
func (a *Array) CheckShape(shape []int) error {
	switch {
	case slices.Equal(shape, a.Shape):
		return nil
	case a.MaxShape == nil:
		return fmt.Errorf("its shape is fixed at %v", a.Shape)
	case !within(shape, a.MaxShape):
		return fmt.Errorf("the shape %v is not within the maximum %v", shape, a.MaxShape)
	}
	_, err := count(shape, a.Type)
	return err
}

// SetShape gives the array a shape that [Array.CheckShape] has passed.
func (o *Object) SetShape(shape []int) {
	o.fields["shape"], o.Array.Shape, o.node = jsonList(shape), slices.Clone(shape), nil
}

// Widened returns nil if the array can hold the strings of d. If not, it
// returns a twin that can, whose chunks are yet to be written.
func (o *Object) Widened(d driver.Data) (*Object, error) {
	a := *o.Array
	wider, err := element.Widen(a.Type, a.Stored, d)
	if err != nil || wider.ItemSize() == a.Stored.ItemSize() {
		return nil, err
	}
	a.Stored, a.order = wider, nil
	a.Chunks = chunk.DefaultShape(a.Shape, a.MaxShape, wider.ItemSize())
	twin := &Object{origin: o.origin, fields: maps.Clone(o.fields), attrs: maps.Clone(o.attrs), hints: maps.Clone(o.hints)}
	twin.writeV3(&a)
	if err := twin.parseArray(); err != nil {
		return nil, err
	}
	return twin, twin.Array.Unreadable
}

// Fits reports whether the array, as it is, can hold the strings of d.
func (a *Array) Fits(d driver.Data) bool {
	wider, err := element.Widen(a.Type, a.Stored, d)
	return err == nil && wider.ItemSize() == a.Stored.ItemSize()
}
