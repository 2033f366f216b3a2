package spec

import "slices"

// layer is one of the declarations that make up a member. A member is the merge
// of its layers, which run from the most basic to the most refined.
//
// Merging works on declarations and not on merged members, so types that include
// and refine each other need no order among them.
type layer struct {
	*decl
	// depth counts the includes between the type being merged and this declaration.
	// It is 0 for those of the type and its ancestors, 1 for those of a type that
	// they include, and so on.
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

// facts are the dtype, shapes and values of a dataset or attribute, merged from
// its layers.
type facts struct {
	dtype           DType
	stated          []Shape
	value, fallback *node
	// anyShape is set if stating no shape allows any, as in language 3. In language
	// 2 it means a scalar. The layer that first gave a dtype decides.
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

// refineDType returns the dtype of a member that inherits base and states d. If
// one gives dtype and the other dtype_numpy, both are kept where they agree.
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

// sinceKindChange drops the layers before a subtype changed the member's kind,
// such as from a group to a link, since they no longer apply.
func sinceKindChange(layers []layer) []layer {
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
	layers, top := sinceKindChange(all), all[len(all)-1]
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

// keepOnly clears the dtype, shapes and values of the include m that come from
// the included type, and keeps those that own, the include's declarations,
// state.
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

// stacks groups the attributes or children that the layers declare by member.
// Each stack is the layers of one member, most basic first.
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

// mergeMembers builds a member from each stack. It leaves out those that only an
// included type declares, which Member.Expand adds, and reuses an inherited one
// that top's type does not redefine.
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
	full := withType(sinceKindChange(m.layers), m.Type)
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
