// Package validate checks a data file against its schema, with no generated
// code. It applies the same rules as bindings do before they write.
package validate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/check/tables"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/fileschema"
)

// ErrNoSchema is matched by the error for a file that caches no schema, when
// none is given that has the type of its root.
var ErrNoSchema = errors.New("the file caches no schema")

// cacheLabel starts the position of a fault in the file's cached schema.
const cacheLabel = "cached schema"

// Options adjusts File. The zero value checks against the cached schema.
type Options struct {
	// Include is where to look for namespaces. One that is found there takes
	// the place of the cached one of its name.
	Include []spec.Source
	// ReadAll reads every element of every dataset, and so finds damaged chunks.
	// Otherwise only text, references, indexes and regions are read.
	ReadAll bool
	// External locates the file that an external link names. Where it is nil or
	// returns nil, such a link is taken on trust.
	External func(file string) driver.Location
}

// Finding is one fault or doubt.
type Finding struct {
	// Path is the object's, and Attr the name of its attribute or "". A missing
	// member is reported at the path that it would have.
	Path, Attr string
	// Rule identifies the kind of fault. It is stable, unlike Message.
	Rule, Message string
	// Warning is set for what is doubtful but readable.
	Warning bool
}

// Severity returns "error" or "warning".
func (f Finding) Severity() string {
	if f.Warning {
		return "warning"
	}
	return "error"
}

// String returns "path@attr: severity: message [rule]".
func (f Finding) String() string {
	at := f.Path
	if f.Attr != "" {
		at += "@" + f.Attr
	}
	return fmt.Sprintf("%s: %s: %s [%s]", at, f.Severity(), f.Message, f.Rule)
}

// Report is the outcome for one file.
type Report struct {
	// Namespaces gives the version of each namespace that was applied.
	Namespaces map[string]string
	// Findings are in the order of a walk from the root.
	Findings []Finding
}

// Valid reports whether there is nothing worse than a warning.
func (r *Report) Valid() bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return !f.Warning })
}

// File checks the file at a location, in memory that does not grow with its
// datasets. Whatever is wrong inside the file is in the Report. The error says
// why there is no verdict: the file does not open, it has no schema, a given
// schema has mistakes, or ctx is done.
func File(ctx context.Context, at driver.Location, o Options) (*Report, error) {
	file, err := at.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	root, err := file.Node(ctx, "/")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	report := new(Report)
	cached, err := fileschema.Cache(ctx, file)
	if err != nil {
		report.addSchemaFault(err.Error())
	} else if len(cached)+len(o.Include) == 0 {
		return nil, fmt.Errorf("%s: %w", at, ErrNoSchema)
	}

	r := readAhead(ctx, file)
	schema := fileschema.Load(cacheLabel, cached, o.Include, root.Text("namespace"))
	others := &externalFiles{locate: o.External}
	defer others.close()
	options := check.Options{Lookup: schema.Lookup, Follow: others.follow, Reading: check.ReadSample}
	hdf5File, _ := file.(pynwb.HDF5File)
	options.Extensions = append(options.Extensions, tables.Rules{Stored: true}, pynwb.Rules{Stored: true, HDF5: hdf5File}, &objectIDs{map[string]string{}})
	if o.ReadAll {
		options.Reading = check.ReadAll
	}
	findings, err := check.File(ctx, r, options)
	r.stop()
	if err == nil {
		findings, err = addLosses(ctx, findings, file, o.ReadAll)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}

	if given := slices.DeleteFunc(slices.Clone(schema.Faults), isInCache); len(given) > 0 {
		return nil, given.Err()
	}
	for _, d := range schema.Faults {
		report.addSchemaFault(d.Pos.String() + ": " + d.Message)
	}
	report.Namespaces = schema.Versions()
	if len(report.Namespaces) == 0 && len(report.Findings) == 0 {
		return nil, fmt.Errorf("%s: %w, and those given lack its namespace %q", at, ErrNoSchema, root.Text("namespace"))
	}
	report.add(findings, root.Text("nwb_version"))
	for _, ns := range cached {
		for _, stray := range strays(ns) {
			report.Findings = append(report.Findings, Finding{Path: filetree.DefaultSchemaGroup, Rule: check.Schema, Warning: true,
				Message: fmt.Sprintf("the cached namespace %s also lists %s without its sources, so PyNWB cannot validate the file", ns.Name, stray)})
		}
	}
	return report, nil
}

func isInCache(d spec.Diagnostic) bool { return strings.HasPrefix(d.Pos.File, cacheLabel) }

func (r *Report) addSchemaFault(message string) {
	r.Findings = append(r.Findings, Finding{Path: filetree.DefaultSchemaGroup, Rule: check.Schema, Message: message})
}

func (r *Report) add(findings []check.Finding, nwbVersion string) {
	brokenCache := len(r.Findings) > 0
	for _, f := range findings {
		if brokenCache && (f.Rule == check.UnknownType || f.Rule == check.Unknown) {
			continue // the cause has been named
		}
		// NWB fixes nwb_version, yet means files to be read by other versions.
		if f.Rule == check.FixedValue && f.Path == "/" && f.Attr == "nwb_version" {
			f.Warning = readableVersion(nwbVersion)
		}
		r.Findings = append(r.Findings, Finding{Path: f.Path, Attr: f.Attr, Rule: f.Rule, Message: f.Message, Warning: f.Warning})
	}
}

// readableVersion reports whether PyNWB takes an nwb_version, such as 2.0b.
func readableVersion(version string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(version, "NWB-"), ".")
	major, err := strconv.Atoi(first)
	return err == nil && major >= 2
}
