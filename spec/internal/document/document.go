package document

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Limits on one file. They lie far above what published schemas need.
const (
	MaxBytes   = 4 << 20
	MaxDepth   = 100
	MaxKeys    = 200
	MaxKeyLen  = 200
	MaxValues  = 250_000
	maxRepairs = 10
)

// Cause is a kind of Problem.
type Cause uint8

// The causes of a Problem.
const (
	Syntax Cause = iota
	Encoding
	DuplicateKey
	Limit
)

// Problem is a fault in the text of a file.
type Problem struct {
	Place
	Cause         Cause
	Message, Hint string
}

// Comment is the text after a "#".
type Comment struct {
	Place
	Text string
}

// Document is a parsed file.
type Document struct {
	// Text is the file as UTF-8, with "\n" ending its lines.
	Text string
	// Root is nil if a Problem kept the file from being read.
	Root     *Node
	Comments []Comment
	Problems []Problem
}

// Parse reads YAML or JSON in UTF-8, UTF-16 or UTF-32.
func Parse(data []byte) *Document {
	d := new(Document)
	if len(data) > MaxBytes {
		d.Problems = []Problem{{Cause: Limit, Hint: "split it into several sources",
			Message: fmt.Sprintf("the file is larger than the limit of %d MiB", MaxBytes>>20)}}
		return d
	}
	d.Text = Decode(data)
	if p := unreadable(d.Text); p != nil {
		d.Problems = []Problem{*p}
	} else if !d.readJSON() {
		d.readYAML()
	}
	return d
}

// Decode returns data without a byte order mark, with UTF-16 and UTF-32 turned
// into UTF-8 and every line ending in "\n".
func Decode(data []byte) string {
	if wide, width := wideEncoding(data); wide != nil && len(data)%width == 0 {
		data, _ = wide.NewDecoder().Bytes(data) // what is no character becomes U+FFFD
	}
	text := strings.TrimLeft(string(data), "\ufeff")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// wideEncoding tells the encoding as YAML prescribes: by a byte order mark, or
// by the zero bytes around the first character, which is ASCII.
func wideEncoding(b []byte) (wide encoding.Encoding, width int) {
	switch {
	case len(b) < 4:
	case b[0] == 0 && b[1] == 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), 4
	case b[2] == 0 && b[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), 4
	case b[0] == 0 || bytes.HasPrefix(b, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), 2
	case b[1] == 0 || bytes.HasPrefix(b, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), 2
	}
	return nil, 1
}

// unreadable finds the first byte that is no UTF-8, or character that YAML bars.
func unreadable(text string) *Problem {
	at := Place{1, 1}
	for i, r := range text {
		switch {
		case r == '\n':
			at = Place{at.Line + 1, 0}
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			return &Problem{at, Encoding, fmt.Sprintf("the byte 0x%02X is not UTF-8", text[i]), "save the file as UTF-8 text"}
		case r < ' ' && r != '\t':
			return &Problem{at, Encoding, fmt.Sprintf("the control character %U is not allowed", r),
				fmt.Sprintf(`remove it, or write "\u%04x" in double quotes`, r)}
		}
		at.Column++
	}
	return nil
}

func limit(at Place, format string, n int) *Problem {
	return &Problem{Place: at, Cause: Limit, Message: fmt.Sprintf(format, n)}
}

const (
	tooDeep       = "the nesting is deeper than the limit of %d levels"
	tooWide       = "a mapping has more keys than the limit of %d"
	keyTooLong    = "a key is longer than the limit of %d bytes"
	tooManyValues = "the file has more values than the limit of %d"
)

// add appends an entry to the mapping m, unless it has that key already.
func (d *Document) add(m *Node, p Pair) {
	if !m.Has(p.Key) {
		m.Pairs = append(m.Pairs, p)
		return
	}
	d.Problems = append(d.Problems, Problem{p.Place, DuplicateKey,
		fmt.Sprintf("the key `%s` is already given on line %d", p.Key, m.KeyPlace(p.Key).Line),
		"remove one, or start a new entry with `- `"})
}
