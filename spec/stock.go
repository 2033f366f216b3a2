package spec

import "github.com/hdmfgen/hdmfgen/runtime/dtype"

// checkStock warns of a dataset or attribute on which PyNWB 3 with hdmf 4 fails,
// even under the lowered schema.
func (d *decl) checkStock(all facts) {
	if d.dtype.faulty || d.dtype.IsZero() {
		return
	}
	why := storedTrouble(d.kind, all)
	// PyNWB has classes of its own for NWB's types, and makes them for extensions.
	ns := d.owner.Namespace
	if why == "" && ns.TypeKey == "neurodata_type" && ns.Name != "core" && d.member.Type == nil && d.def.text == "" {
		why = classTrouble(d.kind, all)
	}
	if why != "" {
		d.file.report(ruleStockPyNWB, d.at("dtype_numpy", "dtype"), "%s", why).
			cure("choose another type or shape if these files must be read there")
	}
}

// shapeless reports whether the lowered schema gives no shape, which hdmf takes
// for a scalar.
func (all facts) shapeless() bool {
	return all.stated == nil || len(all.stated) == 1 && len(all.stated[0].Lengths) == 0
}

// storedTrouble says why hdmf cannot read or validate such data, or is "".
func storedTrouble(kind Kind, all facts) string {
	exact := all.dtype.exact()
	switch {
	case kind == Attribute && all.dtype.Name == "compound":
		return "PyNWB cannot read an attribute with a compound dtype"
	case exact.Kind == dtype.Opaque && !all.isBlob() && (exact.Size > 1 || all.dtype.Name == ""):
		return "PyNWB cannot open a file that holds " + quote(all.dtype.Numpy)
	case exact.Kind == dtype.Invalid || coarseName(exact) != "":
	case all.shapeless():
		return "PyNWB cannot open a file that holds " + exact.String() + " without a shape"
	case kind == Attribute:
		return "PyNWB reports an attribute of " + exact.String() + " as invalid"
	}
	return ""
}

// classTrouble says why the class that PyNWB makes fails on such a member, or is "".
func classTrouble(kind Kind, all facts) string {
	if kind == Dataset && all.shapeless() && (all.dtype.Name == "compound" || all.dtype.Name == "reference") {
		return "PyNWB needs a hand-written class to read a " + all.dtype.Name + " dataset without a shape"
	}
	if kind == Attribute && all.dtype.Name == "reference" && !all.shapeless() {
		return "PyNWB does not resolve an attribute that is an array of references"
	}
	return ""
}
