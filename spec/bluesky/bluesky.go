// Package bluesky translates between HDMF and the data keys of Bluesky's
// event-model. [Check] finds mistakes in event descriptors, [Import] turns them
// into a schema, and [ExportType] and [ExportObject] describe a schema's type or
// a file's object as data keys.
package bluesky

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// DataKeys is the data_keys object of an event descriptor, ready for encoding
// as JSON.
type DataKeys map[string]DataKey

// DataKey describes one measured field.
type DataKey struct {
	// Source says where the data comes from.
	Source string `json:"source"`
	// DType is "array", "boolean", "integer", "number" or "string".
	DType string `json:"dtype"`
	// Shape is empty for a scalar. A nil length is unknown.
	Shape []*int `json:"shape"`
	// Dims names the dimensions, if they have names.
	Dims []string `json:"dims,omitempty"`
	// DTypeNumpy is a typestr or a list of [name, typestr] pairs, and nil where
	// no exact type is known.
	DTypeNumpy any `json:"dtype_numpy,omitempty"`
	// DTypeDescr takes the place of DTypeNumpy for a structured type with nested
	// or shaped fields, which event-model does not allow there.
	DTypeDescr any    `json:"dtype_descr,omitempty"`
	Units      string `json:"units,omitempty"`
	// Conversion and Offset are NWB's: a value is in Units only once it is
	// multiplied by the one and increased by the other. Zero means none.
	Conversion float64 `json:"conversion,omitempty"`
	Offset     float64 `json:"offset,omitempty"`
	// Other has the JSON of any further members that an imported key came with, such
	// as "external", "choices", "limits" and "precision".
	Other map[string]json.RawMessage `json:"-"`
}

// MarshalJSON writes the fields, and then those members of Other that they leave out.
func (k DataKey) MarshalJSON() ([]byte, error) {
	type fields DataKey // which lacks this method
	object := asJSON(fields(k))
	var written map[string]json.RawMessage
	if err := json.Unmarshal(object, &written); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(k.Other)) {
		if written[name] == nil {
			object = fmt.Appendf(object[:len(object)-1], ",%s:%s}", asJSON(name), k.Other[name])
		}
	}
	return object, nil
}

// The values of DataKey.DType.
const (
	coarseArray   = "array"
	coarseBoolean = "boolean"
	coarseInteger = "integer"
	coarseNumber  = "number"
	coarseString  = "string"
)

// The names that an imported schema gives to what is not a data key.
const (
	streamAttr   = "bluesky_stream" // marks a group of events, and names the stream
	originalAttr = "data_key"       // an original, as JSON
	sourceAttr   = "source"
	unitAttr     = "unit"
	timeName     = "time"
	seqNumName   = "seq_num"
	eventDim     = "event"
)

// original holds those parts of an imported key that its dataset does not show.
type original struct {
	Name       *string                    `json:"name,omitempty"`
	DType      string                     `json:"dtype,omitempty"`
	Shape      []*int                     `json:"shape,omitempty"`
	DTypeNumpy json.RawMessage            `json:"dtype_numpy,omitempty"`
	Other      map[string]json.RawMessage `json:"other,omitempty"`
}

// coarse returns the DataKey.DType of data with that type and rank. This package
// calls those five types coarse, and NumPy's exact.
func coarse(t dtype.Type, rank int) string {
	if rank > 0 {
		return coarseArray
	}
	switch t.Kind {
	case dtype.Bool:
		return coarseBoolean
	case dtype.Int, dtype.Uint, dtype.Datetime, dtype.Timedelta:
		return coarseInteger
	case dtype.Text, dtype.FixedBytes, dtype.FixedUnicode, dtype.Opaque, dtype.Reference:
		return coarseString
	case dtype.Struct, dtype.Array, dtype.Sequence:
		return coarseArray
	}
	return coarseNumber
}

// isFlat reports whether event-model allows t in dtype_numpy.
func isFlat(t dtype.Type) bool {
	for _, f := range t.Fields {
		if f.Type.Typestr() == "" {
			return false
		}
	}
	return true
}

// nullable returns lengths as a DataKey.Shape.
func nullable(lengths []int) []*int {
	shape := make([]*int, len(lengths))
	for i, n := range lengths {
		if n != spec.Any {
			shape[i] = &n
		}
	}
	return shape
}
