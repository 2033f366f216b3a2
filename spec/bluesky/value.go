package bluesky

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
)

// value is a well-formed value. Its parts are scanned again when asked for, so
// that the events of a run take no memory.
type value struct {
	at   int
	text string // "" for a value that is absent
}

func newScanner(text string) *pyjson.Scanner {
	return &pyjson.Scanner{Text: text, MaxDepth: maxNesting, Handwritten: true}
}

// scanDocuments calls visit for each value at the top of text, up to the first
// mistake. It also returns where the value with that mistake starts.
func scanDocuments(text string, visit func(value)) (start int, mistake *pyjson.Error) {
	s := newScanner(text)
	for s.Peek(); s.Err == nil && s.At < len(text); s.Peek() {
		if skip := separator(text[s.At:]); skip > 0 {
			s.At += skip
			continue
		}
		start = s.At
		v := scanWithinLimits(s)
		if s.Err == nil {
			visit(value{v.At, v.Text})
			start = s.At
		}
	}
	return start, s.Err
}

func scanWithinLimits(s *pyjson.Scanner) pyjson.Span {
	count := 0
	return s.Value(func(key pyjson.Span) {
		count++
		if key.Text != "" && count > maxKeys {
			s.Exceed(key.At, "an object has more than the limit of %d keys", maxKeys)
		}
		scanWithinLimits(s)
	})
}

// separator returns the length of what may stand between documents, if text
// starts with that. A byte-order mark is left there by joining files.
func separator(text string) int {
	for _, mark := range []string{",", "---", "\x1e", "\ufeff", "```jsonl", "```json", "```"} {
		if strings.HasPrefix(text, mark) {
			return len(mark)
		}
	}
	return 0
}

func (v value) startsWith(marks string) bool {
	return v.text != "" && strings.Contains(marks, v.text[:1])
}

func (v value) isObject() bool { return v.startsWith("{") }
func (v value) isList() bool   { return v.startsWith("[(") }
func (v value) isString() bool { return v.startsWith(`"'`) }

// isNull reports whether the value is null or absent.
func (v value) isNull() bool { return v.text == "" || v.text == "null" || v.text == "None" }

// each visits the items of a list or an object. Those of a list have no key.
func (v value) each(visit func(key, item value)) {
	if v.isObject() || v.isList() {
		s := newScanner(v.text)
		s.Value(func(key pyjson.Span) {
			item := s.Value(nil)
			visit(value{v.at + key.At, key.Text}, value{v.at + item.At, item.Text})
		})
	}
}

// list returns the items of a list, or false if there are more than most.
func (v value) list(most int) (items []value, ok bool) {
	v.each(func(_, item value) {
		if len(items) <= most {
			items = append(items, item)
		}
	})
	return items, v.isList() && len(items) <= most
}

// string returns the text of a string, or else "".
func (v value) string() string {
	if !v.isString() {
		return ""
	}
	return pyjson.Span{Text: v.text}.Unquote()
}

// integer returns the value of a whole number, such as 3 or 3.0.
func (v value) integer() (int, bool) {
	if n, err := strconv.Atoi(v.text); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(v.text, 64)
	return int(f), err == nil && -1<<53 < f && f < 1<<53 && float64(int(f)) == f
}

// plain returns the value as encoding/json can write it. NaN and the infinities,
// which that cannot, become null.
func (v value) plain() any {
	switch {
	case v.isObject():
		members := map[string]any{}
		v.each(func(name, item value) { members[name.string()] = item.plain() })
		return members
	case v.isList():
		items := []any{}
		v.each(func(_, item value) { items = append(items, item.plain()) })
		return items
	case v.isString():
		return v.string()
	case json.Valid([]byte(v.text)):
		return json.RawMessage(v.text)
	case v.text == "True" || v.text == "False":
		return v.text == "True"
	}
	if f, err := strconv.ParseFloat(v.text, 64); err == nil && isFinite(f) {
		return f
	}
	return nil
}

// descr returns the strings, whole numbers and lists that a NumPy type is made
// of. Anything else becomes nil, which is no part of a type.
func (v value) descr() any {
	if v.isString() {
		return v.string()
	}
	if n, ok := v.integer(); ok {
		return n
	}
	items, ok := v.list(maxKeys)
	if !ok {
		return nil
	}
	parts := make([]any, len(items))
	for i, item := range items {
		parts[i] = item.descr()
	}
	return parts
}
