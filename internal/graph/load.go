package graph

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// The kinds of problem that reading finds.
const (
	ruleMissing  = "read-missing"
	ruleMisfit   = "read-misfit"
	ruleRounded  = "read-rounded"
	ruleDangling = "read-dangling"
	ruleExternal = "read-external"
)

var errDangling = &DeadEnd{ruleDangling, errors.New("the reference leads to an object that is gone")}

// Report turns findings into the error that users see. Package hdmf, which has
// that type, sets it.
var Report func([]check.Finding) error

// loader reads one object and all that its fields lead to. It allocates an
// object before it fills it, so cycles need no special care.
type loader struct {
	ctx context.Context
	// made are the entries that got an object; those from filled on await their fields.
	made     []*Entry
	filled   int
	problems []check.Finding
}

// load runs start and then fills the objects that it made. If that fails, the
// file forgets them.
func (f *File) load(ctx context.Context, start func(*loader) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	f.loading.Lock()
	defer f.loading.Unlock()
	l := &loader{ctx: ctx}
	err := start(l)
	for ; err == nil && l.filled < len(l.made); l.filled++ {
		e := l.made[l.filled]
		v, b := e.state.Struct()
		err = l.fill(v, b, e)
	}
	if err == nil && f.Strict && len(l.problems) > 0 {
		err = Report(l.problems)
	}
	if err != nil {
		for _, e := range l.made {
			e.state = nil
		}
		return err
	}
	for _, p := range l.problems {
		if f.reported == nil {
			f.reported = map[check.Finding]bool{}
		}
		if !f.reported[p] {
			f.reported[p], f.problems = true, append(f.problems, p)
		}
	}
	return nil
}

// Get returns the object at an absolute path. One whose type is unknown is
// read as fallback, unless that is nil.
func (f *File) Get(ctx context.Context, path string, fallback *schema.Type) (Object, error) {
	e, err := f.root.Find(ctx, path)
	if err != nil {
		return nil, err
	}
	return e.Object(ctx, fallback)
}

// Object returns the object of e, which is no link.
func (e *Entry) Object(ctx context.Context, fallback *schema.Type) (o Object, err error) {
	err = e.File.load(ctx, func(l *loader) error {
		o, err = l.object(e, fallback)
		return err
	})
	return o, err
}

// Store returns the array of the dataset e.
func (e *Entry) Store(ctx context.Context) (s *array.Store, err error) {
	err = e.File.load(ctx, func(l *loader) error {
		_, m, err := e.Member(ctx)
		s = l.store(e, m)
		return err
	})
	return s, err
}

// Reread returns a struct as reading e would fill it now, for telling which
// fields of e's object have been changed.
func (e *Entry) Reread(ctx context.Context, b *Binding) (reflect.Value, error) {
	v := reflect.New(b.Pointer.Elem()).Elem()
	return v, e.File.load(ctx, func(l *loader) error {
		err := l.fill(v, b, e)
		l.problems = nil
		return err
	})
}

func (l *loader) object(e *Entry, fallback *schema.Type) (Object, error) {
	if e.state != nil {
		return e.state.Object(), nil
	}
	c, err := e.classify(l.ctx)
	if err != nil {
		return nil, err
	}
	// What the schema declares without a type is no object of an unknown one.
	if c.typ == nil && suits(fallback, e.Node()) && (c.slot == nil || c.slot.Type != "") {
		c = e.setClass(class{typ: fallback, slot: c.slot})
	}
	if c.typ == nil {
		return nil, &DeadEnd{ruleMisfit, fmt.Errorf("%s is %s", e.Path(), e.Describe())}
	}
	o := c.typ.New().(Object)
	e.state = StateOf(o)
	e.state.origin.Entry = e
	l.made = append(l.made, e)
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	e.touch()
	return o, nil
}

