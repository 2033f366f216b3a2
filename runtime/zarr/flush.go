package zarr

import (
	"context"
)

// Flush stages what has changed and stores a journal of it, which is the step
// that makes it count. Then it puts the staged keys in place.
func (f *file) Flush(ctx context.Context) error {
	if f.writer == nil {
		return f.do(ctx, reading, "/", func() error { return nil })
	}
	return f.onTree(ctx, alone, "/", func() error {
		if err := f.cache.Flush(ctx); err != nil {
			return err
		}
		if len(f.touched)+len(f.vacated) > 0 {
			if err := f.writer.inTurn(ctx, func() error { return f.commit(ctx) }); err != nil {
				return err
			}
		}
		if f.draft == nil {
			return nil
		}
		return f.publish(ctx)
	})
}

// commit either fails and leaves the store as it was, or makes the Flush count.
// The caller has the turn.
func (f *file) commit(ctx context.Context) error {
	w := f.writer
	f.store.show(nil) // taking the turn has finished any journal
	if err := w.catchUp(ctx); err != nil {
		return err
	}
	p, err := f.makePlan(ctx)
	if err != nil {
		return err
	}
	if p.isEmpty() {
		_ = removeAll(ctx, w.store, w.stage) // it has only what was undone
		f.markFlushed(p)
		return nil
	}
	err = p.stage(ctx)
	if err == nil {
		err = w.tell(ctx, p.report)
	}
	if err == nil {
		err = ctx.Err()
	}
	// From here on, the work is better finished than left halfway.
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		if err = p.journal.store(ctx, w.store, p.unsynced); err != nil {
			// The journal may be there all the same, and must not count.
			w.doubtful.Store(p.journal)
			_ = w.finishJournal(ctx) // or else the next turn does it
		}
	}
	if err != nil {
		if w.doubtful.Load() == nil {
			p.unstage(ctx)
		}
		return err
	}

	f.markFlushed(p)
	if p.journal.apply(ctx, w.store) != nil {
		// It counts, so it is no failure. The next Flush or Close tries again,
		// and reports the error if that lasts.
		f.store.show(p.journal)
		return nil
	}
	f.consolidated, p.index.nextReport = p.index, w.nextReport
	if f.dir != nil {
		p.index.file = f.dir.stat(consolidatedKey(f.origin.Format))
	}
	return nil
}

// markFlushed makes the tree in memory that of a Flush that counts.
func (f *file) markFlushed(p *plan) {
	for _, c := range p.changes {
		c.home, c.hasHome, c.edited = c.prefix, true, false
		if !c.borrowed {
			c.docs = c.newDocs
		}
		if c.contents != nil {
			c.contents.markFlushed()
		}
	}
	// New maps, since cleared ones would stay as slow to go through as they were large.
	f.touched, f.vacated, f.creation = map[*entry]bool{}, map[string]*entry{}, nil
	f.writer.newStage()
}

// publish puts a draft that has been flushed in the place of the old store.
func (f *file) publish(ctx context.Context) error {
	if f.store.overlay.Load() != nil {
		if err := f.writer.inTurn(ctx, func() error { f.store.show(nil); return nil }); err != nil {
			return err
		}
	}
	if err := f.draft.publish(ctx, f.writer); err != nil {
		return err
	}
	f.draft.discard(context.WithoutCancel(ctx))
	f.draft = nil
	return nil
}
