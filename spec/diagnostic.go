package spec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

var nearest = document.Nearest

// Position is a place in a source. Line and Column count from 1, Column in
// characters; both are 0 where the place is a whole file.
type Position struct {
	File         string
	Line, Column int
}

// String returns "file:line:column", or as much of it as is known.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, max(p.Column, 1))
}

// Diagnostic is one mistake or doubt about a source.
type Diagnostic struct {
	Pos Position
	// Warning is set for what is doubtful but usable.
	Warning bool
	// Rule identifies the kind of mistake. It is stable, unlike the wording.
	Rule    string
	Message string
	// Hint is the cure, or "".
	Hint string
	// Excerpt is the text of the line at Pos, or "".
	Excerpt string
}

// Severity returns "error" or "warning".
func (d Diagnostic) Severity() string {
	if d.Warning {
		return "warning"
	}
	return "error"
}

// String returns "file:line:column: severity: message; hint [rule]".
func (d Diagnostic) String() string {
	text := d.Message
	if d.Hint != "" {
		text += "; " + d.Hint
	}
	return fmt.Sprintf("%s: %s: %s [%s]", d.Pos, d.Severity(), text, d.Rule)
}

// Diagnostics is a list of findings in source order.
type Diagnostics []Diagnostic

// HasErrors reports whether any of them is more than a warning.
func (ds Diagnostics) HasErrors() bool {
	return slices.ContainsFunc(ds, func(d Diagnostic) bool { return !d.Warning })
}

// Err returns the errors among them as one error, or nil if there are none.
func (ds Diagnostics) Err() error {
	var errs []error
	for _, d := range ds {
		if !d.Warning {
			errs = append(errs, errors.New(d.String()))
		}
	}
	return errors.Join(errs...)
}
