package fileschema

import (
	"context"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Exact holds the members whose types a file's cached schema knows better than its
// storage does: Zarr keeps binary as uint8, and attributes as JSON.
type Exact map[member]*schema.Member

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
		Visit: func(at string, n *driver.Node, a *driver.Attr, rule *schema.Member) {
			switch {
			case a != nil && a.Widthless:
				exact[member{at, a.Name}] = rule
			case a == nil && rule.DType == "binary" && n.Type.Equal(dtype.Type{Kind: dtype.Uint, Size: 1}):
				exact[member{path: at}] = rule
			case a == nil && !rule.MeansText(n.Type) && schema.IsByteString(n.Type):
				exact[member{path: at}] = rule // byte strings that are meant as such
			}
		},
	})
	return exact, err
}

// Type returns the exact type of the dataset at path, which is stored as t.
func (e Exact) Type(path string, t dtype.Type) dtype.Type {
	if rule := e[member{path: path}]; rule != nil && rule.DType == "binary" && t.Kind == dtype.Uint {
		return dtype.Binary()
	}
	return t
}

// MeansText reports whether the dataset at path holds text as byte strings of type t.
func (e Exact) MeansText(path string, t dtype.Type) bool { return e[member{path: path}].MeansText(t) }

// Attrs returns the attributes of the object at path in their exact types. It
// changes no value: a number that needs more room than declared gets it.
func (e Exact) Attrs(path string, stored []driver.Attr) []driver.Attr {
	attrs := make([]driver.Attr, len(stored))
	for i, a := range stored {
		attrs[i] = e[member{path, a.Name}].RestoreWidth(a)
	}
	return attrs
}
