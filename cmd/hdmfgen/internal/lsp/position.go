package lsp

import (
	"regexp"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/hdmfgen/hdmfgen/spec"
)

// The protocol counts from 0 and in units of UTF-16, and package spec from 1 and
// in characters.

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// line returns one line of a file, counted from 1, or "".
func (w *workspace) line(path string, n int) string {
	lines := lineEnd.Split(strings.TrimPrefix(string(w.text(path)), "\ufeff"), n+1)
	if n < 1 || n > len(lines) {
		return ""
	}
	return lines[n-1]
}

func (w *workspace) position(p protocol.TextDocumentPositionParams) spec.Position {
	at := spec.Position{File: p.TextDocument.URI.FsPath(), Line: int(p.Position.Line) + 1}
	units := utf16.Encode([]rune(w.line(at.File, at.Line)))
	at.Column = len(utf16.Decode(units[:min(int(p.Position.Character), len(units))])) + 1
	return at
}

// token matches a quoted scalar, a comment, a word, or else one character.
var token = regexp.MustCompile(`^("[^"]*"|'[^']*'|#.*|[^\s:,{}\[\]]+|.?)`)

// tokenAt returns the range of what starts at a position in its line.
func tokenAt(at spec.Position, line string) protocol.Range {
	runes := []rune(line)
	split := min(max(at.Column-1, 0), len(runes))
	start := protocol.Position{Line: uint32(max(at.Line-1, 0)), Character: width(string(runes[:split]))}
	end := start
	end.Character += width(token.FindString(string(runes[split:])))
	return protocol.Range{Start: start, End: end}
}

func width(text string) uint32 { return uint32(len(utf16.Encode([]rune(text)))) }
