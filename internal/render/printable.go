package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns text from a schema or a file as one line that a terminal
// only shows: control characters and invalid bytes become Go escapes.
func Printable(text string) string { return escaped(text, unicode.IsGraphic) }

// isProse adds the invisible characters that are part of spelling, as the joiners are
// in Persian, Indic scripts and emoji.
func isProse(r rune) bool {
	const softHyphen = '\u00ad'
	return unicode.IsGraphic(r) || r == '\n' || r == '\t' || r == softHyphen || unicode.Is(unicode.Join_Control, r)
}

func escaped(text string, keeps func(rune) bool) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if char := text[:size]; keeps(r) && utf8.ValidString(char) {
			b.WriteString(char)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(char), `"`))
		}
		text = text[size:]
	}
	return b.String()
}

// PrintableLines is Printable, but keeps line breaks, tabs and joiners.
func PrintableLines(text string) string { return escaped(strings.TrimRight(text, "\n"), isProse) }
