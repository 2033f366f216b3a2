package schema

import "github.com/hdmfgen/hdmfgen/runtime/dtype"

// MeansText reports whether elements of type t are byte strings that stand for
// text in the dataset m. Some writers store all text so. m may be nil.
func (m *Member) MeansText(t dtype.Type) bool {
	if !IsByteString(t) {
		return false
	}
	// ASCII of any length is how hdmf itself stores a date.
	return m == nil || m.Numpy == "" && m.DType != "ascii" && (m.DType != "isodatetime" || t.Kind == dtype.FixedBytes)
}

// IsByteString reports whether Python reads elements of type t as bytes.
func IsByteString(t dtype.Type) bool {
	return t.Kind == dtype.FixedBytes || t.Kind == dtype.Text && !t.UTF8
}
