package meta

import (
	"math"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// hintsAttr is the attribute that records what hdmf-zarr's layout cannot. Its
// value is JSON inside a string, since stock tools fail to export an object to
// HDF5. They may also change what a hint describes, so a hint that does not fit
// what is stored is ignored.
const hintsAttr = "_HDMFGEN"

// The keys of the hints.
const (
	hintAttrs      = "attrs" // for each attribute: its type, or an object with these keys
	hintType       = "type"
	hintShape      = "shape"
	hintNull       = "null"
	hintBytes      = "bytes" // exact bits of an attribute or a fill value that has a NaN
	hintMaxShape   = "maxshape"
	hintContiguous = "contiguous"
	// These are explained at Version.
	hintIdentity = "identity"
	hintRevision = "revision"
	hintDigest   = "digest"
	hintChunks   = "chunks"
)

const maxNesting = 32

func (o *Object) takeHints() {
	text, _ := o.attrs[hintsAttr].(string)
	delete(o.attrs, hintsAttr)
	o.hints = map[string]any{}
	if text != "" {
		if hints, err := parseObject([]byte(text)); err == nil {
			o.hints = hints
		}
	}
}

var (
	textType      = dtype.Type{Kind: dtype.Text, UTF8: true}
	asciiType     = dtype.Type{Kind: dtype.Text}
	referenceType = dtype.Type{Kind: dtype.Reference}
	uint8Type     = dtype.Type{Kind: dtype.Uint, Size: 1}

	namedTypes = map[string]dtype.Type{
		"text": textType, "ascii": asciiType, "binary": dtype.Binary(),
		"reference": referenceType, "region": {Kind: dtype.Reference, Region: true},
	}
)

// spell writes a type in full as JSON.
func spell(t dtype.Type) any {
	for name, named := range namedTypes {
		if t.Kind == named.Kind && t.Equal(named) {
			return name
		}
	}
	switch {
	case t.Kind == dtype.Struct:
		fields := make([]any, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = []any{f.Name, spell(f.Type)}
		}
		return map[string]any{"fields": fields}
	case t.Kind == dtype.Array && t.Elem != nil:
		return map[string]any{"array": spell(*t.Elem), "dims": jsonList(t.Dims)}
	case t.Kind == dtype.Sequence && t.Elem != nil:
		return map[string]any{"sequence": spell(*t.Elem)}
	case t.Tag != "":
		return map[string]any{"base": t.Typestr(), "tag": t.Tag}
	case t.UTF8:
		return map[string]any{"base": t.Typestr(), "utf8": true}
	case len(t.Labels) > 0:
		labels := make([]any, len(t.Labels))
		for i, label := range t.Labels {
			labels[i] = []any{label.Name, label.Value}
		}
		return map[string]any{"base": t.Typestr(), "labels": labels}
	}
	return t.Typestr()
}

// spellChecked is spell for a type that may be one that cannot be stored.
func spellChecked(t dtype.Type) (any, error) {
	spelled := spell(t)
	if _, ok := unspell(spelled, 0); !ok {
		return nil, unsupported("Zarr cannot hold the type %s", t)
	}
	return spelled, nil
}

// unspell is the reverse of spell. It takes only types that are sound.
func unspell(v any, depth int) (t dtype.Type, ok bool) {
	if name, isName := v.(string); isName {
		if t, ok = namedTypes[name]; ok {
			return t, true
		}
		t, err := dtype.Parse(name)
		return t, err == nil
	}
	parts, _ := v.(map[string]any)
	switch {
	case depth > maxNesting:
		return t, false
	case parts["fields"] != nil:
		t, ok = unspellFields(parts["fields"], depth)
	case parts["array"] != nil:
		elem, elemOK := unspell(parts["array"], depth+1)
		t = dtype.Type{Kind: dtype.Array, Elem: &elem}
		if t.Dims, ok = integers(parts["dims"], 1); !ok || !elemOK || len(t.Dims) == 0 {
			return t, false
		}
		_, err := dtype.Count(t.Dims, chunk.Footprint(elem))
		ok = err == nil
	case parts["sequence"] != nil:
		elem, elemOK := unspell(parts["sequence"], depth+1)
		t, ok = dtype.Type{Kind: dtype.Sequence, Elem: &elem}, elemOK
	default:
		t, ok = unspellDetails(parts)
	}
	return t, ok && chunk.Footprint(t) <= math.MaxInt32
}

func unspellFields(v any, depth int) (dtype.Type, bool) {
	t, seen := dtype.Type{Kind: dtype.Struct}, map[string]bool{"": true}
	entries, _ := v.([]any)
	for _, entry := range entries {
		name, spelled := namedPair(entry)
		field, ok := unspell(spelled, depth+1)
		if !ok || seen[name] {
			return t, false
		}
		seen[name], t.Fields = true, append(t.Fields, dtype.Field{Name: name, Type: field})
	}
	return t, len(entries) > 0
}

func unspellDetails(parts map[string]any) (dtype.Type, bool) {
	base, _ := parts["base"].(string)
	t, err := dtype.Parse(base)
	switch t.Kind {
	case dtype.Opaque:
		t.Tag, _ = parts["tag"].(string)
	case dtype.FixedBytes:
		t.UTF8 = parts["utf8"] == true
	case dtype.Int, dtype.Uint:
		labels, _ := parts["labels"].([]any)
		for _, entry := range labels {
			name, value := namedPair(entry)
			number, _ := value.(int64)
			t.Labels = append(t.Labels, dtype.Label{Name: name, Value: number})
		}
	}
	return t, err == nil
}

// namedPair reads [name, value].
func namedPair(v any) (name string, value any) {
	if pair, _ := v.([]any); len(pair) == 2 {
		name, _ = pair[0].(string)
		value = pair[1]
	}
	return name, value
}
