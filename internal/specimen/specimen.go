// Package specimen tests bindings: it builds an object of each of their types,
// takes it through storage, and compares what comes back.
package specimen

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/hdmfimpl"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// Check tries t twice: with every field set, and with only those required. The
// files that it leaves are stem with the endings .h5 and .zarr.
func Check(ctx context.Context, t *schema.Type, stem string) error {
	for _, sparse := range []bool{true, false} {
		b := builder{schema: t.Namespace, sparse: sparse, targets: map[string]hdmf.Object{}}
		subject := b.object(schema.Lineage(t)[0], nil)
		if b.endless {
			return errors.New("it needs members without end")
		}
		places := []hdmf.Location{memory.New()}
		if !sparse {
			places = []hdmf.Location{hdf5.File(stem + ".h5"), zarr.Dir(stem + ".zarr")}
		}
		root := newTray(t.Namespace, subject, b.targets)
		for _, at := range places {
			if err := roundTrip(ctx, root, at); err != nil {
				return fmt.Errorf("%s: %w", filepath.Base(at.String()), err)
			}
		}
	}
	return nil
}

// roundTrip writes root and reads it. What was read is then created again and
// saved, and must still be the same.
func roundTrip(ctx context.Context, root hdmf.Object, at hdmf.Location) error {
	space := root.HDMFType().Namespace
	if err := hdmf.Write(ctx, at, root); err != nil {
		return fmt.Errorf("writing: %w", err)
	}
	return compare(ctx, root, at, space, true, func(read hdmf.Object) error {
		again := memory.New()
		f, err := hdmf.Create(ctx, again, read)
		if err == nil {
			err = errors.Join(f.Save(ctx), f.Save(ctx))
			defer f.Close()
		}
		if err != nil {
			return fmt.Errorf("writing what was read: %w", err)
		}
		return compare(ctx, read, again, space, false, func(hdmf.Object) error { return nil })
	})
}

// compare reads a file, and passes its root to then if that is the same as want.
func compare(ctx context.Context, want hdmf.Object, at hdmf.Location, space *hdmf.Namespace, lenient bool, then func(hdmf.Object) error) error {
	f, err := hdmf.Open(ctx, at, space, hdmf.Strict())
	if err != nil {
		return err
	}
	defer f.Close()
	got, err := hdmf.Get[hdmf.Object](ctx, f, "/")
	if err == nil {
		err = differ{ctx: ctx, seen: map[hdmf.Object]hdmf.Object{}, lenient: lenient}.objects(want, got)
	}
	if err != nil {
		return fmt.Errorf("reading: %w", err)
	}
	return then(got)
}

// tray is a group that takes objects of any type of one schema.
type tray struct {
	hdmf.Base
	Items hdmf.Set[hdmf.Object] `hdmf:"*"`
	typ   *schema.Type
}

func (t *tray) HDMFType() *schema.Type { return t.typ }

func (t *tray) HDMFRead(r *hdmfimpl.Reader) { hdmfimpl.ReadSet(r, "*", &t.Items) }

func (t *tray) HDMFWrite(w *hdmfimpl.Writer) { hdmfimpl.WriteSet(w, "*", &t.Items) }

// newTray returns a root with each object in a tray of its own, since a type may
// fix the name of its objects.
func newTray(space *hdmf.Namespace, subject hdmf.Object, targets map[string]hdmf.Object) hdmf.Object {
	objects := []hdmf.Object{subject}
	for _, qualified := range slices.Sorted(maps.Keys(targets)) {
		objects = append(objects, targets[qualified])
	}
	t := trayType(space, objects)
	root := &tray{typ: t}
	for i, o := range objects {
		own := &tray{typ: t}
		own.Items.Put(cmp.Or(schema.Of(o.HDMFType()).Name, "object"), o)
		root.Items.Put(fmt.Sprint("tray", i), own)
	}
	return root
}

// trayType defines a tray for the objects, with a cached schema for other tools.
func trayType(space *hdmf.Namespace, objects []hdmf.Object) *schema.Type {
	t := &schema.Type{Name: "Tray", Rules: []schema.Rule{{Path: ".", Kind: schema.Group}}}
	t.New = func() any { return &tray{typ: t} }
	members := map[schema.Kind][]any{}
	allow := func(qualified string, kind schema.Kind) {
		t.Rules = append(t.Rules, schema.Rule{Path: "*" + schema.Escape(qualified), Kind: kind, Type: qualified, Quantity: "*"})
		_, name, _ := strings.Cut(qualified, ":")
		members[kind] = append(members[kind], map[string]any{space.TypeKey + "_inc": name, "doc": "A specimen.", "quantity": "*"})
	}
	allow("specimens:Tray", schema.Group)
	for i, o := range objects {
		if i == 0 || reflect.TypeOf(o) != reflect.TypeOf(objects[0]) {
			allow(schema.Lineage(o.HDMFType())[0], schema.Of(o.HDMFType()).Kind)
		}
	}
	definition, _ := json.Marshal(map[string]any{ // These values always marshal.
		space.TypeKey + "_def": t.Name, "doc": "Holds specimens.",
		"groups": members[schema.Group], "datasets": append([]any{}, members[schema.Dataset]...),
	})
	const namespace = `{"namespaces":[{"name":"specimens","version":"1","doc":"Trays.","schema":[%s{"source":"trays"}]}]}`
	// hdmf needs each ancestor named, where schema imports only some of its types.
	var all schema.Catalog
	_ = all.Add(space) // The imports of one package cannot clash.
	var imports strings.Builder
	for _, ns := range all.Namespaces {
		fmt.Fprintf(&imports, `{"namespace":%q},`, ns.Name)
	}
	schema.Define(&schema.Namespace{
		Name: "specimens", Version: "1", TypeKey: space.TypeKey, Imports: []*hdmf.Namespace{space}, Types: []*schema.Type{t},
		Cache: []schema.Source{
			{Path: "namespace", JSON: fmt.Sprintf(namespace, &imports)},
			{Path: "trays", JSON: fmt.Sprintf(`{"groups":[%s]}`, definition)},
		},
	})
	return t
}
