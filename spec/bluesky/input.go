package bluesky

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/hdmfgen/hdmfgen/spec"
)

// The limits on input. docs/bluesky.md states them.
const (
	maxFileSize = 256 << 20
	maxNesting  = 100
	maxKeys     = 5000 // in one object, and in one stream
	maxStreams  = 1000
	maxFindings = 1000
)

// The rule ids. docs/bluesky.md explains them.
const (
	ruleFile          = "file"
	ruleSyntax        = "syntax"
	ruleCutOff        = "cut-off"
	ruleLimit         = "limit"
	ruleDescriptor    = "descriptor"
	ruleDataKey       = "data-key"
	ruleKeyName       = "key-name"
	ruleNumpy         = "dtype-numpy"
	ruleUnsupported   = "dtype-numpy-unsupported"
	ruleDTypeMismatch = "dtype-mismatch"
	ruleShapeMismatch = "shape-mismatch"
	ruleInexact       = "inexact-type"
	ruleNamespace     = "namespace-name"
	ruleStream        = "stream-mismatch"
)

// input is one file of documents, with what was found in it so far.
type input struct {
	name, text string
	// importing is set by Import, for which the question is whether a schema can
	// express a key. For Check it is whether other programs would understand it.
	importing        bool
	findings         []finding
	errors, warnings int
}

type finding struct {
	at int // a byte offset, or wholeFile
	spec.Diagnostic
}

const wholeFile = -1

func readInput(name string, r io.Reader) *input {
	in := &input{name: name}
	content, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err == nil && len(content) > maxFileSize {
		in.errorf(wholeFile, ruleLimit, "keep only the lines that hold descriptors", "the file is above the limit of %d MiB", maxFileSize>>20)
		return in
	}
	if err == nil {
		content, err = fromUTF16(content)
	}
	if err != nil {
		in.errorf(wholeFile, ruleFile, "", "%v", err)
		return in
	}
	in.text = withoutCutRune(strings.TrimPrefix(string(content), "\ufeff"))
	if !utf8.ValidString(in.text) {
		in.errorf(firstInvalid(in.text), ruleFile, "save the file as UTF-8", "the text is neither UTF-8 nor UTF-16")
	}
	return in
}

// fromUTF16 decodes content if it has UTF-16's byte-order mark, or the NUL that
// UTF-16 puts beside the ASCII character that any document starts with.
func fromUTF16(content []byte) ([]byte, error) {
	order := unicode.LittleEndian
	switch {
	case len(content) < 2:
		return content, nil
	case bytes.HasPrefix(content, []byte{0xfe, 0xff}), content[0] == 0:
		order = unicode.BigEndian
	case !bytes.HasPrefix(content, []byte{0xff, 0xfe}) && content[1] != 0:
		return content, nil
	}
	return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(content)
}

func firstInvalid(text string) int {
	for at, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[at:], string(utf8.RuneError)) {
			return at
		}
	}
	return len(text)
}

func (in *input) errorf(at int, rule, hint, format string, args ...any) {
	in.reportf(false, at, rule, hint, format, args...)
}

func (in *input) warnf(at int, rule, hint, format string, args ...any) {
	in.reportf(true, at, rule, hint, format, args...)
}

func (in *input) reportf(warning bool, at int, rule, hint, format string, args ...any) {
	count := &in.errors
	if warning {
		count = &in.warnings
	}
	*count++
	if *count > maxFindings+1 {
		return
	}
	d := spec.Diagnostic{Warning: warning, Rule: rule, Message: fmt.Sprintf(format, args...), Hint: hint}
	if *count > maxFindings {
		d.Rule, d.Hint = ruleLimit, ""
		d.Message = fmt.Sprintf("further %ss are not shown, past the limit of %d", d.Severity(), maxFindings)
	}
	in.findings = append(in.findings, finding{at, d})
}

// diagnostics returns the findings in order, with their positions. It goes
// through the text only once, since a whole run may be on one line.
func (in *input) diagnostics() spec.Diagnostics {
	slices.SortStableFunc(in.findings, func(a, b finding) int { return cmp.Compare(a.at, b.at) })
	var all spec.Diagnostics
	pos, done, lineStart := spec.Position{File: in.name, Line: 1, Column: 1}, 0, 0
	for _, f := range in.findings {
		f.Pos = spec.Position{File: in.name}
		if f.at != wholeFile {
			for i, r := range in.text[done:f.at] {
				pos.Column++
				if next := done + i + 1; r == '\n' || r == '\r' && !strings.HasPrefix(in.text[next:], "\n") {
					pos.Line, pos.Column, lineStart = pos.Line+1, 1, next
				}
			}
			done, f.Pos, f.Excerpt = f.at, pos, shortLine(in.text[lineStart:])
		}
		all = append(all, f.Diagnostic)
	}
	return all
}

// shortLine returns the first line of text, or "" if that is too long to search.
func shortLine(text string) string {
	const longest = 256 << 10
	head := text[:min(len(text), longest+1)]
	if end := strings.IndexAny(head, "\r\n"); end >= 0 {
		return head[:end]
	}
	if len(head) > longest {
		return ""
	}
	return head
}

// quote makes foreign text safe and short enough for a message.
func quote(text string) string {
	const longest = 60
	if utf8.RuneCountInString(text) > longest {
		return fmt.Sprintf("%.*q...", longest, text)
	}
	return strconv.Quote(text)
}
