package zarr

import (
	"bytes"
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
		c.stored = now.docs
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
	before.object.SetRevision(now.object.Version().Revision)
	if !before.object.Documents().Equal(now.object.Documents()) {
		return nil, conflict
	}
	c.object.SetRevision(now.object.Version().Revision)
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
	if f.writer.owner && object == c.object {
		object.SetDense(c.contents.willBeDense())
	}
	if c.arrives || !c.contents.overwritten {
		return nil
	}
	old, err := meta.Parse(f.origin, c.stored)
	if err != nil {
		return err
	}
	old.SetRevision(uniqueID())
	c.interim = old.Documents()
	object.SetRevision(uniqueID())
	return nil
}

// inPlace reports whether a new entry's keys go straight to where they belong.
func (p *plan) inPlace(c *change) bool {
	return c.isNew() && c.hasHome && c.prefix != "" && !p.removed.covers(c.home)
}

func (j *journal) addMove(from, to string, removed nameSet) {
	m := move{From: from, Via: to, To: to}
	if removed.covers(to) {
		m.Via = j.Stage + uniqueID() + "/"
	}
	j.Moves = append(j.Moves, m)
}

func (p *plan) addChunks(c *change) error {
	j, w := p.journal, p.file.writer
	if c.object.Array != nil && c.hasHome && p.removed.covers(c.home) {
		j.addMove(c.home, c.prefix, p.removed)
	}
	if c.contents == nil {
		return nil
	}
	if from := c.contents.copiedFrom; from != "" {
		for key := range w.chunksChanged {
			if strings.HasPrefix(key, from) {
				return chunkConflict(key)
			}
		}
	}
	for name, value := range c.contents.pending {
		if !c.isNew() {
			if w.chunksChanged[c.home+name] {
				return chunkConflict(c.home + name)
			}
			p.report.Chunks = append(p.report.Chunks, c.prefix+name)
		}
		switch staged := value.Name; {
		case staged == "":
			j.Deletes = append(j.Deletes, c.prefix+name)
		case strings.HasPrefix(staged, workPrefix):
			p.batches[rankChunks] = append(p.batches[rankChunks], put{Key: c.prefix + name, Staged: staged})
			p.unsynced = append(p.unsynced, staged)
		}
	}
	return nil
}

func chunkConflict(key string) error {
	return keyError(key, fmt.Errorf("%w has written it since the store was opened", ErrConflict))
}

// addDocument returns the key under which text is going to be staged.
func (p *plan) addDocument(text []byte) string {
	key := p.file.writer.newKey()
	p.documents, p.unsynced = append(p.documents, document{key, text}), append(p.unsynced, key)
	return key
}

func (p *plan) addDocuments(c *change) {
	rank := rankEdited
	if c.prefix == "" {
		rank = rankRoot
	} else if c.arrives {
		rank = rankNew - 2*min(strings.Count(c.prefix, "/"), 2*maxDepth-1)
	}
	add := func(rank int, name string, stored, interim, text []byte) {
		if text == nil || bytes.Equal(stored, text) {
			return
		}
		p.report.Tree = p.report.Tree || c.arrives || c.edited
		if p.inPlace(c) {
			p.documents = append(p.documents, document{c.prefix + name, text})
			return
		}
		// The root's document of v3 is stored with the index in it.
		if c.prefix+name == meta.NodeKey && c.object.Array == nil {
			p.batches[rankIndex] = nil
			return
		}
		next := put{Key: c.prefix + name, Staged: p.addDocument(text)}
		if interim != nil {
			next.Interim = p.addDocument(interim)
		}
		p.batches[rank] = append(p.batches[rank], next)
	}
	add(rank-1, meta.AttrsKey, c.stored.Attrs, c.interim.Attrs, c.newDocs.Attrs)
	add(rank, c.newDocs.Key, c.stored.Main, c.interim.Main, c.newDocs.Main)
}

// addIndex adds the consolidated metadata, which an array at the root does not have.
func (p *plan) addIndex(ctx context.Context) (err error) {
	f := p.file
	if f.root.object.Array != nil {
		p.index = newIndex(nil)
		return nil
	}
	if p.index, err = f.storedIndex(ctx); err != nil {
		return err
	}
	oldRoot := p.index.docs[""]
	p.index.remove(p.removed)
	for _, c := range p.changes {
		p.index.set(c.prefix, c.newDocs)
	}
	key, text := p.index.consolidate(f.origin.Format)
	last := put{Key: key, Staged: p.addDocument(text)}
	// The old one must not go on describing chunks that have been removed.
	if len(p.removed) > 0 && f.creation == nil {
		if last.Withdraw = f.origin.Format == 2; !last.Withdraw {
			last.Interim = p.addDocument(oldRoot.Main)
		}
	}
	p.batches[rankIndex] = []put{last}
	return nil
}

// stage completes the journal, and stores the documents that it relies on.
func (p *plan) stage(ctx context.Context) error {
	f := p.file
	for _, rank := range slices.Sorted(maps.Keys(p.batches)) {
		p.journal.Puts = append(p.journal.Puts, p.batches[rank])
	}
	if f.dir != nil && f.draft == nil {
		if err := f.dir.checkChangeable(p.journal.targets()); err != nil {
			return err
		}
	}
	return chunk.Parallel(ctx, len(p.documents), f.workers(), func(ctx context.Context, i int) error {
		return putNew(ctx, f.writer.store, p.documents[i].key, p.documents[i].text)
	})
}

// unstage removes the documents of a Flush that has failed, as far as it can.
func (p *plan) unstage(ctx context.Context) {
	_ = chunk.Parallel(ctx, len(p.documents), p.file.workers(), func(ctx context.Context, i int) error {
		return p.file.writer.store.Delete(ctx, p.documents[i].key)
	})
}
