package meta

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
)

// fieldsV3 are the members of zarr.json that this package understands.
var fieldsV3 = []string{
	"zarr_format", "node_type", "shape", "data_type", "chunk_grid", "chunk_key_encoding", "fill_value", "codecs",
	"dimension_names", "storage_transformers",
}

// splitV3 takes the attributes out of the main document.
func (o *Object) splitV3() (isArray bool, err error) {
	if attrs, ok := o.fields["attributes"].(map[string]any); ok {
		o.attrs = attrs
	} else if o.fields["attributes"] != nil {
		return false, errors.New("attributes must be an object")
	}
	delete(o.fields, "attributes")
	delete(o.fields, consolidatedField)
	for name, value := range o.fields {
		if extension, _ := value.(map[string]any); !slices.Contains(fieldsV3, name) && extension["must_understand"] != false {
			return false, unsupported("the extension %.60q", name)
		}
	}
	if o.fields["node_type"] != "array" && o.fields["node_type"] != "group" {
		return false, errors.New(`node_type must be "array" or "group"`)
	}
	return o.fields["node_type"] == "array", nil
}

// specOf reads a name, or an object with a name and a configuration.
func specOf(v any) codec.Spec {
	object, _ := v.(map[string]any)
	name, _ := v.(string)
	inner, _ := object["name"].(string)
	config, _ := object["configuration"].(map[string]any)
	return codec.Spec{Name: cmp.Or(name, inner), Config: config}
}

func specsOf(v any) (specs []codec.Spec) {
	list, _ := v.([]any)
	for _, entry := range list {
		specs = append(specs, specOf(entry))
	}
	return specs
}

func configured(name string, config map[string]any) map[string]any {
	// zarr-python refuses a codec of numcodecs that has no configuration, even an empty one.
	if len(config) == 0 && !strings.HasPrefix(name, "numcodecs.") {
		return map[string]any{"name": name}
	} else if config == nil {
		config = map[string]any{}
	}
	return map[string]any{"name": name, "configuration": config}
}

func (a *Array) parseV3(fields map[string]any) error {
	if err := a.setStored(dtypejson.FromZarrV3(fields["data_type"])); err != nil {
		return err
	}
	grid := specOf(fields["chunk_grid"])
	if grid.Name != "regular" {
		return unsupported("the chunk grid %.60q", grid.Name)
	}
	if err := a.setChunks(grid.Config["chunk_shape"]); err != nil {
		return err
	}
	switch keys := specOf(fields["chunk_key_encoding"]); keys.Name {
	case "default":
		a.keyPrefix, a.separator = []string{"c"}, cmp.Or(keys.Text("separator"), "/")
	case "v2":
		a.separator = cmp.Or(keys.Text("separator"), ".")
	default:
		return unsupported("the chunk key encoding %.60q", keys.Name)
	}
	if a.separator != "." && a.separator != "/" {
		return errors.New(`the separator of chunk keys must be "." or "/"`)
	}
	for _, transformer := range specsOf(fields["storage_transformers"]) {
		a.cannotRead(unsupported("the storage transformer %.60q", transformer.Name))
	}
	specs := specsOf(fields["codecs"])
	if len(specs) == 1 && specs[0].Name == "sharding_indexed" {
		if err := a.parseShard(specs[0]); err != nil {
			return fmt.Errorf("sharding_indexed: %w", err)
		}
		specs = specsOf(specs[0].Config["codecs"])
	}
	return a.parseCodecs(specs)
}

// parseCodecs reads any transpositions, the codec that makes bytes, and the rest.
func (a *Array) parseCodecs(specs []codec.Spec) error {
	for ; len(specs) > 0 && specs[0].Name == "transpose"; specs = specs[1:] {
		if err := a.transpose(specs[0].Config["order"]); err != nil {
			return err
		}
	}
	if len(specs) == 0 {
		return errors.New("codecs has none that turns the array into bytes")
	}
	// Delta works on the integers, which are the same as their little-endian bytes.
	if len(specs) > 1 && specs[0].ID() == "delta" && !strings.HasPrefix(specs[0].Text("dtype"), ">") &&
		specs[1].Name == "bytes" && specs[1].Text("endian") != "big" {
		specs[0], specs[1] = specs[1], specs[0]
	}
	first := specs[0]
	a.encoding, a.codecs = objectCodecs[first.Name], specs[1:]
	switch {
	case first.Name == "sharding_indexed":
		a.cannotRead(unsupported("codec sharding_indexed within or beside other codecs"))
	case first.Name != "bytes" && a.encoding != vlen:
		a.cannotRead(first.Unsupported())
	case (a.encoding == vlen) != (a.Stored.Kind == dtype.Text):
		a.cannotRead(fmt.Errorf("codec %q does not suit the data type", first.Name))
	case first.Text("endian") == "big":
		a.Stored = bigEndian(a.Stored)
	}
	return nil
}

