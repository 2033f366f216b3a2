// Package pynwb knows what the schema language allows and yet PyNWB, or hdmf
// beneath it, cannot open, validate or show. NWB's bindings apply these rules
// before each write, and the validate command to every file.
//
// Each rule stands for a failure that was seen with PyNWB 3.1.3 and hdmf 4.3.1.
package pynwb

import (
	"context"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Rules is a [check.Extension]. What it finds is an error in an NWB file, whose
// reference reader PyNWB is, and a warning in any other.
type Rules struct {
	// HDF5 is the file, if it is a stored one in that format.
	HDF5 HDF5File
}

// HDF5File is a file in HDF5, with what a driver.Reader does not tell of it.
type HDF5File interface {
	// LinkText returns the target of the soft link at path as it is stored.
	LinkText(ctx context.Context, path string) (string, error)
}

type checker struct {
	*check.Checker
	Rules
	isNWB bool
}

// Check implements [check.Extension].
func (r Rules) Check(run *check.Checker, o check.Object, members []check.Member) {
	c := checker{run, r, schema.Is(run.Root().Type, "core:NWBFile")}
	c.storage(o, o.Rules)
	if o.Path == "/" {
		if cache, _ := filetree.SchemaGroup(c.Context(), c.Reader()); cache != "" {
			c.cache(cache, cache, 2)
		}
	}
	taken, timed := map[setEntry]string{}, false
	var colnames []string
	if a := o.Node.Attr("colnames"); a != nil && is(o.Type, "DynamicTable") {
		colnames = a.Data.Strings
	}
	for _, e := range members {
		c.member(o, e, e.Slot, taken)
		timed = timed || e.Name == "timestamps" || e.Name == "starting_time"
		if e.Node == nil {
			continue
		}
		if e.Node.Kind == driver.Dataset && slices.Contains(colnames, e.Name) {
			c.column(o, &e)
		}
		allowed := []string{"continuous", "instantaneous", "step"}
		if text := e.Node.Text("continuity"); e.Name == "data" && o.TypeName == "TimeSeries" && text != "" && !slices.Contains(allowed, text) {
			c.breaks(check.Place{Path: e.At, Attr: "continuity"}, "is %.60q, but PyNWB opens the file only with one of %q", text, allowed)
		}
	}
	if !timed && schema.Is(o.Type, "core:TimeSeries") {
		c.breaks(check.Place{Path: o.Path}, "has neither timestamps nor starting_time, so PyNWB cannot open the file")
	}
}

func (c checker) breaks(at check.Place, format string, args ...any) {
	c.Report(check.Finding{Path: at.Path, Attr: at.Attr, Rule: check.StockPyNWB, Warning: !c.isNWB}, format, args...)
}

// is reports whether t is or extends a type of that name in NWB's core or in
// hdmf's namespaces, between which types have moved. t may be nil.
func is(t *schema.Type, name string) bool {
	return t != nil && slices.ContainsFunc(schema.Lineage(t), func(qualified string) bool { return standardName(qualified) == name })
}

// standardName returns the name of a type that PyNWB has a class for, or "".
func standardName(qualified string) string {
	if space, name, _ := strings.Cut(qualified, ":"); space == "core" || space == "hdmf-common" || space == "hdmf-experimental" {
		return name
	}
	return ""
}

func isString(k dtype.Kind) bool {
	return k == dtype.Text || k == dtype.FixedBytes || k == dtype.FixedUnicode
}
