package spec

import "slices"

// layer is one of the declarations that make up a member. A member is the merge
// of its layers, which run from the most basic to the most refined.
//
// Merging works on declarations and not on merged members, so types that include
// and refine each other need no order among them.
type layer struct {
	*decl
	// depth is 0 for what a type and its ancestors say, and is greater for what
	// lies in the types that they include.
	depth int
}

// lineage returns the definitions of t's ancestors and of t as layers.
func (t *Type) lineage(depth int) []layer {
	var layers []layer
	for ; t != nil; t = t.Parent {
		layers = append(layers, layer{t.decl, depth})
	}
	slices.Reverse(layers)
	return layers
}

// facts is what a stack of layers says about the contents of a member.
type facts struct {
	dtype           DType
	stated          []Shape
	value, fallback *node
	// anyShape is what a missing shape means in the language of the layer that
	// first gave the member a dtype.
	anyShape bool
}

func factsOf(layers []layer) facts {
	var f facts
	for _, l := range layers {
		if f.dtype.IsZero() {
			f.anyShape = isV3(l.file.language)
		}
		f.dtype = refineDType(f.dtype, l.dtype.resolved())
		if l.shapes != nil {
			f.stated = l.shapes
		}
		if l.value != nil || l.fallback != nil {
			f.value, f.fallback = l.value, l.fallback
		}
	}
	return f
}

func (f facts) shapes() []Shape {
	if f.stated != nil || f.anyShape {
		return f.stated
	}
	return []Shape{{}}
}

// refineDType lays d over base. A pin and a dtype from different layers are
// kept together as long as they agree.
func refineDType(base, d DType) DType {
	switch {
	case d.IsZero():
		return base
	case d.Name == "compound" && base.Name == "compound":
		fields := slices.Clone(base.Fields)
		for _, field := range d.Fields {
			if i := slices.IndexFunc(base.Fields, func(f Field) bool { return f.Name == field.Name }); i < 0 {
				fields = append(fields, field)
			} else {
				field.DType = refineDType(fields[i].DType, field.DType)
				fields[i] = field
			}
		}
		d.Fields = fields
	case d.Name == "" && agrees(base.Name, d.exact()):
		d.Name, d.Spelling = base.Name, base.Spelling
	case d.Numpy == "" && base.Numpy != "" && agrees(d.Name, base.exact()):
		d.Numpy = base.Numpy
	}
	return d
}

// live returns the layers since the member last changed its kind.
func live(layers []layer) []layer {
	i := len(layers) - 1
	for i > 0 && layers[i-1].kind == layers[i].kind {
		i--
	}
	return layers[i:]
}

// includedType returns the type that the layers of a member include or link to.
func includedType(layers []layer) *Type {
	for _, l := range slices.Backward(layers) {
		if l.target != nil && l.def.text == "" {
			return l.target
		}
	}
	return nil
}

// withType returns the layers of a member on top of those of the type it includes.
func withType(layers []layer, t *Type) []layer {
	if t == nil || layers[0].kind == Link {
		return layers
	}
	return append(t.lineage(layers[0].depth+1), layers...)
}

// quantityOf merges quantities. One that a redefinition leaves out is inherited,
// unless the redefinition gives an attribute a default, fixes a value, or states
// a dataset anew with dtype and shape, which is how NWB makes one required.
func quantityOf(layers []layer) Quantity {
	q := Quantity{1, 1}
	for _, l := range layers {
		switch {
		case l.kind == Attribute && l.value != nil:
			q.Min = 1 // whatever `required` says, because hdmf's validator demands it
		case l.quantity != nil:
			q = *l.quantity
		case l.kind == Attribute && l.fallback != nil:
			q.Min = 0
		case l.value != nil, l.kind == Dataset && l.shapes != nil && !l.dtype.IsZero():
			q.Min = max(q.Min, 1)
		}
	}
	return q
}

