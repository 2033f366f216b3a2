package zarr

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// plan is what one Flush is going to do. Making it changes nothing in the store.
type plan struct {
	file    *file
	journal *journal
	report  report
	removed nameSet
	changes []*change
	index   *index

	// batches has the journal's puts by their rank, which is one of those below.
	batches map[int][]put
	// documents are to be stored under their keys before the journal is.
	documents []document
	// unsynced lists the keys that the journal relies on.
	unsynced []string
}

// The order of puts. It lets a tool that knows nothing of the journal see no
// array without its chunks, no group without its members, and no link or
// reference before its target. An object's attributes come just before its rank.
const (
	rankChunks = 0
	rankNew    = 4 * maxDepth // less two for each level down
	rankEdited = rankNew + 2
	rankRoot   = rankEdited + 2
	rankIndex  = rankRoot + 1
)

// change is the part of a plan that is about one entry.
type change struct {
	placed
	// arrives says that the entry is not yet at its prefix.
	arrives bool
	// stored is what the store has at the prefix now, unless the entry arrives.
	stored, newDocs meta.Documents
	// interim, if set, tells readers that the values are changing.
	interim meta.Documents
	// borrowed says that newDocs is based on what another writer has stored, and
	// so is not the entry's object.
	borrowed bool
}

type document struct {
	key  string
	text []byte
}

func (p *plan) isEmpty() bool {
	return len(p.batches)+len(p.documents)+len(p.journal.Removes)+len(p.journal.Deletes) == 0
}

// makePlan fails if the changes would undo another writer's. The caller has the
// turn, and has caught up.
func (f *file) makePlan(ctx context.Context) (*plan, error) {
	w := f.writer
	p := &plan{file: f, journal: &journal{ID: uniqueID(), Stage: w.stage}, batches: map[int][]put{}}
	if err := p.findRemovals(ctx); err != nil {
		return nil, err
	}
	if err := p.findChanges(ctx); err != nil {
		return nil, err
	}
	recording, err := w.anyAlive(ctx, w.owners)
	if err != nil {
		return nil, err
	}
	err = chunk.Parallel(ctx, len(p.changes), f.workers(), func(ctx context.Context, i int) error {
		c := p.changes[i]
		if err := p.encode(ctx, c, recording); err != nil {
			return fmt.Errorf("/%s: %w", strings.TrimSuffix(c.prefix, "/"), err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, c := range p.changes {
		if err := p.addChunks(c); err != nil {
			return nil, err
		}
		p.addDocuments(c)
	}
	if p.isEmpty() {
		return p, nil
	}
	return p, p.addIndex(ctx)
}

func (p *plan) findRemovals(ctx context.Context) (err error) {
	f, j := p.file, p.journal
	if f.creation != nil && !f.creation.inPlace {
		if err := f.writer.checkAlone(ctx); err != nil {
			return err
		}
		j.Removes, err = topNames(ctx, f.store)
	}
	if f.creation != nil && f.dir == nil {
		j.Deletes = []string{unfinishedKey}
	}
	for _, home := range slices.Sorted(maps.Keys(f.vacated)) {
		if e := f.vacated[home]; e != nil {
			if prefix, inTree := f.prefix(e); inTree && prefix == home {
				continue // it has moved back
			}
		}
		j.Removes = append(j.Removes, home)
	}
	p.removed, p.report.Tree = setOf(j.Removes), len(j.Removes) > 0
	return err
}

// findChanges lists the touched entries, and all that is below those that move.
func (p *plan) findChanges(ctx context.Context) (err error) {
	f, seen := p.file, map[*entry]bool{}
	for e := range f.touched {
		prefix, inTree := f.prefix(e)
		if !inTree || seen[e] {
			continue
		}
		all := []placed{{e, prefix}}
		moves := e.hasHome && p.removed.covers(e.home)
		if moves {
			if all, err = f.subtree(ctx, all[0]); err != nil {
				return err
			}
		}
		for _, e := range all {
			if !seen[e.entry] {
				seen[e.entry] = true
				p.changes = append(p.changes, &change{placed: e, arrives: moves || e.isNew()})
			}
		}
	}
	slices.SortFunc(p.changes, func(a, b *change) int { return strings.Compare(a.prefix, b.prefix) })
	return nil
}

// encode works out the documents of a change. recording says that another
// writer owns the tree.
func (p *plan) encode(ctx context.Context, c *change, recording bool) error {
	f, object := p.file, c.object
	if !c.arrives {
		now, err := f.load(ctx, c.home)
		if err != nil {
			return err
		}
		if object, err = p.reconcile(c, now); err != nil {
			return err
		}
		c.stored, c.borrowed = now.docs, object != c.object
	}
	if object.Array != nil {
		if recording && c.contents != nil && c.contents.endangers(object) {
			return fmt.Errorf("%w is changing the store, so only chunks that are yet to be filled can be written", ErrConflict)
		}
		if err := p.stamp(c, object); err != nil {
			return err
		}
	}
	c.newDocs = object.Documents()
	if !c.arrives && !c.edited && c.interim.Main == nil {
		c.newDocs = c.stored // it was moved and moved back
	}
	return nil
}

// reconcile returns the object to store for c, given the one that is there now.
func (p *plan) reconcile(c *change, now *entry) (*meta.Object, error) {
	f := p.file
	conflict := fmt.Errorf("%w has changed it since the store was opened", ErrConflict)
	if now == nil {
		return nil, conflict
	} else if now.docs.Equal(c.docs) {
		return c.object, nil
	}
	before := &entry{docs: c.docs}
	if err := cmp.Or(f.parse(now), f.parse(before)); err != nil {
		return nil, err
	}
	// New chunks need only the same array, whatever its attributes are now.
	if !c.edited && now.object.Continues(before.object.Version()) {
		return now.object, nil
	}
	// Anything else needs the same documents, though others may have written chunks.
	before.object.SetRevision(now.object.Version())
	if !before.object.Documents().Equal(now.object.Documents()) {
		return nil, conflict
	}
	c.object.SetRevision(now.object.Version())
	return c.object, nil
}

// stamp records in an array what readers need to notice a change or a loss.
func (p *plan) stamp(c *change, object *meta.Object) error {
	f := p.file
	if c.arrives && (f.creation == nil || !f.creation.unique) {
		object.SetIdentity(uniqueID())
	}
	if c.contents == nil {
		return nil
	}
	if f.writer.owner && !c.borrowed {
		object.SetDense(c.contents.willBeDense())
	}
	if c.arrives && len(c.contents.pending) > 0 {
		object.SetRevision(meta.Version{Digest: c.contents.digest})
	}
	if c.arrives || !c.contents.overwritten {
		return nil
	}
	old, err := meta.Parse(f.origin, c.stored)
	if err != nil {
		return err
	}
	old.SetRevision(meta.Version{Revision: uniqueID()})
	c.interim = old.Documents()
	object.SetRevision(meta.Version{Revision: uniqueID(), Digest: c.contents.digest})
	return nil
}
