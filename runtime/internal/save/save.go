package save

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// File is an open file, with what one save of it leaves for the next.
type File struct {
	*graph.File
	options Options
	pending pending
	stash   stash
	// notTakenBack is the rest of a roll-back that has failed.
	notTakenBack []func(context.Context) error
}

// Open opens a file for reading or, if update is set, for saving too.
func Open(ctx context.Context, at driver.Location, update bool, o Options) (*File, error) {
	f, err := graph.Open(ctx, o.configured(at), update, o.Options)
	if err != nil {
		return nil, err
	}
	return &File{File: f, options: o, pending: pending{}}, nil
}

func (f *File) job(ctx context.Context) *job {
	return &job{ctx: ctx, Options: f.options, file: f.File, location: f.Location.String(), pending: f.pending}
}

// Save stores the changes to the objects of f, and flushes it. If that fails, the
// file is as the last save left it, and the changes still wait.
func (f *File) Save(ctx context.Context) error {
	f.Saving.Lock()
	defer f.Saving.Unlock()
	return f.save(f.job(ctx))
}

func (f *File) save(j *job) error {
	defer j.end()
	if f.notTakenBack != nil {
		// After another failure the file stays ended, for the first reason.
		if f.notTakenBack, _ = takeBack(j.ctx, f.notTakenBack); f.notTakenBack == nil {
			f.Resume()
		}
	}
	if err := f.CanChange(); err != nil {
		return err
	}
	// Work out what is to change. Neither of these touches the file.
	p, err := j.plan()
	if err != nil {
		return err
	}
	if err := p.approve(p.scope()); err != nil {
		return err
	}

	// Write what takes long, or can fail for reasons outside the file, to the stash.
	c := &commit{writer: p.writer(f.Driver), target: f, moved: map[*graph.Entry]string{}, overwritten: map[*draft]driver.Data{}}
	if err := c.stage(); err != nil {
		return c.rollBack(err)
	}
	// Put everything in its place, and make the objects in memory those of the file.
	if err := p.adopt(f, c.apply); err != nil {
		return c.rollBack(err)
	}

	// Only this makes any of it count. If it fails, the next save tries it again.
	if err := f.Driver.Flush(context.WithoutCancel(j.ctx)); err != nil {
		return err
	}
	p.markSaved(f.File)
	return nil
}

// Finish is the last save of a file, before it is closed. If that fails it still
// stores the rows that were appended, and its error names any that it could not.
func (f *File) Finish() error {
	f.Saving.Lock()
	defer f.Saving.Unlock()
	f.Closing.Store(true)
	ctx := context.Background()
	if !f.Writable {
		if graph.Changed(f.Used()) == nil {
			return nil
		} else if lost := f.unsavedRows(); len(lost) > 0 {
			return errors.Join(f.CanChange(), lost.report())
		}
		return nil
	}
	err := f.save(f.job(ctx))
	// An array that was new to the file has gone on taking rows meanwhile.
	if err == nil && len(f.unsavedRows()) > 0 {
		err = f.save(f.job(ctx))
	}
	if err != nil {
		return errors.Join(err, f.salvage(ctx), f.MissingRows())
	}
	return errors.Join(f.stillPending(ctx), f.MissingRows())
}
