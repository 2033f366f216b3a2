package check

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// blockBytes bounds how much of a dataset is in memory at a time.
const blockBytes = 4 << 20

// anything is the rule for a member that the schema does not describe.
var anything = &schema.Member{}

// errFlawed ends a scan at the first flaw.
var errFlawed = errors.New("flawed")

// Flaw is the first element of some data that breaks a rule.
type Flaw struct {
	index         int
	rule, message string
}

// Flawed returns the Flaw of the element at index.
func Flawed(index int, rule, format string, args ...any) *Flaw {
	return &Flaw{index, rule, fmt.Sprintf(format, args...)}
}

// flaw reports f, which was found in the part box of a value.
func (c *Checker) flaw(at Place, box driver.Box, f *Flaw) {
	if len(box.Count) == 0 {
		c.Fault(at, f.rule, "%s", f.message)
		return
	}
	position := make([]int, len(box.Count))
	for d, rest := len(position)-1, f.index; d >= 0; d-- {
		length := max(box.Count[d], 1)
		position[d], rest = box.Start[d]+rest%length, rest/length
	}
	c.Fault(at, f.rule, "element %s: %s", strings.Trim(schema.ShapeText(position), "()"), f.message)
}

// attribute checks one against m, which may be nil. The references of a foreign
// attribute lead into another file.
func (c *Checker) attribute(at Place, stored *driver.Attr, m *schema.Member, foreign bool) {
	a := stored
	if a.Widthless {
		a = new(m.RestoreWidth(*a))
	}
	if m == nil {
		m = anything
	} else if !c.form(at, form{&a.Type, a.Shape, a.Null, a.Widthless}, m) {
		return
	}
	if a.Null || a.Type.Kind == dtype.Other || foreign && a.Type.Contains(dtype.Reference) {
		return
	}
	if f := c.elements(&a.Type, a.Data, &m.Rule); f != nil {
		c.flaw(at, driver.Whole(a.Shape), f)
		return
	}
	c.whole(at, &a.Type, a.Shape, a.Data, m)
}

// whole applies the rules that are about all of a value at once.
func (c *Checker) whole(at Place, t *dtype.Type, shape []int, d driver.Data, m *schema.Member) {
	switch {
	case m.Value != nil:
		c.fixedValue(at, t, d, m)
	case m.Min > 0 && len(shape) == 0 && len(d.Strings) == 1 && d.Strings[0] == "" && (m.DType == "text" || m.DType == "ascii"):
		c.Warn(at, EmptyText, "required text is empty")
	}
}

// dataset checks the contents of o against m, which may be nil. It reports
// whether they could be read.
func (c *Checker) dataset(o Object, m *schema.Member) bool {
	if m == nil {
		m = anything
	} else if c.Visit != nil {
		c.Visit(o.Path, o.Node, nil, m)
	}
	before := len(c.findings)
	c.contents(o.Path, o, m)
	if slices.ContainsFunc(c.findings[before:], func(f Finding) bool { return f.Rule == Unreadable }) {
		return false
	}
	if o.Node.Type.Plain() && m.Value == nil {
		c.exercise(o)
	}
	return true
}

// contents checks the type, shape and values of o, and reports them at path.
func (c *Checker) contents(path string, o Object, m *schema.Member) {
	at, n := Place{Path: path}, o.Node
	if !c.form(at, form{typ: &n.Type, shape: n.Shape, null: n.Null}, m) || o.Path == "" {
		return
	}
	if m.Value == nil && n.Type.Plain() || n.Type.Contains(dtype.Other) {
		return
	}
	// Text that is copied unchanged and has no rule need not be read twice.
	if c.Reading == ReadNeeded && m == anything && !n.Type.Contains(dtype.Reference) {
		return
	}
	count, _ := dtype.Count(n.Shape, 1)
	if m.Value != nil && count > len(flatten(nil, m.Value)) {
		c.Fault(at, FixedValue, "has %d elements, but the schema fixes it at %s", count, valueText(m.Value))
		return
	}
	c.Scan(at, o, func(d driver.Data, box driver.Box) *Flaw {
		f := c.elements(&n.Type, d, &m.Rule)
		if f == nil && box.Len() == count {
			c.whole(at, &n.Type, n.Shape, d, m)
		}
		return f
	})
}

// exercise reads contents that no rule is about, as far as Reading asks.
func (c *Checker) exercise(o Object) {
	switch compression := o.Node.Storage.Compression; {
	case c.Reading == ReadAll:
		c.Scan(Place{Path: o.Path}, o, func(driver.Data, driver.Box) *Flaw { return nil })
	case c.Reading != ReadSample || !hasElements(o.Node):
	case compression != driver.DefaultCompression && compression != driver.NoCompression && compression != driver.Gzip:
		first := driver.Whole(slices.Repeat([]int{1}, len(o.Node.Shape)))
		if err := c.r.Read(c.ctx, o.Path, first, driver.NewData(o.Node.Type, 1)); err != nil {
			c.unreadable(o.Path, err)
		}
	}
}

