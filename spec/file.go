package spec

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

type (
	node  = document.Node
	place = document.Place
)

// file is a parsed source and all that was found wrong in it.
type file struct {
	name string
	// root is nil if the file could not be parsed.
	root *node
	// header is the language version that the file states, or "".
	header   string
	headerAt place
	// language is the version that the file is read in.
	language string
	// cached is set for a document from a data file.
	cached bool
	// exported is set for a file of an export, whose markers have been applied.
	exported bool
	// nwbKeys is set if the text spells type keys as NWB does.
	nwbKeys bool

	text    string
	lines   []string
	ignores []ignore
	found   Diagnostics
}

// readFile returns at most one byte more than a schema file may have.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var data bytes.Buffer
	if info, err := f.Stat(); err == nil {
		data.Grow(int(min(info.Size(), document.MaxBytes)) + bytes.MinRead)
	}
	_, err = data.ReadFrom(io.LimitReader(f, document.MaxBytes+1))
	return data.Bytes(), err
}

var problemRules = map[document.Cause]rule{
	document.Syntax:       ruleSyntax,
	document.Encoding:     ruleEncoding,
	document.DuplicateKey: ruleDuplicateKey,
	document.Limit:        ruleLimit,
}

func parseFile(name string, data []byte) *file {
	doc := document.Parse(data)
	f := &file{name: name, root: doc.Root, text: doc.Text, nwbKeys: strings.Contains(doc.Text, neuro+keyDef)}
	for _, p := range doc.Problems {
		f.report(problemRules[p.Cause], p.Place, "%s", p.Message).cure("%s", p.Hint)
	}
	for _, c := range doc.Comments {
		f.readHeader(c)
		f.readIgnore(c)
	}
	if f.root != nil && strings.HasPrefix(f.text, ExportHeader) {
		f.restoreExport()
	}
	return f
}

func (f *file) pos(at place) Position { return Position{f.name, at.Line, at.Column} }

func (f *file) line(n int) string {
	if f.lines == nil {
		f.lines = strings.Split(f.text, "\n")
	}
	if n < 1 || n > len(f.lines) {
		return ""
	}
	return f.lines[n-1]
}

// isQuoted reports whether the scalar n is written in quotes.
func (f *file) isQuoted(n *node) bool {
	line := []rune(f.line(n.Line))
	return n.Column < 1 || n.Column > len(line) || line[n.Column-1] == '"' || line[n.Column-1] == '\''
}

// These keep a file that is no schema at all from flooding the output.
const (
	maxFindings = 1000
	maxExcerpt  = 100_000
)

// report records a finding. The caller may add a cure to the result, but only
// before it reports another.
func (f *file) report(r rule, at place, format string, args ...any) *Diagnostic {
	d := Diagnostic{
		Pos:     f.pos(at),
		Warning: rules[r].Warning || f.cached && slices.Contains(survivable, r),
		Rule:    rules[r].ID,
	}
	if len(f.found) >= maxFindings && d.Warning || len(f.found) >= 2*maxFindings {
		return &d
	}
	d.Message = fmt.Sprintf(format, args...)
	if line := f.line(at.Line); len(line) <= maxExcerpt {
		d.Excerpt = line
	}
	f.found = append(f.found, d)
	return &f.found[len(f.found)-1]
}

func (d *Diagnostic) cure(format string, args ...any) { d.Hint = fmt.Sprintf(format, args...) }

// suggest offers the candidate that word misspells, and reports whether there is one.
func (d *Diagnostic) suggest(word string, candidates []string) bool {
	if d.Message == "" {
		return true
	}
	if bare := strings.Trim(word, "‘’“”"); bare != word {
		d.cure("YAML takes typographic quotes for letters, so write plain ones")
		return true
	}
	near := nearest(word, candidates)
	if near != "" {
		d.cure("did you mean %s?", quote(near))
	}
	return near != ""
}

// quote puts a piece of the schema in backquotes for a message. It shortens it,
// and escapes what a terminal would act on.
func quote(s string) string {
	const longest = 80
	if len(s) > longest {
		s = strings.ToValidUTF8(s[:longest], "") + "..."
	}
	if q := strconv.Quote(s); s == "" || strings.Contains(s, "`") || q[1:len(q)-1] != s {
		return q
	}
	return "`" + s + "`"
}

// describe names a node in a message.
func describe(n *node) string {
	switch n.Kind {
	case document.Null:
		return "null"
	case document.List:
		return "a list"
	case document.Map:
		return "a mapping"
	}
	if n.NeedsQuotes() {
		return "the quoted text " + strconv.Quote(n.Text)
	}
	return quote(n.Text)
}

// ignore turns a rule off for a run of lines.
type ignore struct {
	rule        string
	first, last int
}

// readIgnore reads "hdmfgen:ignore RULE, RULE -- reason". It covers its own
// line or, where it stands alone, the next, with all that is nested in it.
// "hdmfgen:ignore-file" covers the whole file.
func (f *file) readIgnore(c document.Comment) {
	directive, list, _ := strings.Cut(c.Text, " ")
	first, last := 0, math.MaxInt
	switch directive {
	case "hdmfgen:ignore-file":
	case "hdmfgen:ignore":
		first, last = f.block(c.Line)
	default:
		return
	}
	list, _, _ = strings.Cut(list, "--")
	ids := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(ids) == 0 {
		f.report(ruleIgnore, c.Place, "the comment names no rule").cure("write `# %s RULE`", directive)
	}
	for _, id := range ids {
		if slices.Contains(warningIDs(), id) {
			f.ignores = append(f.ignores, ignore{id, first, last})
		} else if d := f.report(ruleIgnore, c.Place, "%s is not the rule of a warning", quote(id)); !d.suggest(id, warningIDs()) {
			d.cure("errors cannot be turned off")
		}
	}
}

func warningIDs() []string {
	var ids []string
	for _, r := range rules {
		if r.Warning {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// block returns the lines of the entry that starts at or after line n.
func (f *file) block(n int) (first, last int) {
	// depth orders lines by nesting. A dash may stand in the column of its key.
	depth := func(n int) (d int, blank bool) {
		line := f.line(n)
		content := strings.TrimLeft(line, " ")
		d = 2 * (len(line) - len(content))
		if strings.HasPrefix(content, "-") {
			d++
		}
		return d, n <= len(f.lines) && (content == "" || content[0] == '#')
	}
	top, blank := depth(n)
	const farthest = 20
	for start := n; blank && n < start+farthest; {
		n++
		top, blank = depth(n)
	}
	for last = n; last < len(f.lines) && !blank; last++ {
		if d, blank := depth(last + 1); !blank && d <= top {
			break
		}
	}
	return n, last
}

func (f *file) ignored(d Diagnostic) bool {
	return slices.ContainsFunc(f.ignores, func(i ignore) bool {
		return i.rule == d.Rule && i.first <= d.Pos.Line && d.Pos.Line <= i.last
	})
}
