package gen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"
)

// comment is a doc comment. All text from a schema passes through it, and
// comes out as words on lines that no tool reads as anything but prose.
type comment []block

// block is a paragraph, or one item of a list.
type block struct {
	words []string
	item  bool
}

// commentWidth is where lines are wrapped, not counting the "// ".
const commentWidth = 77

func commentf(format string, args ...any) comment {
	return comment{}.paragraph(fmt.Sprintf(format, args...))
}

// paragraph adds a paragraph made of sentences, if they hold anything.
func (c comment) paragraph(sentences ...string) comment {
	words := commentWords(strings.Join(sentences, " "))
	switch {
	case len(words) == 0:
		return c
	case len(c) > 0 && !canStartLine(words[0]):
		c[len(c)-1].words = append(c[len(c)-1].words, words...)
		return c
	}
	return append(c, block{words: words})
}

// item adds an item to a list.
func (c comment) item(text string) comment { return append(c, block{commentWords(text), true}) }

// prose adds a doc string from the schema, continuing the last paragraph.
func (c comment) prose(doc string) comment {
	for i, text := range paragraphs(doc) {
		last := &c[len(c)-1]
		if i == 0 {
			last.words = append(last.words, commentWords(sentence(text))...)
		} else {
			c = c.paragraph(sentence(text))
		}
	}
	return c
}

// paragraphs splits text at blank lines.
func paragraphs(text string) []string {
	texts := []string{""}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			texts = append(texts, "")
		} else {
			texts[len(texts)-1] += line
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// sentence ends text with a full stop unless it has an end, so that gofmt does
// not make a heading of it.
func sentence(text string) string {
	if text = strings.TrimSpace(text); text == "" || strings.ContainsAny(text[len(text)-1:], ".!?:") {
		return text
	}
	return text + "."
}

func commentWords(text string) []string {
	// gofmt turns "// +build" into a //go:build line wherever it stands.
	words := strings.Fields(strings.ReplaceAll(text, "+build", "+ build"))
	for i, word := range words {
		words[i] = plainText(word)
	}
	return words
}

// plainText spells out what could not be seen, or is not allowed, in Go source.
func plainText(text string) string {
	invisible := func(r rune) bool { return !unicode.IsGraphic(r) || r == utf8.RuneError }
	if !strings.ContainsFunc(text, invisible) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if invisible(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// canStartLine reports whether a word is sure to mean nothing to gofmt, go doc
// or a linter at the start of a comment line.
func canStartLine(word string) bool {
	for _, prefix := range []string{"go:", "nolint", "lint:", "revive:", "Deprecated:", "BUG(", "#", "//"} {
		if strings.HasPrefix(word, prefix) {
			return false
		}
	}
	return word[0] != '[' || !strings.Contains(word, "]:")
}

// lines returns the comment as lines of source.
func (c comment) lines() []string {
	var out []string
	for i, b := range c {
		if i > 0 && !b.item {
			out = append(out, "//")
		}
		line, indent := "//", "//"
		if b.item {
			line, indent = "//   -", "//    "
		}
		for j, word := range b.words {
			if j > 0 && len(line)+len(word) >= commentWidth+len("// ") && canStartLine(word) {
				out, line = append(out, line), indent
			}
			line += " " + word
		}
		out = append(out, line)
	}
	return out
}

func (c comment) addTo(g *jen.Group) {
	for _, line := range c.lines() {
		g.Comment(line)
	}
}