// merge builds the member that the layers describe. What the last layer leaves
// alone is taken from inherited, the same member in the parent type, if any.
func merge(all []layer, inherited *Member) *Member {
	layers, top := live(all), all[len(all)-1]
	m := &Member{
		Pos: top.file.pos(top.node.Place), Kind: top.kind, Type: includedType(layers), Quantity: quantityOf(all),
		DeclaredBy: all[0].owner, ChangedBy: top.owner, layers: all,
	}
	for _, l := range layers {
		if l.name.text != "" || l.defaultName.text != "" {
			m.Name, m.DefaultName = l.name.text, l.defaultName.text
		}
		if l.doc != "" {
			m.Doc = l.doc
		}
	}
	full := withType(layers, m.Type)
	if m.Kind == Dataset || m.Kind == Attribute {
		m.setFacts(factsOf(full))
		if m.Type != nil {
			m.keepOnly(factsOf(layers))
		}
	}
	if inherited == nil || inherited.Kind != m.Kind || inherited.Type != m.Type {
		inherited = new(Member)
	}
	m.Attributes = mergeMembers(stacks(full, attrsOf), top, inherited.Attributes)
	m.Children = mergeMembers(stacks(full, childrenOf), top, inherited.Children)
	return m
}

func (m *Member) setFacts(f facts) {
	m.DType, m.Shapes, m.ShapeStated = f.dtype, f.shapes(), f.stated != nil
	m.Value, m.Default = f.fit(f.value), f.fit(f.fallback)
}

// keepOnly clears what an include takes unchanged from its type.
func (m *Member) keepOnly(own facts) {
	if own.dtype.IsZero() {
		m.DType = DType{}
	}
	if own.stated == nil {
		m.Shapes, m.ShapeStated = nil, false
	}
	if own.value == nil && own.fallback == nil {
		m.Value, m.Default = nil, nil
	}
}

func attrsOf(d *decl) []*decl    { return d.attrs }
func childrenOf(d *decl) []*decl { return d.children }

// stacks sorts the members declared in the layers into one stack of layers each.
func stacks(layers []layer, members func(*decl) []*decl) [][]layer {
	var all [][]layer
	var index map[identity]int
	for _, l := range layers {
		for _, d := range members(l.decl) {
			if index == nil {
				index = map[identity]int{}
			}
			if i, ok := index[d.identity()]; ok {
				all[i] = append(all[i], layer{d, l.depth})
			} else {
				index[d.identity()] = len(all)
				all = append(all, []layer{{d, l.depth}})
			}
		}
	}
	return all
}

// mergeMembers builds the members that are declared at the depth of top.
func mergeMembers(stacks [][]layer, top layer, inherited []*Member) []*Member {
	var members []*Member
	byIdentity := indexMembers(inherited)
	for _, stack := range stacks {
		last := stack[len(stack)-1]
		if last.depth != top.depth {
			continue
		}
		m := byIdentity[last.identity()]
		if m == nil || last.owner == top.owner {
			m = merge(stack, m)
		}
		members = append(members, m)
	}
	return members
}

func indexMembers(members []*Member) map[identity]*Member {
	if len(members) == 0 {
		return nil
	}
	index := make(map[identity]*Member, len(members))
	for _, m := range members {
		index[m.layers[0].identity()] = m
	}
	return index
}

// expand fills in what m takes from included types.
func expand(m *Member) *Member {
	full := withType(live(m.layers), m.Type)
	if full[0].depth == full[len(full)-1].depth {
		return m
	}
	e := *m
	if m.Kind == Dataset {
		e.setFacts(factsOf(full))
	}
	typed := new(Member)
	if m.Type != nil && m.Kind != Link {
		typed = m.Type.Root
	}
	all := func(stacks [][]layer, own, ofType []*Member) []*Member {
		var members []*Member
		owned, typed := indexMembers(own), indexMembers(ofType)
		for _, stack := range stacks {
			last := stack[len(stack)-1]
			c := owned[last.identity()]
			if c == nil && last.depth == full[0].depth {
				c = typed[last.identity()]
			}
			if c == nil {
				c = merge(stack, nil)
			}
			members = append(members, c)
		}
		return members
	}
	e.Attributes = all(stacks(full, attrsOf), m.Attributes, typed.Attributes)
	e.Children = all(stacks(full, childrenOf), m.Children, typed.Children)
	return &e
}
