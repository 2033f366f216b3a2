package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

var (
	errExists         = fmt.Errorf("a store is there, and is left as it is: %w", fs.ErrExist)
	errNotReplaceable = fmt.Errorf("something other than a Zarr store is there, and is left as it is: %w", fs.ErrExist)
)

// rootKeys are the documents that make a folder a Zarr store.
var rootKeys = []string{meta.NodeKey, meta.GroupKey, meta.ArrayKey}

func isStore(top []Entry) bool {
	return slices.ContainsFunc(top, func(e Entry) bool { return slices.Contains(rootKeys, e.Name) })
}

// unfinishedKey marks the keys of a Store as those of a store that has had no
// Flush, so that what a killed process left there may be removed.
const unfinishedKey = meta.OwnPrefix + "unfinished"

// creation is the state of a new store until its first Flush.
type creation struct {
	// inPlace says that no store is where this one is written, so its keys need
	// no staging but for the root's documents. If one is, the first Flush
	// removes it as it would any object.
	inPlace bool
	// unique says that no reader can mistake this store for an earlier one.
	unique bool
}

// createInFolder starts a store in a draft.
func createInFolder(ctx context.Context, path string, o driver.WriteOptions) (*file, error) {
	d, err := newDraft(ctx, path, o)
	if err != nil {
		return nil, err
	}
	f := newFile(path, d.store)
	f.draft, f.creation = d, &creation{inPlace: true, unique: !d.replaces}
	if f.writer, err = join(ctx, d.store, func(w *writer) error { return w.own(ctx) }); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// createInStore starts a store in a Store, which cannot rename a draft.
func createInStore(ctx context.Context, s Store, o driver.WriteOptions) (_ *file, err error) {
	f := newFile(s.String(), s)
	f.writer, err = join(ctx, s, func(w *writer) error {
		top, err := s.List(ctx, "")
		switch {
		case err != nil:
			return err
		case isStore(top) && o.KeepExisting:
			return errExists
		}
		if err := w.checkAlone(ctx); errors.Is(err, ErrConflict) && o.KeepExisting {
			return fmt.Errorf("%w: %w", err, fs.ErrExist)
		} else if err != nil {
			return err
		}
		f.creation = &creation{inPlace: !isStore(top), unique: !isStore(top)}
		if f.creation.inPlace {
			if err := makeRoom(ctx, s, top); err != nil {
				return err
			}
		}
		return w.own(ctx)
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// makeRoom makes sure that a Store without a root is empty, and marks it.
func makeRoom(ctx context.Context, s Store, top []Entry) error {
	if slices.ContainsFunc(top, func(e Entry) bool { return e.Name == unfinishedKey }) {
		return removeContents(ctx, s)
	}
	if err := checkEmpty(ctx, s, "", top); err != nil {
		return err
	}
	return s.Put(ctx, unfinishedKey, nil)
}

// checkEmpty passes over empty folders, which some object stores keep listing.
func checkEmpty(ctx context.Context, s Store, prefix string, entries []Entry) error {
	for _, e := range entries {
		if prefix+e.Name == workPrefix {
			continue
		}
		if !strings.HasSuffix(e.Name, "/") || strings.Count(prefix, "/") > maxDepth {
			return errNotReplaceable
		}
		inside, err := s.List(ctx, prefix+e.Name)
		if err == nil {
			err = checkEmpty(ctx, s, prefix+e.Name, inside)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// topNames returns the keys and then the prefixes at the top of a store,
// without the writers' own.
func topNames(ctx context.Context, s Store) ([]string, error) {
	top, err := s.List(ctx, "")
	var keys, prefixes []string
	for _, e := range top {
		switch {
		case e.Name == workPrefix || e.Name == unfinishedKey:
		case strings.HasSuffix(e.Name, "/"):
			prefixes = append(prefixes, e.Name)
		default:
			keys = append(keys, e.Name)
		}
	}
	return append(keys, prefixes...), err
}

func removeContents(ctx context.Context, s Store) error {
	names, err := topNames(ctx, s)
	for i := 0; i < len(names) && err == nil; i++ {
		err = remove(ctx, s, names[i])
	}
	return err
}

// removeUnfinished removes what this writer has put in a Store that has had no
// Flush. The caller has the turn.
func (f *file) removeUnfinished(ctx context.Context) error {
	s := f.writer.store
	if f.creation == nil || !f.creation.inPlace || f.dir != nil {
		return nil
	}
	// Another writer may have finished a journal that this one took for failed.
	if top, err := s.List(ctx, ""); err != nil || isStore(top) {
		return err
	}
	if err := removeContents(ctx, s); err != nil {
		return err
	}
	return s.Delete(ctx, unfinishedKey)
}
