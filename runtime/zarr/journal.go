package zarr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// journalKey exists while a Flush is changing the store key by key. Storing it
// is what makes the Flush count: a reader that finds it sees the store as it is
// going to be, and the next writer to take a turn finishes the work.
const journalKey = meta.OwnPrefix + "journal"

// journal lists what a Flush has yet to do, in the order of its fields. Doing
// any of it twice is harmless. Once the removals are done it is stored again
// without them, since what follows may fill the same places.
type journal struct {
	ID string
	// Stage holds the staged keys, and goes when the journal has.
	Stage string
	Moves []move `json:",omitempty"`
	// Removes has keys, and prefixes with all that is below.
	Removes []string `json:",omitempty"`
	// Puts has batches, each of which is done before the next begins.
	Puts    [][]put
	Deletes []string `json:",omitempty"`
}

// move takes the chunks of an array from one prefix to another. From is among
// the removals, and the chunks wait at Via, if that is not To, until they are done.
type move struct{ From, Via, To string }

// put gives Key the value of Staged.
type put struct {
	Key, Staged string
	// Interim is another staged value, which Key has while the other keys
	// change. With Withdraw it has none meanwhile.
	Interim  string `json:",omitempty"`
	Withdraw bool   `json:",omitempty"`
	// value stands in for Staged in a journal of the first release.
	value []byte
}

// readJournal returns nil if there is none.
func readJournal(ctx context.Context, s Store) (*journal, error) {
	text, err := readDocument(ctx, s, journalKey, -1)
	if text == nil {
		return nil, err
	}
	j := new(journal)
	if err = json.Unmarshal(text, j); err == nil && j.ID == "" {
		j, err = parseFirstJournal(ctx, s, text)
	}
	if err == nil {
		err = j.check()
	}
	if err != nil {
		return nil, keyError(journalKey, err)
	}
	return j, nil
}

var errBadJournal = errors.New("it names a place that cannot be in the store")

