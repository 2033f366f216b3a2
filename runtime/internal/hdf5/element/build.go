package element

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// The sizes of what leads elsewhere, where addresses have eight bytes.
const objectReferenceSize, heapIDSize, variableSize = 8, 12, 16

// Datatype returns the stored type for t, as h5py would write it.
func Datatype(t dtype.Type) (*message.Datatype, error) { return build(t, 0) }

func build(t dtype.Type, depth int) (*message.Datatype, error) {
	if depth >= message.MaxTypeDepth {
		return nil, fmt.Errorf("%w: a type that nests past the limit of %d levels", errors.ErrUnsupported, message.MaxTypeDepth)
	} else if t.Size > math.MaxInt32 {
		return nil, errTooWide
	}
	switch t.Kind {
	case dtype.Bool:
		return buildEnum(dtype.Type{Kind: dtype.Int, Size: 1, Labels: BoolLabels})
	case dtype.Int, dtype.Uint, dtype.Float:
		if len(t.Labels) > 0 {
			return buildEnum(t)
		}
		return buildNumber(t)
	case dtype.Complex:
		half := dtype.Type{Kind: dtype.Float, Size: t.Size / 2, BigEndian: t.BigEndian}
		return buildCompound([]dtype.Field{{Name: "r", Type: half}, {Name: "i", Type: half}}, depth)
	case dtype.Text, dtype.FixedUnicode: // HDF5 has no UTF-32
		character := &message.Datatype{Class: message.Integer, Size: 1, Precision: 8}
		return &message.Datatype{Class: message.VariableLength, Size: variableSize, IsText: true, UTF8: t.UTF8 || t.Kind == dtype.FixedUnicode, Base: character}, nil
	case dtype.FixedBytes:
		if t.Size > 0 {
			return &message.Datatype{Class: message.String, Size: t.Size, UTF8: t.UTF8, Padding: message.NulPadded}, nil
		}
	case dtype.Opaque:
		if len(t.Tag) > message.MaxTagSize || strings.Contains(t.Tag, "\x00") {
			return nil, fmt.Errorf("the tag %.40q has a NUL, or more than %d bytes", t.Tag, message.MaxTagSize)
		} else if t.Size > 0 {
			return &message.Datatype{Class: message.Opaque, Size: t.Size, Tag: t.Tag}, nil
		}
	case dtype.Datetime, dtype.Timedelta:
		return build(dtype.Type{Kind: dtype.Opaque, Size: t.Size, Tag: NumpyTag + t.Typestr()}, depth)
	case dtype.Reference:
		if t.Region {
			return &message.Datatype{Class: message.Reference, Size: heapIDSize, Form: message.RegionReference}, nil
		}
		return &message.Datatype{Class: message.Reference, Size: objectReferenceSize}, nil
	case dtype.Struct:
		if len(t.Fields) > 0 {
			return buildCompound(t.Fields, depth)
		}
	case dtype.Array, dtype.Sequence:
		return buildCollection(t, depth)
	}
	return nil, noSuchType(t)
}

var errTooWide = fmt.Errorf("%w: one element above the limit of 2 GiB", errors.ErrUnsupported)

func noSuchType(t dtype.Type) error {
	return fmt.Errorf("%w: HDF5 has no type for %s", errors.ErrUnsupported, t)
}

func buildNumber(t dtype.Type) (*message.Datatype, error) {
	stored := &message.Datatype{Class: message.Integer, Size: t.Size, Precision: 8 * t.Size, BigEndian: t.BigEndian, Signed: t.Kind == dtype.Int}
	exists := slices.Contains([]int{1, 2, 4, 8}, t.Size)
	if t.Kind == dtype.Float {
		stored.Class = message.Float
		stored.Float, exists = ieee[t.Size]
	}
	if !exists {
		return nil, noSuchType(t)
	}
	return stored, nil
}

// checkMember adds the name of a field or label to those that are taken.
func checkMember(name string, taken map[string]bool) error {
	if name == "" || taken[name] || strings.Contains(name, "\x00") {
		return fmt.Errorf("the name %.40q in a type is empty, is there twice, or holds a NUL", name)
	}
	taken[name] = true
	return nil
}

