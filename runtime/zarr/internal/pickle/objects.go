package pickle

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/element"
)

// maxDepth is how deep containers may lie within each other.
const maxDepth = 32

// kind is a data type that a pickle may build. On the stack it stands for the
// Python name that would build it.
type kind uint8

const (
	list kind = iota + 1 // or a tuple
	dict                 // with keys and values in turn
	array
	descriptor // numpy.dtype
	scalar
	latin1 // how protocol 2 spells bytes
)

// allowed is every name that a pickle may hold.
var allowed = map[string]kind{
	"numpy.ndarray":                       array,
	"numpy.core.multiarray._reconstruct":  array,
	"numpy._core.multiarray._reconstruct": array,
	"numpy.dtype":                         descriptor,
	"numpy.core.multiarray.scalar":        scalar,
	"numpy._core.multiarray.scalar":       scalar,
	"hdmf_zarr.utils.ZarrReference":       dict,
	"collections.OrderedDict":             dict,
	"_codecs.encode":                      latin1,
}

// object is a container under construction, or a NumPy type.
type object struct {
	kind  kind
	items []any
	// order and code spell a descriptor, such as "<" and "i4".
	order, code string
	// plain is the finished value, which every holder of the object shares.
	plain any
}

func itemsOf(v any) []any {
	if o, ok := v.(*object); ok && o.kind == list {
		return o.items
	}
	return nil
}

func (m *machine) global(module, name string) kind {
	k := allowed[module+"."+name]
	if k == 0 {
		m.fail(fmt.Errorf("it names %.80q, which is not plain data: %w", module+"."+name, errors.ErrUnsupported))
	}
	return k
}

func (m *machine) construct(name any, args []any) any {
	switch k, _ := name.(kind); {
	case k == array, k == dict && len(args) == 0:
		return &object{kind: k}
	case k == descriptor && len(args) > 0:
		code, _ := args[0].(string)
		return &object{kind: k, order: "|", code: code}
	case k == scalar && len(args) == 2:
		return m.scalar(args[0], args[1])
	case k == latin1 && len(args) == 2 && args[1] == "latin1":
		text, _ := args[0].(string)
		return m.latin1(text)
	}
	m.fail(errMalformed)
	return nil
}

// maxScalar bounds values that a pickle could have decoded over and over.
const maxScalar = 1 << 16

var errLongScalar = fmt.Errorf("a NumPy scalar is limited to %d bytes", maxScalar)

func (m *machine) latin1(text string) string {
	if len(text) > maxScalar {
		m.fail(errLongScalar)
		return ""
	}
	var out []byte
	for _, r := range text {
		out = append(out, byte(r))
	}
	return string(out)
}

// scalar decodes a NumPy scalar from its type and its bytes. A row of a
// structured array comes as an array of that one row instead.
func (m *machine) scalar(typ, content any) any {
	if row, ok := content.(*object); ok && row.kind == array && len(row.items) == 1 {
		return row.items[0]
	}
	d, _ := typ.(*object)
	raw, ok := content.(string)
	switch {
	case d == nil || !ok:
		m.fail(errMalformed)
	case len(raw) > maxScalar:
		m.fail(errLongScalar)
	case raw == "" || strings.HasPrefix(d.code, "S"):
		return raw
	default:
		t, err := dtype.Parse(d.order + d.code)
		if err == nil && t.Size == len(raw) {
			return element.Value(t, element.Unpack(t, t, []byte(raw)), 0, nil)
		}
		m.fail(fmt.Errorf("a NumPy scalar of type %.20q: %w", d.order+d.code, errors.ErrUnsupported))
	}
	return nil
}

func (m *machine) setState(state []any) {
	target, _ := m.top().(*object)
	switch {
	case target == nil:
		m.fail(errMalformed)
	case target.kind == descriptor && len(state) > 1:
		target.order, _ = state[1].(string)
	case target.kind == array && len(state) == 5:
		if _, packed := state[4].(string); packed {
			m.fail(fmt.Errorf("an array that holds no objects: %w", errors.ErrUnsupported))
		}
		target.items = itemsOf(state[4])
	case target.kind != dict:
		m.fail(errMalformed)
	}
}

// plain turns what the machine built into a value.
func (m *machine) plain(v any, depth int) any {
	o, ok := v.(*object)
	if _, isName := v.(kind); isName || ok && o.kind == descriptor {
		m.fail(errors.New("an element is a type, not a value"))
	}
	if depth > maxDepth {
		m.fail(fmt.Errorf("it is nested deeper than the limit of %d", maxDepth))
	}
	if !ok || m.err != nil {
		return v
	}
	if o.plain != nil {
		return o.plain
	}
	items := make([]any, len(o.items))
	for i := 0; i < len(items) && m.err == nil; i++ {
		items[i] = m.plain(o.items[i], depth+1)
	}
	o.plain = items
	if o.kind == dict {
		members := make(map[string]any, len(items)/2)
		for i := 0; i < len(items); i += 2 {
			key, ok := items[i].(string)
			members[key] = items[i+1]
			if !ok {
				m.fail(errors.New("a key is not a string"))
			}
		}
		o.plain = members
	}
	return o.plain
}
