package meta

import (
	"errors"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
)

// objectDescr is the type of a Python object.
const objectDescr = "|O"

// objectCodecs are the codecs that turn objects or strings into bytes.
var objectCodecs = map[string]encoding{"vlen-utf8": vlen, "vlen-bytes": vlen, "json2": json2, "pickle": pickled}

func (a *Array) parseV2(fields map[string]any) error {
	if err := a.setChunks(fields["chunks"]); err != nil {
		return err
	}
	switch fields["dimension_separator"] {
	case nil, ".":
		a.separator = "."
	case "/":
		a.separator = "/"
	default:
		return errors.New(`dimension_separator must be "." or "/"`)
	}
	filters, ok := fields["filters"].([]any)
	if !ok && fields["filters"] != nil {
		return errors.New("filters must be a list or null")
	}
	if fields["compressor"] != nil {
		filters = append(slices.Clip(filters), fields["compressor"])
	}
	for _, filter := range filters {
		config, _ := filter.(map[string]any)
		id, ok := config["id"].(string)
		if !ok {
			return errors.New("a filter or compressor has no id")
		}
		config = maps.Clone(config)
		delete(config, "id")
		a.codecs = append(a.codecs, codec.Spec{Name: id, Config: config})
	}
	if err := a.parseDescr(fields["dtype"]); err != nil {
		return err
	}
	if fields["order"] != "C" && fields["order"] != "F" {
		return errors.New(`order must be "C" or "F"`)
	}
	// The codecs for any object keep the elements in row-major order regardless.
	if fields["order"] == "F" && (a.encoding == records || a.encoding == vlen) {
		for axis := range slices.Backward(a.Shape) {
			a.order = append(a.order, axis)
		}
	}
	return nil
}

func (a *Array) parseDescr(descr any) error {
	a.descr = descr
	entries, _ := descr.([]any)
	entries = slices.Clone(entries)
	var objects []int
	for i, entry := range entries {
		if name, spelled := namedPair(entry); spelled == objectDescr {
			entries[i], objects = []any{name, "|u1"}, append(objects, i)
		}
	}
	if descr != objectDescr && objects == nil {
		return a.setStored(dtypejson.FromDescr(descr))
	}
	if len(a.codecs) == 0 {
		return errors.New("an array of objects needs a filter that encodes them")
	}
	first := a.codecs[0]
	a.encoding, a.codecs = objectCodecs[first.Name], a.codecs[1:]
	if a.encoding == records || a.encoding == vlen && objects != nil {
		return a.setStored(dtype.Type{}, first.Unsupported())
	}
	if objects == nil {
		return a.setStored(dtype.Type{Kind: dtype.Text, UTF8: first.Name != "vlen-bytes"}, nil)
	}
	t, err := dtypejson.FromDescr(entries)
	if err == nil && !isFlat(t) {
		err = unsupported("a structured type that has both objects and nested fields")
	}
	for i := 0; err == nil && i < len(objects); i++ {
		t.Fields[objects[i]].Type = textType
	}
	return a.setStored(t, err)
}

// descrOf is dtype's Descr, with Text as an object.
func descrOf(t dtype.Type) any {
	if t.Kind == dtype.Text {
		return objectDescr
	}
	if t.ItemSize() > 0 {
		return asParsed(dtypejson.Descr(t))
	}
	entries := make([]any, len(t.Fields))
	for i, f := range t.Fields {
		entries[i] = []any{f.Name, descrOf(f.Type)}
	}
	return entries
}

func (o *Object) writeV2(a *Array) {
	var filters []any
	switch {
	case a.encoding == vlen && a.Stored.UTF8:
		filters = append(filters, map[string]any{"id": "vlen-utf8"})
	case a.encoding == vlen:
		filters = append(filters, map[string]any{"id": "vlen-bytes"})
	case a.encoding == json2:
		filters = append(filters, map[string]any{"id": "json2"})
	case a.encoding == pickled:
		filters = append(filters, map[string]any{"id": "pickle", "protocol": int64(2)})
	}
	o.fields["compressor"], o.fields["filters"] = nil, nil
	for i, spec := range a.codecs {
		config := maps.Clone(spec.Config)
		config["id"] = spec.Name
		if i == len(a.codecs)-1 && compressors[spec.ID()] != "" {
			o.fields["compressor"] = config
		} else {
			filters = append(filters, config)
		}
	}
	if filters != nil {
		o.fields["filters"] = filters
	}
	o.fields["dtype"], o.fields["fill_value"], o.fields["order"] = descrOf(a.Stored), a.fillValue(), "C"
	o.fields["shape"], o.fields["chunks"] = jsonList(a.Shape), jsonList(a.Chunks)
	o.attrs[dtypeAttr[2]] = markOf(a.Type, a.Stored, 2)
	if len(a.Shape) > 0 {
		return
	}
	o.fields["shape"], o.fields["chunks"] = jsonList([]int{1}), jsonList([]int{1})
	if a.Type.Contains(dtype.Reference) {
		o.hints[hintShape] = []any{} // the mark is needed to say where the references are
	} else {
		o.attrs[dtypeAttr[2]] = "scalar"
	}
}
