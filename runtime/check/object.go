package check

import (
	"cmp"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

const (
	plainKey     = "data_type"
	nwbKey       = "neurodata_type"
	namespaceKey = "namespace"
	idKey        = "object_id"
)

// object is a group or dataset with what its attributes say of its type.
type object struct {
	path string // "" for an object in another file
	node *driver.Node
	typeName
	key string       // the attribute that gave the type's name
	typ *schema.Type // nil if the object is untyped or the schema lacks its type
	err error        // why there is no node
}

type typeName struct{ namespace, name string }

// placement is an object of a type in a slot of its parent.
type placement struct {
	typ  *schema.Type
	slot *schema.Member
}

func (o object) typed() bool { return o.name != "" }

// mayBe reports whether o is of the qualified type, or too little is known of
// it to deny that.
func (o object) mayBe(qualified string) bool {
	return qualified == "" || o.node == nil || o.typed() && o.typ == nil || schema.Is(o.typ, qualified)
}

func (o object) describe() string {
	if o.typed() {
		return "of type " + o.name
	}
	return "an untyped " + kindName(o.node.Kind)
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

func (c *checker) chooseTypeKey(root *driver.Node) {
	if c.TypeKey == "" {
		// NWB's types need NWB's key. Others are written under either.
		c.TypeKey = nwbKey
		if name := root.Text(plainKey); name != "" && root.Attr(nwbKey) == nil {
			if t := c.lookup(typeName{root.Text(namespaceKey), name}); t == nil || t.Namespace.TypeKey != nwbKey {
				c.TypeKey = plainKey
			}
		}
	}
	if c.otherKey = plainKey; c.TypeKey == plainKey {
		c.otherKey = nwbKey
	}
}

// lookup finds a type, in another namespace if the one named lacks it.
func (c *checker) lookup(name typeName) *schema.Type {
	t, ok := c.types[name]
	if !ok {
		t = c.Lookup(name.namespace, name.name)
		c.types[name] = t
	}
	if t == nil && name.namespace != "" {
		return c.lookup(typeName{"", name.name})
	}
	return t
}

// identify reads the type of the object at path, which fills slot if not nil.
func (c *checker) identify(path string, n *driver.Node, slot *schema.Member) object {
	o := object{path: path, node: n, key: c.TypeKey}
	o.name, o.namespace = n.Text(c.TypeKey), n.Text(namespaceKey)
	if o.name == "" && o.namespace != "" && slot.Attr(c.otherKey) == nil {
		o.name, o.key = n.Text(c.otherKey), c.otherKey
	}
	if o.typed() {
		o.typ = c.lookup(o.typeName)
	}
	return o
}

// object checks o and all that is in it. slot is its place in its parent, or
// nil if it has none.
func (c *checker) object(o object, slot *schema.Member) {
	if o.typed() {
		c.identity(o, slot)
	}
	m := c.rulesFor(o, slot)
	// Only a known type says which members are unknown.
	complete := m != nil && (o.typ != nil || !o.typed() && slot.Type == "")
	c.attributes(o.path, o, m, complete)
	if c.Stock {
		c.stockObject(o, m)
	}
	switch o.node.Kind {
	case driver.Group:
		c.group(o, m, complete)
	case driver.Dataset:
		c.dataset(o, m)
	}
}

// rulesFor returns the rules of o's type, overlaid with those of its slot.
func (c *checker) rulesFor(o object, slot *schema.Member) *schema.Member {
	if slot != nil && !isKind(o.node, slot.Kind) {
		slot = nil
	}
	if o.typ == nil {
		return slot
	}
	if own := schema.Of(o.typ); !isKind(o.node, own.Kind) {
		c.fault(place{path: o.path}, Kind, "is a %s, but %s is not a %[1]s type", kindName(o.node.Kind), o.name)
		return nil
	} else if slot == nil {
		return own
	}
	m, ok := c.members[placement{o.typ, slot}]
	if !ok {
		m = schema.InSlot(o.typ, slot)
		c.members[placement{o.typ, slot}] = m
	}
	return m
}

func isKind(n *driver.Node, kind schema.Kind) bool {
	return n.Kind == driver.Group && kind == schema.Group || n.Kind == driver.Dataset && kind == schema.Dataset
}

// identity checks the attributes that give a typed object's type, and its name.
func (c *checker) identity(o object, slot *schema.Member) {
	if o.key != c.TypeKey {
		c.fault(place{o.path, o.key}, TypeKey, "this file names types in %s; readers pass over an object that uses %s", c.TypeKey, o.key)
	}
	switch {
	case o.namespace == "":
		c.fault(place{o.path, namespaceKey}, Namespace, "an object of type %s needs the name of its namespace", o.name)
	case o.typ != nil && c.types[o.typeName] == nil:
		c.fault(place{o.path, namespaceKey}, Namespace, "namespace %q has no type %s, but %s has", o.namespace, o.name, o.typ.Namespace.Name)
	}
	if o.typ == nil {
		c.fault(place{path: o.path}, UnknownType, "the schema has no type %q in namespace %q", o.name, o.namespace)
		return
	}
	fixed := schema.Of(o.typ).Name
	if _, name := filetree.Split(o.path); fixed != "" && name != "" && name != fixed && (slot == nil || slot.Label == "") {
		// hdmf does not hand a fixed name down, so its subtypes take any.
		parent := schema.Parent(o.typ)
		inherited := parent != nil && schema.Of(parent).Name == fixed
		c.report(place{path: o.path}, FixedName, inherited, "an object of type %s must be named %q", o.name, fixed)
	}
}

// attributes checks those of o against m, which may be nil, and reports them
// as being at path. With complete set, one that m lacks is unknown.
func (c *checker) attributes(path string, o object, m *schema.Member, complete bool) {
	own := path == o.path
	for i := range o.node.Attrs {
		a := &o.node.Attrs[i]
		at, rule := place{path, a.Name}, m.Attr(a.Name)
		switch {
		case rule != nil:
			if own && c.Visit != nil {
				c.Visit(path, o.node, a, &rule.Rule)
			}
		case !own || path == "/" && a.Name == filetree.SchemaAttr:
			continue
		case a.Name == o.key || a.Name == c.TypeKey || a.Name == namespaceKey || a.Name == idKey:
			if len(a.Shape) > 0 && o.typed() {
				c.fault(at, Shape, "must be a scalar, not of shape %s", shapeText(a.Shape))
			}
			continue
		case complete:
			c.warn(at, Unknown, "the schema has no such attribute%s", inType(o))
		}
		c.attribute(at, a, rule, o.path == "")
	}
	if m == nil {
		return
	}
	for _, rule := range m.Attrs {
		if rule.Min > 0 && o.node.Attr(rule.Label) == nil {
			c.fault(place{path, rule.Label}, Required, "required attribute%s is missing", ofType(o))
		}
	}
}

func inType(o object) string { return prefixed(" in ", o.name) }
func ofType(o object) string { return prefixed(" of ", o.name) }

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
