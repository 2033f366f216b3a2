package spec

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

const defaultLanguage = "2.0.2"

// isV3 reports whether a language version is 3.0 or later.
func isV3(language string) bool { return schema.CompareVersions(language, "3") >= 0 }

// headerWords are the words that start the comment with the language version.
var headerWords = []string{"hdmf-schema-language", "nwb-schema-language"}

// headerForm splits a comment, in lower case, into three words and what may be a version.
var headerForm = regexp.MustCompile(`^[#\s]*(\pL+[-_ ]\pL+[-_ ]\pL+)(?:[-_ ]version)?[-\s:="'“”‘’v]*([^\s"'“”‘’,;]*)`)

// readHeader takes the language version from a comment above all content.
func (f *file) readHeader(c document.Comment) {
	match := headerForm.FindStringSubmatch(strings.ToLower(c.Text))
	if match == nil {
		return
	}
	word, version := strings.NewReplacer("_", "-", " ", "-").Replace(match[1]), strings.TrimSuffix(match[2], ".")
	isProse := strings.Contains(match[1], " ") && strings.TrimLeft(version, "0123456789") == version
	if isProse || word != headerWords[0] && word != headerWords[1] && document.Nearest(word, headerWords) == "" {
		return
	}
	switch major, _, _ := strings.Cut(version, "."); {
	case word != headerWords[0] && word != headerWords[1]:
		f.report(ruleLanguage, c.Place, "this comment does not set the language version").cure("did you mean `%s`?", headerWords[0])
	case major != "2" && major != "3":
		f.report(ruleLanguage, c.Place, "the language version %s is not known", quote(version)).cure("write 2.0.2 or 3.0.0")
	case f.header != "":
		if isV3(version) != isV3(f.header) {
			f.report(ruleLanguage, c.Place, "line %d has set the language version to %s", f.headerAt.Line, f.header).cure("remove one")
		}
	case f.root != nil && f.root.Kind == document.Map && c.Line > f.root.Line:
		f.report(ruleLanguage, c.Place, "the language version counts only at the top of the file").cure("move this comment there")
	default:
		f.header, f.headerAt = version, c.Place
	}
}

// inheritLanguage gives a source the language version of its namespace file,
// unless it states its own, and reports where the two disagree.
func (f *file) inheritLanguage(namespace *file) {
	if f == namespace {
		return
	}
	f.language = cmp.Or(f.header, namespace.language)
	if f.root == nil || f.cached || f.exported {
		return
	}
	if f.header != "" && isV3(f.header) != isV3(namespace.language) {
		f.report(ruleLanguage, f.headerAt, "this file is in language %s and its namespace file in %s", f.header, namespace.language).
			cure("start both with the same comment")
	} else if f.header == "" && isV3(f.language) {
		f.report(ruleLanguage, place{Line: 1, Column: 1}, "this file states no language, and is read in its namespace's %s", f.language).
			cure("start it with `# hdmf-schema-language %s`", f.language)
	}
}