// Describe says what is at e, to follow "is".
func (e *Entry) Describe() string {
	kind := "group"
	if e.Node().Kind != driver.Group {
		kind = "dataset"
	}
	space, name := e.StoredType()
	switch {
	case name == "":
		return "a " + kind + " that has no type"
	case e.File.schema.Load().Lookup(space, name) == nil:
		return fmt.Sprintf("a %s of the type %q in %q, whose bindings were not given; pass their Namespace() to Open", kind, name, space)
	}
	return fmt.Sprintf("a %s of the type %s", kind, name)
}

func (l *loader) report(path, attr, rule, format string, args ...any) {
	l.problems = append(l.problems, check.Finding{Path: path, Attr: attr, Rule: rule, Message: fmt.Sprintf(format, args...), Warning: true})
}

// tolerate lists a dead end as a problem, and returns any other error.
func (l *loader) tolerate(err error, e *Entry) error {
	if dead, ok := errors.AsType[*DeadEnd](err); ok {
		l.report(e.Path(), "", dead.Rule, "%v", err)
		return nil
	}
	return err
}

func (l *loader) fill(v reflect.Value, b *Binding, e *Entry) error {
	if b.Err != nil {
		return b.Err
	}
	_, m, err := e.Member(l.ctx)
	if err != nil {
		return err
	}
	if f := b.Root.Field; f != nil && e.Node().Kind == driver.Dataset {
		if err := l.dataset(v, f, m, e); err != nil {
			return err
		}
	}
	return l.members(v, b.Root, m, e)
}

// members fills the fields for what is in or on the object e.
func (l *loader) members(v reflect.Value, n *Node, m *schema.Member, e *Entry) error {
	stored := e.Node()
	for _, a := range n.Attrs {
		if rule := m.Attr(a.Name); rule != nil {
			if err := l.attribute(v, a.Field, rule, e, stored.Attr(a.Name)); err != nil {
				return err
			}
		}
	}
	// One listing is cheaper than asking for each absent name, unless a set makes it long.
	if len(n.Sets) == 0 && len(n.Children) > 1 {
		if _, err := e.Names(l.ctx); err != nil {
			return err
		}
	}
	for _, c := range n.Children {
		if rule := m.Child(c.Name); rule != nil {
			if err := l.child(v, c, rule, e); err != nil {
				return err
			}
		}
	}
	if stored.Kind == driver.Group {
		for _, f := range n.Sets {
			f.Set(v).Settle(Home{e, n, f}, nil)
		}
	}
	return nil
}

func (l *loader) child(v reflect.Value, n *Node, m *schema.Member, parent *Entry) error {
	via, err := parent.Child(l.ctx, n.Name)
	if err != nil {
		return err
	}
	if via == nil {
		if m.Min > 0 && m.Default == nil {
			l.report(parent.Path(), "", ruleMissing, "the required member %q is missing", n.Name)
		}
		return l.absent(v, n.Field, m, parent)
	}
	e, err := via.Target(l.ctx)
	if err != nil {
		return l.tolerate(err, via)
	}
	switch kind := e.Node().Kind; {
	case m.Type != "" && n.Field != nil:
		o, err := l.object(e, e.File.typeNamed(m.Type))
		if err != nil {
			return l.tolerate(err, via)
		}
		if !n.Field.Holds(o.HDMFType()) {
			l.report(via.Path(), "", ruleMisfit, "the field %s needs a %s, and this is %s", n.Field.Name, m.Type, e.Describe())
			return nil
		}
		n.Field.In(v).Set(reflect.ValueOf(o))
	case m.Kind == schema.Group && kind != driver.Group, m.Kind == schema.Dataset && kind != driver.Dataset:
		l.report(via.Path(), "", ruleMisfit, "the schema has another kind of member here, and this is %s", e.Describe())
		return nil
	case n.Field != nil && m.Kind == schema.Dataset:
		if err := l.dataset(v, n.Field, m, e); err != nil {
			return err
		}
	}
	return l.members(v, n, m, e)
}