// hasElements is false for a dataset that is empty, null or a stream.
func hasElements(n *driver.Node) bool {
	return !n.Null && !slices.ContainsFunc(n.Shape, func(length int) bool { return length <= 0 })
}

// Scan passes the contents of o to check, block by block, until that finds a
// flaw. It reports whether all of them were read and sound.
func (c *Checker) Scan(at Place, o Object, check func(driver.Data, driver.Box) *Flaw) bool {
	n := o.Node
	if c.Reading == ReadNone {
		return false
	}
	if !hasElements(n) {
		return !n.Null && !slices.Contains(n.Shape, -1)
	}
	unseen := driver.Whole(slices.Clone(n.Shape))
	if c.Checked != nil && len(n.Shape) > 0 {
		// The last row that was seen comes along, for the rules that compare neighbours.
		unseen.Start[0] = max(c.Checked(o.Path)-1, 0)
		unseen.Count[0] -= unseen.Start[0]
	}
	err := filetree.ReadParts(c.ctx, c.r, o.Path, n, []driver.Box{unseen}, n.Storage.Chunks, blockBytes, func(box driver.Box, d driver.Data) error {
		if f := check(d, box); f != nil {
			c.flaw(at, box, f)
			return errFlawed
		}
		return nil
	})
	if err != nil && !errors.Is(err, errFlawed) {
		c.unreadable(at.Path, err)
	}
	return err == nil
}

// elements checks the strings and references in d, which has type t.
func (c *Checker) elements(t *dtype.Type, d driver.Data, rule *schema.Rule) *Flaw {
	switch {
	case t.Kind == dtype.Reference:
		return c.references(d.Strings, rule)
	case t.Kind.IsString():
		return c.texts(t, d.Strings, rule)
	case t.Kind == dtype.Array:
		f := c.elements(t.Elem, d, &anything.Rule)
		if f != nil {
			f.index /= driver.Box{Count: t.Dims}.Len()
		}
		return f
	}
	for i, list := range d.Lists {
		if f := c.elements(t.Elem, list, &anything.Rule); f != nil {
			f.index = i
			return f
		}
	}
	for j, field := range d.Fields {
		if f := c.elements(&t.Fields[j].Type, field, ruleOfField(t, rule, j)); f != nil {
			f.message = fmt.Sprintf("field %q: %s", t.Fields[j].Name, f.message)
			return f
		}
	}
	return nil
}

// ruleOfField returns what the compound rule says of field j of t.
func ruleOfField(t *dtype.Type, rule *schema.Rule, j int) *schema.Rule {
	for i := range rule.Fields {
		if fieldIndex(t, rule, i) == j {
			return &rule.Fields[i]
		}
	}
	return &anything.Rule
}

func (c *Checker) references(refs []string, rule *schema.Rule) *Flaw {
	for i, ref := range refs {
		if i > 0 && ref == refs[i-1] {
			continue
		}
		path, _ := driver.SplitReference(ref)
		switch {
		case path == driver.Dangling:
			return Flawed(i, Reference, "refers to an object that no longer exists")
		case path == "" && rule.DType == "reference":
			return Flawed(i, Reference, "is a null reference")
		case path == "":
			continue
		}
		o := c.Target(path)
		_, external := errors.AsType[*filetree.ExternalError](o.err)
		switch {
		case errors.Is(o.err, fs.ErrNotExist):
			return Flawed(i, Reference, "refers to %q, which does not exist", path)
		case o.err != nil && !external:
			return Flawed(i, Reference, "refers to %q: %v", path, o.err)
		case !o.mayBe(rule.Target):
			return Flawed(i, Reference, "must refer to an object of type %s, but %q is %s", bare(rule.Target), path, o.Describe())
		}
	}
	return nil
}

func (c *Checker) texts(t *dtype.Type, texts []string, rule *schema.Rule) *Flaw {
	if rule.DType == "" && rule.Numpy == "" && !t.UTF8 {
		return nil // bytes of no stated encoding
	}
	pin, _ := c.pin(rule.Numpy)
	for i, s := range texts {
		switch {
		case rule.DType == "isodatetime":
			if _, err := dtype.ParseDate(s); err != nil {
				return Flawed(i, Date, "%v", err)
			}
		case rule.DType == "ascii" && !isASCII(s):
			return Flawed(i, Text, "%.60q is not ASCII", s)
		case (rule.DType != "" || t.UTF8) && !utf8.ValidString(s):
			return Flawed(i, Text, "%.60q is not UTF-8", s)
		case t.Kind == dtype.Text && strings.IndexByte(s, 0) >= 0:
			return Flawed(i, Text, "%.60q contains a NUL, which ends text in HDF5; raw bytes need the dtype binary", s)
		}
		if pin.Kind == dtype.FixedBytes && len(s) > pin.Size || pin.Kind == dtype.FixedUnicode && utf8.RuneCountInString(s) > pin.Size/4 {
			return Flawed(i, DTypeNumpy, "%.60q is too long for %s", s, rule.Numpy)
		}
	}
	return nil
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
