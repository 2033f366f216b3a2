package pynwb

// What hdmf cannot read or validate in the way that a value is stored, whatever
// the class of its object.

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// parsedDates are the datasets that PyNWB turns into dates as it opens a file.
var parsedDates = []string{"/session_start_time", "/timestamps_reference_time", "/file_create_date", "/general/subject/date_of_birth"}

// beyondPython matches a date in the year 0, or whose offset has seconds or is a whole day.
var beyondPython = regexp.MustCompile(`^0000|:\d\d([.,]\d+)? ?[+-](\d\d:\d\d:\d\d|24(:?\d\d)?)$`)

func (s subject) storage() {
	for i := range s.Node.Attrs {
		a := &s.Node.Attrs[i]
		s.attribute(a, s.Rules.Attr(a.Name))
	}
	switch s.Node.Kind {
	case driver.Dataset:
		s.dataset(s.Rules)
	case driver.NamedType:
		s.breaks(s.at(""), "is a named datatype, so PyNWB cannot open the file; remove it")
	}
	if s.Path == "/" && s.options.Stored {
		if root, _ := filetree.SchemaGroup(s.Context(), s.Reader()); root != "" {
			s.cache(root, 2)
		}
	}
	if a := s.Node.Attr("colnames"); a != nil && is(s.Type, "DynamicTable") {
		s.colnames(a.Data.Strings)
	}
}

// attribute checks a, whose rules m may be nil.
func (s subject) attribute(a *driver.Attr, m *schema.Member) {
	at, t := check.Place{Path: s.Path, Attr: a.Name}, &a.Type
	switch scalar := len(a.Shape) == 0 && len(a.Data.Strings) == 1; {
	case a.Name == s.TypeKey && !t.Kind.IsString():
		s.breaks(at, "holds %s and not the name of a type, so PyNWB cannot open the file; store text", t.String())
	case !s.likeHDF5():
	case m != nil:
		if s.isNWB && !slices.Contains(a.Shape, 0) {
			s.declaredAttribute(at, a, m)
		}
	case scalar && t.Kind == dtype.Reference && a.Data.Strings[0] == "":
		s.breaks(at, "is a null reference, so PyNWB cannot open the file; remove it")
	case scalar && t.Kind == dtype.FixedBytes && !utf8.ValidString(a.Data.Strings[0]):
		s.breaks(at, "is not UTF-8, so PyNWB cannot open the file; store bytes as uint8")
	}
}

func (s subject) declaredAttribute(at check.Place, a *driver.Attr, m *schema.Member) {
	if found := attributeTrouble(&a.Type, len(a.Shape) == 0, m.DType == "ascii" && a.Type.Kind == dtype.Text); found != nil {
		s.report(at, found.rule, false, "%s; leave it unset, or %s", found.message, found.cure)
	}
}

// trouble is what hdmf makes of data of some type and rank. Its cure is for the schema.
type trouble struct{ rule, message, cure string }

// attributeTrouble returns nil if there is none. isASCII says that the schema has
// ascii, and the file strings of any length.
func attributeTrouble(t *dtype.Type, isScalar, isASCII bool) *trouble {
	what := t.String()
	if t.Kind == dtype.Struct {
		what = "a compound dtype"
	}
	switch {
	case isScalar && (isNumPyOnly(t.Kind) || t.Kind == dtype.Struct || t.Kind == dtype.Opaque):
		return &trouble{Unopened, "PyNWB cannot open a file with a scalar attribute of " + what, "declare it as an array dataset"}
	case !isScalar && isASCII:
		return &trouble{Invalid, "PyNWB's validator takes an attribute's ASCII strings for UTF-8, and reports them", "declare them as text"}
	case t.Kind == dtype.Struct, isNumPyOnly(t.Kind), isHalf(t):
		return &trouble{Invalid, "PyNWB's validator fails on an attribute of " + what, "declare it as an array dataset"}
	}
	return nil
}

// compoundTrouble is for a dataset. hdmf's validator sees only the first dimension of a compound.
func compoundTrouble(m *schema.Member) *trouble {
	if m.DType != "compound" || m.Shapes == nil || slices.ContainsFunc(m.Shapes, func(shape []int) bool { return len(shape) <= 1 }) {
		return nil
	}
	return &trouble{Invalid, "PyNWB's validator reports a compound that must have several dimensions", "allow a shape of one dimension too"}
}

func scalarTrouble(t *dtype.Type) *trouble {
	return &trouble{Unopened, "PyNWB cannot open a file with a scalar dataset of " + t.String(), "make it an array, or of another type"}
}

