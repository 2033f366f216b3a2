// Package pynwb knows what the schema language allows and yet PyNWB, or hdmf
// beneath it, cannot open, validate or show. NWB's bindings apply these rules
// before each write, and the validate command to every file.
//
// Each rule stands for a failure that was seen with PyNWB 3.1.3 and hdmf 4.3.1,
// and internal/nwb/agreement tests them against those.
package pynwb

import (
	"context"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// The ids of the rules. Programs match on them, so they never change.
const (
	Unopened = "stock-pynwb"   // PyNWB cannot open the file, or misreads it
	Invalid  = "pynwb-invalid" // PyNWB's validator reports the file, or fails on it
	Hidden   = "pynwb-hidden"  // PyNWB opens the file, and leaves this out
	Warns    = "pynwb-warns"   // PyNWB shows it all, with a warning
)

// Rules is a [check.Extension]. What it finds is an error in an NWB file, whose
// reference reader PyNWB is, and a warning in any other.
//
// The zero value is for a write. That is held to what HDF5 asks in any format,
// so that the file can be converted.
type Rules struct {
	// Stored is set for a file that exists already. What PyNWB only leaves out
	// is then a warning, as other readers have it.
	Stored bool
	// HDF5 is the stored file, if it is in that format.
	HDF5 HDF5File
}

// HDF5File is a file in HDF5, with what a driver.Reader does not tell of it.
type HDF5File interface {
	// LinkText returns the target of the soft link at path as it is stored.
	LinkText(ctx context.Context, path string) (string, error)
}

// subject is the object that is being checked.
type subject struct {
	*check.Checker
	check.Object
	options Rules
	members []check.Member
	isNWB   bool
}

// Check implements [check.Extension].
func (r Rules) Check(c *check.Checker, o check.Object, members []check.Member) {
	s := subject{c, o, r, members, schema.Is(c.Root().Type, "core:NWBFile")}
	s.storage()
	s.links()
	if s.isNWB {
		s.clashes()
	}
	if o.Type == nil {
		return
	}
	for _, ancestor := range schema.Lineage(o.Type) {
		if known, ok := classes[standardName(ancestor)]; ok && (s.isNWB || strings.HasPrefix(ancestor, "core:")) {
			s.class(known)
		}
	}
	if s.isNWB && !isStandard(o.Type) {
		s.generatedClass()
		s.singleElements()
	}
	if s.isNWB && s.likeHDF5() {
		s.singleValue()
	}
}

func (s subject) likeHDF5() bool { return s.options.HDF5 != nil || !s.options.Stored }

// report adds a finding. pending says that more rows can cure it.
func (s subject) report(at check.Place, rule string, pending bool, format string, args ...any) {
	warning := !s.isNWB || rule == Warns || rule == Hidden && s.options.Stored
	s.Report(check.Finding{Path: at.Path, Attr: at.Attr, Rule: rule, Warning: warning, Pending: pending}, format, args...)
}

// breaks reports what keeps the file from opening. format ends with the cure.
func (s subject) breaks(at check.Place, format string, args ...any) {
	s.report(at, Unopened, false, format, args...)
}

func (s subject) hides(at check.Place, format string, args ...any) {
	s.report(at, Hidden, false, format, args...)
}

// standardName returns the name of a type of NWB's core or of hdmf, between
// which types have moved, and "" for that of an extension.
func standardName(qualified string) string {
	if space, name, _ := strings.Cut(qualified, ":"); space == "core" || space == "hdmf-common" || space == "hdmf-experimental" {
		return name
	}
	return ""
}

func isStandard(t *schema.Type) bool { return standardName(schema.Lineage(t)[0]) != "" }

// is reports whether t is or extends the standard type of that name. t may be nil.
func is(t *schema.Type, name string) bool {
	return t != nil && slices.ContainsFunc(schema.Lineage(t), func(qualified string) bool { return standardName(qualified) == name })
}

// className returns the nearest standard type that t is or extends.
func className(t *schema.Type) string {
	for _, ancestor := range schema.Lineage(t) {
		if name := standardName(ancestor); name != "" {
			return name
		}
	}
	return ""
}

// isNumPyOnly reports whether NumPy has that kind and the schema language lacks it.
func isNumPyOnly(k dtype.Kind) bool {
	return k == dtype.Complex || k == dtype.Datetime || k == dtype.Timedelta
}

func isHalf(t *dtype.Type) bool { return t.Kind == dtype.Float && t.Size == 2 }

// referent returns the path that a refers to, or "" if it is not one reference.
func referent(a *driver.Attr) string {
	if a.Type.Kind != dtype.Reference || len(a.Shape) > 0 || len(a.Data.Strings) != 1 || !strings.HasPrefix(a.Data.Strings[0], "/") {
		return ""
	}
	path, _ := driver.SplitReference(a.Data.Strings[0])
	return path
}
