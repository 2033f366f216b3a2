package meta

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/element"
)

const (
	referenceFieldsAttr = "_REFERENCE_FIELDS"
	// specLocation is a reference in HDF5, but a bare path in Zarr.
	specLocation = ".specloc"
)

// dtypeAttr names the attribute that marks an array's type, in each format.
var dtypeAttr = map[int]string{2: "zarr_dtype", 3: "_DTYPE"}

// reserved are the attributes that belong to the layout.
var reserved = map[string]bool{
	dtypeAttr[2]: true, dtypeAttr[3]: true, linksAttr[2]: true, linksAttr[3]: true, referenceFieldsAttr: true,
}

// SetAttrs adds or replaces attributes: all of them, or with an error none.
func (o *Object) SetAttrs(attrs []driver.Attr) error {
	values, hints := make([]any, len(attrs)), make([]any, len(attrs))
	for i, a := range attrs {
		var err error
		if values[i], hints[i], err = o.encodeAttr(a); err != nil {
			return fmt.Errorf("attribute %q: %w", a.Name, err)
		}
	}
	for i, a := range attrs {
		// Hints that a stock tool carried over to HDF5 describe another store.
		if a.Name != hintsAttr {
			o.attrs[a.Name] = values[i]
			o.setAttrHint(a.Name, hints[i])
		}
	}
	return nil
}

// RemoveAttr removes one attribute.
func (o *Object) RemoveAttr(name string) error {
	if _, ok := o.attrs[name]; !ok || reserved[name] {
		return fmt.Errorf("attribute %q: %w", name, fs.ErrNotExist)
	}
	delete(o.attrs, name)
	o.setAttrHint(name, nil)
	return nil
}

func (o *Object) setAttrHint(name string, hint any) {
	hints, ok := o.hints[hintAttrs].(map[string]any)
	if !ok {
		hints = map[string]any{}
	}
	hints[name] = hint
	if hint == nil {
		delete(hints, name)
	}
	o.hints[hintAttrs] = hints
	if len(hints) == 0 {
		delete(o.hints, hintAttrs)
	}
	o.node = nil
}

// encodeAttr returns an attribute's JSON, and a hint if that does not say all.
func (o *Object) encodeAttr(a driver.Attr) (value, hint any, err error) {
	if reserved[a.Name] {
		return nil, nil, unsupported("hdmf-zarr's layout reserves that name")
	}
	spelled, err := spellChecked(a.Type)
	if err != nil {
		return nil, nil, err
	}
	if a.Null {
		return nil, map[string]any{hintType: spelled, hintNull: true}, nil
	}
	n, err := count(a.Shape, a.Type)
	if err != nil {
		return nil, nil, err
	}
	if !element.Holds(a.Type, a.Data, n) {
		return nil, nil, fmt.Errorf("the value does not have the shape %v", a.Shape)
	}
	if a.Name == specLocation && spelled == "reference" && len(a.Shape) == 0 && len(a.Data.Strings[0]) > 1 {
		return strings.TrimPrefix(a.Data.Strings[0], "/"), nil, nil
	}
	if a.JSON && a.Type.Kind == dtype.Text && len(a.Shape) == 0 {
		if parsed, err := pyjson.Parse([]byte(a.Data.Strings[0])); err == nil {
			return parsed, nil, nil
		}
	}
	value = o.attrValue(a)
	guess := o.guessAttr(a.Name, value)
	sameType := a.Widthless && guess.Widthless || !guess.Widthless && !guess.Null && guess.Type.Equal(a.Type)
	if sameType && slices.Equal(guess.Shape, a.Shape) {
		return value, nil, nil
	}
	details := map[string]any{hintType: spelled}
	if !slices.Equal(shapeOf(value), a.Shape) {
		details[hintShape] = jsonList(a.Shape)
	}
	if a.Type.Plain() && a.Type.Contains(dtype.Float, dtype.Complex) && !survivesJSON(a, value) {
		details[hintBytes] = base64.StdEncoding.EncodeToString(a.Data.Bytes)
	}
	if _, isName := spelled.(string); isName && len(details) == 1 {
		return value, spelled, nil
	}
	return value, details, nil
}

func (o *Object) attrValue(a driver.Attr) any {
	if slices.Contains(a.Shape, 0) {
		return []any{}
	}
	return element.Nested(a.Type, a.Data, a.Shape, references{o.origin, true})
}

