// Package rewrite reads a whole file through bindings and writes it again.
package rewrite

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hdmfgen/hdmfgen/internal/specimen"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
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
	for _, f := range specimen.Fields(o) {
		r.field(o, f)
	}
	if t, ok := o.(table.Table); ok {
		for _, name := range reflect.ValueOf(o).Elem().FieldByName("Colnames").Interface().([]string) {
			_, err := table.Col[any](t, name).Read(r.ctx)
			r.note(o, err)
		}
	}
}

func (r *reader) field(o hdmf.Object, f specimen.Field) {
	if f.IsSet() {
		entries, err := f.Entries(r.ctx)
		r.note(o, err)
		for _, entry := range entries {
			r.object(entry)
		}
	} else if !specimen.IsNil(f.Value) {
		switch held := f.Interface().(type) {
		case hdmf.Object:
			r.object(held)
		case hdmf.AnyArray:
			r.note(o, r.array(held))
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
	// A declared width is a minimum, and bindings widen only floats: ndx-pose has
	// a uint8 for the 640 pixels of a video. The error names the view to use.
	if kind := a.DType().Kind; errors.Is(err, hdmf.ErrLossy) && (kind == dtype.Int || kind == dtype.Uint) {
		_, err = hdmf.View[int64](a).Read(r.ctx)
	}
	return err
}
