package save

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// content is what a field says of a dataset's elements.
type content struct {
	store            *array.Store
	value            driver.Attr
	present, changed bool
}

func (f fields) content(at *item, member string, field *graph.Field, m *schema.Member) (c content) {
	if field.Form != graph.Lazy {
		var err error
		if c.value, c.present, c.changed, err = f.value(field, m); err != nil {
			f.fault(at, member, "", ruleValue, "field %s: %v", field.Name, err)
		}
		return c
	}
	var before *array.Store
	if f.before.IsValid() {
		before = field.Store(f.before)
	}
	c.store = field.Store(f.now)
	c.present, c.changed = c.store != nil, c.store != before
	return c
}

// fill gives the dataset it the content c or, where that is absent, what the
// schema implies. It reports whether there was either.
func (p *plan) fill(it *item, c content, field *graph.Field, m *schema.Member) bool {
	if c.store != nil {
		p.setStore(it, c.store, m)
		return true
	}
	if !c.present {
		c.value, c.present = p.implied(field, m)
	}
	if c.present {
		p.setContents(it, &array.Contents{Type: c.value.Type, Shape: c.value.Shape, Tail: c.value.Data, Refs: &p.refs})
	}
	return c.present
}

// values applies the field that holds the elements of a typed dataset.
func (f fields) values(it *item, field *graph.Field, m *schema.Member) {
	var c content
	if field != nil {
		c = f.content(it, "", field, m)
	}
	if it.from != nil && !c.changed && c.store == nil {
		return
	}
	if !f.fill(it, c, field, m) {
		f.fault(it, "", "", check.Required, "the dataset has no Values")
		f.setContents(it, &array.Contents{Type: dtype.Type{Kind: dtype.Float, Size: 8}, Shape: []int{0}})
	}
}

// dataset applies the fields of a dataset that has no type.
func (f fields) dataset(group *item, n *graph.Node, m *schema.Member, at stored) bool {
	c, onFile := f.content(group, n.Name, n.Field, m), at.is(driver.Dataset)
	switch {
	case f.inner && (!c.changed || f.owner.blank[n]):
		return f.group(group, n, m, at)
	case !c.changed && onFile && c.store == nil:
		return f.members(f.reuse(group, n.Name, at), n, m, at.target)
	case !c.changed && !onFile && f.before.IsValid():
		return f.absent(group, n, m)
	case !c.present && m.Value == nil && m.Default == nil:
		group.remove(n.Name)
		return f.absent(group, n, m)
	}
	it := &item{node: driver.Node{Kind: driver.Dataset, Attrs: make([]driver.Attr, 0, len(m.Attrs))}}
	inner := f
	if onFile {
		it = f.start(at.target)
	} else {
		inner.before = reflect.Value{} // None of the attributes is stored.
	}
	it.parent, it.name = group, n.Name
	if !f.fill(it, c, n.Field, m) {
		return false
	}
	it.entry = it.source()
	f.claim(group, n.Name, it, at.via, at.target)
	set := inner.members(it, n, m, nil)
	if !onFile {
		f.imply(it, n, m)
	}
	return c.present && c.changed || set
}

// setStore makes an array the contents of the dataset it. m may be nil.
func (p *plan) setStore(it *item, s *array.Store, m *schema.Member) {
	it.store, it.was = s, p.loans.take(s)
	c := *it.was
	source := it.source()
	if source != nil && c.Err == nil {
		c.Err = source.Gone()
	}
	var rule *schema.Rule
	// What stays in its place stays as it is, even if it breaks a rule.
	if m != nil && (source == nil || source != it.from) {
		rule = &m.Rule
	}
	if p.wantsScalar(&c) {
		p.ok(s.Settle(p.ctx))
		it.was = p.loans.take(s)
		c = *it.was
	}
	t, err := p.settleType(&c, rule, source != nil)
	if rule != nil && c.Source == nil && c.Stream == nil && !c.Blob {
		c.Shape = fitShape(c.Shape, m)
	}
	if err == nil && c.Source == nil && c.Stream == nil {
		if c.Tail, err = elem.Recode(c.Tail, c.Type, t, false); err == nil {
			c.Type = t
		}
	}
	if err == nil {
		err = elem.CheckText(c.Tail, c.Type)
	}
	if err != nil {
		p.fault(it, "", "", ruleValue, "%v", err)
		c = array.Contents{Type: dtype.Type{Kind: dtype.Float, Size: 8}, Shape: []int{0}}
		t = c.Type
	}
	p.setContents(it, &c)
	it.node.Type = t
	if source != nil && !c.Restyled() {
		it.node.Null = source.Node().Null && c.Rows() == 0
	}
	if it.node.Null {
		it.node.Shape = nil
	}
	if err == nil && p.wantsScalar(&c) {
		p.makeScalar(it)
	}
}

