package graph

import (
	"context"
	"errors"
	"iter"

	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// Walk yields each group and dataset of f once, in the order of their paths, and those
// that followed external links lead to. It leaves out the cached schema, and reads no
// object. An error is about one name, and the walk goes on unless ctx has ended.
func (f *File) Walk(ctx context.Context) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		w := walker{ctx: ctx, file: f, yield: yield, seen: map[*Entry]bool{}}
		w.visit(f.root)
	}
}

// walker is one Walk. Its methods report whether to go on.
type walker struct {
	ctx   context.Context
	file  *File
	yield func(*Entry, error) bool
	seen  map[*Entry]bool
}

func (w walker) visit(e *Entry) bool {
	if err := w.ctx.Err(); err != nil {
		return w.fail(err)
	}
	w.seen[e] = true
	if !w.yield(e, nil) {
		return false
	}
	if e.Gone() != nil {
		return true // The caller has just removed it.
	}
	names, err := e.Names(w.ctx)
	if err != nil {
		return w.fail(err)
	}
	for _, name := range names {
		next, err := w.step(e, name)
		if err != nil && !w.fail(err) || next != nil && !w.seen[next] && !w.visit(next) {
			return false
		}
	}
	return true
}

func (w walker) fail(err error) bool { return w.yield(nil, err) && w.ctx.Err() == nil }

// step returns the entry to visit for a name in a group, or nil.
func (w walker) step(group *Entry, name string) (*Entry, error) {
	if filetree.Join(group.Path(), name) == filetree.DefaultSchemaGroup {
		return nil, nil
	}
	via, err := group.Child(w.ctx, name)
	if via == nil {
		return nil, err
	}
	e, err := via.Target(w.ctx)
	if dead, ok := errors.AsType[*DeadEnd](err); ok {
		return nil, w.file.list(problem(via.Path(), "", dead.Rule, "%v", dead))
	}
	if err != nil || via.IsLink() && e.File == w.file {
		return nil, err // The target has its own turn.
	}
	return e, nil
}
