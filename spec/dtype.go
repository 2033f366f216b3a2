package spec

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec/internal/document"
)

// dtypeDecl is what the keys dtype and dtype_numpy of one mapping state. Its
// DType has no Fields; resolved adds them.
type dtypeDecl struct {
	DType
	// target is the name of a reference's type. unknown is a dtype that the language
	// lacks. It is reported only after types are bound, since the cure differs if it
	// is the name of a type.
	target, unknown word
	fields          []*fieldDecl
	// faulty is set if a mistake in the dtype has been reported, so that later
	// checks pass over it.
	faulty bool
}

type fieldDecl struct {
	pos       Position
	node      *node
	name, doc string
	dtype     dtypeDecl
}

// dtypeNames maps each spelling to its DType.Name, as in language 2.
var dtypeNames = map[string]string{
	"float32": "float32", "float": "float32", "float64": "float64", "double": "float64",
	"int8": "int8", "int16": "int16", "short": "int16", "int32": "int32", "int": "int32", "int64": "int64", "long": "int64",
	"uint8": "uint8", "uint16": "uint16", "uint32": "uint32", "uint": "uint32", "uint64": "uint64",
	"text": "text", "utf": "text", "utf8": "text", "utf-8": "text", "ascii": "ascii", "bytes": "ascii",
	"isodatetime": "isodatetime", "datetime": "isodatetime", "date": "isodatetime",
	"numeric": "numeric", "bool": "bool", "binary": "binary",
}

// dtypeCures maps type names that people bring from other languages to the dtype
// to write instead.
var dtypeCures = map[string]string{
	"string": "text", "str": "text", "unicode": "text", "char": "ascii", "boolean": "bool", "integer": "int32",
	"number": "numeric", "real": "float64", "single": "float32", "byte": "uint8", "timestamp": "isodatetime",
	"blob": "binary", "opaque": "binary", "raw": "binary", "void": "binary", "bytearray": "binary",
	"float16": "dtype_numpy: '<f2'", "half": "dtype_numpy: '<f2'", "complex64": "dtype_numpy: '<c8'",
	"complex": "dtype_numpy: '<c16'", "complex128": "dtype_numpy: '<c16'", "datetime64": "dtype_numpy: '<M8[ns]'",
	"reference": "dtype: {target_type: TYPE}",
}

// dtype reads the element type that the mapping n states.
func (f *file) dtype(n *node, mayBeCompound bool) dtypeDecl {
	var t dtypeDecl
	switch v := n.Get("dtype"); {
	case v == nil:
	case f.tooManyFields(n, "dtype"):
		t.faulty = true
	case v.Kind == document.Map:
		t = f.reference(v)
	case v.Text == "object":
		f.report(ruleDTypeObject, v.Place, "`object` is not in the language and names no target, so any dtype is allowed here").
			cure("write `dtype: {target_type: TYPE, reftype: object}`, or the dtype that is meant")
	case v.Kind != document.List:
		t.Name, t.Spelling = dtypeNames[v.Text], v.Text
		if t.Name == "" {
			t = dtypeDecl{unknown: word{v.Text, v.Place}, faulty: true}
		} else if (v.Text == "int" || v.Text == "uint") && isV3(f.language) {
			t.Name = v.Text + "8"
		}
	case len(v.Items) == 1 && v.Items[0].Has("target_type") && !v.Items[0].Has("name"):
		f.report(ruleStructure, v.Items[0].Place, "a reference is a mapping, and a list is a compound").cure("remove the `-`")
		t = f.reference(v.Items[0])
	case !mayBeCompound:
		f.report(ruleDTypeCompound, n.KeyPlace("dtype"), "a compound cannot hold another compound").
			cure("give each part a member of its own")
		t.faulty = true
	default:
		t = f.compound(n)
	}
	if f.tooManyFields(n, "dtype_numpy") {
		t.faulty = true
	} else if n.Get("dtype_numpy") != nil {
		f.pin(&t, n, mayBeCompound)
	}
	return t
}

// maxFields limits the members that one compound declares.
const maxFields = 1000

func (f *file) tooManyFields(n *node, key string) bool {
	v := n.Get(key)
	if v == nil || len(v.Items) <= maxFields {
		return false
	}
	f.report(ruleLimit, n.KeyPlace(key), "the compound has more members than the limit of %d", maxFields)
	return true
}

