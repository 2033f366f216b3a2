package zarr

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// firstJournal is the journal as the first release wrote it.
type firstJournal struct {
	// Objects are the new and changed ones, each group before its members.
	Objects []struct {
		Prefix, Key string
		Main, Attrs string
		// The chunks are at Home or, if nothing is there any more, at Next.
		Home, Next string
	}
	// Doomed lists the prefixes to remove.
	Doomed []string
}

// parseFirstJournal returns a journal with no ID, whose documents are not staged.
func parseFirstJournal(ctx context.Context, s Store, text []byte) (*journal, error) {
	var first firstJournal
	if err := json.Unmarshal(text, &first); err != nil {
		return nil, err
	}
	j := &journal{Stage: workPrefix + uniqueID() + "/", Removes: first.Doomed}
	removed := setOf(first.Doomed)
	for _, o := range slices.Backward(first.Objects) {
		if o.Prefix != "" && !isPrefix(o.Home) || !meta.IsDocument(o.Key) {
			return nil, errBadJournal
		}
		if o.Next != "" {
			if left, err := s.List(ctx, o.Home); err != nil {
				return nil, err
			} else if len(left) == 0 {
				o.Home = o.Next
			}
		}
		docs := meta.Documents{Key: o.Key, Main: []byte(o.Main)}
		if docs.IsArray() && removed.covers(o.Home) {
			j.addMove(o.Home, o.Prefix, removed)
		}
		if o.Attrs != "" {
			j.Puts = append(j.Puts, []put{{Key: o.Prefix + meta.AttrsKey, value: []byte(o.Attrs)}})
		}
		j.Puts = append(j.Puts, []put{{Key: o.Prefix + o.Key, value: docs.Main}})
	}
	// The consolidated metadata is out of date. That of v3 is in the root's document.
	j.Deletes = []string{meta.ConsolidatedKey}
	return j, nil
}

// upgradeJournal stages the documents of a journal of the first release, with
// new consolidated metadata, and stores it in today's form.
func upgradeJournal(ctx context.Context, w *writer, j *journal) error {
	f := newFile("", w.store)
	f.store.show(j)
	if err := f.loadRoot(ctx, false); err != nil {
		return err
	}
	all, err := f.scan(ctx)
	if err != nil {
		return err
	}
	if f.root.object.Array == nil {
		key, text := all.consolidate(f.origin.Format)
		j.Puts = slices.DeleteFunc(j.Puts, func(batch []put) bool { return batch[0].Key == key })
		j.Puts, j.Deletes = append(j.Puts, []put{{Key: key, value: text}}), nil
	}
	var staged []string
	for _, batch := range j.Puts {
		batch[0].Staged = j.Stage + uniqueID()
		if err := putNew(ctx, w.store, batch[0].Staged, batch[0].value); err != nil {
			return err
		}
		staged = append(staged, batch[0].Staged)
	}
	j.ID = uniqueID()
	return j.store(ctx, w.store, staged)
}
