package reader

import (
	"bytes"
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// attributeList is the attributes of a dataset. Datasets of one kind mostly have
// the very same ones, such as a unit and a scale, and a driver.Attr is large. So
// their Nodes share a list, which saves a third of the memory that they take.
type attributeList struct {
	heads []*attributeHead
	attrs []driver.Attr
}

// listOf returns the list to keep for attrs, or nil unless all are single numbers
// or strings.
func listOf(heads []*attributeHead, attrs []driver.Attr) *attributeList {
	for i := range attrs {
		a := &attrs[i]
		isNumber := heads[i].element.Packed && a.Type.Kind >= dtype.Bool && a.Type.Kind <= dtype.Float
		if a.Null || len(a.Shape) > 0 || !isNumber && a.Type.Kind != dtype.Text {
			return nil
		}
	}
	return &attributeList{slices.Clone(heads), attrs}
}

// matches reports whether messages, which have those heads, say what l does. It
// may use the memory of text, which has one string.
func (l *attributeList) matches(ctx context.Context, heads []*attributeHead, messages []message.Message, d *element.Decoder, text *driver.Data) bool {
	if l == nil || !slices.Equal(l.heads, heads) {
		return false
	}
	for i, h := range heads {
		value, known := h.value(&messages[i]), &l.attrs[i].Data
		if h.element.Packed && !bytes.Equal(value, known.Bytes) ||
			!h.element.Packed && (d.Decode(ctx, h.element, value, text) != nil || text.Strings[0] != known.Strings[0]) {
			return false
		}
	}
	return true
}
