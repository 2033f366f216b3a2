package zarr

import (
	"context"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// Flush writes chunks, the journal, new objects, changed objects, and last the
// consolidated metadata. The order keeps the store readable, if the process is
// killed on the way, even for tools that know nothing of the journal.
func (f *file) Flush(ctx context.Context) error {
	need := alone
	if !f.writable {
		need = reading
	}
	return f.onTree(ctx, need, "/", func() error {
		if err := f.cache.Flush(ctx); err != nil {
			return err
		}
		if f.changed {
			if err := f.flushTree(ctx); err != nil {
				return err
			}
			f.changed = false
		}
		if f.draft == nil {
			return nil
		}
		store, err := f.draft.publish(ctx)
		if err != nil {
			return err
		}
		published := f.draft
		f.store, f.draft = store, nil
		return published.discard(context.WithoutCancel(ctx))
	})
}

func (f *file) flushTree(ctx context.Context) error {
	all, err := f.subtree(ctx, placed{f.root, ""})
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// From here on the store changes, and is better finished than left halfway.
	if f.draft == nil {
		ctx = context.WithoutCancel(ctx)
	}
	for _, e := range all {
		if e.dirty {
			e.docs = e.object.Documents()
		}
	}
	if err := f.rearrange(ctx, all); err != nil {
		return err
	}
	for _, batch := range writingOrder(all[1:]) {
		err := chunk.Parallel(ctx, len(batch), f.workers(), func(ctx context.Context, i int) error {
			return f.writeDocuments(ctx, batch[i])
		})
		if err != nil {
			return err
		}
	}
	if err := f.writeRoot(ctx, all); err != nil {
		return err
	}
	if err := f.store.Delete(ctx, journalKey); err != nil {
		return keyError(journalKey, err)
	}
	for _, e := range all {
		e.home, e.fresh, e.dirty = e.prefix, false, false
	}
	return nil
}

// writingOrder sorts the changed entries into batches. New ones come first,
// from the deepest up, so that no group is seen without its members and no old
// object refers to one that is missing.
func writingOrder(levelByLevel []placed) (batches [][]placed) {
	var changed []placed
	depth := 0
	for _, e := range slices.Backward(levelByLevel) {
		if !e.fresh {
			if e.dirty {
				changed = append(changed, e)
			}
			continue
		}
		if d := strings.Count(e.prefix, "/"); d != depth {
			batches, depth = append(batches, nil), d
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], e)
	}
	return append(batches, changed)
}

// writeDocuments writes last the document that makes the object exist.
func (f *file) writeDocuments(ctx context.Context, e placed) error {
	if e.docs.Attrs != nil {
		if err := f.put(ctx, e.prefix+meta.AttrsKey, e.docs.Attrs); err != nil {
			return err
		}
	}
	return f.put(ctx, e.prefix+e.docs.Key, e.docs.Main)
}

func (f *file) writeRoot(ctx context.Context, all []placed) error {
	root := all[0]
	isArray := root.object.Array != nil
	// The document of a v3 group is written with the consolidated metadata inside.
	if root.dirty && (f.origin.Format == 2 || isArray) {
		if err := f.writeDocuments(ctx, root); err != nil {
			return err
		}
	}
	if isArray {
		return nil
	}
	members := make([]meta.Member, len(all))
	for i, e := range all {
		members[i] = meta.Member{Path: strings.TrimSuffix(e.prefix, "/"), Documents: e.docs}
	}
	key, text := meta.Consolidate(f.origin.Format, members)
	return f.put(ctx, key, text)
}

func (f *file) put(ctx context.Context, key string, value []byte) error {
	return keyError(key, f.store.Put(ctx, key, value))
}

// rearrange carries out the moves and removals since the last Flush. It takes two
// rounds, since an array whose new place is still taken has to wait in a scratch
// place. The journal is up to date before each step, and at the end.
func (f *file) rearrange(ctx context.Context, all []placed) error {
	if len(f.doomed) == 0 {
		return f.writeJournal(ctx, all, nil)
	}
	for _, lastRound := range []bool{false, true} {
		next := f.planMoves(all)
		if err := f.writeJournal(ctx, all, next); err != nil {
			return err
		}
		if err := f.dropConsolidated(ctx); err != nil {
			return err
		}
		for e, prefix := range next {
			if err := relocate(ctx, f.store, e.home, prefix); err != nil {
				return err
			}
			e.home = prefix
		}
		if err := f.writeJournal(ctx, all, nil); err != nil {
			return err
		}
		if err := f.deleteDoomed(ctx, lastRound); err != nil {
			return err
		}
	}
	return nil
}

// planMoves returns the next place of each array that lies in a doomed one.
func (f *file) planMoves(all []placed) map[*entry]string {
	next := map[*entry]string{}
	for _, e := range all {
		switch {
		case e.object.Array == nil || !f.isDoomed(e.home):
		case !f.isDoomed(e.prefix):
			next[e.entry] = e.prefix
		case !isScratch(e.home):
			next[e.entry] = f.scratch()
		}
	}
	return next
}

// dropConsolidated withdraws metadata that is about to describe absent chunks.
func (f *file) dropConsolidated(ctx context.Context) error {
	switch {
	case f.draft != nil:
		return nil
	case f.origin.Format == 2:
		return keyError(meta.ConsolidatedKey, f.store.Delete(ctx, meta.ConsolidatedKey))
	}
	return f.put(ctx, meta.NodeKey, f.root.docs.Main)
}

func isScratch(prefix string) bool { return strings.HasPrefix(prefix, meta.OwnPrefix) }

// deleteDoomed deletes the doomed prefixes that are scratch places, or the others.
func (f *file) deleteDoomed(ctx context.Context, scratch bool) error {
	for prefix := range f.doomed {
		if isScratch(prefix) == scratch {
			if err := removeAll(ctx, f.store, prefix); err != nil {
				return err
			}
			delete(f.doomed, prefix)
		}
	}
	return nil
}
