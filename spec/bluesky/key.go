package bluesky

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// key is a data key that has been read and checked.
type key struct {
	// DataKey is the key as written, with any older spelling in DTypeNumpy.
	DataKey
	at   int
	name string
	// exact is Invalid where no exact type is given, or a schema cannot pin it.
	exact dtype.Type
	// lengths is Shape with spec.Any for every way to say "unknown".
	lengths []int
	// optional is set where events may lack the data.
	optional bool
	// varying has the other members that differ between descriptors.
	varying map[string]bool
}

// kindsOf lists the kinds of dtype_numpy that agree with each of event-model's
// dtypes. "number" includes integers, and a time may be sent as a count or as
// text.
var kindsOf = map[string][]dtype.Kind{
	coarseBoolean: {dtype.Bool},
	coarseInteger: {dtype.Int, dtype.Uint, dtype.Datetime, dtype.Timedelta},
	coarseNumber:  {dtype.Int, dtype.Uint, dtype.Float, dtype.Complex, dtype.Datetime, dtype.Timedelta},
	coarseString:  {dtype.FixedBytes, dtype.FixedUnicode, dtype.Opaque, dtype.Datetime, dtype.Timedelta},
	coarseArray:   nil,
}

// key checks one data key. It returns nil if there is an error in it.
func (in *input) key(name, v value) *key {
	k := &key{at: name.at, name: name.string()}
	if !v.isObject() {
		in.errorf(v.at, ruleDataKey, "", "the data key %s is not an object", quote(k.name))
		return nil
	}
	errorsBefore, members := in.errors, in.members(v, nil)
	if k.name == "" || strings.ContainsAny(k.name, "./") {
		in.warnf(k.at, ruleKeyName, "give it a name with no `.` or `/`", "event-model does not allow the name %s", quote(k.name))
	}
	k.Source = in.optionalText(members, "source")
	if members["source"].isNull() {
		in.warnf(k.at, ruleDataKey, "", "%s has no `source`, which event-model requires", quote(k.name))
	}
	k.Units = in.optionalText(members, "units")
	k.optional = members["external"].string() != ""
	dtypeOK, shapeOK := in.coarseType(k, members["dtype"]), in.shape(k, members["shape"])
	dims, _ := members["dims"].list(dtype.MaxRank)
	if len(dims) == len(k.Shape) && !slices.ContainsFunc(dims, func(d value) bool { return d.string() == "" }) {
		for _, d := range dims {
			k.Dims = append(k.Dims, d.string())
		}
	}
	if in.importing {
		k.keepOthers(members)
	}
	exact := in.exactType(k, members)
	if dtypeOK && k.exact.Kind != dtype.Invalid && k.DType != coarseArray && !slices.Contains(kindsOf[k.DType], k.exact.Kind) {
		in.errorf(exact.at, ruleDTypeMismatch, fmt.Sprintf("correct it, or write the dtype `%s`", coarse(k.exact, len(k.Shape))),
			"the exact type of %s is %v, which contradicts its dtype `%s`", quote(k.name), k.exact, k.DType)
	} else if dtypeOK && shapeOK {
		in.compareShape(k, members["shape"].at)
	}
	if in.errors > errorsBefore {
		return nil
	}
	return k
}

// keepOthers notes the members that the key's dataset has no place for.
func (k *key) keepOthers(members map[string]value) {
	shown := map[string]bool{
		"source": true, "dtype": true, "shape": true, "dtype_numpy": true, "dtype_str": true, "dtype_descr": true,
		"units": k.Units != "", "dims": len(k.Dims) > 0 && k.Dims[0] != unnamedDim(0),
	}
	k.Other, k.varying = map[string]json.RawMessage{}, map[string]bool{}
	for name, v := range members {
		if !shown[name] {
			k.Other[name] = asJSON(v.plain())
		}
	}
}

// optionalText returns a member that is a string, if it is given.
func (in *input) optionalText(members map[string]value, name string) string {
	v := members[name]
	if !v.isNull() && !v.isString() {
		in.errorf(v.at, ruleDataKey, "put it in quotes", "`%s` must be a string", name)
	} else if in.importing && strings.ContainsRune(v.string(), 0) {
		in.errorf(v.at, ruleDataKey, "", "`%s` holds a NUL, which text in a file cannot", name)
	}
	return v.string()
}

func (in *input) coarseType(k *key, v value) bool {
	k.DType = v.string()
	if _, ok := kindsOf[k.DType]; ok {
		return true
	}
	hint := "write `array`, `boolean`, `integer`, `number` or `string`"
	if !v.isString() {
		in.errorf(cmp.Or(v.at, k.at), ruleDataKey, hint, "%s needs a `dtype`", quote(k.name))
		return false
	}
	if t, err := dtypejson.FromZarrV3(k.DType); err == nil && t.Typestr() != "" {
		hint = fmt.Sprintf("write `%s`, and `%s` as dtype_numpy", coarse(t, 0), t.Typestr())
	}
	in.errorf(v.at, ruleDataKey, hint, "%s is not a dtype of event-model", quote(k.DType))
	return false
}

