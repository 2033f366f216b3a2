package doctest

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// page is what matters here of one Markdown file.
type page struct {
	blocks  []block
	links   []string
	anchors map[string]bool
}

type block struct {
	line           int
	language, code string
	// marker and argument come from a comment such as <!-- file: a.yaml -->.
	marker, argument string
}

var markerPattern = regexp.MustCompile(`^<!--\s*(file|from|tested):\s*(.*?)\s*-->\s*$`)

func readPage(t *testing.T, path string) page {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(source)
}

func parsePage(source []byte) page {
	p := page{anchors: map[string]bool{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	each(document, func(node ast.Node) {
		switch n := node.(type) {
		case *ast.FencedCodeBlock:
			p.blocks = append(p.blocks, newBlock(n, string(n.Language(source)), source))
		case *ast.CodeBlock:
			p.blocks = append(p.blocks, newBlock(n, "", source))
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			first := slug(n, source)
			anchor := first
			for i := 1; p.anchors[anchor]; i++ {
				anchor = fmt.Sprint(first, "-", i)
			}
			p.anchors[anchor] = true
		}
	})
	return p
}

func each(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		each(child, visit)
	}
}

func newBlock(n ast.Node, language string, source []byte) block {
	b := block{language: language, code: string(n.Lines().Value(source))}
	if n.Lines().Len() > 0 {
		b.line = 1 + bytes.Count(source[:n.Lines().At(0).Start], []byte("\n"))
	}
	if comment, ok := n.PreviousSibling().(*ast.HTMLBlock); ok {
		if m := markerPattern.FindSubmatch(comment.Lines().Value(source)); m != nil {
			b.marker, b.argument = string(m[1]), string(m[2])
		}
	}
	return b
}

// slug returns the anchor that GitHub gives a heading.
func slug(heading ast.Node, source []byte) string {
	var title strings.Builder
	each(heading, func(node ast.Node) {
		if words, ok := node.(*ast.Text); ok {
			title.Write(words.Value(source))
		}
	})
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title.String())
}

// exchange is one command of a console block, with the lines shown after it.
type exchange struct {
	command string
	shown   []string
}

func exchanges(console string) ([]exchange, error) {
	var all []exchange
	continued := false
	for _, line := range lines(console) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch last := len(all) - 1; {
		case continued:
			all[last].command += "\n" + line
		case isCommand:
			all = append(all, exchange{command: command})
		case last < 0:
			return nil, fmt.Errorf("a console block starts with %q, not %q", "$ ", line)
		default:
			all[last].shown = append(all[last].shown, line)
		}
		continued = (continued || isCommand) && strings.HasSuffix(line, `\`)
	}
	return all, nil
}

// matches reports whether output is what the exchange shows.
func (e exchange) matches(output string) bool {
	var pattern, got strings.Builder
	for _, line := range lines(strings.Join(e.shown, "\n")) {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`) + `\n`)
		}
	}
	for _, line := range lines(output) {
		got.WriteString(line + "\n")
	}
	return regexp.MustCompile(`^` + pattern.String() + `$`).MatchString(got.String())
}

// lines splits text, without the white space that ends it or any line.
func lines(text string) []string {
	var all []string
	for line := range strings.Lines(strings.TrimRight(text, " \t\n")) {
		all = append(all, strings.TrimRight(line, " \t\r\n"))
	}
	return all
}

// isExcerpt reports whether whole has the lines of part in a row, whatever
// their indentation and the blank lines between them.
func isExcerpt(part, whole string) bool {
	bare := func(text string) string {
		kept := "\n"
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				kept += line + "\n"
			}
		}
		return kept
	}
	return strings.Contains(bare(whole), bare(part))
}
