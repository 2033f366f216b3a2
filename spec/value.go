package spec

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// fitting converts a fixed or default value to what a dtype holds.
type fitting struct {
	dtype DType
	// misfit is the first part that does not fit, and respelt the first that
	// fits only with its quotes added or taken away.
	misfit, respelt *node
	// none is a part that is spelt as Python's null is.
	none *node
}

// fit returns v as a Member holds it, or nil if it is absent or does not fit.
// One value and a list of one stand for each other.
func (all facts) fit(v *node) any {
	if v == nil {
		return nil
	}
	f := fitting{dtype: all.dtype}
	forms := []*node{v, document.ListOf(v)}
	if len(v.Items) == 1 {
		forms = append(forms, v.Items[0])
	}
	for _, form := range forms {
		if s, regular := shapeOf(form); regular && s.within(all.shapes()) {
			value := f.value(form)
			if f.misfit == nil {
				return value
			}
		}
	}
	return nil
}

func (f *fitting) value(v *node) any {
	if v.Kind == document.List {
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = f.value(item)
		}
		return items
	}
	if v.Text == pythonNull {
		f.none = v
	}
	var value any
	if v.Scalar() {
		value = f.scalar(v)
	}
	if value == nil && f.misfit == nil {
		f.misfit = v
	}
	return value
}

func (f *fitting) scalar(v *node) any {
	t := f.dtype.exact()
	if t.Kind == dtype.Invalid {
		t, _ = dtype.FromName(f.dtype.Name)
	}
	switch t.Kind {
	case dtype.Text, dtype.FixedBytes, dtype.FixedUnicode:
		return f.text(v, t)
	case dtype.Bool:
		return f.boolean(v)
	case dtype.Int, dtype.Uint:
		return integer(f.number(v), t)
	case dtype.Timedelta, dtype.Datetime:
		return integer(f.number(v), dtype.Type{Kind: dtype.Int, Size: 8})
	case dtype.Float:
		return float(f.number(v), t.Size)
	case dtype.Complex:
		return float(f.number(v), t.Size/2)
	}
	switch {
	case f.dtype.Name == "numeric":
		return f.number(v)
	case f.dtype.IsZero():
		return v.Value
	}
	return nil
}

func (f *fitting) respell(v *node) {
	if f.respelt == nil {
		f.respelt = v
	}
}

func (f *fitting) text(v *node, t dtype.Type) any {
	s, chars := v.Text, utf8.RuneCountInString(v.Text)
	switch {
	case strings.ContainsRune(s, 0),
		f.dtype.Name == "ascii" && chars != len(s),
		f.dtype.Name == "isodatetime" && !isDate(s),
		t.Kind == dtype.FixedBytes && len(s) > t.Size,
		t.Kind == dtype.FixedUnicode && chars > t.Size/4:
		return nil
	case v.Kind != document.String:
		f.respell(v)
	}
	return s
}

func isDate(s string) bool {
	_, err := dtype.ParseDate(s)
	return err == nil
}

func (f *fitting) boolean(v *node) any {
	if v.Kind == document.Bool {
		return v.Value
	}
	b, err := strconv.ParseBool(v.Text)
	if err != nil || v.Kind == document.String && len(v.Text) == 1 {
		return nil
	}
	f.respell(v)
	return b
}

// number returns the int64, uint64 or float64 that v is or spells, or nil.
func (f *fitting) number(v *node) any {
	if v.Kind == document.Number {
		return v.Value
	}
	var n any
	if i, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
		n = i
	} else if u, err := strconv.ParseUint(v.Text, 10, 64); err == nil {
		n = u
	} else if x, err := strconv.ParseFloat(v.Text, 64); err == nil {
		n = x
	} else {
		return nil
	}
	f.respell(v)
	return n
}

func integer(n any, t dtype.Type) any {
	if x, ok := n.(float64); ok && x == math.Trunc(x) && math.Abs(x) <= 1<<53 {
		n = int64(x)
	}
	spare := 64 - 8*t.Size
	switch i := n.(type) {
	case int64:
		if t.Kind == dtype.Int && i<<spare>>spare == i || t.Kind == dtype.Uint && i >= 0 && uint64(i) <= math.MaxUint64>>spare {
			return i
		}
	case uint64:
		if t.Kind == dtype.Uint && spare == 0 {
			return i
		}
	}
	return nil
}

func float(n any, size int) any {
	var x float64
	switch n := n.(type) {
	case int64:
		x = float64(n)
	case uint64:
		x = float64(n)
	case float64:
		x = n
	default:
		return nil
	}
	stored := x
	switch size {
	case 2:
		stored = float64(dtype.NewFloat16(x).Float32())
	case 4:
		stored = float64(float32(x))
	}
	if math.IsInf(stored, 0) && !math.IsInf(x, 0) {
		return nil
	}
	return x
}

// shapeOf returns the shape of a value, and false if its rows differ in length.
func shapeOf(v *node) (Shape, bool) {
	if v.Kind != document.List {
		return Shape{}, true
	}
	var row Shape
	for i, item := range v.Items {
		s, ok := shapeOf(item)
		if !ok || i > 0 && !slices.Equal(s.Lengths, row.Lengths) {
			return Shape{}, false
		}
		row = s
	}
	return Shape{Lengths: append([]int{len(v.Items)}, row.Lengths...)}, true
}

