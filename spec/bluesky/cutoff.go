package bluesky

// A log is cut off while its run goes on, or when its writer has died. All but its
// last document is sound then.

import (
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/internal/pyjson/token"
)

// leftovers is what may follow the cut: white space, the NULs that a file system
// leaves after a crash, and what decoding makes of half a unit of UTF-16.
const leftovers = " \t\r\n\x00\ufffd"

// withoutCutRune returns text without the first bytes of a character at its end.
func withoutCutRune(text string) string {
	kept := strings.TrimRight(text, " \t\r\n\x00")
	for n := 1; n < utf8.UTFMax && n <= len(kept); n++ {
		if last := kept[len(kept)-n:]; utf8.RuneStart(last[0]) && !utf8.FullRuneInString(last) {
			return kept[:len(kept)-n] + string(utf8.RuneError)
		}
	}
	return text
}

// endsEarly reports whether more text could have cured the mistake at an offset.
func (in *input) endsEarly(mistake int) bool {
	rest := strings.TrimRight(in.text[mistake:], leftovers)
	switch {
	case rest == "":
		return true
	case rest[0] == '\\':
		return !strings.ContainsAny(rest, "\"'\r\n")
	}
	return token.Length(rest) == len(rest) && (token.InWord(rest[0]) || rest[0] == '"' || rest[0] == '\'')
}

// salvage visits the whole documents in the value that starts at an offset and is cut
// off, if that is a list of them. It returns where the part that is lost starts.
func (in *input) salvage(start int, visit func(value)) (lost int) {
	s := newScanner(in.text)
	s.At, lost = start, start
	if s.Peek() != '[' {
		return lost
	}
	isPair := false
	s.Value(func(pyjson.Span) {
		scanned := s.Value(nil)
		item := value{scanned.At, scanned.Text}
		isPair = isPair || item.isString()
		if s.Err == nil && !isPair {
			visit(item)
			lost = s.At
		}
	})
	return lost
}

// isBrokenDescriptor reports whether the text from an offset on is a descriptor of
// several lines. That is more likely a person's, with a bracket missing, than a log's.
func (in *input) isBrokenDescriptor(from int) bool {
	rest := strings.Trim(in.text[from:], leftovers+",")
	return strings.ContainsAny(rest, "\r\n") && strings.Contains(rest, "data_keys")
}
