package bluesky

import (
	"cmp"
	"io"

	"github.com/hdmfgen/hdmfgen/spec"
)

// Check reads event descriptors from r and returns every mistake in their data
// keys, with positions in a file called name.
//
// The text is one JSON document, a list of them, or JSON Lines. A document
// stands alone, or as [name, doc] or {"name": name, "doc": doc}, and all but
// descriptors are passed over. A bare data_keys object is read as well.
func Check(name string, r io.Reader) spec.Diagnostics {
	in := readInput(name, r)
	in.descriptors(func(descriptor) {})
	return in.diagnostics()
}

// descriptor holds the usable keys of one event descriptor.
type descriptor struct {
	at     int
	stream string
	keys   []*key
}

// defaultStream is what Bluesky calls a stream that has no name.
const defaultStream = "primary"

// descriptors checks each descriptor of the input and hands it to visit.
func (in *input) descriptors(visit func(descriptor)) {
	if in.errors > 0 {
		return
	}
	found := false
	search := func(v value) {
		in.search(v, func(d descriptor) {
			found = true
			visit(d)
		})
	}
	start, mistake := scanDocuments(in.text, search)
	isCutOff := mistake != nil && !mistake.Limit && in.endsEarly(mistake.At) && !in.isBrokenDescriptor(in.salvage(start, search))
	switch {
	case isCutOff && found:
		in.warnf(mistake.At, ruleCutOff, "", "the file is cut off, so its last document is passed over")
	case mistake != nil && mistake.Limit:
		in.errorf(mistake.At, ruleLimit, "", "%s", mistake.Message)
	case mistake != nil:
		in.errorf(mistake.At, ruleSyntax, "", "%s", mistake.Message)
	case !found && in.errors == 0:
		in.errorf(wholeFile, ruleDescriptor, "a descriptor is a JSON object with `data_keys`", "the file holds no event descriptor")
	}
}

// search finds the descriptors in a value of unknown meaning.
func (in *input) search(v value, visit func(descriptor)) {
	if v.isList() {
		if pair, ok := v.list(2); ok && len(pair) == 2 && pair[0].isString() {
			in.named(pair[0].string(), pair[1], visit)
		} else {
			v.each(func(_, item value) { in.search(item, visit) })
		}
		return
	}
	members := map[string]value{}
	v.each(func(name, item value) { members[name.string()] = item })
	switch label := cmp.Or(members["name"].string(), members["type"].string()); {
	case label != "" && members["doc"].isObject():
		in.named(label, members["doc"], visit)
	case members["data_keys"].text != "":
		visit(in.descriptor(v))
	case members["descriptors"].isList(): // the header of a run
		in.search(members["descriptors"], visit)
	case areDataKeys(members):
		visit(descriptor{v.at, defaultStream, in.dataKeys(v)})
	}
}

func (in *input) named(label string, document value, visit func(descriptor)) {
	if label == "descriptor" {
		visit(in.descriptor(document))
	}
}

// areDataKeys reports whether the members of an object look like data keys.
func areDataKeys(members map[string]value) bool {
	typed := false
	for _, m := range members {
		if !m.isObject() {
			return false
		}
		m.each(func(name, _ value) { typed = typed || name.string() == "dtype" || name.string() == "dtype_numpy" })
	}
	return typed
}

func (in *input) descriptor(v value) descriptor {
	members := in.members(v, nil)
	d := descriptor{at: v.at, stream: cmp.Or(in.optionalText(members, "name"), defaultStream)}
	if keys := members["data_keys"]; keys.isObject() {
		d.keys = in.dataKeys(keys)
	} else {
		in.errorf(cmp.Or(keys.at, v.at), ruleDescriptor, "", "a descriptor needs `data_keys`, an object")
	}
	if !in.importing {
		members["configuration"].each(func(_, device value) {
			if keys := in.members(device, nil)["data_keys"]; keys.isObject() {
				in.dataKeys(keys)
			}
		})
	}
	return d
}

func (in *input) dataKeys(object value) (keys []*key) {
	in.members(object, func(name, v value) {
		if k := in.key(name, v); k != nil {
			keys = append(keys, k)
		}
	})
	return keys
}

// members returns those of an object and calls visit, unless nil, for each in
// order. A name that comes twice is an error, as readers differ on which counts.
func (in *input) members(object value, visit func(name, v value)) map[string]value {
	members := map[string]value{}
	if !object.isObject() {
		return members
	}
	object.each(func(name, v value) {
		if _, twice := members[name.string()]; twice {
			in.errorf(name.at, ruleSyntax, "remove one", "%s is given twice", quote(name.string()))
			return
		}
		members[name.string()] = v
		if visit != nil {
			visit(name, v)
		}
	})
	return members
}
