package spec

import (
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// NWB spells these keys with "neuro" in front.
const (
	keyDef   = "data_type_def"
	keyInc   = "data_type_inc"
	keyTypes = "data_types"
	neuro    = "neuro"
)

// form is the set of keys that one kind of mapping takes.
type form struct {
	what           string
	keys, required []string
}

var (
	typeKeys = []string{keyDef, keyInc, neuro + keyDef, neuro + keyInc, "name", "default_name", "doc", "quantity", "linkable", "attributes"}
	dataKeys = []string{"dtype", "dtype_numpy", "dims", "shape", "value", "default_value"}

	memberForms = map[Kind]form{
		Group:     {"a group", slices.Concat(typeKeys, []string{"datasets", "groups", "links"}), []string{"doc"}},
		Dataset:   {"a dataset", slices.Concat(typeKeys, dataKeys), []string{"doc"}},
		Attribute: {"an attribute", slices.Concat([]string{"name", "doc", "required"}, dataKeys), []string{"name", "doc", "dtype"}},
		Link:      {"a link", []string{"name", "doc", "target_type", "quantity"}, []string{"doc", "target_type"}},
	}
	fieldForm     = form{"a compound member", []string{"name", "doc", "dtype", "dtype_numpy"}, []string{"name", "doc", "dtype"}}
	referenceForm = form{"a reference", []string{"target_type", "reftype"}, []string{"target_type"}}
	sourceForm    = form{"a file of types", []string{"groups", "datasets"}, nil}
	listingForm   = form{"a namespace file", []string{"namespaces"}, []string{"namespaces"}}
	entryForm     = form{"a schema entry", []string{"source", "namespace", keyTypes, neuro + keyTypes, "doc", "title"}, nil}
	namespaceForm = form{"a namespace", []string{"name", "doc", "full_name", "version", "date", "author", "contact", "schema"},
		[]string{"name", "doc", "schema"}}
)

// synonyms maps the words that people try to the keys that they may mean.
var synonyms = map[string][]string{
	"description": {"doc"}, "help": {"doc"}, "default": {"default_value"}, "const": {"value"},
	"type": {"dtype", "target_type", keyInc}, "data_type": {"dtype", "target_type", keyInc},
	"neurodata_type": {"target_type", neuro + keyInc}, "target": {"target_type"},
	keyInc: {"target_type"}, neuro + keyInc: {"target_type"}, "extends": {keyInc},
	"dimensions": {"dims"}, "attrs": {"attributes"}, "file": {"source"}, "numpy_dtype": {"dtype_numpy"},
}

// meant returns the key of the form that an unknown key stands for, or "".
func (fm form) meant(key string) string {
	for _, s := range synonyms[key] {
		if slices.Contains(fm.keys, s) {
			return s
		}
	}
	return nearest(key, fm.keys)
}

// checkKeys reports unknown and missing keys. Where a needed key is only
// misspelt, it returns a copy of n with the right one, so that the key is not
// also reported as missing.
func (f *file) checkKeys(n *node, fm form, needed ...string) *node {
	needed = append(needed, fm.required...)
	for _, p := range n.Pairs {
		if slices.Contains(fm.keys, p.Key) {
			continue
		}
		if p.Key == "reftype" && n.Has("dtype") && n.Has("target_type") {
			continue // it goes where target_type goes
		}
		meant := fm.meant(p.Key)
		if slices.Contains(needed, p.Key+"_def") && !slices.Contains(needed, meant) {
			meant = p.Key + "_def" // at the top level, a type is defined and not included
		}
		if slices.Contains(needed, meant) && !n.Has(meant) {
			f.report(ruleKeyMissing, p.Place, "%s needs `%s`, and %s is not one of its keys", fm.what, meant, quote(p.Key)).
				cure("did you mean `%s`?", meant)
			n = n.With(p.Key, nil).With(meant, p.Value)
			continue
		}
		d := f.report(ruleKeyUnknown, p.Place, "%s is not a key of %s and is ignored", quote(p.Key), fm.what)
		switch {
		case p.Key == "quantity" && slices.Contains(fm.keys, "required"):
			d.cure("an attribute is made optional with `required: false`")
		case (p.Key == "required" || p.Key == "optional") && slices.Contains(fm.keys, "quantity"):
			d.cure("%s is made optional with `quantity: '?'`", fm.what)
		case meant != "" && !n.Has(meant):
			d.cure("did you mean `%s`?", meant)
		case p.Key == "target_type" && n.Has("dtype") && n.Get("dtype") == nil:
			d.cure("indent the keys of a reference below `dtype`")
		case p.Key == "shape" && fm.what == fieldForm.what:
			d.cure("each member of a compound is one value, so give each element a member")
		default:
			d.cure("remove it, or check its indentation")
		}
	}
	for _, key := range fm.required {
		if n.Get(key) != nil || key == "dtype" && n.Get("dtype_numpy") != nil {
			continue
		}
		at := n.KeyPlace(key)
		switch d := f.report(ruleKeyMissing, at, "%s needs `%s`", fm.what, key); {
		case !n.Has(key):
			d.cure("add `%s: ...`", key)
		case strings.Contains(f.line(at.Line), "#"):
			d.cure("what follows `#` is a comment, unless it is in quotes")
		default:
			d.cure("give it a value")
		}
	}
	return n
}

// spelt returns key, or NWB's spelling of it if n uses that.
func (f *file) spelt(n *node, key string) string {
	if n.Get(neuro+key) == nil {
		return key
	}
	if n.Get(key) != nil {
		f.report(ruleDuplicateKey, n.KeyPlace(key), "`%s` and `%s%s` are one key", key, neuro, key).cure("remove one")
	}
	return neuro + key
}

// typeKey returns key as the file would spell it, for use in a cure.
func (f *file) typeKey(key string) string {
	if f.nwbKeys {
		return neuro + key
	}
	return key
}

// word is a piece of text and its place.
type word struct {
	text string
	at   place
}

// word returns the scalar under key as it is written.
func (f *file) word(n *node, key string) word {
	v := n.Get(key)
	if v == nil {
		return word{}
	}
	if !v.Scalar() {
		f.report(ruleStructure, n.KeyPlace(key), "`%s` must be text, not %s", key, describe(v)).
			cure("put quotes around text that has a colon or starts with a bracket")
		return word{at: v.Place}
	}
	return word{v.Text, v.Place}
}

// boolean returns the value under key, and whether there is one that is a boolean.
func (f *file) boolean(n *node, key string) (value, ok bool) {
	v := n.Get(key)
	if v == nil {
		return false, false
	}
	if value, ok = v.Value.(bool); !ok {
		f.report(ruleStructure, n.KeyPlace(key), "`%s` must be a boolean, not %s", key, describe(v)).cure("write `true` or `false` without quotes")
	}
	return value, ok
}

// given reports whether the key was there, even with a faulty value.
func (w word) given() bool { return w != word{} }

// words returns the scalars of the list under key. One scalar is a list of one.
func (f *file) words(n *node, key string) []word {
	v := n.Get(key)
	if v == nil || v.Kind != document.List {
		if w := f.word(n, key); w.text != "" {
			return []word{w}
		}
		return nil
	}
	list := []word{}
	for _, item := range v.Items {
		if item.Scalar() {
			list = append(list, word{item.Text, item.Place})
		} else if item.Kind != document.Null {
			f.report(ruleStructure, item.Place, "an entry of `%s` must be text, not %s", key, describe(item)).cure("put it in quotes")
		}
	}
	return list
}

// mappings returns the entries of the list under key.
func (f *file) mappings(n *node, key string) []*node {
	v := n.Get(key)
	if v == nil {
		return nil
	}
	if v.Kind != document.List {
		f.report(ruleStructure, n.KeyPlace(key), "`%s` must be a list, not %s", key, describe(v)).cure("start each entry with `- `")
		if v.Kind == document.Map && (v.Has("doc") || v.Has("source") || v.Has("namespace")) {
			return []*node{v}
		}
		return nil
	}
	list := make([]*node, 0, len(v.Items))
	for _, item := range v.Items {
		if last := len(list) - 1; last >= 0 && continues(list[last], item) {
			f.report(ruleStructure, item.Place, "these keys seem to belong to the entry above").cure("remove the `-` in front of them")
			list[last] = &node{Place: list[last].Place, Kind: document.Map, Pairs: slices.Concat(list[last].Pairs, item.Pairs)}
		} else if item.Kind == document.Map {
			list = append(list, item)
		} else {
			d := f.report(ruleStructure, item.Place, "an entry of `%s` must be a mapping, not %s", key, describe(item))
			switch {
			case item.Kind == document.Null:
				d.cure("remove the `-`")
			case key == "schema" && item.Scalar():
				d.cure("write `- source: FILE` or `- namespace: NAME`")
			default:
				d.cure("write it as `key: value` lines")
			}
		}
	}
	return list
}

// continues reports whether a stray dash has split one list entry in two: next
// has no name or type of its own, and has the doc that the entry before it
// lacks.
func continues(entry, next *node) bool {
	identifying := []string{"name", keyDef, neuro + keyDef}
	return next.Has("doc") && slices.ContainsFunc(identifying, entry.Has) &&
		!slices.ContainsFunc(append(identifying, keyInc, neuro+keyInc, "target_type"), next.Has) &&
		!slices.ContainsFunc(next.Pairs, func(p document.Pair) bool { return entry.Has(p.Key) })
}

// checkedName returns the name under key, which must be one that files can hold.
func (f *file) checkedName(n *node, key string) word {
	w := f.word(n, key)
	switch {
	case !n.Get(key).Scalar():
	case w.text == "" || w.text == "." || w.text == "..":
		f.report(ruleNameInvalid, w.at, "%s cannot be a name", quote(w.text)).cure("use letters, digits and `_`")
		w.text = ""
	case strings.ContainsAny(w.text, "/\x00"):
		f.report(ruleNameInvalid, w.at, "the name %s cannot be part of a path", quote(w.text)).cure("remove each `/` and NUL")
		w.text = ""
	case f.isNone(n.Get(key)):
		f.reportNone(n.Get(key))
	case !isIdentifier(w.text):
		f.report(ruleNameStyle, w.at, "the name %s is not an identifier, which some tools need", quote(w.text)).
			cure("use ASCII letters, digits and `_`, and no digit first")
	}
	return w
}

func isIdentifier(s string) bool {
	for i, c := range []byte(s) {
		if letter := c|' ' >= 'a' && c|' ' <= 'z'; !letter && c != '_' && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return true
}
