package meta

import (
	"slices"
	"strings"
)

// An object may register conventions by which strings in its attributes stand
// for other things. A string that only looks like one has escapePrefix.
const (
	conventionsAttr = "zarr_conventions"
	escapePrefix    = "_str_"
)

// conventions gives, by UUID, what a string stands for, or nil.
var conventions = map[string]func(string) any{
	"2adc9aac-d676-4e93-8feb-903b6ae9e08a": func(s string) any { // non-finite-attributes
		if f, ok := nonFinite[s]; ok {
			return f
		}
		return nil
	},
	"2de6770a-9c00-4432-9e84-dd9e1dfed441": func(s string) any { // bytes-attributes
		if payload, ok := strings.CutPrefix(s, "base64:"); ok {
			return string(base64Value(payload))
		}
		return nil
	},
}

// undoConventions decodes the attributes under the conventions known here, and
// drops their registrations.
func (o *Object) undoConventions() {
	registered, ok := o.attrs[conventionsAttr].([]any)
	if !ok {
		return
	}
	delete(o.attrs, conventionsAttr)
	others := slices.DeleteFunc(registered, func(entry any) bool {
		registration, _ := entry.(map[string]any)
		uuid, _ := registration["uuid"].(string)
		meaning := conventions[uuid]
		if meaning != nil {
			decodeStrings(o.attrs, meaning)
		}
		return meaning != nil
	})
	if len(others) > 0 {
		o.attrs[conventionsAttr] = others
	}
}

func decodeStrings(v any, meaning func(string) any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = decodeStrings(v[i], meaning)
		}
	case map[string]any:
		for key := range v {
			v[key] = decodeStrings(v[key], meaning)
		}
	case string:
		bare := v
		for strings.HasPrefix(bare, escapePrefix) {
			bare = bare[len(escapePrefix):]
		}
		if decoded := meaning(bare); decoded != nil && bare == v {
			return decoded
		} else if decoded != nil {
			return v[len(escapePrefix):]
		}
	}
	return v
}
