package elem

import (
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Literal returns a schema's fixed or default value as if it were stored.
func Literal(value any, rule *schema.Rule) driver.Attr {
	a, flat := driver.Attr{Widthless: true}, []any{value}
	for len(flat) > 0 {
		first, nested := flat[0].([]any)
		if !nested {
			break
		}
		var inner []any
		for _, item := range flat {
			list, _ := item.([]any)
			inner = append(inner, list...)
		}
		a.Shape, flat = append(a.Shape, len(first)), inner
	}
	codec, _ := For(reflect.TypeFor[any]())
	for _, t := range []dtype.Type{
		{Kind: dtype.Text, UTF8: true}, {Kind: dtype.Bool, Size: 1}, {Kind: dtype.Int, Size: 8},
		{Kind: dtype.Uint, Size: 8}, {Kind: dtype.Float, Size: 8},
	} {
		if t.Kind != dtype.Float && !all(flat, t.Kind) {
			continue
		}
		if d, err := codec.Encode(reflect.ValueOf(flat), t, nil); err == nil {
			a.Type, a.Data = counted(t, rule), d
			return a
		}
	}
	return driver.Attr{Type: dtype.Type{Kind: dtype.Other, Tag: "a list of mixed values"}}
}

// counted returns t, or NumPy's time if rule pins one, whose units an integer then counts.
func counted(t dtype.Type, rule *schema.Rule) dtype.Type {
	if t.Kind == dtype.Int && rule.Numpy != "" {
		if pin, err := dtype.Parse(rule.Numpy); err == nil && (pin.Kind == dtype.Datetime || pin.Kind == dtype.Timedelta) {
			pin.BigEndian = false
			return pin
		}
	}
	return t
}

// all reports whether every value is of the kind, counting integers as one.
func all(values []any, kind dtype.Kind) bool {
	for _, value := range values {
		var ok bool
		switch value.(type) {
		case string:
			ok = kind == dtype.Text
		case bool:
			ok = kind == dtype.Bool
		case int, int64, uint64:
			ok = kind == dtype.Int || kind == dtype.Uint
		}
		if !ok {
			return false
		}
	}
	return true
}