func (a *Array) transpose(v any) error {
	order, _ := integers(v, 0)
	sorted := slices.Compact(slices.Sorted(slices.Values(order)))
	if n := len(a.Shape); len(order) != n || len(sorted) != n || n > 0 && sorted[n-1] != n-1 {
		return errors.New("the order of codec transpose must name each axis once")
	}
	for i := range a.order {
		order[i] = a.order[order[i]]
	}
	a.order = order
	return nil
}

func bigEndian(t dtype.Type) dtype.Type {
	t.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		t.Fields[i].Type = bigEndian(f.Type)
	}
	t.BigEndian = t.Size > 1 && t.Kind != dtype.FixedBytes && t.Kind != dtype.Opaque
	return t
}

// IndexEntrySize is the bytes of a chunk's offset and length in a shard's index.
const IndexEntrySize = 16

func (a *Array) parseShard(spec codec.Spec) error {
	shard := &Shard{Grid: a.Chunks, IndexAtStart: spec.Text("index_location") == "start"}
	if err := a.setChunks(spec.Config["chunk_shape"]); err != nil {
		return err
	}
	for i, length := range a.Chunks {
		if shard.Grid[i]%length != 0 {
			return errors.New("the chunks do not divide the shard evenly")
		}
		shard.Grid[i] /= length
	}
	entries, err := chunk.Size(shard.Grid, IndexEntrySize)
	if err != nil {
		return fmt.Errorf("the index: %w", err)
	}
	shard.IndexSize = entries * IndexEntrySize
	for _, s := range specsOf(spec.Config["index_codecs"]) {
		switch s.Name {
		case "bytes":
			shard.BigEndian = s.Text("endian") == "big"
		case "crc32c":
			shard.Index, shard.IndexSize = append(shard.Index, codec.CRC32C{}), shard.IndexSize+4
		default:
			a.cannotRead(s.Unsupported())
		}
	}
	a.Shard = shard
	return nil
}

func (o *Object) writeV3(a *Array) {
	codecs := []any{configured("bytes", map[string]any{"endian": "little"})}
	if a.Stored.BigEndian {
		codecs[0] = configured("bytes", map[string]any{"endian": "big"})
	} else if a.encoding == vlen {
		codecs[0] = map[string]any{"name": "vlen-utf8", "configuration": map[string]any{}}
	}
	for _, spec := range a.codecs {
		codecs = append(codecs, configured(spec.Name, spec.Config))
		if spec.ID() == "delta" {
			codecs[0], codecs[1] = codecs[1], codecs[0]
		}
	}
	dataType, _ := a.Stored.ZarrV3()
	o.fields["node_type"], o.fields["shape"], o.fields["data_type"] = "array", jsonList(a.Shape), asParsed(dataType)
	o.fields["chunk_grid"] = configured("regular", map[string]any{"chunk_shape": jsonList(a.Chunks)})
	o.fields["chunk_key_encoding"] = configured("default", map[string]any{"separator": "/"})
	o.fields["fill_value"], o.fields["codecs"] = a.fillValue(), codecs
	if a.Stored.Kind != dtype.Struct {
		o.attrs[dtypeAttr[3]] = markOf(a.Type, a.Stored, 3)
		return
	}
	var referenceFields []any
	for _, f := range a.Type.Fields {
		if f.Type.Kind == dtype.Reference {
			referenceFields = append(referenceFields, f.Name)
		}
	}
	if referenceFields != nil {
		o.attrs[referenceFieldsAttr] = referenceFields
	}
}

// asParsed returns v as it would be after writing and reading it.
func asParsed(v any) any {
	parsed, _ := pyjson.Parse(pyjson.Append(nil, v))
	return parsed
}
