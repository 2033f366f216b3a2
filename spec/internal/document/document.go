package document

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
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
	text := string(data)
	if width, order := wideEncoding(data); width > 1 && len(data)%width == 0 {
		text = decodeWide(data, width, order)
	}
	text = strings.TrimLeft(text, "\ufeff")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// wideEncoding tells the encoding as YAML prescribes: by a byte order mark, or
// by the zero bytes around the first character, which is ASCII.
func wideEncoding(b []byte) (width int, order binary.ByteOrder) {
	switch {
	case len(b) < 4:
	case b[0] == 0 && b[1] == 0:
		return 4, binary.BigEndian
	case b[2] == 0 && b[3] == 0:
		return 4, binary.LittleEndian
	case b[0] == 0 || bytes.HasPrefix(b, []byte{0xfe, 0xff}):
		return 2, binary.BigEndian
	case b[1] == 0 || bytes.HasPrefix(b, []byte{0xff, 0xfe}):
		return 2, binary.LittleEndian
	}
	return 1, nil
}

func decodeWide(data []byte, width int, order binary.ByteOrder) string {
	if width == 4 {
		runes := make([]rune, len(data)/4)
		for i := range runes {
			runes[i] = rune(order.Uint32(data[4*i:]))
		}
		return string(runes)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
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
