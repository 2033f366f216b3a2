package zarr

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// Audit implements [driver.Auditor]. It compares the consolidated metadata with
// the objects' own documents, and looks for the chunks of arrays that had them all.
func (f *file) Audit(ctx context.Context, contents bool) (losses []driver.Loss, err error) {
	var arrays []string
	err = f.onTree(ctx, reading, "/", func() error {
		f.snapshot.willLoad()
		// A web server lists no chunks, and there it is a read that reports a lost one.
		if losses, err = f.auditIndex(ctx); err != nil || !contents || f.onWeb() {
			return err
		}
		arrays = denseArrays(f.root, "/")
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, path := range arrays {
		key, err := f.missingChunk(ctx, path)
		if err != nil {
			return nil, err
		} else if key != "" {
			losses = append(losses, driver.Loss{Path: path, Doubtful: true, Message: fmt.Sprintf(
				"the chunk %q was written and is gone, so it reads as the fill value; some tools drop a chunk that holds nothing else", key)})
		}
	}
	return losses, nil
}

// auditIndex returns where the consolidated metadata and the store disagree, so
// that readers of the one or the other miss something.
func (f *file) auditIndex(ctx context.Context) ([]driver.Loss, error) {
	listed, reliedOn := newIndex(nil), f.fromIndex
	if reliedOn {
		listed.addTree(f.root, "")
	} else if stored, err := f.readConsolidated(ctx); err != nil {
		return []driver.Loss{{Path: "/", Message: err.Error()}}, ctx.Err()
	} else if stored != nil {
		listed = stored
	}
	// A folder's tree comes from consolidated metadata only while it is being changed.
	if reliedOn && f.dir != nil {
		return nil, nil
	}
	paths := slices.Sorted(maps.Keys(listed.docs))
	found := make([][]driver.Loss, len(paths))
	err := chunk.Parallel(ctx, len(paths), f.workers(), func(ctx context.Context, i int) error {
		message, err := f.auditObject(ctx, paths[i], listed.docs[paths[i]], reliedOn)
		if message != "" {
			found[i] = []driver.Loss{{Path: "/" + paths[i], Message: message}}
		} else if err == nil && reliedOn && !listed.docs[paths[i]].IsArray() {
			found[i], err = f.auditMembers(ctx, paths[i], listed)
		}
		return err
	})
	return slices.Concat(found...), err
}

func (x *index) addTree(e *entry, prefix string) {
	x.set(prefix, e.docs)
	for _, name := range e.memberNames() {
		x.addTree(e.members[name], prefix+name+"/")
	}
}

const staleIndex = "the consolidated metadata is out of date, and "

func (f *file) auditObject(ctx context.Context, path string, listed meta.Documents, reliedOn bool) (message string, _ error) {
	if path == "" {
		return "", nil // it has been read
	}
	own, err := f.load(ctx, path+"/")
	switch {
	case err != nil:
		return "", err
	case own == nil:
		return lostError(path + "/" + listed.Key).Error(), nil
	case own.docs.Equal(listed):
		return "", nil
	case own.docs.Attrs == nil && meta.HasAttrs(listed.Attrs):
		return lostError(path + "/" + meta.AttrsKey).Error(), nil
	}
	old := &entry{docs: listed}
	if reliedOn && f.parse(own) == nil && f.parse(old) == nil && !own.object.SameAs(old.object) {
		return staleIndex + "has another shape, other attributes or other links for it", nil
	}
	return "", nil
}

// auditMembers looks for members of a group that listed lacks, if the store lists folders.
func (f *file) auditMembers(ctx context.Context, path string, listed *index) (losses []driver.Loss, _ error) {
	prefix := strings.TrimPrefix(path+"/", "/")
	entries, err := f.store.List(ctx, prefix)
	if err != nil {
		return nil, ctx.Err() // servers have many ways to refuse a listing
	}
	for _, e := range entries {
		name, isFolder := strings.CutSuffix(e.Name, "/")
		if _, known := listed.docs[prefix+name]; known || !isFolder || !meta.IsName(name) {
			continue
		}
		if member, _ := f.load(ctx, prefix+e.Name); member != nil {
			losses = append(losses, driver.Loss{Path: "/" + prefix + name, Message: staleIndex + "leaves it out"})
		}
	}
	return losses, ctx.Err()
}

// denseArrays returns the paths of the arrays that have been looked at, and
// were stored with every chunk.
func denseArrays(e *entry, path string) (paths []string) {
	if e.object != nil && !e.lost && e.object.Version().Dense && e.object.Array.Unreadable == nil {
		return []string{path}
	}
	for _, name := range e.memberNames() {
		paths = append(paths, denseArrays(e.members[name], filetree.Join(path, name))...)
	}
	return paths
}

// missingChunk returns the key of an absent chunk of an array, or "".
func (f *file) missingChunk(ctx context.Context, path string) (key string, err error) {
	err = f.do(ctx, reading, path, func() error {
		c, shape, err := f.dataset(ctx, path, reading)
		if err != nil {
			return err
		}
		keys, err := c.storedChunks(ctx)
		if err != nil {
			return err
		}
		stored := nameSet{}
		for _, e := range keys {
			stored[e.Name] = true
		}
		for index := range chunk.Positions(c.grid(shape)) {
			if name := c.layout.Key(index); !stored[name] {
				key = c.entry.home + name
				break
			}
		}
		return nil
	})
	if errors.Is(err, errIsLink) {
		return "", nil // a link of the same name hides it
	}
	return key, err
}