func buildEnum(t dtype.Type) (*message.Datatype, error) {
	base, err := buildNumber(t)
	if err != nil || t.Kind == dtype.Float {
		return nil, cmp.Or(err, noSuchType(t))
	}
	stored, names, values := &message.Datatype{Class: message.Enum, Size: t.Size, Base: base}, map[string]bool{}, map[int64]bool{}
	for _, label := range t.Labels {
		value := binary.LittleEndian.AppendUint64(nil, uint64(label.Value))[:t.Size]
		if t.BigEndian {
			slices.Reverse(value)
		}
		if back, _ := integerOf(base, value); int64(back) != label.Value || values[label.Value] {
			return nil, fmt.Errorf("the value %d of label %q is taken, or does not fit %d bytes", label.Value, label.Name, t.Size)
		} else if err := checkMember(label.Name, names); err != nil {
			return nil, err
		}
		values[label.Value] = true
		stored.Members = append(stored.Members, message.Member{Name: label.Name, Value: value})
	}
	return stored, nil
}

func buildCompound(fields []dtype.Field, depth int) (*message.Datatype, error) {
	stored, names := &message.Datatype{Class: message.Compound}, map[string]bool{}
	for _, f := range fields {
		member, err := build(f.Type, depth+1)
		if err := cmp.Or(err, checkMember(f.Name, names)); err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Name, err)
		} else if member.Size > math.MaxInt32-stored.Size {
			return nil, errTooWide
		}
		stored.Members = append(stored.Members, message.Member{Name: f.Name, Offset: stored.Size, Type: member})
		stored.Size += member.Size
	}
	return stored, nil
}

func buildCollection(t dtype.Type, depth int) (*message.Datatype, error) {
	base, err := build(*t.Elem, depth+1)
	if err != nil {
		return nil, err
	} else if t.Kind == dtype.Sequence {
		return &message.Datatype{Class: message.VariableLength, Size: variableSize, Base: base}, nil
	}
	n, err := dtype.Count(t.Dims, base.Size)
	switch {
	case err != nil || n == 0 || len(t.Dims) == 0 || len(t.Dims) > dtype.MaxRank:
		return nil, noSuchType(t)
	case n*base.Size > math.MaxInt32:
		return nil, errTooWide
	}
	return &message.Datatype{Class: message.Array, Size: n * base.Size, Base: base, Dims: slices.Clone(t.Dims)}, nil
}

// InHeap reports whether stored elements lead to the global heap.
func (e *Element) InHeap() bool {
	return e.Type.Kind == dtype.Text || e.Type.Kind == dtype.Sequence || e.Type.Region ||
		e.inner != nil && e.inner.InHeap() || slices.ContainsFunc(e.members, func(m member) bool { return m.InHeap() })
}

// hasDetail reports whether e itself is stored in a way that Type does not tell, and
// that needs no other bytes: as a bit field, or as a string that a NUL terminates.
// libhdf5 knows a dimension scale only by such a string.
func (e *Element) hasDetail() bool {
	return e.stored.Class == message.BitField || e.stored.Class == message.String && e.stored.Padding == message.NulTerminated
}

// HasDetails reports whether [Element.CopyDetails] has anything to do.
func (e *Element) HasDetails() bool {
	return e.hasDetail() || e.inner != nil && e.inner.HasDetails() ||
		slices.ContainsFunc(e.members, func(m member) bool { return m.HasDetails() })
}

// CopyDetails gives t, which [Datatype] has returned for e.Type, the bit fields and
// the terminated strings of e.
func (e *Element) CopyDetails(t *message.Datatype) {
	if e.hasDetail() {
		t.Class, t.Padding = e.stored.Class, e.stored.Padding
	} else if e.inner != nil && t.Base != nil && t.Class != message.Enum {
		e.inner.CopyDetails(t.Base)
	}
	for i, m := range e.members {
		m.CopyDetails(t.Members[i].Type)
	}
}
