package mapping

import (
	"fmt"
	"go/token"
	"hash/fnv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// initialisms are the words that Go names spell in capitals. The list is
// frozen: a further entry would rename fields in existing bindings.
var initialisms = func() map[string]string {
	words := map[string]string{}
	for word := range strings.FieldsSeq(`API ASCII CPU CSV DOI GPU GUID HDF5 HTML HTTP HTTPS ID IDs IP JPEG JSON
		LED LFP MP4 NWB PNG RGB RGBA ROI ROIs SQL TTL UID URI URL UTC UTF8 UUID XML`) {
		words[strings.ToLower(word)] = word
	}
	return words
}()

// camel joins the letters and digits of names into one exported Go name.
func camel(names ...string) string {
	var b strings.Builder
	for _, name := range names {
		name = norm.NFC.String(name) // an accent saved apart from its letter is no letter
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if capitals, ok := initialisms[word]; ok {
				b.WriteString(capitals)
				continue
			}
			first, size := utf8.DecodeRuneInString(word)
			b.WriteRune(unicode.ToUpper(first))
			b.WriteString(word[size:])
		}
	}
	if !token.IsExported(b.String()) {
		return "X" + b.String()
	}
	return b.String()
}

// snakeCase reports whether names are spelled as the language's manual asks:
// lower-case words with one underscore between them.
func snakeCase(names ...string) bool {
	for _, name := range names {
		for word := range strings.SplitSeq(norm.NFC.String(name), "_") {
			if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && !unicode.IsDigit(r) }) {
				return false
			}
		}
	}
	return true
}

// fingerprint returns four hexadecimal digits that depend only on spelling. A
// counter would not do: with one more member, a name could pass to another.
func fingerprint(spelling string) string {
	h := fnv.New32a()
	h.Write([]byte(spelling))
	sum := h.Sum32()
	return fmt.Sprintf("%04x", uint16(sum>>16^sum))
}
