package save

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// Options are the choices of a writer.
type Options struct {
	graph.Options
	driver.WriteOptions
	// Replace lets Create take the place of a file.
	Replace bool
	// Upgrade moves a file to the versions of the schema that the bindings have.
	Upgrade bool
	Binary  BinaryForm
	// Allowed are the rules that the writer insists on breaking.
	Allowed []string
	// Progress, if not nil, is told the bytes written and those known of.
	Progress func(done, total int64)
}

// configured returns at with the options that a backend carries out.
func (o Options) configured(at driver.Location) driver.Location {
	if c, ok := at.(driver.Configurable); ok {
		return c.With(o.WriteOptions)
	}
	return at
}

// Validate returns all that is wrong or doubtful in a file that has root.
func Validate(ctx context.Context, root graph.Object, o Options) (check.Findings, error) {
	j := &job{ctx: ctx, Options: o, top: root}
	defer j.end()
	p, err := j.plan()
	if err != nil {
		return nil, err
	}
	return p.check(nil)
}

// Write stores root as a new file, and closes it.
func Write(ctx context.Context, at driver.Location, root graph.Object, o Options) error {
	j := &job{ctx: ctx, Options: o, top: root, location: at.String()}
	defer j.end()
	_, d, err := j.create(at)
	if err != nil {
		return err
	}
	return d.Close()
}

// Create stores root as a new file, which the objects belong to from then on.
func Create(ctx context.Context, at driver.Location, root graph.Object, o Options) (*File, error) {
	o.KeepExisting = !o.Replace
	j := &job{ctx: ctx, Options: o, top: root, location: at.String(), pending: pending{}}
	defer j.end()
	p, d, err := j.create(at)
	if o.KeepExisting && errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%w; hdmf.Update continues a file, and hdmf.Replace() lets Create take its place", err)
	} else if err != nil {
		return nil, err
	}
	f := &File{File: graph.New(d, at, o.Options), options: o, pending: j.pending}
	if err := p.adopt(f, nil); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	p.markSaved(f.File)
	return f, nil
}

// create plans, checks and writes a new file, and returns it flushed and open.
func (j *job) create(at driver.Location) (*plan, driver.File, error) {
	p, err := j.plan()
	if err != nil {
		return nil, nil, err
	}
	if err := p.approve(nil); err != nil {
		return nil, nil, err
	}
	if _, canRefuse := at.(driver.Configurable); j.KeepExisting && !canRefuse {
		if err := vacant(j.ctx, at); err != nil {
			return nil, nil, err
		}
	}
	d, err := j.configured(at).Create(j.ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := p.writer(d).writeFile(); err != nil {
		return nil, nil, errors.Join(err, d.Close())
	}
	p.markSaved(nil)
	return p, d, nil
}

// vacant returns an error unless there is no file at a location.
func vacant(ctx context.Context, at driver.Location) error {
	d, err := at.Open(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		err = d.Close()
	}
	return errors.Join(fmt.Errorf("create %s: %w", at, fs.ErrExist), err)
}

// writeFile writes the whole plan to an empty file, and flushes that.
func (w *writer) writeFile() error {
	objects := make([]filetree.Object, len(w.drafts))
	for i, d := range w.drafts {
		objects[i] = filetree.Object{Path: d.path, Node: &d.node}
		if d.node.Kind == driver.Dataset {
			objects[i].Make = func(n *driver.Node) error { return w.dataset(w.ctx, d, d.path, n) }
		}
	}
	if err := filetree.Build(w.ctx, w.dst, objects); err != nil {
		return err
	}
	if err := w.fillReferences(w.ctx); err != nil {
		return err
	}
	if err := w.approveStreams(); err != nil {
		return err
	}
	return w.dst.Flush(w.ctx)
}
