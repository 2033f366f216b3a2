package schema

import (
	"fmt"
	"net/url"
	"strings"
)

// Escape spells a member's name as an element of a rule's path.
func Escape(name string) string {
	if name == "." {
		return "%2E"
	}
	if !strings.ContainsAny(name, "%@*/") {
		return name
	}
	var b strings.Builder
	for _, c := range []byte(name) {
		if strings.IndexByte("%@*/", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// Unescape is the reverse of Escape. Text that is not escaped stays as it is.
func Unescape(elem string) string {
	if name, err := url.PathUnescape(elem); err == nil {
		return name
	}
	return elem
}

// Split takes a rule's path apart into the elements that lead to an object and
// the name of an attribute on it, all still escaped.
func Split(path string) (elems []string, attr string, isAttr bool) {
	path, attr, isAttr = strings.Cut(path, "@")
	if path != "" && path != "." {
		elems = strings.Split(path, "/")
	}
	return elems, attr, isAttr
}
