// Package rewrite reads a whole file through bindings and writes it again.
package rewrite

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/elem"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// File reads every object, array and table of from, and writes them to to. It
// returns the number of objects and what did not fit the bindings.
func File(ctx context.Context, from, to hdmf.Location, bindings ...hdmf.Option) (objects int, problems hdmf.Problems, err error) {
	f, err := hdmf.Open(ctx, from, bindings...)
	if err != nil {
		return 0, nil, err
	}
	defer f.Close()
	root, err := hdmf.Get[hdmf.Object](ctx, f, "/")
	if err != nil {
		return 0, nil, err
	}
	r := &reader{ctx: ctx, seen: map[hdmf.Object]bool{}}
	r.object(root)
	return len(r.seen), f.Problems(), errors.Join(r.err, hdmf.Write(ctx, to, root))
}

type reader struct {
	ctx  context.Context
	seen map[hdmf.Object]bool
	err  error
}

func (r *reader) note(o hdmf.Object, err error) {
	if err != nil {
		r.err = errors.Join(r.err, fmt.Errorf("reading %s: %w", hdmf.Path(o), err))
	}
}

func (r *reader) object(o hdmf.Object) {
	if r.seen[o] {
		return
	}
	r.seen[o] = true
	v, binding := graph.StateOf(o).Struct()
	r.members(o, v, binding.Root)
	if t, ok := o.(table.Table); ok {
		for _, name := range v.FieldByName("Colnames").Interface().([]string) {
			_, err := table.Col[any](t, name).Read(r.ctx)
			r.note(o, err)
		}
	}
}

func (r *reader) members(o hdmf.Object, v reflect.Value, n *graph.Node) {
	if f := n.Field; f != nil && !elem.IsNil(f.In(v)) {
		if child := f.Object(v); child != nil {
			r.object(child)
		} else if array.IsHolder(f.Type) {
			r.note(o, r.array(f.In(v).Interface().(hdmf.AnyArray)))
		}
	}
	for _, inner := range append(n.Attrs[:len(n.Attrs):len(n.Attrs)], n.Children...) {
		r.members(o, v, inner)
	}
	for _, f := range n.Sets {
		names, err := f.Set(v).Names(r.ctx)
		r.note(o, err)
		for _, name := range names {
			child, err := f.Set(v).Get(r.ctx, name)
			if r.note(o, err); err == nil {
				r.object(child)
			}
		}
	}
}

// array reads a in the Go type that its field has.
func (r *reader) array(a hdmf.AnyArray) error {
	if blob, ok := a.(*hdmf.Blob); ok {
		_, err := blob.Bytes(r.ctx)
		return err
	}
	err, _ := reflect.ValueOf(a).MethodByName("Read").Call([]reflect.Value{reflect.ValueOf(r.ctx)})[1].Interface().(error)
	if errors.Is(err, hdmf.ErrLossy) {
		_, err = hdmf.View[any](a).Read(r.ctx)
	}
	return err
}
