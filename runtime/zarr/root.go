package zarr

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// rootStart is how much of the root's zarr.json is read at first, when the
// consolidated metadata that makes up the rest is not wanted.
const rootStart = 64 << 10

var errNoStore = fmt.Errorf("no Zarr store is there, as it has neither %s nor %s: %w", meta.NodeKey, meta.GroupKey, fs.ErrNotExist)

// openForReading chooses the last Flush that counts, even if it is still
// being put in place.
func (f *file) openForReading(ctx context.Context) error {
	j, err := f.showJournal(ctx)
	for attempt := 0; err == nil; attempt++ {
		// Consolidated metadata is one whole Flush and saves requests, but other
		// tools let it go stale. So a folder is read from its own documents.
		trust := j != nil && j.ID != "" || j == nil && f.dir == nil
		if f.dir != nil && j == nil {
			f.snapshot = takeSnapshot(f.dir)
		}
		err = f.asOpened(func() error {
			f.snapshot.willLoad()
			if f.root != nil {
				return nil // it has come from the snapshot
			}
			return f.loadRoot(ctx, trust)
		})
		if err == nil && (f.fromIndex || f.dir != nil) || attempt == 4 {
			break
		}
		// A Flush that began meanwhile may have withdrawn the root's documents.
		next, nextErr := f.showJournal(ctx)
		if nextErr != nil || !errors.Is(err, errChanged) && (next == nil || j != nil && next.ID == j.ID) {
			break
		}
		f.snapshot.close()
		j, err, f.root, f.fromIndex, f.snapshot = next, nil, nil, false, nil
	}
	return err
}

func (f *file) showJournal(ctx context.Context) (*journal, error) {
	j, err := readJournal(ctx, f.store.Store)
	// Servers have many ways to say that a hidden key is absent. If it is not,
	// an array that it changes gives an error when it is read.
	_, isStatus := errors.AsType[*web.StatusError](err)
	_, isPage := errors.AsType[*json.SyntaxError](err)
	if f.onWeb() && (isStatus || isPage) || f.dir == nil && errors.Is(err, fs.ErrPermission) {
		err = nil
	}
	f.store.show(j)
	return j, err
}

// loadRoot detects the format and reads the root. With trust it takes the whole
// tree from the consolidated metadata, if there is any.
func (f *file) loadRoot(ctx context.Context, trust bool) error {
	f.origin.Format = 3
	err := f.loadRootV3(ctx, trust)
	// An object store may answer "forbidden" for a key that it does not have.
	if f.root == nil && (err == nil || errors.Is(err, fs.ErrPermission)) {
		f.origin.Format = 2
		if errV2 := f.loadRootV2(ctx, trust); f.root != nil || err == nil {
			err = errV2
		}
	}
	switch {
	case err != nil:
		return err
	case f.root == nil:
		return errNoStore
	}
	if err := f.parse(f.root); err != nil || !f.fromIndex {
		return err
	}
	return f.addSchemaCache(ctx)
}

func (f *file) loadRootV3(ctx context.Context, trust bool) error {
	length := int64(-1)
	if f.dir != nil && !trust {
		length = rootStart
	}
	for ; ; length = -1 {
		text, err := readDocument(ctx, f.store, meta.NodeKey, length)
		if err != nil || text == nil {
			return err
		}
		own, consolidated, err := meta.SplitRoot(text)
		if partial := int64(len(text)) == length; partial && own == nil {
			continue
		} else if err != nil && !partial {
			return keyError(meta.NodeKey, err)
		}
		f.root = &entry{hasHome: true, docs: meta.Documents{Key: meta.NodeKey, Main: own}}
		if consolidated == nil || !trust {
			return nil
		}
		all, err := meta.ParseConsolidated(3, consolidated)
		f.graft(all)
		return keyError(meta.NodeKey, err)
	}
}

func (f *file) loadRootV2(ctx context.Context, trust bool) error {
	var text []byte
	var err error
	if trust {
		text, err = readDocument(ctx, f.store, meta.ConsolidatedKey, -1)
	}
	if err != nil {
		return err
	}
	if text != nil {
		all, err := meta.ParseConsolidated(2, text)
		if err != nil {
			return keyError(meta.ConsolidatedKey, err)
		}
		if root, ok := all[""]; ok && f.refreshAttrs(ctx, &root) {
			f.root = &entry{hasHome: true, docs: root}
			f.graft(all)
			return nil
		}
	}
	f.root, err = f.load(ctx, "")
	return err
}

// refreshAttrs gives the root its present attributes, and reports whether the
// rest of the consolidated metadata may be relied on. It may not if they have
// changed, unless only by the cached schema, which hdmf-zarr used to add later.
func (f *file) refreshAttrs(ctx context.Context, root *meta.Documents) bool {
	attrs, err := readDocument(ctx, f.store, meta.AttrsKey, -1)
	if err != nil || attrs == nil {
		return true
	}
	same := meta.SameButSchemaLocation(attrs, root.Attrs)
	root.Attrs = attrs
	return same
}

// addSchemaCache looks for the cached schema if the consolidated metadata leaves
// it out. On a server that lists no folders, it is then an error to list it.
func (f *file) addSchemaCache(ctx context.Context) error {
	a := f.root.object.Node().Attr(filetree.SchemaAttr)
	if a == nil || len(a.Data.Strings) != 1 {
		return nil
	}
	name := strings.TrimPrefix(a.Data.Strings[0], "/")
	if f.root.members[name] != nil || !meta.IsName(name) {
		return nil
	}
	cache, err := f.load(ctx, name+"/")
	f.root.setMember(name, cache)
	return err
}

// graft builds the whole tree from consolidated metadata.
func (f *file) graft(all map[string]meta.Documents) {
	f.root.listed, f.fromIndex = true, true
	entries := map[string]*entry{"": f.root}
	parentsFirst := func(a, b string) int { return cmp.Compare(len(a), len(b)) }
	for _, at := range slices.SortedFunc(maps.Keys(all), parentsFirst) {
		prefix, name := path.Split(at)
		if group := entries[prefix]; group != nil && meta.IsName(name) && strings.Count(at, "/") <= maxDepth {
			e := &entry{docs: all[at], home: at + "/", hasHome: true, listed: true}
			entries[e.home] = e
			group.setMember(name, e)
		}
	}
}
