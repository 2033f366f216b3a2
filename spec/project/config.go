package project

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// Parse reads the text of an hdmfgen.yaml that lies in dir. It returns every
// mistake, and a nil Project if there is one.
func Parse(dir string, text []byte) (*Project, spec.Diagnostics) {
	p := &Project{Dir: dir, text: text, doc: document.Parse(text)}
	r := &reader{Project: p}
	for _, problem := range p.doc.Problems {
		r.report(problem.Place, problem.Hint, "%s", problem.Message)
	}
	if p.doc.Root != nil {
		r.config()(document.Pair{Key: ConfigFile, Value: p.doc.Root})
	}
	if p.Schema == "" && r.found == nil {
		r.report(document.Place{Line: 1, Column: 1}, "add `schema: PATH`, with the path of its namespace file", "the file names no schema")
	}
	if r.found != nil {
		return nil, r.found
	}
	return p, nil
}

// reader fills in a Project.
type reader struct {
	*Project
	found spec.Diagnostics
}

// field reads the value of one key.
type field func(document.Pair)

type fields map[string]field

func (r *reader) config() field {
	return r.mapping(fields{
		"schema":  func(n document.Pair) { r.Schema = r.input(n) },
		"include": r.list(func(n document.Pair) { r.Include = append(r.Include, r.input(n)) }),
		"deps":    r.list(r.dependency),
		"generate": r.mapping(fields{
			"output":  r.path(&r.Generate.Output),
			"import":  r.assignments(&r.Generate.Import, "NAMESPACE: GOPATH"),
			"package": r.assignments(&r.Generate.Package, "NAMESPACE: NAME"),
			"rename":  r.assignments(&r.Generate.Rename, "Type/member: Name"),
			"wide":    r.words(&r.Generate.Wide),
			"exact":   r.words(&r.Generate.Exact),
			"quiet":   r.boolean(&r.Generate.Quiet),
		}),
		"check": r.mapping(fields{
			"strict":  r.boolean(&r.Check.Strict),
			"disable": r.list(func(n document.Pair) { r.Check.Disable = append(r.Check.Disable, r.choice(n, spec.WarningRules()...)) }),
			"format":  func(n document.Pair) { r.Check.Format = r.choice(n, "text", "json", "github") },
		}),
		"docs":     r.mapping(fields{"output": r.path(&r.Docs.Output), "no-imports": r.boolean(&r.Docs.NoImports)}),
		"export":   r.mapping(fields{"output": r.path(&r.Export.Output)}),
		"breaking": r.mapping(fields{"accept": r.list(r.accepted)}),
	})
}

func (r *reader) dependency(n document.Pair) {
	if n.Value.Kind == document.Map {
		r.report(n.Value.Place, "write `- URL@TAG` or `- PATH`, or run `hdmfgen dep add`", "a dependency is one line of text")
		return
	}
	source := r.textOf(n)
	if i := slices.Index(r.sources(), source); i >= 0 && source != "" {
		r.report(n.Value.Place, "remove one", "this dependency is already listed on line %d", r.Deps[i].Pos.Line)
	}
	r.Deps = append(r.Deps, Setting{source, r.pos(n.Value.Place)})
}

func (r *reader) accepted(n document.Pair) {
	a, before := Accepted{Pos: r.pos(n.Value.Place)}, len(r.found)
	r.mapping(fields{
		"rule":    func(n document.Pair) { a.Rule = r.textOf(n) },
		"subject": func(n document.Pair) { a.Subject = r.textOf(n) },
	})(n)
	if len(r.found) == before && (a.Rule == "" || a.Subject == "") {
		r.report(n.Value.Place, "write `{rule: file-required, subject: Device@serial}`", "an accepted break needs `rule` and `subject`")
	}
	r.Breaking.Accept = append(r.Breaking.Accept, a)
}

func (r *reader) report(at document.Place, hint, format string, args ...any) {
	r.found = append(r.found, r.diagnostic(ruleConfig, r.pos(at), fmt.Sprintf(format, args...), hint))
}

// pairs returns the entries of a mapping. A key with no value is an empty one.
func (r *reader) pairs(n document.Pair, form string) []document.Pair {
	if kind := n.Value.Kind; kind != document.Map && kind != document.Null {
		r.report(n.Value.Place, "write it as `"+form+"` lines", "`%s` must hold a mapping", n.Key)
	}
	return n.Value.Pairs
}

func (r *reader) mapping(known fields) field {
	return func(n document.Pair) {
		for _, pair := range r.pairs(n, "key: value") {
			if read := known[pair.Key]; read == nil {
				r.report(pair.Place, oneOf(pair.Key, slices.Sorted(maps.Keys(known))), "`%s` is not a key of `%s`", pair.Key, n.Key)
			} else if pair.Value.Kind != document.Null {
				read(pair)
			}
		}
	}
}

// oneOf is the cure for a word that is not among the choices.
func oneOf(word string, choices []string) string {
	if near := document.Nearest(word, choices); near != "" {
		return "did you mean `" + near + "`?"
	}
	return "write one of " + strings.Join(choices, ", ")
}

// list reads each item. One value alone is a list of one.
func (r *reader) list(item field) field {
	return func(n document.Pair) {
		if n.Value.Kind != document.List {
			item(n)
		}
		for _, value := range n.Value.Items {
			item(document.Pair{Place: n.Place, Key: n.Key, Value: value})
		}
	}
}

func (r *reader) textOf(n document.Pair) string {
	switch {
	case n.Value.Kind == document.List:
		r.report(n.Value.Place, "give one value, in quotes if it starts with a bracket", "`%s` must hold text, not a list", n.Key)
	case n.Value.Kind == document.Map:
		r.report(n.Value.Place, "put quotes around text that has a colon", "`%s` must hold text, not a mapping", n.Key)
	case !n.Value.Scalar() || n.Value.Text == "":
		r.report(n.Value.Place, "give it a value, or remove it", "`%s` must hold text that is not empty", n.Key)
	default:
		return n.Value.Text
	}
	return ""
}

func (r *reader) choice(n document.Pair, choices ...string) string {
	word := r.textOf(n)
	if word != "" && !slices.Contains(choices, word) {
		r.report(n.Value.Place, oneOf(word, choices), "`%s` does not take `%s`", n.Key, word)
	}
	return word
}

func (r *reader) pathOf(n document.Pair) string {
	path := filepath.FromSlash(r.textOf(n))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir, path)
}

// input is pathOf for something that the commands read.
func (r *reader) input(n document.Pair) string {
	path := r.pathOf(n)
	r.inputs = append(r.inputs, Setting{path, r.pos(n.Value.Place)})
	return path
}

func (r *reader) path(into *string) field { return func(n document.Pair) { *into = r.pathOf(n) } }

func (r *reader) words(into *[]string) field {
	return r.list(func(n document.Pair) { *into = append(*into, r.textOf(n)) })
}

func (r *reader) assignments(into *map[string]string, form string) field {
	return func(n document.Pair) {
		*into = map[string]string{}
		for _, pair := range r.pairs(n, form) {
			(*into)[pair.Key] = r.textOf(pair)
		}
	}
}

func (r *reader) boolean(into *bool) field {
	return func(n document.Pair) {
		value, ok := n.Value.Value.(bool)
		if !ok {
			r.report(n.Value.Place, "write one of those, without quotes", "`%s` must be `true` or `false`", n.Key)
		}
		*into = value
	}
}
