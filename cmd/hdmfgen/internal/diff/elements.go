package diff

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/render"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// elements are some data with their type.
type elements struct {
	typ  dtype.Type
	data driver.Data
}

func (e elements) len() int { return e.data.Len(e.typ) }

// meaning returns t without what only says how its elements are stored.
func meaning(t dtype.Type) dtype.Type {
	switch {
	case t.Kind.IsString():
		return dtype.Type{Kind: dtype.Text}
	case t.Kind == dtype.Opaque && t.Size == 1:
		return dtype.Type{Kind: dtype.Uint, Size: 1}
	case t.Elem != nil:
		t.Elem = new(meaning(*t.Elem))
	}
	t.BigEndian, t.Tag, t.Fields = false, "", slices.Clone(t.Fields)
	t.Labels = slices.SortedFunc(slices.Values(t.Labels), func(a, b dtype.Label) int { return cmp.Compare(a.Value, b.Value) })
	for i, f := range t.Fields {
		t.Fields[i].Type = meaning(f.Type)
	}
	return t
}

func isNumber(t dtype.Type) bool {
	kind := meaning(t).Kind
	return kind == dtype.Int || kind == dtype.Uint || kind == dtype.Float
}

// takeWidthOf reports whether e, which came from JSON, could have had the type of
// other. Where that is a float, it rounds e to it: JSON spells a float32 in many ways.
func (e *elements) takeWidthOf(other elements) bool {
	if e.len() == 0 {
		*e = elements{other.typ, driver.NewData(other.typ, 0)}
		return true
	}
	if other.typ.Kind == dtype.Float && e.typ.Kind == dtype.Float {
		rounded := driver.NewData(other.typ, e.len())
		if dtype.Convert(rounded.Bytes, other.typ, e.data.Bytes, e.typ, true) == nil {
			*e = elements{other.typ, rounded}
		}
	}
	return isNumber(e.typ) && isNumber(other.typ)
}

// differing returns the position of an element in which a and b differ, or -1.
// They are as many, and are numbers or of types with the same meaning.
func differing(a, b elements) int {
	t := a.typ
	switch {
	case t.Plain() && t.Equal(b.typ) && bytes.Equal(a.data.Bytes, b.data.Bytes):
		return -1
	case t.Kind == dtype.Struct:
		for f := range t.Fields {
			if i := differing(a.field(f), b.field(f)); i >= 0 {
				return i
			}
		}
		return -1
	case t.Kind == dtype.Array:
		if i := differing(elements{*t.Elem, a.data}, elements{*b.typ.Elem, b.data}); i >= 0 {
			return i / driver.Box{Count: t.Dims}.Len()
		}
		return -1
	case t.Kind == dtype.Sequence:
		return firstOf(a.len(), func(i int) bool {
			x, y := elements{*t.Elem, a.data.Lists[i]}, elements{*b.typ.Elem, b.data.Lists[i]}
			return x.len() != y.len() || differing(x, y) >= 0
		})
	case t.Plain():
		return differingPlain(a, b)
	}
	// Zarr has only null for a reference that leads nowhere.
	isNull := func(ref string) bool { return t.Kind == dtype.Reference && (ref == "" || ref == driver.Dangling) }
	return firstOf(a.len(), func(i int) bool {
		x, y := a.data.Strings[i], b.data.Strings[i]
		return x != y && (!isNull(x) || !isNull(y))
	})
}

func (e elements) field(i int) elements {
	return elements{e.typ.Fields[i].Type, e.data.Field(e.typ, i)}
}

func firstOf(n int, differs func(i int) bool) int {
	for i := range n {
		if differs(i) {
			return i
		}
	}
	return -1
}

func differingPlain(a, b elements) int {
	t, x, y := a.typ, a.data.Bytes, b.data.Bytes
	if !t.Equal(b.typ) && (t.Kind != dtype.Opaque || b.typ.Kind != dtype.Opaque) {
		y = make([]byte, len(x))
		err := dtype.Convert(y, bare(t), b.data.Bytes, bare(b.typ), false)
		if loss, ok := errors.AsType[*dtype.LossError](err); ok {
			return loss.Index
		} else if err != nil {
			return 0
		}
	}
	return firstOf(a.len(), func(i int) bool {
		from, to := i*t.Size, (i+1)*t.Size
		return !bytes.Equal(x[from:to], y[from:to]) && !sameValue(t, x[from:to], y[from:to])
	})
}

// bare returns a simple type as one that dtype.Convert takes for numbers.
func bare(t dtype.Type) dtype.Type {
	m := meaning(t)
	m.BigEndian, m.Labels = t.BigEndian, nil
	return m
}

// sameValue reports whether two elements are equal although their bits are not, as
// are any two NaNs, and 0 and -0.
func sameValue(t dtype.Type, x, y []byte) bool {
	switch t.Kind {
	case dtype.Bool:
		return x[0] != 0 && y[0] != 0
	case dtype.Complex:
		t.Kind, t.Size = dtype.Float, t.Size/2
		return sameValue(t, x[:t.Size], y[:t.Size]) && sameValue(t, x[t.Size:], y[t.Size:])
	case dtype.Float:
		return cmp.Compare(asFloat(t, x), asFloat(t, y)) == 0
	}
	return false
}

func asFloat(t dtype.Type, b []byte) float64 {
	var wide [8]byte
	_ = dtype.Convert(wide[:], dtype.Type{Kind: dtype.Float, Size: 8}, b, t, true) // every float fits
	return math.Float64frombits(binary.LittleEndian.Uint64(wide[:]))
}

// spell returns element i of each as JSON. Of long ones it shows where they part.
func spell(a, b elements, i int) (string, string) {
	text := func(e elements) []rune {
		// A float32 would hide the digits in which it differs from a float64.
		if e.typ.Kind == dtype.Float && a.typ.Size != b.typ.Size {
			wide := math.Float64bits(asFloat(e.typ, e.data.Slice(e.typ, i, i+1).Bytes))
			return []rune(string(render.AppendJSONList(nil, &dtype.Type{Kind: dtype.Float, Size: 8}, driver.Data{Bytes: binary.LittleEndian.AppendUint64(nil, wide)}, nil)))
		}
		return []rune(string(render.AppendJSONList(nil, &e.typ, e.data.Slice(e.typ, i, i+1), nil)))
	}
	x, y := text(a), text(b)
	alike := 0
	for alike < min(len(x), len(y)) && x[alike] == y[alike] {
		alike++
	}
	return excerpt(x, alike), excerpt(y, alike)
}

// excerpt returns text, or if that is long the part around a position.
func excerpt(text []rune, at int) string {
	const margin = 40
	if len(text) <= 2*margin {
		return string(text)
	}
	from, to := max(at-margin, 0), min(at+margin, len(text))
	part := string(text[from:to])
	if from > 0 {
		part = "..." + part
	}
	if to < len(text) {
		part += "..."
	}
	return part
}
