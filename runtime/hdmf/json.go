package hdmf

import (
	"context"
	"encoding/json"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// MarshalJSON returns the elements as nested lists, or as one value for a scalar.
// A reference is the [Path] of its object.
func (a *Array[T]) MarshalJSON() ([]byte, error) { return marshalArray(a.untyped()) }

// MarshalJSON returns the bytes in base64, as for a []byte.
func (b *Blob) MarshalJSON() ([]byte, error) {
	bytes, err := b.Bytes(context.Background())
	if err != nil {
		return nil, err
	}
	return json.Marshal(bytes)
}

// MarshalJSON returns the names of the members. The objects themselves may lead
// back to the set.
func (s *Set[T]) MarshalJSON() ([]byte, error) { return marshalSet(&s.setHandle) }

func marshalSet(h *setHandle) ([]byte, error) {
	names, err := entryNames(context.Background(), h)
	if err != nil {
		return nil, err
	}
	return json.Marshal(append([]string{}, names...))
}

func marshalArray(v *view) ([]byte, error) {
	ctx := context.Background()
	c, err := readable(ctx, v)
	if err != nil {
		return nil, err
	}
	var values []any
	if err := readBox(ctx, v, c, driver.Whole(c.Shape), &values); err != nil {
		return nil, err
	}
	return json.Marshal(nested(values, c.Shape))
}

// nested returns the leading values as lists within lists, of the given shape.
func nested(values []any, shape []int) any {
	if len(shape) == 0 {
		return withPaths(values[0])
	}
	rows, each := make([]any, shape[0]), driver.Box{Count: shape[1:]}.Len()
	for i := range rows {
		rows[i] = nested(values[i*each:], shape[1:])
	}
	return rows
}

// withPaths returns an element with each object in it replaced by its path.
func withPaths(element any) any {
	switch v := element.(type) {
	case Object:
		return Path(v)
	case []any:
		return nested(v, []int{len(v)})
	case map[string]any:
		for name, field := range v {
			v[name] = withPaths(field)
		}
	case dtype.Float16:
		return v.Float32()
	}
	return element
}
