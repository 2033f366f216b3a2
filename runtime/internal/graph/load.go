package graph

import (
	"context"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Get returns the object at an absolute path, as [Entry.Object] does.
func (f *File) Get(ctx context.Context, path string, fallback *schema.Type) (Object, error) {
	e, err := f.Find(ctx, path)
	if err != nil {
		return nil, err
	}
	return e.Object(ctx, fallback)
}

// Object returns the object of e, which is no link, and reads all that its fields
// lead to. One whose type is unknown is read as fallback, unless that is nil.
// Where a field cannot hold the stored value, the object comes with an error.
func (e *Entry) Object(ctx context.Context, fallback *schema.Type) (Object, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e.fetchMembers(ctx)
	e.File.loading.Lock()
	defer e.File.loading.Unlock()
	l := &loader{ctx: ctx}
	o, err := l.object(e, fallback)
	for i := 0; err == nil && i < len(l.made); i++ {
		err = l.fill(l.made[i])
	}
	if err == nil {
		err = e.File.listLocked(l.problems)
	}
	if err != nil {
		for _, e := range l.made {
			e.loaded.Object = nil
		}
		return nil, err
	}
	return o, e.wrongValues()
}

// listFor lists the group e where that is cheaper than asking for each absent
// member of p, which it is unless a set makes it long.
func (e *Entry) listFor(ctx context.Context, p *Part) (err error) {
	if len(p.Sets) == 0 && len(p.Children) > 1 {
		_, err = e.Names(ctx)
	}
	return err
}

// Store returns the array of the dataset e.
func (e *Entry) Store(ctx context.Context) (*array.Store, error) {
	_, m, err := e.Member(ctx)
	if err != nil {
		return nil, err
	}
	e.File.loading.Lock()
	defer e.File.loading.Unlock()
	return e.store(m), nil
}

// loader reads one object and all that its fields lead to, under File.loading.
// It allocates an object before it fills it, so cycles need no special care.
type loader struct {
	ctx context.Context
	// made are the entries that have been given an object.
	made     []*Entry
	problems check.Findings
	// filling is the entry whose record is being decoded.
	filling *Loaded
}

// object returns the object of e. A new one is filled later.
func (l *loader) object(e *Entry, fallback *schema.Type) (Object, error) {
	if e.loaded.Object != nil {
		return e.loaded.Object, nil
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
		return nil, &DeadEnd{RuleMisfit, fmt.Errorf("%s is %s", e.Path(), e.Describe())}
	}
	o := c.typ.New().(Object)
	StateOf(o).origin = Origin{Entry: e, Type: c.typ}
	e.use().Object, e.loaded.State = o, StateOf(o)
	l.made = append(l.made, e)
	return o, nil
}

// fill decodes the record of e's object, and sets the object's fields from it.
func (l *loader) fill(e *Entry) error {
	b := BindingOf(e.loaded.Object.HDMFType())
	_, m, err := e.Member(l.ctx)
	if err := errors.Join(err, b.Err); err != nil {
		return err
	}
	l.filling = &e.loaded
	l.filling.Record, l.filling.Unread = make(Record, len(b.Fields)), nil
	if err := l.part(b.Root, m, e); err != nil {
		return err
	}
	e.loaded.Object.(fielded).HDMFRead(&Reader{binding: b, values: e.loaded.Record})
	return nil
}

// unread lists the problem which keeps the field f from holding what is stored.
// f is nil for a group that has no field.
func (l *loader) unread(f *Field, p check.Finding) {
	l.problems = append(l.problems, p)
	if f == nil {
		f = new(Field)
	}
	if l.filling.Unread == nil {
		l.filling.Unread = map[*Field]check.Finding{}
	}
	l.filling.Unread[f], l.filling.Entry.File.misread = p, true
}

// part decodes the fields for the group or dataset e, and for what is in or on it.
func (l *loader) part(p *Part, m *schema.Member, e *Entry) error {
	stored := e.Node()
	if stored.Kind == driver.Dataset && p.Field != nil && (p.Field.Path == "." || m.Type == "") {
		if err := l.dataset(p.Field, m, e); err != nil {
			return err
		}
	}
	for _, a := range p.Attrs {
		if rule := m.Attr(a.Name); rule != nil {
			if err := l.attribute(a.Field, rule, e, stored.Attr(a.Name)); err != nil {
				return err
			}
		}
	}
	if err := e.listFor(l.ctx, p); err != nil {
		return err
	}
	for _, c := range p.Children {
		if rule := m.Child(c.Name); rule != nil {
			if err := l.child(c, rule, e); err != nil {
				return err
			}
		}
	}
	if stored.Kind == driver.Group {
		for _, f := range p.Sets {
			l.filling.Record[f.Index].Held = &Set{home: Home{e, p, f}}
		}
	}
	return nil
}

// child decodes the fields for one member of the group parent.
func (l *loader) child(p *Part, m *schema.Member, parent *Entry) error {
	via, err := parent.Child(l.ctx, p.Name)
	if err != nil {
		return err
	}
	if via == nil {
		if m.Min > 0 && m.Default == nil {
			l.problems = append(l.problems, problem(parent.Path(), "", ruleMissing, "the required member %q is missing", p.Name))
		}
		l.absent(p.Field, m, parent)
		return nil
	}
	e, err := via.Target(l.ctx)
	if err == nil {
		err = l.admit(p.Field, m, e)
	}
	if dead, ok := errors.AsType[*DeadEnd](err); ok {
		l.unread(p.Field, problem(via.Path(), "", dead.Rule, "%v", err))
		return nil
	} else if err != nil {
		return err
	}
	return l.part(p, m, e)
}

// admit returns a DeadEnd unless e can be the member m, and gives its object, if
// it has a type, to the field f.
func (l *loader) admit(f *Field, m *schema.Member, e *Entry) error {
	if m.Type == "" || f == nil {
		if m.Kind != schema.Link && !m.Kind.Describes(e.Node()) {
			return &DeadEnd{RuleMisfit, fmt.Errorf("the schema has another kind of member here, and this is %s", e.Describe())}
		}
		return nil
	}
	o, err := l.object(e, e.File.typeNamed(m.Type))
	if err != nil {
		return err
	}
	if !f.Holds(o.HDMFType()) {
		return &DeadEnd{RuleMisfit, fmt.Errorf("the field needs the type %s, and this is %s", m.Type, e.Describe())}
	}
	l.filling.Record[f.Index].Held = o
	return nil
}