// sameValue compares two fitted values. Numbers are equal whatever their type,
// and not-a-number equals itself.
func sameValue(a, b any) bool {
	listA, okA := a.([]any)
	listB, okB := b.([]any)
	if okA || okB {
		return okA && okB && slices.EqualFunc(listA, listB, sameValue)
	}
	x, okA := float(a, 8).(float64)
	y, okB := float(b, 8).(float64)
	_, floatA := a.(float64)
	_, floatB := b.(float64)
	return a == b || okA && okB && (floatA || floatB) && (x == y || math.IsNaN(x) && math.IsNaN(y))
}

// checkValue reports a fixed or default value of d that does not suit the
// member's merged dtype and shapes.
func (d *decl) checkValue(all facts) {
	key, v := "value", d.value
	if v == nil {
		key, v = "default_value", d.fallback
	}
	if v == nil {
		d.checkInheritedValue(all)
	}
	if v == nil || d.dtype.faulty {
		return
	}
	f := fitting{dtype: all.dtype}
	f.value(v)
	shape, regular := shapeOf(v)
	switch {
	case all.dtype.Name == "binary" || all.dtype.exact().Kind == dtype.Opaque:
		d.file.report(ruleBinaryValue, d.node.KeyPlace(key), "`binary` data has no spelling in a schema, so it takes no `%s`", key).cure("remove it")
	case !regular:
		d.file.report(ruleValueType, d.at(key), "the rows of `%s` differ in length", key).cure("make it rectangular")
	case all.dtype.Name == "compound" || all.dtype.Name == "reference":
		d.file.report(ruleValueType, d.node.KeyPlace(key), "%s data takes no `%s`", all.dtype.Name, key).cure("remove it")
	case f.misfit != nil && all.dtype.IsZero():
		d.file.report(ruleValueType, f.misfit.Place, "%s cannot be a value", describe(f.misfit)).cure("write text, a number or a list of them")
	case f.misfit != nil && d.dtype.IsZero():
		d.file.report(ruleSubtypeValue, f.misfit.Place, "%s does not fit the inherited dtype %s and is ignored", describe(f.misfit), all.dtype.label()).
			cure("change or remove the value")
	case f.misfit != nil:
		d.file.report(ruleValueType, f.misfit.Place, "%s does not fit the dtype %s", describe(f.misfit), all.dtype.label()).
			cure("%s", misfitCure(f.misfit, all.dtype))
	case !shape.within(all.shapes()) && (all.stated != nil || !d.states("shape", "dims")):
		d.file.report(ruleValueShape, d.at(key), "the shape of `%s` is %s, not %s", key, shapesLabel([]Shape{shape}), shapesLabel(all.shapes())).
			cure("change the value or `shape`")
	case f.none != nil && d.file.isNone(f.none):
		d.file.reportNone(f.none)
	case f.respelt != nil:
		e := d.file.report(ruleValueSpelling, f.respelt.Place, "%s is not written as a value of the dtype %s", describe(f.respelt), all.dtype.label())
		if value := f.scalar(f.respelt); value == any(f.respelt.Text) {
			e.cure("put it in quotes")
		} else {
			e.cure("write it without quotes, as in `1.5`, `.nan`, `.inf` or `true`")
		}
	}
}

// checkInheritedValue reports a shape of d that the value which it inherits does not have.
func (d *decl) checkInheritedValue(all facts) {
	v := cmp.Or(all.value, all.fallback)
	if v == nil || d.shapes == nil {
		return
	}
	if shape, regular := shapeOf(v); regular && !shape.within(d.shapes) {
		d.file.report(ruleValueShape, d.at("shape", "dims"), "the inherited value has the shape %s, not %s", shapesLabel([]Shape{shape}), shapesLabel(d.shapes)).
			cure("give a value that fits, or change `shape`")
	}
}

// misfitCure says what to do about a value that does not fit a dtype.
func misfitCure(v *node, t DType) string {
	switch {
	case t.Name == "bool":
		return "write `true` or `false`"
	case t.Name == "isodatetime":
		return "write an ISO 8601 date, such as `2024-03-01T12:00:00Z`"
	case v.Text == pythonNull || v.Scalar() && v.Text == "":
		return "for no value, leave the key out"
	case v.Kind == document.Number && t.Numpy == "" && t.Name == t.Spelling+"8":
		return "`" + t.Spelling + "` has 8 bits in language 3.0, so name a wider dtype"
	}
	return "change the value or the dtype"
}

const pythonNull = "None"

// isNone reports whether v is Python's word for no value, which YAML takes for text.
func (f *file) isNone(v *node) bool { return v.Text == pythonNull && !f.isQuoted(v) }

func (f *file) reportNone(v *node) {
	f.report(ruleValueNone, v.Place, "YAML reads `None` as a word of four letters").
		cure("for no value leave the key out, and for the word write `'None'`")
}
