package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// A new store in a folder is written beside its target, and renamed into place
// by its first Flush. For a draft with the id ID, the parent folder has:
//
//	.hdmfgen-draft-ID.alive     the writer's presence
//	.hdmfgen-draft-ID/store     the new store, and afterwards the old one
//	.hdmfgen-draft-ID/old/NAME  the old store, for a moment, if it cannot be exchanged
const draftPrefix = meta.OwnPrefix + "draft-"

type draft struct {
	driver.WriteOptions
	parent   *dirStore
	presence *presence
	// folder and target are absolute paths.
	folder, target string
	store          *dirStore
	// replaces says that a store was at the target when the draft began.
	replaces bool
}

func newDraft(ctx context.Context, target string, o driver.WriteOptions) (_ *draft, err error) {
	if target, err = realPath(target); err != nil {
		return nil, err
	}
	name := draftPrefix + uniqueID()
	d := &draft{WriteOptions: o, folder: filepath.Join(filepath.Dir(target), name), target: target}
	sweepDrafts(ctx, target)
	if err := d.withTarget(ctx, func(old *writer) error { d.replaces = old != nil; return nil }); err != nil {
		return nil, err
	}
	if d.parent, err = openDir(filepath.Dir(target), false); err == nil {
		d.parent.noSync = o.NoSync
		if err = d.makeFolders(ctx, name); err != nil {
			d.discard(ctx)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", filepath.Dir(target), contract.Cause(err))
	}
	return d, nil
}

// realPath follows symbolic links, so that a store is replaced where it lies.
func realPath(path string) (string, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return filepath.Abs(path)
}

func (d *draft) path() string { return filepath.Join(d.folder, "store") }

func (d *draft) makeFolders(ctx context.Context, name string) (err error) {
	if d.presence, err = announce(ctx, d.parent, name+aliveSuffix); err != nil {
		return err
	}
	if err := os.MkdirAll(d.path(), 0o777); err != nil {
		return err
	}
	if old, err := os.Stat(d.target); err == nil {
		copyGroup(d.path(), old)
		// Where a file system has no modes this may fail, and need not succeed.
		if err := os.Chmod(d.path(), old.Mode()); err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	if d.store, err = openDir(d.path(), false); err == nil {
		d.store.noSync = true // publish syncs it all at once
	}
	return err
}

// withTarget makes sure that the target may be replaced, and calls do while
// that stays so. old has the turn in the store that is there, or is nil.
func (d *draft) withTarget(ctx context.Context, do func(old *writer) error) error {
	info, err := os.Lstat(d.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return do(nil)
	case err != nil:
		return contract.Cause(err)
	case !info.IsDir():
		return errNotReplaceable
	}
	old, err := openDir(d.target, false)
	if err != nil {
		return err
	}
	defer old.root.Close()
	top, err := old.List(ctx, "")
	switch {
	case err != nil:
		return err
	case len(top) == 0:
		_ = old.root.Close()
		return do(nil)
	case !isStore(top):
		return errNotReplaceable
	case d.KeepExisting:
		return errExists
	}
	if err := old.checkRemovable("."); err != nil {
		return err
	}
	old.noSync = d.NoSync
	w, err := join(ctx, old, func(w *writer) error {
		if err := w.checkAlone(ctx); err != nil {
			return err
		}
		if now, err := os.Lstat(d.target); err != nil || !os.SameFile(info, now) {
			return fmt.Errorf("%w has just replaced the store", ErrConflict)
		}
		return do(w)
	})
	if err == nil {
		w.abandon(context.WithoutCancel(ctx))
	}
	return err
}

// publish puts the draft, whose writer is w, in place. If it fails, the old
// store is there.
func (d *draft) publish(ctx context.Context, w *writer) error {
	d.store.noSync = d.NoSync
	if err := d.store.sync(d.store.everything); err != nil {
		return err
	}
	return d.withTarget(ctx, func(old *writer) error {
		// Windows renames no folder in which a file is open. So it also refuses
		// by itself to replace a store that another writer has joined.
		if runtime.GOOS == "windows" {
			if old != nil {
				old.presence.end()
				_ = old.store.(*dirStore).root.Close()
			}
			w.presence.end()
			_ = d.store.root.Close()
		}
		err := d.takePlace(old != nil)
		at := d.target
		if err != nil {
			at = d.path()
		}
		root, openErr := os.OpenRoot(at)
		if openErr != nil {
			return errors.Join(err, openErr)
		}
		_ = d.store.root.Close()
		d.store.root = root
		if runtime.GOOS == "windows" {
			if again, err := announce(ctx, d.store, w.presence.key); err == nil {
				w.presence = again
			}
		}
		return err
	})
}

// takePlace renames the draft to the target and syncs that, or else undoes it.
func (d *draft) takePlace(replace bool) error {
	do, undo := d.swap, d.swap
	if !replace {
		do = func() error {
			if info, err := os.Lstat(d.target); err == nil && info.IsDir() {
				_ = os.Remove(d.target) // only an empty folder goes, and no other is renamed over
			}
			err := os.Rename(d.path(), d.target)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%w has just made a store there: %w", ErrConflict, fs.ErrExist)
			}
			return err
		}
		undo = func() error { return os.Rename(d.target, d.path()) }
	}
	if err := do(); err != nil {
		return err
	}
	if err := d.parent.sync(slices.Values([]string{"."})); err != nil {
		return errors.Join(err, undo())
	}
	return nil
}

// swap makes the draft and the target change places, in one step where the
// system can.
func (d *draft) swap() error {
	if exchange(d.path(), d.target) == nil {
		return nil
	}
	aside := filepath.Join(d.folder, "old", filepath.Base(d.target))
	if err := os.MkdirAll(filepath.Dir(aside), 0o777); err != nil {
		return err
	}
	if err := os.Rename(d.target, aside); err != nil {
		return err
	}
	if err := os.Rename(d.path(), d.target); err != nil {
		return errors.Join(err, os.Rename(aside, d.target))
	}
	_ = os.Rename(aside, d.path()) // it is removed from either place
	return nil
}

// discard removes the draft, or after publish the store that it replaced. What
// cannot be removed stays for the next sweep.
func (d *draft) discard(ctx context.Context) {
	removeDraft(d.folder)
	if d.presence != nil {
		_ = d.presence.withdraw(ctx)
	}
	_ = d.parent.root.Close()
}

func removeDraft(folder string) {
	// A store that was set aside, and not replaced, goes back.
	aside, _ := os.ReadDir(filepath.Join(folder, "old"))
	for _, e := range aside {
		target := filepath.Join(filepath.Dir(folder), e.Name())
		if _, err := os.Lstat(target); err != nil && os.Rename(filepath.Join(folder, "old", e.Name()), target) != nil {
			return
		}
	}
	// The root's documents go first, so that readers of the old store notice.
	for _, key := range rootKeys {
		_ = os.Remove(filepath.Join(folder, "store", key))
	}
	_ = os.RemoveAll(folder)
}

// sweepDrafts removes the drafts that killed processes have left beside target.
func sweepDrafts(ctx context.Context, target string) {
	parent, err := openDir(filepath.Dir(target), false)
	if err != nil {
		return
	}
	defer parent.root.Close()
	entries, _ := os.ReadDir(filepath.Dir(target))
	for _, e := range entries {
		name := strings.TrimSuffix(e.Name(), aliveSuffix)
		if !strings.HasPrefix(name, draftPrefix) || len(name) != len(draftPrefix)+idLength || e.Type()&fs.ModeSymlink != 0 {
			continue
		}
		if alive, err := isAlive(ctx, parent, name+aliveSuffix); !alive && err == nil && e.IsDir() {
			removeDraft(filepath.Join(filepath.Dir(target), name))
		}
	}
}
