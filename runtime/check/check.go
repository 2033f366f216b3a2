// Package check checks a file against its schema. It is the one validator: the
// validate command runs it over a stored file, and the runtime over what it is
// about to write.
//
// It is on the path of every write, so it formats a message only once it has
// found a fault.
package check

import (
	"context"
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// The ids of the rules. Programs match on them, so they never change.
const (
	Required     = "required"      // a required member is absent
	Quantity     = "quantity"      // too few or too many unnamed members
	Kind         = "kind"          // a group for a dataset, or the reverse
	Type         = "type"          // an object of the wrong type, or of none
	UnknownType  = "unknown-type"  // a type that the schema lacks
	Namespace    = "namespace"     // a missing or wrong namespace attribute
	TypeKey      = "type-key"      // data_type for neurodata_type, or the reverse
	FixedName    = "fixed-name"    // not the name that the type fixes
	NameClash    = "name-clash"    // an attribute and a member share a name
	ObjectID     = "object-id"     // two objects with one id; for callers that check stored files
	DType        = "dtype"         // the wrong family of element, or too narrow
	DTypeNumpy   = "dtype-numpy"   // not the pinned element type
	Shape        = "shape"         // none of the allowed shapes
	FixedValue   = "fixed-value"   // not the value that the schema fixes
	Date         = "date"          // not an ISO 8601 date
	Text         = "text"          // not UTF-8, not ASCII, or with a NUL
	EmptyText    = "empty-text"    // required text is empty
	Reference    = "reference"     // a null, dangling or mistyped reference
	Link         = "link"          // a dangling or mistyped link
	LinkCycle    = "link-cycle"    // links that never reach an object
	ExternalLink = "external-link" // the target in another file is out of reach
	ColNames     = "colnames"      // colnames disagrees with the table's columns
	ColumnLength = "column-length" // a column has more or fewer rows than id
	Index        = "index"         // a ragged index out of range or backwards
	Region       = "region"        // a row number outside the table referred to
	RowID        = "row-id"        // two rows of a table have one id
	Aligned      = "aligned"       // the categories of an aligned table disagree
	Unknown      = "unknown"       // a member that the schema does not know
	Unreadable   = "unreadable"    // the storage fails to give an object's data
	Schema       = "schema"        // the cached schema has a mistake; for callers that load it
)

// Finding is one fault or doubt.
type Finding struct {
	// Path is the object's, and Attr the name of its attribute or "". A missing
	// Member is reported at the path that it would have.
	Path, Attr    string
	Rule, Message string
	Warning       bool
	// Pending marks a state that appending more rows can cure, such as an empty
	// table. It does not stop a recording.
	Pending bool
}

// Reading says how much of the datasets' contents File reads.
type Reading uint8

// The degrees of Reading.
const (
	ReadNeeded Reading = iota // only what a rule is about
	ReadSample                // also one element behind each uncommon compressor
	ReadAll                   // every element
	ReadNone                  // nothing, which leaves the rules on contents out
)

// Options says what to check against.
type Options struct {
	// Lookup returns the type that a file calls name in namespace, or nil. An
	// empty namespace asks for a type of that name in any.
	Lookup func(namespace, name string) *schema.Type
	// TypeKey is the attribute that names types. If "", the root object decides.
	TypeKey string
	// Start, if not nil, has the paths to check from, in place of the root.
	Start []string
	// Enter, if not nil, says which objects to check. Any other one still
	// counts as a member of its parent, and must be of the type wanted there.
	Enter func(path string) bool
	// Follow, if not nil, describes an object in another file. Where it is nil
	// or returns a nil Node and no error, the link is taken on trust.
	Follow  func(ctx context.Context, file, path string) (*driver.Node, error)
	Reading Reading
	// Checked, if not nil, returns how many leading rows of a dataset an earlier
	// check has seen. They are not read again.
	Checked func(path string) int
	// Extensions apply besides those of the namespaces that the file uses.
	Extensions []Extension
	// Visit, if not nil, is told the rules of each dataset and attribute that has
	// some. attr is nil for the dataset itself.
	Visit func(path string, n *driver.Node, attr *driver.Attr, m *schema.Member)
}

// File returns what is wrong with the file in r, in the order of a walk from
// the root. An object that cannot be read is a finding. The error is for a
// root that cannot be, or a context that is done.
//
// A dataset whose first length is -1 is a stream, and is never read.
func File(ctx context.Context, r driver.Reader, o Options) ([]Finding, error) {
	root, err := r.Node(ctx, "/")
	if err != nil {
		return nil, err
	}
	c := &Checker{
		ctx: ctx, r: r, links: filetree.Cached(r), Options: o,
		types:   map[typeName]*schema.Type{},
		members: map[placement]*schema.Member{},
		targets: map[string]Object{},
		fixed:   map[fixedNumbers]bool{},
		pins:    map[string]dtype.Type{},
		seen:    map[string]bool{root.ID: true},
	}
	if c.TypeKey == "" {
		c.TypeKey = c.typeKey(root)
	}
	// A cache that cannot be found is then checked like any other group.
	c.cachePath, _ = filetree.SchemaGroup(ctx, r)
	c.top = c.identify("/", root, nil)
	if c.Start == nil {
		c.Start = []string{"/"}
	}
	for _, path := range c.Start {
		switch {
		case !c.enters(path):
		case path == "/":
			c.root(c.top)
		default:
			c.below(c.top, path)
		}
	}
	return c.findings, ctx.Err()
}

// root checks the root object, and the cached schema with it.
func (c *Checker) root(o Object) {
	if !o.Typed() {
		c.Fault(Place{"/", c.TypeKey}, Type, "the root has no type, so no rule applies to it")
	}
	c.object(o, nil)
}

// below checks the object at path. Of the groups on the way there from o it
// only asks which slot they give to the next.
func (c *Checker) below(o Object, path string) {
	var slot *schema.Member
	for name := range strings.SplitSeq(path[1:], "/") {
		group, at := c.rulesFor(o, slot), filetree.Join(o.Path, name)
		n, err := c.r.Node(c.ctx, at)
		if err != nil {
			c.unreadable(at, err)
			return
		}
		if at == c.cachePath {
			return
		}
		slot = group.Child(name)
		o = c.identify(at, n, slot)
		if slot == nil {
			slot = group.SlotFor(o.Type)
		}
	}
	c.object(o, slot)
}

// Checker is one run of File, as an Extension sees it.
type Checker struct {
	Options
	ctx       context.Context
	r         driver.Reader
	links     driver.Reader // r for resolving paths, which pass the same groups often
	cachePath string
	top       Object
	listed    []Member // the members of the groups being checked, outermost first
	findings  []Finding

	types   map[typeName]*schema.Type
	members map[placement]*schema.Member
	targets map[string]Object // by the path in a link or reference
	locals  []any
	fixed   map[fixedNumbers]bool
	pins    map[string]dtype.Type
	seen    map[string]bool // the IDs of objects with several names
}

// Place is an object, or one of its attributes.
type Place struct{ Path, Attr string }

func (c *Checker) enters(path string) bool { return c.Enter == nil || c.Enter(path) }

// Report adds f, with the message that format and args give.
func (c *Checker) Report(f Finding, format string, args ...any) {
	f.Message = fmt.Sprintf(format, args...)
	c.findings = append(c.findings, f)
}

func (c *Checker) report(at Place, rule string, warning bool, format string, args ...any) {
	c.Report(Finding{Path: at.Path, Attr: at.Attr, Rule: rule, Warning: warning}, format, args...)
}

// Fault reports an error.
func (c *Checker) Fault(at Place, rule, format string, args ...any) {
	c.report(at, rule, false, format, args...)
}

// Warn reports a warning.
func (c *Checker) Warn(at Place, rule, format string, args ...any) {
	c.report(at, rule, true, format, args...)
}

func (c *Checker) unreadable(path string, err error) {
	if c.ctx.Err() != nil {
		return
	}
	cause := err.Error()
	if _, after, ok := strings.Cut(cause, " "+path+": "); ok {
		cause = after // the finding has the path already
	}
	c.Fault(Place{Path: path}, Unreadable, "cannot be read: %s", cause)
}

// Target returns the object that path leads to, or one with no Node.
func (c *Checker) Target(path string) Object {
	o, ok := c.targets[path]
	if !ok {
		if realPath, n, err := filetree.Resolve(c.ctx, c.links, path); err != nil {
			o.err = err
		} else {
			o = c.identify(realPath, n, nil)
		}
		c.targets[path] = o
	}
	return o
}