func (in *input) shape(k *key, v value) bool {
	const mostDims = dtype.MaxRank - 1 // events take one
	items, ok := v.list(mostDims)
	if !v.isList() {
		in.errorf(cmp.Or(v.at, k.at), ruleDataKey, "write `[]` for a scalar", "%s needs a `shape`, a list of lengths", quote(k.name))
		return false
	} else if !ok {
		in.errorf(v.at, ruleLimit, "", "the shape of %s is above the limit of %d dimensions", quote(k.name), mostDims)
		return false
	}
	k.Shape, k.lengths = make([]*int, len(items)), make([]int, len(items))
	for i, item := range items {
		n, isInteger := item.integer()
		if isInteger && n >= -1 {
			k.Shape[i] = &n
		} else if !item.isNull() {
			in.errorf(item.at, ruleDataKey, "write a whole number, or `null` if it is unknown", "%s is not a length", quote(item.text))
			return false
		}
		// Devices give 0 or -1 for a length that they do not know yet.
		k.lengths[i] = cmp.Or(n, spec.Any)
	}
	return true
}

// exactType reads the exact type under any of its names, the latest winning,
// and returns where it is written.
func (in *input) exactType(k *key, members map[string]value) (written value) {
	given := false
	for _, name := range []string{"dtype_str", "dtype_numpy", "dtype_descr"} {
		v := members[name]
		if v.isNull() || v.isString() && v.string() == "" {
			if v.text != "" && name == "dtype_numpy" {
				in.warnf(v.at, ruleNumpy, "leave it out", "event-model does not allow an empty dtype_numpy")
			}
			continue
		}
		given = true
		descr := unwrap(v.descr())
		t := in.parseType(k, name, v.at, descr)
		if t.Kind != dtype.Invalid && k.exact.Kind != dtype.Invalid && !t.Equal(k.exact) {
			if isVoidOf(t, k.exact) {
				continue
			}
			if !isVoidOf(k.exact, t) {
				in.errorf(v.at, ruleDTypeMismatch, "", "%s of %s is %v, but the key also gives %v", name, quote(k.name), t, k.exact)
			}
		}
		if members["dtype_numpy"].isNull() || k.DTypeNumpy == nil || name == "dtype_numpy" {
			k.DTypeNumpy = descr
		}
		k.exact, written = t, v
	}
	if !given && in.importing {
		in.warnf(k.at, ruleInexact, "add dtype_numpy", "%s has no exact type, so it becomes `%s`", quote(k.name), fallback(k.DType))
	}
	return written
}

// unwrap turns [["", typestr]], NumPy's descr of a plain type, into the typestr.
func unwrap(descr any) any {
	if fields, _ := descr.([]any); len(fields) == 1 {
		if pair, _ := fields[0].([]any); len(pair) == 2 && pair[0] == "" {
			return pair[1]
		}
	}
	return descr
}

// isVoidOf reports whether void is NumPy's typestr for the structured type t.
func isVoidOf(void, t dtype.Type) bool {
	return void.Kind == dtype.Opaque && t.Kind == dtype.Struct && void.Size == t.ItemSize()
}

// parseType returns an Invalid type for a descr that is wrong or cannot be pinned.
func (in *input) parseType(k *key, name string, at int, descr any) dtype.Type {
	t, err := dtypejson.FromDescr(descr)
	typestr, _ := descr.(string)
	what := name + " of " + quote(k.name)
	switch body := strings.TrimLeft(typestr, "<>|"); {
	case err == nil:
		if !isFlat(t) && in.importing {
			in.errorf(at, ruleUnsupported, "give each part a field of its own", "%s has nested or shaped fields, which a schema's compounds cannot", what)
		} else if !isFlat(t) && name == "dtype_numpy" {
			in.warnf(at, ruleNumpy, "give it as dtype_descr", "%s has nested or shaped fields, which event-model does not allow", what)
		}
	case !errors.Is(err, errors.ErrUnsupported):
		in.errorf(at, ruleNumpy, "", "%s: %v", what, err)
	case body == "U0" || body == "S0": // how Bluesky spells text of any length
		if _, isCoarse := kindsOf[k.DType]; isCoarse && k.DType != coarseString && k.DType != coarseArray {
			in.errorf(at, ruleDTypeMismatch, "", "the exact type of %s is text, which contradicts its dtype `%s`", quote(k.name), k.DType)
		}
	default:
		// NumPy's object type says no more than the key's dtype does, so nothing is lost
		// by using that.
		in.reportf(!in.importing || strings.HasPrefix(body, "O"), at, ruleUnsupported, "", "%s: %v", what, err)
	}
	return t
}

// compareShape checks the shape against both types. An import goes by the shape
// whatever the dtype, since devices often give the dtype of one element.
func (in *input) compareShape(k *key, at int) {
	known := make([]int, len(k.lengths))
	for i, n := range k.lengths {
		known[i] = max(n, 1)
	}
	if _, err := dtype.Count(known, k.exact.ItemSize()); err != nil {
		in.errorf(at, ruleShapeMismatch, "", "%s is too large to exist: %v", quote(k.name), err)
		return
	}
	doubt := in.importing || k.exact.Kind == dtype.Invalid
	several := slices.ContainsFunc(k.lengths, func(n int) bool { return n != 1 })
	// ophyd-async gives a detector the dtype of one element, and a first dimension
	// that counts the frames in an event.
	isFrames := several && (k.lengths[0] == 1 || k.optional)
	if k.DType != coarseArray && several && !isFrames {
		in.warnf(at, ruleShapeMismatch, "write the dtype `array`, or the shape `[]`",
			"the dtype `%s` of %s is one value, which contradicts its shape", k.DType, quote(k.name))
	} else if k.DType == coarseArray && len(k.lengths) == 0 && k.exact.Kind != dtype.Struct {
		in.reportf(doubt, at, ruleShapeMismatch, "give the lengths, with `null` for an unknown one",
			"the shape `[]` of %s is one value, which contradicts its dtype `array`", quote(k.name))
	}
}
