package hdmf

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// ErrLossy is matched by the error of a conversion that would change a value.
var ErrLossy = dtype.ErrLossy

// Problem is a violation of the schema, or something stored that does not fit
// the bindings.
type Problem struct {
	// Path is that of the object, and Attr the name of its attribute or "".
	Path, Attr string
	// Rule identifies the kind of problem. It is stable, unlike the Message.
	Rule, Message string
	// Warning is set for a problem that stops nothing without [Strict].
	Warning bool
}

// String returns "path@attribute: message [rule]", on one line.
func (p Problem) String() string {
	place := p.Path
	if p.Attr != "" {
		place += "@" + p.Attr
	}
	if strings.ContainsFunc(place, func(r rune) bool { return !strconv.IsPrint(r) }) {
		place = strconv.Quote(place)
	}
	return fmt.Sprintf("%s: %s [%s]", place, p.Message, p.Rule)
}

// Problems is a list of problems, and the error of a failed check. Get it from
// an error with [errors.As].
type Problems []Problem

// Error returns the problems, one to a line.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

func problemsOf(found []check.Finding) (ps Problems) {
	for _, f := range found {
		ps = append(ps, Problem{Path: f.Path, Attr: f.Attr, Rule: f.Rule, Message: f.Message, Warning: f.Warning})
	}
	return ps
}

func init() {
	graph.Report = func(found []check.Finding) error { return problemsOf(found) }
}
