package zarr

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// rootStart is how much of the root's zarr.json is read at first, when the
// consolidated metadata that makes up the rest is not wanted.
const rootStart = 64 << 10

// loadRoot detects the format and reads the root.
func (f *file) loadRoot(ctx context.Context) error {
	f.origin.Format = 3
	err := f.loadRootV3(ctx)
	// An object store may answer "forbidden" for a key that it does not have.
	if f.root == nil && (err == nil || errors.Is(err, fs.ErrPermission)) {
		f.origin.Format = 2
		if errV2 := f.loadRootV2(ctx); f.root != nil || err == nil {
			err = errV2
		}
	}
	if err == nil && f.root == nil {
		err = fmt.Errorf("no Zarr store is there, as it has neither %s nor %s: %w", meta.NodeKey, meta.GroupKey, fs.ErrNotExist)
	}
	if err != nil {
		return err
	}
	if err := f.parse(f.root); err != nil || f.root.listed {
		return err // consolidated metadata is never that of half a Flush
	}
	return f.resume(ctx)
}

// trustsConsolidated reports whether to rely on the consolidated metadata. It
// saves requests but can be stale, so it serves only readers that are far away.
func (f *file) trustsConsolidated() bool { return !f.local && !f.writable }

func (f *file) loadRootV3(ctx context.Context) error {
	length := int64(-1)
	if f.local && !f.writable {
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
		f.root = &entry{docs: meta.Documents{Key: meta.NodeKey, Main: own}}
		if consolidated == nil || !f.trustsConsolidated() {
			return nil
		}
		all, err := meta.ParseConsolidated(3, consolidated)
		f.graft(all)
		return keyError(meta.NodeKey, err)
	}
}

func (f *file) loadRootV2(ctx context.Context) error {
	var text []byte
	var err error
	if f.trustsConsolidated() {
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
		if root, ok := all[""]; ok && !f.outdated(ctx, root) {
			f.root = &entry{docs: root}
			f.graft(all)
			return nil
		}
	}
	f.root, err = f.load(ctx, "")
	return err
}

// outdated reports whether the root has changed since it was consolidated, and
// the store can be read without. hdmf-zarr used to consolidate before it added
// the cached schema.
func (f *file) outdated(ctx context.Context, root meta.Documents) bool {
	attrs, err := readDocument(ctx, f.store, meta.AttrsKey, -1)
	if err != nil || attrs == nil || bytes.Equal(canonical(attrs), canonical(root.Attrs)) {
		return false
	}
	top, err := f.store.List(ctx, "")
	return err == nil && len(top) > 0
}

func canonical(document []byte) []byte {
	v, _ := pyjson.Parse(document)
	return pyjson.Append(nil, v)
}

// graft builds the whole tree from consolidated metadata.
func (f *file) graft(all map[string]meta.Documents) {
	f.root.listed = true
	entries := map[string]*entry{"": f.root}
	parentsFirst := func(a, b string) int { return cmp.Compare(len(a), len(b)) }
	for _, at := range slices.SortedFunc(maps.Keys(all), parentsFirst) {
		prefix, name := path.Split(at)
		if group := entries[prefix]; group != nil && meta.IsName(name) && strings.Count(at, "/") <= maxDepth {
			e := &entry{docs: all[at], home: at + "/", listed: true}
			entries[e.home] = e
			group.setMember(name, e)
		}
	}
}
