package fileschema

import (
	"context"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Exact holds the types that a file's cached schema knows better than its
// storage does: Zarr keeps binary as uint8, and attributes as JSON.
type Exact map[member]dtype.Type

// member is an attribute, or with no attr a dataset.
type member struct{ path, attr string }

// ExactTypes finds them for the object at path and all below it. A file with
// no sound cached schema has none.
func ExactTypes(ctx context.Context, r driver.Reader, path string) (Exact, error) {
	exact := Exact{}
	cached, err := Cache(ctx, r)
	if err != nil || len(cached) == 0 {
		return exact, ctx.Err()
	}
	within := func(inner, outer string) bool { return outer == "/" || strings.HasPrefix(inner+"/", outer+"/") }
	_, err = check.File(ctx, r, check.Options{
		Lookup:  Load("", cached, nil, "").Lookup,
		Reading: check.ReadNone,
		Enter:   func(at string) bool { return within(at, path) || within(path, at) },
		Visit: func(at string, n *driver.Node, a *driver.Attr, rule *schema.Rule) {
			switch {
			case a != nil && a.Widthless:
				exact[member{at, a.Name}] = declared(rule)
			case a == nil && rule.DType == "binary" && n.Type.Equal(dtype.Type{Kind: dtype.Uint, Size: 1}):
				exact[member{path: at}] = dtype.Binary()
			}
		},
	})
	return exact, err
}

// declared returns the type that rule calls for, or an Invalid one.
func declared(rule *schema.Rule) dtype.Type {
	if pin, err := dtype.Parse(rule.Numpy); err == nil && rule.DType != "binary" {
		return pin
	}
	t, _ := dtype.FromName(rule.DType)
	return t
}

// Type returns the exact type of the dataset at path, which is stored as t.
func (e Exact) Type(path string, t dtype.Type) dtype.Type {
	if exact, ok := e[member{path: path}]; ok {
		return exact
	}
	return t
}

// Attrs returns the attributes of the object at path in their exact types. It
// changes no value: a number that needs more room than declared gets it.
func (e Exact) Attrs(path string, stored []driver.Attr) []driver.Attr {
	attrs := make([]driver.Attr, len(stored))
	for i, a := range stored {
		attrs[i] = narrowed(a, e[member{path, a.Name}])
	}
	return attrs
}

func narrowed(a driver.Attr, t dtype.Type) driver.Attr {
	fromInteger := a.Type.Kind == dtype.Int || a.Type.Kind == dtype.Uint
	toInteger := t.Kind == dtype.Int || t.Kind == dtype.Uint || t.Kind == dtype.Opaque
	sameFamily := fromInteger && toInteger || a.Type.Kind == dtype.Float && t.Kind == dtype.Float
	if !a.Widthless || !sameFamily {
		return a
	}
	for ; t.Size <= 8 && (t.Kind != dtype.Opaque || t.Size == 1); t.Size *= 2 {
		data := driver.NewData(t, a.Data.Len(a.Type))
		if dtype.Convert(data.Bytes, t, a.Data.Bytes, a.Type, false) == nil {
			a.Type, a.Data, a.Widthless = t, data, false
			break
		}
	}
	return a
}
