package check

import (
	"cmp"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Object is a group or dataset with what its attributes say of its type.
type Object struct {
	// Path is "" for an object in another file.
	Path string
	// Node is nil if the object is missing or out of reach.
	Node *driver.Node
	// Namespace and TypeName are as stored, and "" for an untyped object.
	Namespace, TypeName string
	// Type is nil if the object is untyped or the schema lacks its type.
	Type *schema.Type
	// Rules are those of its type and its slot. They are set only on the object
	// that an Extension is asked to check, and may be nil.
	Rules *schema.Member

	key string // the attribute that gave the type's name
	err error  // why there is no Node
}

type typeName struct{ namespace, name string }

// placement is an object of a type in a slot of its parent.
type placement struct {
	typ  *schema.Type
	slot *schema.Member
}

// Typed reports whether o names a type, known or not.
func (o Object) Typed() bool { return o.TypeName != "" }

// mayBe reports whether o is of the qualified type, or too little is known of
// it to deny that.
func (o Object) mayBe(qualified string) bool {
	return qualified == "" || o.Node == nil || o.Typed() && o.Type == nil || schema.Is(o.Type, qualified)
}

// Describe completes "which is ..." in a message.
func (o Object) Describe() string {
	if o.Typed() {
		return "of type " + o.TypeName
	}
	return "an untyped " + kindName(o.Node.Kind)
}

func kindName(k driver.Kind) string {
	switch k {
	case driver.Group:
		return "group"
	case driver.Dataset:
		return "dataset"
	}
	return "named datatype"
}

// bare returns a qualified type's name without its namespace.
func bare(qualified string) string { return qualified[strings.IndexByte(qualified, ':')+1:] }

// typeKey returns the attribute that names types in the file with that root.
func (c *Checker) typeKey(root *driver.Node) string {
	// NWB's types need NWB's key. Others are written under either.
	if name := root.Text(schema.HDMFTypeKey); name != "" && root.Attr(schema.NWBTypeKey) == nil {
		if t := c.lookup(typeName{root.Text(schema.NamespaceKey), name}); t == nil || t.Namespace.TypeKey != schema.NWBTypeKey {
			return schema.HDMFTypeKey
		}
	}
	return schema.NWBTypeKey
}

// lookup finds a type, in another namespace if the one named lacks it.
func (c *Checker) lookup(name typeName) *schema.Type {
	t, ok := c.types[name]
	if !ok {
		t = c.Lookup(name.namespace, name.name)
		c.types[name] = t
		if t != nil {
			c.extend(t.Namespace)
		}
	}
	if t == nil && name.namespace != "" {
		return c.lookup(typeName{"", name.name})
	}
	return t
}

// identify reads the type of the object at path, which fills slot if not nil.
func (c *Checker) identify(path string, n *driver.Node, slot *schema.Member) Object {
	o := Object{Path: path, Node: n}
	o.Namespace, o.TypeName, o.key = schema.StoredType(n, c.TypeKey, slot)
	if o.Typed() {
		o.Type = c.lookup(typeName{o.Namespace, o.TypeName})
	}
	return o
}

// object checks o and all that is in it. slot is its place in its parent, or
// nil if it has none.
func (c *Checker) object(o Object, slot *schema.Member) {
	if o.Typed() {
		c.identity(o, slot)
	}
	m := c.rulesFor(o, slot)
	// Only a known type says which members are unknown.
	complete := m != nil && (o.Type != nil || !o.Typed() && slot.Type == "")
	c.attributes(o.Path, o, m, complete)
	outer := len(c.listed)
	readable := true
	switch o.Node.Kind {
	case driver.Group:
		readable = c.group(o, m, complete)
	case driver.Dataset:
		readable = c.dataset(o, m)
	}
	o.Rules = m
	for _, x := range c.Extensions {
		if readable {
			x.Check(c, o, c.listed[outer:])
		}
	}
	c.listed = c.listed[:outer]
}

// rulesFor returns the rules of o's type, overlaid with those of its slot.
func (c *Checker) rulesFor(o Object, slot *schema.Member) *schema.Member {
	if slot != nil && !slot.Kind.Describes(o.Node) {
		slot = nil
	}
	if o.Type == nil {
		return slot
	}
	if own := schema.Of(o.Type); !own.Kind.Describes(o.Node) {
		c.Fault(Place{Path: o.Path}, Kind, "is a %s, but %s is not a %[1]s type", kindName(o.Node.Kind), o.TypeName)
		return nil
	} else if slot == nil {
		return own
	}
	m, ok := c.members[placement{o.Type, slot}]
	if !ok {
		m = schema.InSlot(o.Type, slot)
		c.members[placement{o.Type, slot}] = m
	}
	return m
}

// identity checks the attributes that give a typed object's type, and its name.
func (c *Checker) identity(o Object, slot *schema.Member) {
	if o.key != c.TypeKey {
		c.Fault(Place{o.Path, o.key}, TypeKey, "this file names types in %s; readers pass over an object that uses %s", c.TypeKey, o.key)
	}
	switch {
	case o.Namespace == "":
		c.Fault(Place{o.Path, schema.NamespaceKey}, Namespace, "an object of type %s needs the name of its namespace", o.TypeName)
	case o.Type != nil && c.types[typeName{o.Namespace, o.TypeName}] == nil:
		c.Fault(Place{o.Path, schema.NamespaceKey}, Namespace, "namespace %q has no type %s, but %s has", o.Namespace, o.TypeName, o.Type.Namespace.Name)
	}
	if o.Type == nil {
		c.Fault(Place{Path: o.Path}, UnknownType, "the schema has no type %q in namespace %q", o.TypeName, o.Namespace)
		return
	}
	fixed := schema.Of(o.Type).Name
	if _, name := filetree.Split(o.Path); fixed != "" && name != "" && name != fixed && (slot == nil || slot.Label == "") {
		// hdmf does not hand a fixed name down, so its subtypes take any.
		parent := schema.Parent(o.Type)
		inherited := parent != nil && schema.Of(parent).Name == fixed
		c.report(Place{Path: o.Path}, FixedName, inherited, "an object of type %s must be named %q", o.TypeName, fixed)
	}
}

// attributes checks those of o against m, which may be nil, and reports them
// as being at path. With complete set, one that m lacks is unknown.
func (c *Checker) attributes(path string, o Object, m *schema.Member, complete bool) {
	own := path == o.Path
	for i := range o.Node.Attrs {
		a := &o.Node.Attrs[i]
		at, rule := Place{path, a.Name}, m.Attr(a.Name)
		switch {
		case rule != nil:
			if own && c.Visit != nil {
				c.Visit(path, o.Node, a, rule)
			}
		case !own || path == "/" && a.Name == filetree.SchemaAttr:
			continue
		case a.Name == o.key || a.Name == c.TypeKey || a.Name == schema.NamespaceKey || a.Name == schema.IDKey:
			if len(a.Shape) > 0 && o.Typed() {
				c.Fault(at, Shape, "must be a scalar, not of shape %s", schema.ShapeText(a.Shape))
			}
			continue
		case complete:
			c.Warn(at, Unknown, "the schema has no such attribute%s", inType(o))
		}
		c.attribute(at, a, rule, o.Path == "")
	}
	if m == nil {
		return
	}
	for _, rule := range m.Attrs {
		if rule.Min > 0 && o.Node.Attr(rule.Label) == nil {
			c.Fault(Place{path, rule.Label}, Required, "required attribute%s is missing", ofType(o))
		}
	}
}

func inType(o Object) string { return prefixed(" in ", o.TypeName) }
func ofType(o Object) string { return prefixed(" of ", o.TypeName) }

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// wanted names what fills a slot.
func wanted(slot *schema.Member) string {
	kind := [...]string{schema.Group: "group", schema.Dataset: "dataset", schema.Link: "link"}[slot.Kind]
	if slot.Kind == schema.Link {
		return kind + prefixed(" to ", bare(slot.Type))
	}
	return cmp.Or(bare(slot.Type), kind)
}
