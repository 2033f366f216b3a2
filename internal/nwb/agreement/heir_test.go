package agreement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec"
)

// withHeir returns text, the source of ns, with a subtype that restates some
// members of one of its types. It leaves out what it can inherit.
func (a *author) withHeir(text string, ns *spec.Namespace) string {
	parent := ns.Types[a.IntN(len(ns.Types))]
	k := keys{fmt.Sprintf("neurodata_type_def: R%dHeir", a.serial), "neurodata_type_inc: " + parent.Name}
	a.restateInside(&k, parent.Root, ns)
	list := "\n" + parent.Root.Kind.String() + "s:\n"
	return strings.Replace("\n"+text, list, list+"- "+k.String()+"\n", 1)[1:]
}

// restateInside takes most of the members that ns has a hand in, and few others.
func (a *author) restateInside(k *keys, outer *spec.Member, ns *spec.Namespace) {
	lists := map[spec.Kind][]string{}
	for _, m := range slices.Concat(outer.Attributes, outer.Children) {
		if isOwn := m.ChangedBy.Namespace == ns; m.Name != "" && a.oneIn(4) != isOwn {
			lists[m.Kind] = append(lists[m.Kind], a.restatement(m, ns))
		}
	}
	for _, kind := range []spec.Kind{spec.Attribute, spec.Dataset, spec.Group, spec.Link} {
		k.addList(kind.String()+"s", lists[kind])
	}
}

func (a *author) restatement(m *spec.Member, ns *spec.Namespace) string {
	k := keys{"name: " + m.Name}
	switch {
	case m.Kind == spec.Link:
		k.add("target_type", m.Type.Name)
	case m.Type != nil:
		k.add("neurodata_type_inc", a.pick(m.Type.Name+"|"))
	case m.Kind == spec.Group || m.Kind == spec.Dataset && a.oneIn(2):
	case m.DType.Target != nil:
		k.add("dtype", "{reftype: object, target_type: "+m.DType.Target.Name+"}")
	case m.DType.Name != "compound":
		k.add("dtype", m.DType.Name)
	}
	if m.Kind == spec.Attribute {
		k.add("required", a.pick("true|||"))
	} else {
		k.add("quantity", a.pick("1|||"))
	}
	if m.Kind != spec.Link {
		a.restateInside(&k, m, ns)
	}
	return k.String()
}
