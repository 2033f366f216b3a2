package check

import (
	"fmt"
	"strconv"
	"strings"
)

// String returns "path@attribute: message [rule]", on one line.
func (f Finding) String() string {
	place := f.Path
	if f.Attr != "" {
		place += "@" + f.Attr
	}
	if strings.ContainsFunc(place, func(r rune) bool { return !strconv.IsPrint(r) }) {
		place = strconv.Quote(place)
	}
	return fmt.Sprintf("%s: %s [%s]", place, f.Message, f.Rule)
}

// Findings is a list of findings, and the error of a failed check.
type Findings []Finding

// Error returns the findings, one to a line.
func (found Findings) Error() string {
	lines := make([]string, len(found))
	for i, f := range found {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}