// dataset checks the subject, whose rules m may be nil.
func (s subject) dataset(m *schema.Member) {
	at, t := s.at(""), &s.Node.Type
	declared := m != nil && m.DType != ""
	if declared && s.isNWB {
		s.declaredDataset(m)
	}
	switch scalar := len(s.Node.Shape) == 0; {
	case !s.likeHDF5():
	case t.Kind == dtype.Opaque && !strings.HasPrefix(t.Tag, "NUMPY:"):
		// A write stores a blob like this only if told to, or if its source did.
		pin, _ := dtype.Parse(ruleOrNone(m).Numpy)
		if chosen := pin.Size <= 1 && (t.Size == 1 || scalar); s.options.Stored || !chosen {
			s.Report(check.Finding{Path: s.Path, Rule: Unopened, Warning: s.options.Stored && declared || !s.isNWB},
				"holds plain opaque bytes, so PyNWB cannot open the file; it can if they are single bytes tagged %q", dtype.Binary().Tag)
		}
	case scalar && s.isNWB && !s.Node.Null && (isNumPyOnly(t.Kind) || t.Kind == dtype.Uint):
		found := scalarTrouble(t)
		s.breaks(at, "%s; %s", found.message, found.cure)
	case scalar && t.Kind == dtype.Reference:
		s.eachString(func(ref string) bool {
			path, _ := driver.SplitReference(ref)
			return strings.HasPrefix(path, "/") && s.Target(path).Node != nil && s.Target(path).Node.Kind == driver.Group
		}, "is a scalar dataset that refers to a group, so PyNWB cannot open the file; make it a link")
	case scalar && t.Kind.IsString() && !declared && !t.UTF8:
		s.eachString(func(text string) bool { return !utf8.ValidString(text) }, "is not UTF-8, so PyNWB cannot open the file; store bytes as uint8")
	case s.isNWB && (t.Kind == dtype.Text || t.Kind == dtype.Reference) && s.length("", 0) > 0 && slices.Contains(s.Node.Shape, 0):
		s.breaks(at, "has rows of no elements, so PyNWB cannot open the file; give it no rows, or make it a ragged column")
	case declared && s.isNWB && m.DType == "reference" && s.length("", 0) == 0:
		s.report(at, Invalid, true, "has no rows, and PyNWB's validator reports empty references as text; add a row, or leave it out")
	case declared && s.isNWB && slices.Contains(s.Node.Shape, 0) && !validatesEmpty(t, &m.Rule):
		// An empty column takes the type of its first cells.
		s.report(at, Invalid, is(s.Type, "VectorData"), "is empty and holds %s where the schema wants %s, which PyNWB's validator does not pass; give it that type",
			t.String(), m.DType)
	}
}

// validatesEmpty reports whether hdmf's validator passes an empty dataset of the type t.
// Only of ASCII strings of any length does it not ask for the type that it was given.
func validatesEmpty(t *dtype.Type, rule *schema.Rule) bool {
	switch {
	case t.Kind == dtype.Text && !t.UTF8, rule.DType == "binary":
		return true
	case rule.DType == "reference":
		return t.Kind == dtype.Reference
	case rule.DType == "compound":
		fits := func(f dtype.Field, want schema.Rule) bool { return validatesEmpty(&f.Type, &want) }
		return len(t.Fields) >= len(rule.Fields) && slices.EqualFunc(t.Fields[:len(rule.Fields)], rule.Fields, fits)
	}
	return rule.Numpy != "" || t.Satisfies(rule.DType)
}

func ruleOrNone(m *schema.Member) schema.Rule {
	if m == nil {
		return schema.Rule{}
	}
	return m.Rule
}

func (s subject) declaredDataset(m *schema.Member) {
	switch t := &s.Node.Type; {
	case m.DType == "isodatetime" && t.Kind.IsString() && slices.Contains(parsedDates, s.Path):
		s.eachString(beyondPython.MatchString,
			"is in the year 0, or has an offset with seconds or of 24 hours, so PyNWB cannot open the file; store a time from the year 1 on, in UTC")
	case m.DType == "compound" && len(t.Fields) >= len(m.Fields):
		s.fieldOrder(t.Fields, m.Fields)
		if found := compoundTrouble(m); found != nil {
			s.report(s.at(""), found.rule, false, "%s; in the schema, %s", found.message, found.cure)
		}
	}
}

// eachString reports the subject if fails accepts one of its strings or references.
func (s subject) eachString(fails func(string) bool, message string) {
	found := false
	s.Scan(s.at(""), s.Object, func(d driver.Data, _ driver.Box) *check.Flaw {
		found = found || slices.ContainsFunc(d.Strings, fails)
		return nil
	})
	if found {
		s.breaks(s.at(""), "%s", message)
	}
}

// fieldOrder checks a compound whose fields hdmf takes by position: to validate
// their types, and to read references to series.
func (s subject) fieldOrder(stored []dtype.Field, declared []schema.Rule) {
	for i, want := range declared {
		got := stored[i]
		if got.Name == want.Path || !slices.ContainsFunc(declared, func(r schema.Rule) bool { return r.Path == got.Name }) {
			continue
		}
		rule := Invalid
		if declared[0].Path == "idx_start" {
			rule = Unopened
		} else if got.Type.Satisfies(want.DType) || got.Type.Kind == dtype.Reference && want.DType == "reference" {
			continue
		}
		s.report(s.at(""), rule, false, "has the field %q where the schema has %q, and PyNWB takes fields by position; keep to the schema's order", got.Name, want.Path)
		return
	}
}

func (s subject) colnames(names []string) {
	for _, e := range s.members {
		isColumn := e.Typed() && e.Name != "id" && !is(e.Type, "VectorIndex")
		if !isColumn && e.Node != nil && e.Node.Kind == driver.Dataset && slices.Contains(names, e.Name) {
			s.breaks(s.at("@colnames"), "lists %q, which is %s and no column, so PyNWB cannot open the file; leave it out", e.Name, e.Describe())
		}
	}
}

// cache checks that the cached schema has only groups in its top two levels,
// and a version for each namespace.
func (s subject) cache(path string, levels int) {
	n, err := s.Reader().Node(s.Context(), path)
	if err != nil {
		return // loading the cache reports it
	}
	if n.Kind != driver.Group {
		s.breaks(check.Place{Path: path}, "is no group, so PyNWB cannot load the cached schema; remove it")
		return
	}
	if levels == 0 {
		return
	}
	names, err := s.Reader().List(s.Context(), path)
	if err == nil && len(names) == 0 && levels == 1 {
		s.breaks(check.Place{Path: path}, "is a namespace with no version, so PyNWB cannot load the cached schema; remove it")
	}
	for _, name := range names {
		s.cache(filetree.Join(path, name), levels-1)
	}
}