func isKey(key string) bool { return fs.ValidPath(key) && key != "." && !strings.Contains(key, `\`) }

func isPrefix(prefix string) bool {
	folder, ok := strings.CutSuffix(prefix, "/")
	return ok && isKey(folder)
}

func (j *journal) check() error {
	isStaged := func(key string) bool { return key == "" || isKey(key) && strings.HasPrefix(key, j.Stage) }
	ok := isPrefix(j.Stage) && strings.HasPrefix(j.Stage, workPrefix)
	for _, m := range j.Moves {
		ok = ok && isPrefix(m.From) && isPrefix(m.Via) && isPrefix(m.To)
	}
	for _, name := range slices.Concat(j.Removes, j.Deletes) {
		ok = ok && isKey(strings.TrimSuffix(name, "/"))
	}
	for _, p := range slices.Concat(j.Puts...) {
		ok = ok && isKey(p.Key) && isStaged(p.Staged) && isStaged(p.Interim)
	}
	if !ok {
		return errBadJournal
	}
	return nil
}

// store syncs the journal and the keys in unsynced, and then puts it in place.
func (j *journal) store(ctx context.Context, s Store, unsynced []string) error {
	text, err := json.Marshal(j)
	if err != nil {
		return err
	} else if len(text) > maxDocument {
		return fmt.Errorf("the list of changes in one flush is limited to %d MiB", maxDocument>>20)
	}
	dir, ok := s.(*dirStore)
	if !ok {
		return keyError(journalKey, s.Put(ctx, journalKey, text))
	}
	staged := j.Stage + uniqueID()
	if err := putNew(ctx, s, staged, text); err != nil {
		return err
	}
	if err := dir.sync(slices.Values(append(foldersOf([]string{staged}), append(unsynced, staged)...))); err != nil {
		return err
	}
	if err := install(ctx, s, staged, journalKey); err != nil {
		return err
	}
	return dir.sync(slices.Values([]string{"."}))
}

// foldersOf returns every folder that holds one of the keys or prefixes.
func foldersOf(names []string) []string {
	folders := map[string]bool{}
	for _, name := range names {
		for at := path.Dir(path.Clean(name)); !folders[at]; at = path.Dir(at) {
			folders[at] = true
		}
	}
	return slices.Collect(maps.Keys(folders))
}

// targets returns the keys and prefixes that the journal changes.
func (j *journal) targets() []string {
	names := slices.Concat(j.Removes, j.Deletes)
	for _, m := range j.Moves {
		names = append(names, m.From, m.Via, m.To)
	}
	for _, p := range slices.Concat(j.Puts...) {
		names = append(names, p.Key)
	}
	return names
}

// apply carries out a stored journal, and deletes it. The order keeps the store
// readable, if the process is killed on the way, even for tools that know
// nothing of the journal.
func (j *journal) apply(ctx context.Context, s Store) error {
	if err := j.putInterim(ctx, s); err != nil {
		return err
	}
	if len(j.Removes) > 0 {
		rest, err := j.clear(ctx, s)
		if err != nil {
			return err
		}
		j = rest
	}
	for _, m := range j.Moves {
		if err := relocate(ctx, s, m.From, m.To); err != nil {
			return err
		}
	}
	for _, batch := range j.Puts {
		err := chunk.Parallel(ctx, len(batch), workersFor(s), func(ctx context.Context, i int) error {
			return install(ctx, s, batch[i].Staged, batch[i].Key)
		})
		if err != nil {
			return err
		}
	}
	err := chunk.Parallel(ctx, len(j.Deletes), workersFor(s), func(ctx context.Context, i int) error {
		return keyError(j.Deletes[i], s.Delete(ctx, j.Deletes[i]))
	})
	if dir, ok := s.(*dirStore); ok && err == nil {
		err = dir.sync(slices.Values(foldersOf(j.targets())))
	}
	if err != nil {
		return err
	}
	if err := s.Delete(ctx, journalKey); err != nil {
		return keyError(journalKey, err)
	}
	_ = removeAll(ctx, s, j.Stage) // whatever stays goes with its writer
	return nil
}

func (j *journal) putInterim(ctx context.Context, s Store) error {
	puts := slices.DeleteFunc(slices.Concat(j.Puts...), func(p put) bool { return p.Interim == "" && !p.Withdraw })
	return chunk.Parallel(ctx, len(puts), workersFor(s), func(ctx context.Context, i int) error {
		p := puts[i]
		// If the final value has left the stage, an earlier attempt came further.
		if waiting, err := exists(ctx, s, p.Staged); !waiting {
			return err
		} else if p.Withdraw {
			return keyError(p.Key, s.Delete(ctx, p.Key))
		}
		return install(ctx, s, p.Interim, p.Key)
	})
}

// clear takes moving arrays out of the way, does the removals, and stores and
// returns the journal of the rest.
func (j *journal) clear(ctx context.Context, s Store) (*journal, error) {
	rest := &journal{ID: j.ID + "+", Stage: j.Stage, Puts: j.Puts, Deletes: j.Deletes}
	changed := slices.Clone(j.Removes)
	for _, m := range j.Moves {
		// The old documents must not describe the chunks at their new place.
		for _, name := range []string{meta.NodeKey, meta.ArrayKey, meta.AttrsKey} {
			if err := s.Delete(ctx, m.From+name); err != nil {
				return nil, keyError(m.From+name, err)
			}
		}
		if err := relocate(ctx, s, m.From, m.Via); err != nil {
			return nil, err
		}
		changed = append(changed, m.From, m.Via)
		if m.Via != m.To {
			rest.Moves = append(rest.Moves, move{From: m.Via, Via: m.Via, To: m.To})
		}
	}
	for _, name := range j.Removes {
		var err error
		if dir, ok := s.(*dirStore); ok {
			err = keyError(name, dir.rename(name, j.Stage+uniqueID())) // so that it vanishes all at once
		} else {
			err = remove(ctx, s, name)
		}
		if err != nil {
			return nil, err
		}
	}
	return rest, rest.store(ctx, s, foldersOf(changed))
}

// finishJournal carries out a journal that a writer has left. The caller has
// the turn.
func (w *writer) finishJournal(ctx context.Context) error {
	j, err := readJournal(ctx, w.store)
	switch doubtful := w.doubtful.Load(); {
	case err != nil:
		return err
	case j == nil:
	case doubtful != nil && j.ID == doubtful.ID:
		err = keyError(journalKey, w.store.Delete(ctx, journalKey))
	default:
		if j.ID == "" {
			err = upgradeJournal(ctx, w, j)
		}
		if err == nil {
			err = j.apply(ctx, w.store)
		}
		if err != nil {
			err = fmt.Errorf("an earlier flush counts, but cannot yet be put in place for other tools: %w", err)
		}
	}
	if err == nil {
		w.doubtful.Store(nil)
	}
	return err
}
