package zarr

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// draft is a new store that has not yet taken the place of the old one.
type draft interface {
	// store is where the file is written until it is published.
	store() Store
	// publish puts the draft in place, and returns the store to go on with.
	publish(ctx context.Context) (Store, error)
	// discard removes what is not needed: the draft, or what publishing left over.
	discard(ctx context.Context) error
}

var errNotReplaceable = fmt.Errorf("something other than a Zarr store is there, and is left as it is: %w", fs.ErrExist)

// rootKeys are the documents that make a folder a Zarr store.
var rootKeys = []string{meta.NodeKey, meta.GroupKey, meta.ArrayKey}

func isStore(top []Entry) bool {
	return slices.ContainsFunc(top, func(e Entry) bool { return slices.Contains(rootKeys, e.Name) })
}

// unfinishedKey marks the keys of a Store as those of a draft, so that what a
// killed process left there may be replaced.
const unfinishedKey = meta.OwnPrefix + "unfinished"

// storeDraft is a new store in a Store, which cannot rename. Where there is no
// store yet it is written in place, and comes to be with its root document. If
// not, it is written under a prefix and then copied over the old one.
type storeDraft struct {
	target Store
	prefix string
	// begun and done tell how far publish has come.
	begun, done bool
}

func newStoreDraft(ctx context.Context, target Store) (draft, error) {
	top, err := target.List(ctx, "")
	switch {
	case err != nil:
		return nil, err
	case isStore(top):
		return &storeDraft{target: target, prefix: uniqueName() + "/"}, nil
	case slices.ContainsFunc(top, func(e Entry) bool { return e.Name == unfinishedKey }):
		err = removeAll(ctx, target, "")
	default:
		err = checkEmpty(ctx, target, "", top)
	}
	if err == nil {
		err = target.Put(ctx, unfinishedKey, nil)
	}
	return &storeDraft{target: target}, err
}

// checkEmpty passes over empty folders, which some object stores keep listing.
func checkEmpty(ctx context.Context, s Store, prefix string, entries []Entry) error {
	for _, e := range entries {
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

func (d *storeDraft) store() Store { return prefixed{d.target, d.prefix} }

func (d *storeDraft) publish(ctx context.Context) (Store, error) {
	if d.prefix != "" {
		old, err := keysUnder(ctx, d.target, "")
		if err == nil {
			err = d.target.Put(ctx, unfinishedKey, nil)
		}
		if err != nil {
			return nil, err
		}
		old = slices.DeleteFunc(old, func(e Entry) bool { return strings.HasPrefix(e.Name, d.prefix) || e.Name == unfinishedKey })
		// From here on, stopping would leave neither store in place.
		ctx, d.begun = context.WithoutCancel(ctx), true
		if err = deleteKeys(ctx, d.target, "", old); err == nil {
			err = relocate(ctx, d.target, d.prefix, "")
		}
		if err != nil {
			return nil, fmt.Errorf("the new store is complete under %q, but could not be put in place: %w", d.prefix, err)
		}
	}
	d.done = true
	return d.target, nil
}

func (d *storeDraft) discard(ctx context.Context) error {
	if d.begun && !d.done {
		return nil // the draft may be the only whole copy
	}
	if d.prefix != "" || !d.done {
		if err := removeAll(ctx, d.target, d.prefix); err != nil {
			return err
		}
	}
	return d.target.Delete(ctx, unfinishedKey)
}

// prefixed is the part of a Store below a prefix.
type prefixed struct {
	Store
	prefix string
}

func (p prefixed) Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	return p.Store.Get(ctx, p.prefix+key, offset, length)
}

func (p prefixed) Put(ctx context.Context, key string, value []byte) error {
	return p.Store.Put(ctx, p.prefix+key, value)
}

func (p prefixed) Delete(ctx context.Context, key string) error {
	return p.Store.Delete(ctx, p.prefix+key)
}

func (p prefixed) List(ctx context.Context, prefix string) ([]Entry, error) {
	return p.Store.List(ctx, p.prefix+prefix)
}
