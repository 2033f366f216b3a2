package bluesky

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

const (
	streamsFile = "streams.yaml"
	yamlHeader  = "# hdmf-schema-language=2.0.2\n# Made by hdmfgen bluesky import.\n"
)

// literal returns text as a YAML string. Go's escapes are all YAML's too, so
// foreign text stays text.
func literal(text string) string { return strconv.Quote(text) }

func namespaceYAML(name string) []byte {
	return fmt.Appendf(nil, `%snamespaces:
- name: %s
  version: 0.1.0
  doc: The event streams of a Bluesky run.
  author:
  - unknown
  contact:
  - unknown
  schema:
  - source: %s
`, yamlHeader, literal(name), streamsFile)
}

func streamsYAML(streams []*stream) []byte {
	names := make([]string, len(streams))
	for i, s := range streams {
		names[i] = s.name
	}
	typeNames := distinct(slices.Sorted(slices.Values(names)), typeName)
	b := bytes.NewBufferString(yamlHeader + "groups:\n")
	for _, s := range streams {
		fmt.Fprintf(b, "- data_type_def: %s\n  doc: %s\n  attributes:\n", literal(typeNames[s.name]), literal("The events of the stream "+s.name+"."))
		writeAttribute(b, "  ", streamAttr, "The name of the stream.", "value", s.name)
		b.WriteString("  datasets:\n")
		writeEventField(b, timeName, "When each event took place, in seconds since 1970.", "float64", "<f8")
		writeEventField(b, seqNumName, "The number of each event in its stream, from 1.", "int64", "<i8")
		keyNames := slices.Sorted(maps.Keys(s.keys))
		datasetNames := distinct(keyNames, datasetName)
		for _, name := range keyNames {
			writeDataset(b, datasetNames[name], s.keys[name])
		}
	}
	return b.Bytes()
}

func writeAttribute(b *bytes.Buffer, indent, name, doc, valueKey, value string) {
	fmt.Fprintf(b, "%[1]s- name: %[2]s\n%[1]s  doc: %[3]s\n%[1]s  dtype: text\n%[1]s  %[4]s: %[5]s\n", indent, name, doc, valueKey, literal(value))
}

func writeEventField(b *bytes.Buffer, name, doc, schemaDType, typestr string) {
	fmt.Fprintf(b, "  - name: %s\n    doc: %s\n    dtype: %s\n    dtype_numpy: %q\n    dims: [%s]\n    shape: [null]\n    quantity: '?'\n",
		name, doc, schemaDType, typestr, eventDim)
}

func writeDataset(b *bytes.Buffer, name string, k *key) {
	fmt.Fprintf(b, "  - name: %s\n    doc: %s\n", literal(name), literal("The reading of "+strconv.Quote(k.name)+" in each event."))
	if schemaDType := k.schemaDType(); schemaDType != "" {
		fmt.Fprintf(b, "    dtype: %s\n", schemaDType)
	}
	if k.exact.Kind != dtype.Invalid {
		fmt.Fprintf(b, "    dtype_numpy: %s\n", flow(dtypejson.Descr(k.exact)))
	}
	dims, shape := []any{eventDim}, []any{nil}
	for i, n := range k.lengths {
		dims, shape = append(dims, unnamedDim(i)), append(shape, nil)
		if k.Dims != nil {
			dims[i+1] = k.Dims[i]
		}
		if n != spec.Any {
			shape[i+1] = n
		}
	}
	fmt.Fprintf(b, "    dims: %s\n    shape: %s\n", flow(dims), flow(shape))
	if k.optional {
		b.WriteString("    quantity: '?'\n")
	}
	b.WriteString("    attributes:\n")
	writeAttribute(b, "    ", sourceAttr, "Where the readings come from.", "default_value", k.Source)
	if k.Units != "" {
		writeAttribute(b, "    ", unitAttr, "The unit of the readings.", "value", k.Units)
	}
	if o := asJSON(k.original(name)); string(o) != "{}" {
		writeAttribute(b, "    ", originalAttr, "What the data key says that this dataset does not show, as JSON.", "value", string(o))
	}
}

func unnamedDim(i int) string { return "dim_" + strconv.Itoa(i) }

// flow returns a string, number, nil or list of them on one line of YAML.
func flow(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return literal(v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = flow(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return fmt.Sprint(v)
}

// asJSON encodes strings, whole numbers, and lists and structs of them.
func asJSON(v any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // none of those can fail
	return bytes.TrimSpace(b.Bytes())
}

// fallback returns the schema's dtype for a key that has only a coarse one.
func fallback(coarseType string) string {
	switch coarseType {
	case coarseBoolean:
		return "bool"
	case coarseInteger:
		return "int64"
	case coarseNumber:
		return "float64"
	case coarseString:
		return "text"
	}
	return "numeric"
}

// schemaDType returns the key's dtype in a schema, or "" where only dtype_numpy
// can say it.
func (k *key) schemaDType() string {
	switch k.exact.Kind {
	case dtype.Invalid:
		if typestr, _ := k.DTypeNumpy.(string); strings.ContainsAny(typestr, "SU") {
			return "text"
		}
		return fallback(k.DType)
	case dtype.FixedBytes:
		return "ascii"
	case dtype.FixedUnicode:
		return "text"
	case dtype.Opaque:
		return "binary"
	}
	name := dtype.Type{Kind: k.exact.Kind, Size: k.exact.Size}.String()
	if _, ok := dtype.FromName(name); !ok {
		return ""
	}
	return name
}

// original returns what an export could not work out from the key's dataset.
func (k *key) original(datasetName string) (o original) {
	o.Other = k.Other
	if k.name != datasetName {
		o.Name = &k.name
	}
	t := k.exact
	if t.Kind == dtype.Invalid {
		t, _ = dtype.FromName(k.schemaDType())
	}
	if k.DType != coarse(t, len(k.lengths)) {
		o.DType = k.DType
	}
	if !reflect.DeepEqual(k.Shape, nullable(k.lengths)) {
		o.Shape = k.Shape
	}
	// A file may hold UTF-32 as other text, and single opaque bytes as uint8.
	hidden := k.exact.Contains(dtype.FixedUnicode) || k.exact.Typestr() == "|V1"
	if k.DTypeNumpy != nil && (hidden || !reflect.DeepEqual(k.DTypeNumpy, dtypejson.Descr(k.exact))) {
		o.DTypeNumpy = asJSON(k.DTypeNumpy)
	}
	return o
}
