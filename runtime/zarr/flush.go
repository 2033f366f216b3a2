package zarr

import (
	"context"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// Flush writes in an order that leaves a readable store if the process is
// killed on the way: chunks, new objects, changed objects, and last the
// consolidated metadata. Each key is replaced all at once.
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
	if f.unflushed = nil; f.draft == nil {
		ctx = context.WithoutCancel(ctx)
	}
	if len(f.doomed) > 0 {
		if err := f.rearrange(ctx, all); err != nil {
			return err
		}
	}
	for _, batch := range writingOrder(all[1:]) {
		err := chunk.Parallel(ctx, len(batch), f.workers(), func(ctx context.Context, i int) error {
			return f.writeDocuments(ctx, batch[i])
		})
		if err != nil {
			return err
		}
	}
	return f.writeRoot(ctx, all)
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
	docs := e.object.Documents()
	if docs.Attrs != nil && (string(docs.Attrs) != string(e.docs.Attrs) || e.fresh) {
		if err := f.put(ctx, e.prefix+meta.AttrsKey, docs.Attrs); err != nil {
			return err
		}
	}
	if err := f.put(ctx, e.prefix+docs.Key, docs.Main); err != nil {
		return err
	}
	e.docs, e.home, e.fresh, e.dirty = docs, e.prefix, false, false
	return nil
}

func (f *file) writeRoot(ctx context.Context, all []placed) error {
	root := all[0]
	isArray := root.object.Array != nil
	if f.origin.Format == 3 && !isArray {
		root.docs = root.object.Documents() // the consolidated metadata goes inside it
	} else if root.dirty {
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
	if err := f.put(ctx, key, text); err != nil {
		return err
	}
	root.fresh, root.dirty = false, false
	return nil
}

func (f *file) put(ctx context.Context, key string, value []byte) error {
	return keyError(key, f.store.Put(ctx, key, value))
}

// rearrange carries out the moves and removals since the last Flush.
func (f *file) rearrange(ctx context.Context, all []placed) error {
	if err := f.dropConsolidated(ctx); err != nil {
		return err
	}
	// An array whose new place is still taken waits in a scratch place.
	var waiting []placed
	for _, e := range all {
		if e.object.Array == nil || !f.isDoomed(e.home) {
			continue
		}
		if f.isDoomed(e.prefix) {
			waiting = append(waiting, e)
		} else if err := f.rehome(ctx, e, e.prefix); err != nil {
			return err
		}
	}
	for _, e := range waiting {
		if !isScratch(e.home) {
			if err := f.rehome(ctx, e, f.scratch()); err != nil {
				return err
			}
		}
	}
	if err := f.deleteDoomed(ctx, false); err != nil {
		return err
	}
	for _, e := range waiting {
		if err := f.rehome(ctx, e, e.prefix); err != nil {
			return err
		}
	}
	return f.deleteDoomed(ctx, true)
}

// dropConsolidated withdraws metadata that is about to describe absent chunks.
func (f *file) dropConsolidated(ctx context.Context) error {
	switch {
	case f.root.fresh:
		return nil
	case f.origin.Format == 2:
		return keyError(meta.ConsolidatedKey, f.store.Delete(ctx, meta.ConsolidatedKey))
	}
	return f.put(ctx, meta.NodeKey, f.root.docs.Main)
}

func isScratch(prefix string) bool { return strings.HasPrefix(prefix, meta.OwnPrefix) }

func (f *file) rehome(ctx context.Context, e placed, prefix string) error {
	f.unflushed = nil // a scratch place may now hold chunks that were flushed before
	if err := relocate(ctx, f.store, e.home, prefix); err != nil {
		return err
	}
	e.home = prefix
	return nil
}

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
