package zarr

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// This file turns the changes of a plan into staged keys and a journal.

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
	if len(p.changes) > 64 {
		p.index.members = nil // sorting anew is quicker than inserting each
	}
	for _, c := range p.changes {
		p.index.set(c.prefix, c.newDocs)
	}
	key, text := p.index.consolidate(f.origin.Format)
	last := put{Key: key, Staged: p.addDocument(text)}
	// The old one must not go on describing chunks that have been removed.
	if len(p.removed) > 0 && f.creation == nil {
		last.Withdraw = f.origin.Format == 2
		if !last.Withdraw {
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