// survivesJSON reports whether the text of value gives back a's very bits.
func survivesJSON(a driver.Attr, value any) bool {
	parsed, _ := pyjson.Parse(pyjson.Append(nil, value))
	items, _ := element.Flatten(parsed, a.Shape)
	back, _ := element.FromValues(a.Type, items, nil)
	return bytes.Equal(back.Bytes, a.Data.Bytes)
}

func (o *Object) attr(name string) driver.Attr {
	hints, _ := o.hints[hintAttrs].(map[string]any)
	if hint := hints[name]; hint != nil {
		if a, ok := o.hintedAttr(name, hint); ok {
			return a
		}
	}
	return o.guessAttr(name, o.attrs[name])
}

// hintedAttr reads an attribute as its hint says, if it would be written the same.
func (o *Object) hintedAttr(name string, hint any) (a driver.Attr, ok bool) {
	value := o.attrs[name]
	details, isObject := hint.(map[string]any)
	if isObject {
		hint = details[hintType]
	}
	a = driver.Attr{Name: name, Shape: shapeOf(value)}
	if a.Type, ok = unspell(hint, 0); !ok || details[hintNull] == true {
		a.Null = true
		return a, ok && value == nil
	}
	if shape, ok := integers(details[hintShape], 0); ok {
		a.Shape = shape
	}
	n, err := count(a.Shape, a.Type)
	var items []any
	if err == nil && n > 0 {
		items, err = element.Flatten(value, a.Shape)
	}
	if err == nil {
		a.Data, err = element.FromValues(a.Type, items, references{o.origin, true})
	}
	if exact := base64Value(details[hintBytes]); exact != nil && len(exact) == len(a.Data.Bytes) {
		a.Data.Bytes = exact
	}
	return a, err == nil && bytes.Equal(pyjson.Append(nil, o.attrValue(a)), pyjson.Append(nil, value))
}

// widthless are the types tried for JSON numbers, in order.
var widthless = []dtype.Type{{Kind: dtype.Int, Size: 8}, {Kind: dtype.Uint, Size: 8}, {Kind: dtype.Float, Size: 8}}

// guessAttr reads an attribute from its JSON alone. One that is no array of a
// single type becomes the text of that JSON.
func (o *Object) guessAttr(name string, value any) driver.Attr {
	a := driver.Attr{Name: name, Type: textType, Shape: shapeOf(value), Null: value == nil}
	if text, ok := value.(string); ok {
		if name == specLocation && text != "" {
			a.Type, text = referenceType, cleanReference(text)
		}
		a.Data.Strings = []string{text}
		return a
	}
	if a.Null {
		return a
	}
	if items, err := element.Flatten(value, a.Shape); err == nil && len(a.Shape) <= maxRank {
		for _, a.Type = range candidates(items) {
			if a.Data, err = element.FromValues(a.Type, items, references{o.origin, true}); err == nil {
				a.Widthless = a.Type.Size == 8
				return a
			}
		}
	}
	return driver.Attr{Name: name, Type: textType, JSON: true, Data: driver.Data{Strings: []string{string(pyjson.Append(nil, value))}}}
}

// candidates returns the types that may hold all the items.
func candidates(items []any) []dtype.Type {
	switch {
	case len(items) == 0:
		return widthless[2:] // as hdmf types an empty list in HDF5
	case all[string](items):
		return []dtype.Type{textType}
	case all[bool](items):
		return []dtype.Type{{Kind: dtype.Bool, Size: 1}}
	case all[map[string]any](items):
		return []dtype.Type{referenceType}
	}
	return widthless
}

func all[T any](items []any) bool {
	return !slices.ContainsFunc(items, func(v any) bool { _, ok := v.(T); return !ok })
}

// shapeOf returns the lengths of v, of its first item, and so on.
func shapeOf(v any) (shape []int) {
	for {
		list, ok := v.([]any)
		if !ok {
			return shape
		}
		shape = append(shape, len(list))
		if len(list) == 0 {
			return shape
		}
		v = list[0]
	}
}

// base64Value returns the bytes that v spells, or nil.
func base64Value(v any) []byte {
	text, _ := v.(string)
	b, err := base64.StdEncoding.DecodeString(text)
	if err != nil || text == "" {
		return nil
	}
	return b
}
