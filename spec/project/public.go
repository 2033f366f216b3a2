package project

import (
	"regexp"
	"strings"
)

// urlParts splits a URL into its scheme, its credentials and the rest. Package url
// refuses passwords that git takes, and would escape the letters of a tag.
var urlParts = regexp.MustCompile(`(?s)^(\w[\w+.-]*://)(?:([^/]*)@)?(.*)$`)

// Public returns the source of a dependency as it is recorded: without a
// password, and a web address also without its user and query, which may be tokens.
func Public(source string) string {
	parts := urlParts.FindStringSubmatch(source)
	if parts == nil {
		return source
	}
	scheme, rest := parts[1], parts[3]
	if strings.EqualFold(scheme, "http://") || strings.EqualFold(scheme, "https://") {
		rest, _, _ = strings.Cut(rest, "?")
	} else if user, _, _ := strings.Cut(parts[2], ":"); user != "" {
		rest = user + "@" + rest
	}
	return scheme + rest
}
