package meta

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/element"
)

const (
	// longestZeroFill is the widest void whose fill of zeros is spelled out. In
	// full, that of a scalar blob would be larger than the blob.
	longestZeroFill = 64
	// maxFill is the widest element that may have a fill other than zeros.
	maxFill = 16 << 20
)

var nonFinite = map[string]float64{"NaN": pyjson.NaN, "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)}

func (a *Array) parseFill(v any) error {
	if a.encoding != records {
		if text, _ := v.(string); text != "" && a.isStrings() {
			if a.origin.Format == 3 && !a.Stored.UTF8 {
				text = string(base64Value(text))
			}
			a.Fill.Strings = []string{text}
		}
		return nil
	}
	record, err := appendFill(nil, 0, a.Stored, v)
	if err != nil || record == nil {
		return err
	}
	if a.Stored.ItemSize() > maxFill {
		return errWideFill
	}
	a.Fill = element.Unpack(a.Type, a.Stored, append(record, make([]byte, a.Stored.ItemSize()-len(record))...))
	return nil
}

// isStrings reports whether each element is one string, which is stored as it is.
func (a *Array) isStrings() bool { return a.Type.Kind == dtype.Text || a.Type.Kind == dtype.FixedBytes }

var errWideFill = fmt.Errorf("an element with a fill value is limited to %d MiB", maxFill>>20)

// appendFill puts the fill value v at offset in a record, which stays as short
// as it can: what is missing at its end is zero.
func appendFill(record []byte, offset int, t dtype.Type, v any) (_ []byte, err error) {
	if fields, ok := v.(map[string]any); ok && t.Kind == dtype.Struct {
		for _, f := range t.Fields {
			if record, err = appendFill(record, offset, f.Type, fields[f.Name]); err != nil {
				return nil, err
			}
			offset += f.Type.ItemSize()
		}
		return record, nil
	}
	b, err := fillBytes(t, v)
	b = bytes.TrimRight(b, "\x00")
	switch {
	case err != nil || len(b) == 0:
		return record, err
	case len(b) > t.ItemSize():
		return nil, errors.New("it is longer than an element")
	case offset > maxFill:
		return nil, errWideFill
	}
	return slices.Concat(record, make([]byte, offset-len(record)), b), nil
}

func fillBytes(t dtype.Type, v any) ([]byte, error) {
	text, isText := v.(string)
	list, isList := v.([]any)
	switch {
	case v == nil || v == int64(0):
		return nil, nil
	case t.Kind == dtype.Complex && len(list) == 2:
		part := dtype.Type{Kind: dtype.Float, Size: t.Size / 2, BigEndian: t.BigEndian}
		record, err := appendFill(nil, 0, part, list[0])
		if err != nil {
			return nil, err
		}
		return appendFill(record, part.Size, part, list[1])
	case t.Kind == dtype.FixedUnicode && isText:
		t.Size = 4 * (len(text) + 1)
		return element.Pack(t, t, driver.Data{Strings: []string{text}}), nil
	case t.Kind == dtype.Opaque && isList:
		d, err := element.FromValues(uint8Type, list, nil)
		return d.Bytes, err
	case t.Kind == dtype.Opaque || t.Kind == dtype.FixedBytes || t.Kind == dtype.Struct:
		b, err := base64.StdEncoding.DecodeString(text)
		if err != nil || !isText {
			return nil, errors.New("it is not base64")
		}
		return b, nil
	case t.Kind == dtype.Float && strings.HasPrefix(text, "0x"):
		b, err := hex.DecodeString(text[2:])
		if err != nil || len(b) != t.Size {
			return nil, errors.New("it is not the bits of one float")
		}
		if !t.BigEndian {
			slices.Reverse(b)
		}
		return b, nil
	}
	if f, ok := nonFinite[text]; ok {
		v = f
	} else if text == "NaT" {
		v = int64(math.MinInt64)
	} else if f, ok := v.(float64); ok && t.Kind != dtype.Float && float64(int64(f)) == f {
		v = int64(f)
	}
	d, err := element.FromValues(t, []any{v}, nil)
	if err == nil && !t.Plain() {
		err = errors.New("it is not a string")
	}
	return d.Bytes, err
}

// fillValue spells a.Fill for the metadata.
func (a *Array) fillValue() any {
	switch {
	case a.encoding == vlen && (!a.isStrings() || len(a.Fill.Strings) == 0):
		return ""
	case a.encoding == vlen && a.origin.Format == 3 && !a.Stored.UTF8:
		return base64.StdEncoding.EncodeToString([]byte(a.Fill.Strings[0]))
	case a.encoding == vlen && (!a.Stored.UTF8 || !utf8.ValidString(a.Fill.Strings[0])):
		return "" // in v2 zarr-python 3 takes a fill of bytes for base64, and zarr-python 2 does not
	case a.encoding == vlen:
		return a.Fill.Strings[0]
	case a.encoding != records:
		return nil
	case len(a.Fill.Bytes)+len(a.Fill.Strings)+len(a.Fill.Fields) == 0:
		return spellFill(a.Stored, nil, a.origin.Format)
	}
	return spellFill(a.Stored, element.Pack(a.Type, a.Stored, a.Fill), a.origin.Format)
}

// spellFill spells one record of type t, where nil stands for zeros.
func spellFill(t dtype.Type, record []byte, format int) any {
	size := t.ItemSize()
	switch {
	case t.Kind == dtype.Struct && format == 3:
		fields := map[string]any{}
		for _, f := range t.Fields {
			n := min(f.Type.ItemSize(), len(record))
			fields[f.Name], record = spellFill(f.Type, record[:n], format), record[n:]
		}
		return fields
	case len(record) > 0:
	case t.Kind == dtype.FixedBytes || t.Kind == dtype.FixedUnicode || size > longestZeroFill && format == 3:
		return ""
	case size > longestZeroFill:
		return nil
	default:
		record = make([]byte, size)
	}
	switch t.Kind {
	case dtype.Opaque, dtype.Struct, dtype.FixedBytes:
		return base64.StdEncoding.EncodeToString(record)
	case dtype.Complex:
		t.Kind, t.Size = dtype.Float, size/2
		return []any{spellFill(t, record[:t.Size], format), spellFill(t, record[t.Size:], format)}
	}
	v := element.Value(t, element.Unpack(t, t, record), 0, nil)
	if f, ok := v.(float64); ok && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return string(pyjson.Append(nil, f))
	}
	return v
}