func (f *file) reference(n *node) dtypeDecl {
	if n.Has("name") && n.Has("dtype") {
		f.report(ruleStructure, n.Place, "the members of a compound must be a list").cure("start each with `- `")
		return dtypeDecl{faulty: true}
	}
	n = f.checkKeys(n, referenceForm)
	t := dtypeDecl{DType: DType{Name: "reference", Spelling: "reference"}, target: f.typeName(n, "target_type")}
	switch reftype := f.word(n, "reftype"); reftype.text {
	case "object", "ref", "reference":
	case "":
		if !isV3(f.language) && !reftype.given() && t.target.text != "" {
			f.report(ruleKeyVersion, n.Place, "a reference needs a `reftype` before language 3.0, and hdmf refuses it without").cure("add `reftype: object`")
		}
	case "region":
		t.Region = true
		if isV3(f.language) {
			f.report(ruleKeyVersion, reftype.at, "language 3.0 has no region references").cure("refer to the object, and store indexes beside it")
		} else {
			f.report(ruleStockPyNWB, reftype.at, "hdmf 4 refuses region references").cure("refer to the object, and store indexes beside it")
		}
	default:
		f.report(ruleDTypeReference, reftype.at, "%s is not a reftype", quote(reftype.text)).cure("write `object`")
	}
	return t
}

func (f *file) compound(n *node) dtypeDecl {
	t := dtypeDecl{DType: DType{Name: "compound", Spelling: "compound"}}
	items := n.Get("dtype").Items
	if !slices.ContainsFunc(items, func(item *node) bool { return item.Kind == document.Map }) {
		f.report(ruleDTypeCompound, n.KeyPlace("dtype"), "a list as dtype is a compound, and this one has no members").
			cure("write one dtype, or entries with `name`, `dtype` and `doc`")
		return dtypeDecl{faulty: true}
	}
	lines := map[string]int{}
	for _, entry := range f.mappings(n, "dtype") {
		entry = f.checkKeys(entry, fieldForm)
		name := f.checkedName(entry, "name")
		field := &fieldDecl{f.pos(entry.Place), entry, name.text, f.word(entry, "doc").text, f.dtype(entry, false)}
		switch {
		case name.text == "":
			continue
		case lines[name.text] != 0:
			f.report(ruleNameDuplicate, name.at, "the name %s is taken by the member on line %d", quote(name.text), lines[name.text]).
				cure("rename or remove one")
			continue
		case field.dtype.Spelling == "bytes" && mentionsMedia(field.name, field.doc):
			f.report(ruleDTypeBytes, entry.Get("dtype").Place, "`bytes` means ASCII text and fails on a NUL").
				cure("keep raw data in a `binary` column, or write `ascii` if text is meant")
		}
		lines[name.text] = entry.Line
		t.fields = append(t.fields, field)
	}
	return t
}

// pin reads the key dtype_numpy into t, and checks it against the dtype.
func (f *file) pin(t *dtypeDecl, n *node, mayBeCompound bool) {
	v := n.Get("dtype_numpy")
	at := n.KeyPlace("dtype_numpy")
	if v.Scalar() {
		at = v.Place
	}
	exact, err := dtypejson.FromDescr(v.Plain())
	switch {
	case err != nil:
		message, hint, _ := strings.Cut(err.Error(), "; ")
		f.report(ruleNumpyInvalid, at, "%s", message).cure("%s", hint)
	case exact.Kind != dtype.Struct && agrees(t.Name, exact):
		t.Numpy = exact.Typestr()
		return
	case exact.Kind != dtype.Struct || t.Name != "" && t.Name != "compound":
		f.mismatch(at, t.DType, exact)
	case !mayBeCompound:
		f.report(ruleDTypeCompound, at, "a compound cannot hold a structured type").cure("give each part a member of its own")
	case f.pinFields(t, n, at, exact.Fields):
		return
	}
	t.faulty = true
}

// pinFields makes t the compound that a structured dtype_numpy describes.
func (f *file) pinFields(t *dtypeDecl, n *node, at place, exact []dtype.Field) bool {
	for _, e := range exact {
		if e.Type.Kind == dtype.Struct || e.Type.Kind == dtype.Array {
			f.report(ruleDTypeCompound, at, "the member %s is structured or has a shape, and compounds are flat", quote(e.Name)).
				cure("give each part a member of its own")
			return false
		}
	}
	if t.Name == "" {
		t.Name, t.Spelling = "compound", "compound"
		for _, e := range exact {
			t.fields = append(t.fields, &fieldDecl{pos: f.pos(at), node: n, name: e.Name})
		}
	}
	if !slices.EqualFunc(t.fields, exact, func(a *fieldDecl, b dtype.Field) bool { return a.name == b.Name }) {
		f.report(ruleNumpyMismatch, at, "`dtype_numpy` and `dtype` name different members").cure("list the same names in the same order")
		return false
	}
	for i, e := range exact {
		field := &t.fields[i].dtype
		if !agrees(field.Name, e.Type) || field.Numpy != "" && field.Numpy != e.Type.Typestr() {
			f.mismatch(at, field.DType, e.Type)
			return false
		}
		field.Numpy = e.Type.Typestr()
	}
	return true
}

