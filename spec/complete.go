package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// Completion is a word that may stand at some place in a source.
type Completion struct {
	Word string
	// IsKey is false for a value.
	IsKey bool
	// Namespace and Doc are set for the name of a type.
	Namespace, Doc string
}

// Complete returns the keys, dtypes, types or other values that can take the
// place of the word at a position, which may be empty.
//
// A line that is being typed is seldom valid YAML. So Complete finishes it with a
// marker, and looks where the parser puts that.
func (in *Inspection) Complete(at Position) []Completion {
	f := in.file(at.File)
	if f == nil {
		return nil
	}
	for _, text := range f.finished(at) {
		c := findMarker(document.Parse([]byte(text)).Root, nil)
		if c == nil {
			continue
		}
		o := in.options
		o.Unsaved = map[string][]byte{}
		maps.Copy(o.Unsaved, in.options.Unsaved)
		o.Unsaved[at.File] = []byte(text)
		l, _ := load(in.schema, o)
		return c.completions(l, at.File)
	}
	return nil
}

const marker = "hdmfgen_cursor"

var (
	wordBefore = regexp.MustCompile(`[\pL\pN_][\pL\pN_-]*$`)
	wordAfter  = regexp.MustCompile(`^[\pL\pN_-]*`)
	// afterKey matches a line up to a value, which may be in a list of words.
	afterKey = regexp.MustCompile(`(:\s+|":)(\[[^\]{]*)?["']?$`)
)

// finished returns ways to finish the text of f, with the marker at a position.
func (f *file) finished(at Position) (texts []string) {
	line := []rune(f.line(at.Line))
	if at.Line < 1 || at.Line > len(f.lines) {
		return nil
	}
	split := min(max(at.Column-1, 0), len(line))
	before, after := wordBefore.ReplaceAllString(string(line[:split]), ""), wordAfter.ReplaceAllString(string(line[split:]), "")
	middle := marker
	if !afterKey.MatchString(before) && !strings.HasPrefix(strings.TrimLeft(after, `"' `), ":") {
		middle += ": x"
	}
	lines := slices.Clone(f.lines)
	for _, closing := range []string{"", "}", "]", "}]", "}}"} {
		lines[at.Line-1] = before + middle + after + closing
		texts = append(texts, strings.Join(lines, "\n"))
	}
	return texts
}

// cursor is where the marker is in a document.
type cursor struct {
	// keys lead to it from the top. If it is a value, the last is its own.
	keys []string
	// mapping has the marker as a key, or is nil. inList is set if that is an entry of a list.
	mapping *node
	inList  bool
}

func findMarker(n *node, keys []string) *cursor {
	switch {
	case n == nil:
		return nil
	case n.Text == marker:
		return &cursor{keys: keys}
	case n.Has(marker):
		return &cursor{keys: keys, mapping: n}
	}
	for _, item := range n.Items {
		if c := findMarker(item, keys); c != nil {
			c.inList = c.inList || c.mapping == item
			return c
		}
	}
	for _, p := range n.Pairs {
		if c := findMarker(p.Value, append(slices.Clip(keys), p.Key)); c != nil {
			return c
		}
	}
	return nil
}

// key returns the last of c.keys for 0, the one before it for 1, or "".
func (c *cursor) key(back int) string {
	if back >= len(c.keys) {
		return ""
	}
	return c.keys[len(c.keys)-1-back]
}

// valueWords are the values of the keys that take few.
var valueWords = map[string][]string{
	"dtype":    slices.Sorted(maps.Keys(dtypeNames)),
	"quantity": {"zero_or_one", "zero_or_many", "one_or_many"},
	"required": {"true", "false"},
	"linkable": {"true", "false"},
	"reftype":  {"object"},
}

func (c *cursor) completions(l *loader, path string) (all []Completion) {
	u := l.unitWith(path)
	switch key := strings.TrimPrefix(c.key(0), neuro); {
	case key == keyTypes, c.mapping == nil && key == "target_type":
		return l.typesFor(u, 0)
	case c.mapping != nil:
		return c.keyCompletions(u != nil && u.TypeKey == "neurodata_type")
	case key == keyInc:
		return l.typesFor(u, listKinds[c.key(1)])
	}
	for _, word := range valueWords[c.key(0)] {
		all = append(all, Completion{Word: word})
	}
	return all
}

// keyCompletions returns the keys that the mapping lacks, spelt as in NWB or not.
func (c *cursor) keyCompletions(isNWB bool) (all []Completion) {
	keys := memberForms[listKinds[c.key(0)]].keys
	switch key := c.key(0); {
	case key == "" && len(c.mapping.Pairs) == 1:
		keys = slices.Concat(sourceForm.keys, listingForm.keys)
	case key == "" && !c.mapping.Has("namespaces"):
		keys = sourceForm.keys
	case key == "namespaces":
		keys = namespaceForm.keys
	case key == "schema":
		keys = entryForm.keys
	case key == "dtype" && c.inList:
		keys = fieldForm.keys
	case key == "dtype":
		keys = referenceForm.keys
	}
	for _, key := range keys {
		plain, isNeuro := strings.CutPrefix(key, neuro)
		hasTwoSpellings := slices.Contains(keys, neuro+plain)
		if !c.mapping.Has(plain) && !c.mapping.Has(neuro+plain) && (!hasTwoSpellings || isNeuro == isNWB) {
			all = append(all, Completion{Word: key, IsKey: true})
		}
	}
	return all
}

// unitWith returns the last namespace that the file at path declares or is a source of, or nil.
func (l *loader) unitWith(path string) *unit {
	for _, u := range slices.Backward(l.order) {
		if u.file.isAt(path) || slices.ContainsFunc(u.entries, func(e *entry) bool { return e.file.isAt(path) }) {
			return u
		}
	}
	return nil
}

// typesFor returns the types that u, which may be nil, can use: those of one
// kind, or all for 0.
func (l *loader) typesFor(u *unit, kind Kind) (all []Completion) {
	if u == nil {
		return nil
	}
	offered := map[string]bool{}
	offer := func(def *decl, namespace string) {
		if !offered[def.def.text] && (kind == 0 || def.kind == kind) {
			all = append(all, Completion{Word: def.def.text, Namespace: namespace, Doc: def.doc})
		}
		offered[def.def.text] = true
	}
	for _, name := range u.typeNames() {
		offer(u.visible[name].decl, u.visible[name].Namespace.Name)
	}
	if !u.bare {
		return all
	}
	// A bare file imports a namespace once it uses one of its types.
	for _, s := range slices.Concat(l.shelves, l.spare) {
		found, _ := l.find(s, "")
		for _, other := range found {
			for _, def := range other.definitions() {
				offer(def, other.Name)
			}
		}
	}
	return all
}