func (p *plan) setContents(it *item, c *array.Contents) {
	// PyNWB cannot open a file that has an unsigned scalar dataset, and it takes
	// one element in a row for a scalar.
	if len(c.Shape) == 0 && c.Type.Kind == dtype.Uint && c.Source == nil {
		c.Shape = []int{1}
	}
	it.contents = c
	it.node.Type, it.node.Shape, it.node.Storage, it.node.Null = c.Type, c.Shape, c.Storage, false
}

// setMembers applies the values that were set by path, for members that no
// field holds.
func (p *plan) setMembers(object *item, members map[string]*array.Store, m *schema.Member) {
	if members == nil {
		return
	}
	// In this order a dataset comes before its attributes.
	for _, path := range slices.Sorted(maps.Keys(members)) {
		elems, attr, isAttr := schema.Split(path)
		if !isAttr && len(elems) == 0 {
			p.fault(object, "", "", ruleName, "the path %q names no member", path)
			continue
		}
		name := schema.Unescape(attr)
		if !isAttr {
			elems, name = elems[:len(elems)-1], schema.Unescape(elems[len(elems)-1])
		}
		it, rule := object, m
		for _, key := range elems {
			if it != nil {
				it, rule = p.descend(it, schema.Unescape(key), members[path] != nil), rule.Child(schema.Unescape(key))
			}
		}
		if err := filetree.CheckName(name); err != nil && (!isAttr || name == "") {
			p.fault(object, "", "", ruleName, "the member %q: %v", path, err)
		} else if it != nil {
			p.setMember(it, name, isAttr, members[path], rule)
		}
	}
}

// descend returns the member of that name, as a new group if need be, or nil.
func (p *plan) descend(group *item, name string, create bool) *item {
	e := group.edge(name)
	switch {
	case e != nil && e.item != nil && !e.item.stub && !e.item.isLink():
		return e.item
	case e != nil && (e.item == nil || e.item.stub):
		if at := p.locate(group.from, name); at.target != nil {
			p.claim(group, name, p.stored(at.target), at.via, at.target)
			return group.child(name)
		}
	case e == nil && !create:
		return nil
	case e == nil && group.node.Kind == driver.Group && filetree.CheckName(name) == nil:
		group.put(edge{name: name, item: &item{node: driver.Node{Kind: driver.Group}}, rank: isNew})
		return group.child(name)
	}
	p.fault(group, "", "", ruleName, "no member can be set below %q", name)
	return nil
}

func (p *plan) setMember(it *item, name string, isAttr bool, s *array.Store, m *schema.Member) {
	switch {
	case s == nil && isAttr:
		it.removeAttr(name)
	case s == nil:
		it.remove(name)
	case isAttr:
		a, err := p.attrOf(s, m.Attr(name))
		if a.Name = name; err != nil {
			p.fault(it, "", name, ruleValue, "%v", err)
			return
		}
		it.setAttr(a)
	case it.node.Kind != driver.Group:
		p.fault(it, "", "", ruleName, "a dataset cannot hold the dataset %q", name)
	default:
		dataset, at := &item{node: driver.Node{Kind: driver.Dataset}}, p.locate(it.from, name)
		if at.is(driver.Dataset) {
			dataset = p.start(at.target)
		}
		dataset.parent, dataset.name = it, name
		p.setStore(dataset, s, m.Child(name))
		dataset.entry = dataset.source()
		p.claim(it, name, dataset, at.via, at.target)
	}
}