// agrees reports whether exact is one of the types that the named dtype allows.
func agrees(name string, exact dtype.Type) bool {
	switch name {
	case "binary":
		return exact.Kind == dtype.Opaque
	case "ascii", "isodatetime":
		return exact.Kind == dtype.FixedBytes
	}
	return exact.Satisfies(name)
}

func (f *file) mismatch(at place, t DType, exact dtype.Type) {
	d := f.report(ruleNumpyMismatch, at, "`dtype_numpy` is %s, which the dtype %s does not allow", exact, t.label())
	switch coarse := coarseName(exact); {
	case t.Name == "binary":
		d.cure("`binary` agrees only with `|V<n>`")
	case coarse != "":
		d.cure("write `dtype: %s`, or change `dtype_numpy`", coarse)
	default:
		d.cure("no dtype covers it, so give `dtype_numpy` alone")
	}
}

// coarseName returns the closest dtype that allows exact, or "" if none does.
func coarseName(exact dtype.Type) string {
	switch exact.Kind {
	case dtype.Opaque:
		return "binary"
	case dtype.FixedBytes, dtype.FixedUnicode:
		return "text"
	}
	exact.BigEndian = false
	if name := exact.String(); dtypeNames[name] == name {
		return name
	}
	return ""
}

// label names the dtype in a message.
func (d DType) label() string {
	switch {
	case d.Target != nil:
		return "reference to " + quote(d.Target.Name)
	case d.Numpy != "":
		return quote(d.Numpy)
	}
	return quote(d.Spelling)
}

// exact returns the type that dtype_numpy pins, which is invalid if none is.
func (d DType) exact() dtype.Type {
	if d.Numpy == "" {
		return dtype.Type{}
	}
	t, _ := dtype.Parse(d.Numpy) // canonical, so it parses
	return t
}

// reportUnknown explains a word that is no dtype.
func (f *file) reportUnknown(w word, isType bool) {
	d := f.report(ruleDTypeUnknown, w.at, "%s is not a dtype", quote(w.text))
	spellings := slices.Sorted(maps.Keys(dtypeNames))
	if _, err := dtype.Parse(w.text); err == nil {
		d.cure("a NumPy typestr goes under `dtype_numpy`")
	} else if isType {
		d.cure("a reference to that type is written `dtype: {target_type: %s, reftype: object}`", w.text)
	} else if cure := dtypeCures[strings.ToLower(w.text)]; cure != "" {
		d.cure("did you mean `%s`?", cure)
	} else if !d.suggest(w.text, spellings) {
		d.cure("write int8 to int64, uint8 to uint64, float32, float64, numeric, bool, text, ascii, isodatetime or binary")
	}
}

// resolved returns the DType once references have their targets. A reference
// without one stands for any dtype.
func (t *dtypeDecl) resolved() DType {
	d := t.DType
	if d.Name == "reference" && d.Target == nil {
		return DType{}
	}
	for _, field := range t.fields {
		d.Fields = append(d.Fields, Field{field.pos, field.name, field.doc, field.dtype.resolved()})
	}
	return d
}

// each visits t and the dtypes of its fields.
func (t *dtypeDecl) each(visit func(*dtypeDecl)) {
	visit(t)
	for _, field := range t.fields {
		visit(&field.dtype)
	}
}

var mediaWords = strings.Fields(`audio avi binary blob bmp clip compressed flac gif gzip h264 image jpeg jpg media mkv movie
	mp3 mp4 mpeg opaque payload pdf photo pickle pickled picture png raw serialized thumbnail tif tiff video wav webm zip`)

// mentionsMedia reports whether any of the texts has a word for raw data in it.
func mentionsMedia(texts ...string) bool {
	var spaced strings.Builder
	previous := ' '
	for _, r := range strings.Join(texts, " ") {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	words := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	has := func(list ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(list, strings.TrimSuffix(w, "s")) })
	}
	return has(mediaWords...) && !has("ascii", "base64", "checksum", "hash", "name", "path", "url")
}
