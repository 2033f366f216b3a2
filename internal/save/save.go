package save

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/internal/array"
	"github.com/hdmfgen/hdmfgen/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// Options are the choices of a writer.
type Options struct {
	graph.Options
	Binary BinaryForm
	// Progress, if not nil, is told the bytes written and those known of.
	Progress func(done, total int64)

	loans *loans
	// Allowed are the rules that the writer insists on breaking.
	Allowed []string
	// recording is set while the file stays open for more rows.
	recording bool
}

// loans are the arrays whose snapshots one call is storing.
type loans []*array.Store

func (l *loans) take(s *array.Store) *array.Contents {
	*l = append(*l, s)
	return s.Lend()
}

// begin readies o for one call, which runs end when it is done.
func (o *Options) begin() (end func()) {
	o.loans = new(loans)
	return func() {
		for _, s := range *o.loans {
			s.Return()
		}
	}
}

// Validate returns all that is wrong or doubtful in a file that has root.
func Validate(ctx context.Context, root graph.Object, o Options) ([]check.Finding, error) {
	defer o.begin()()
	_, found, err := planFile(ctx, "", root, o)
	return found, err
}

func planFile(ctx context.Context, place string, root graph.Object, o Options) (*plan, []check.Finding, error) {
	if graph.IsNil(root) {
		return nil, nil, errors.New("the root object is nil")
	}
	p, err := build(func() *plan { return newPlan(ctx, o, nil, place, false) }, func(p *plan) *item { return p.object(graph.StateOf(root), nil) })
	if err != nil {
		return nil, nil, err
	}
	if err := p.resolve(); err != nil {
		return nil, nil, err
	}
	found, err := p.check(nil)
	return p, found, err
}

// Write stores root as a new file, and closes it.
func Write(ctx context.Context, at driver.Location, root graph.Object, o Options) error {
	defer o.begin()()
	_, d, err := create(ctx, at, root, o, false)
	if err != nil {
		return err
	}
	return d.Close()
}

// Create stores root as a new file, which the objects belong to from then on.
func Create(ctx context.Context, at driver.Location, root graph.Object, o Options) (*graph.File, error) {
	defer o.begin()()
	o.recording = true
	p, d, err := create(ctx, at, root, o, true)
	if err != nil {
		return nil, err
	}
	f := graph.Adopt(d, at, o.Options)
	if err := p.adopt(f, nil); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return f, nil
}

func create(ctx context.Context, at driver.Location, root graph.Object, o Options, open bool) (*plan, driver.File, error) {
	p, found, err := planFile(ctx, at.String(), root, o)
	if err == nil {
		err = o.refuse(found)
	}
	if err != nil {
		return nil, nil, err
	}
	d, err := at.Create(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err = p.writer(d, open).create(); err == nil {
		err = d.Flush(ctx)
	}
	if err != nil {
		return nil, nil, errors.Join(err, d.Close())
	}
	return p, d, nil
}

// refuse returns an error if the findings forbid a write.
func (o Options) refuse(found []check.Finding) error {
	if o.Strict && len(found) > 0 {
		return graph.Report(found)
	}
	return violations(found)
}

// Save stores the changes to the objects of f, and flushes it. If last is set
// and they fail the check or cannot be read, it still stores the rows that were appended.
func Save(ctx context.Context, f *graph.File, o Options, last bool) error {
	f.Saving.Lock()
	defer f.Saving.Unlock()
	if err := f.CanChange(); err != nil {
		return err
	}
	defer o.begin()()
	o.recording = true
	p, structural, err := planUpdate(ctx, f, o, true)
	// A link or reference anywhere may lead to what is moved or removed.
	if err == nil && structural {
		p, _, err = planUpdate(ctx, f, o, false)
	}
	if err == nil {
		err = p.resolve()
	}
	if err != nil {
		return err
	}
	p.markDirty()
	found, err := p.check(func(it *item) bool { return it.dirty || structural })
	if err != nil {
		return err
	}
	u := updater{writer: p.writer(f.Driver, true), moved: map[*graph.Entry]string{}}
	if err = o.refuse(found); err == nil {
		err = u.prepare()
	}
	switch {
	case err != nil && last && f.CanChange() == nil:
		return errors.Join(err, p.rescue(found))
	case err != nil:
		return err
	case structural:
		return p.adopt(f, u.commit)
	}
	if err := u.commit(); err != nil {
		return err
	}
	return p.adopt(f, nil)
}

func planUpdate(ctx context.Context, f *graph.File, o Options, lazy bool) (p *plan, structural bool, err error) {
	p, err = build(func() *plan { return newPlan(ctx, o, f, f.Location.String(), lazy) }, func(p *plan) *item { return p.stored(f.Root()) })
	if err != nil {
		return nil, false, err
	}
	structural = p.match()
	return p, structural, p.err
}
