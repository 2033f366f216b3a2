package zarr

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// index is consolidated metadata: the documents of every object. A writer keeps
// it from one Flush to the next, so that it reads and encodes only what changed.
type index struct {
	// docs is by path, without a slash at either end.
	docs map[string]meta.Documents
	// members is docs in the order in which it is stored, or nil.
	members []meta.Member
	// text is the last result of consolidate, whose room the next one uses.
	text []byte
	// partial says that it came from the store, where it may have been stale.
	partial bool
	// nextReport and file tell whether someone else has flushed since it was stored.
	nextReport int
	file       fs.FileInfo
}

func newIndex(docs map[string]meta.Documents) *index {
	if docs == nil {
		docs = map[string]meta.Documents{}
	}
	return &index{docs: docs}
}

func consolidatedKey(format int) string {
	if format == 2 {
		return meta.ConsolidatedKey
	}
	return meta.NodeKey
}

func formatOf(consolidatedKey string) int {
	if consolidatedKey == meta.ConsolidatedKey {
		return 2
	}
	return 3
}

// parseIndex returns nil if the document holds no consolidated metadata.
func parseIndex(format int, text []byte) (_ *index, err error) {
	var root []byte
	if format == 3 {
		if root, text, err = meta.SplitRoot(text); text == nil || err != nil {
			return nil, err
		}
	}
	all, err := meta.ParseConsolidated(format, text)
	if err != nil {
		return nil, err
	}
	if format == 3 {
		all[""] = meta.Documents{Key: meta.NodeKey, Main: root}
	} else if all[""].Main == nil {
		return nil, nil
	}
	return &index{docs: all, partial: true}, nil
}

// readConsolidated returns nil if the store has none.
func (f *file) readConsolidated(ctx context.Context) (*index, error) {
	key := consolidatedKey(f.origin.Format)
	text, err := readDocument(ctx, f.store, key, -1)
	if text == nil {
		return nil, err
	}
	all, err := parseIndex(f.origin.Format, text)
	return all, keyError(key, err)
}

// scan reads every object's own documents, as they are in the store now.
func (f *file) scan(ctx context.Context) (*index, error) {
	fresh := &file{origin: f.origin, store: f.store, dir: f.dir}
	root, err := fresh.load(ctx, "")
	if root == nil || err != nil {
		return nil, cmp.Or(err, errVanished)
	}
	entries, err := fresh.subtree(ctx, placed{root, ""})
	all := newIndex(nil)
	for _, e := range entries {
		all.set(e.prefix, e.docs)
	}
	return all, err
}

// storedIndex returns the index of the store as it is. The caller has the turn.
func (f *file) storedIndex(ctx context.Context) (*index, error) {
	if f.creation != nil {
		return newIndex(nil), nil
	}
	all, w := f.consolidated, f.writer
	f.consolidated = nil // until the Flush counts
	key := consolidatedKey(f.origin.Format)
	if all != nil && !all.partial && all.nextReport == w.nextReport && (f.dir == nil || sameFile(all.file, f.dir.stat(key))) {
		return all, nil
	}
	// A writer of chunks need not mend what other tools have let go stale.
	if !w.owner {
		if all, err := f.readConsolidated(ctx); all != nil && err == nil {
			return all, nil
		}
	}
	return f.scan(ctx)
}

// storedOrder has each level in turn, with the members of one group side by side.
func storedOrder(m meta.Member, path string) int {
	return cmp.Or(cmp.Compare(strings.Count(m.Path, "/"), strings.Count(path, "/")), strings.Compare(m.Path, path))
}

func (x *index) set(prefix string, docs meta.Documents) {
	path := strings.TrimSuffix(prefix, "/")
	x.docs[path] = docs
	if x.members == nil {
		return
	}
	if at, found := slices.BinarySearchFunc(x.members, path, storedOrder); found {
		x.members[at] = meta.Member{Path: path, Documents: docs}
	} else {
		x.members = slices.Insert(x.members, at, meta.Member{Path: path, Documents: docs})
	}
}

func (x *index) remove(prefixes nameSet) {
	if len(prefixes) > 0 {
		maps.DeleteFunc(x.docs, func(path string, _ meta.Documents) bool { return prefixes.covers(path + "/") })
		x.members = slices.DeleteFunc(x.members, func(m meta.Member) bool { return prefixes.covers(m.Path + "/") })
	}
}

// consolidate returns the key and the text of the consolidated metadata.
func (x *index) consolidate(format int) (key string, text []byte) {
	if x.members == nil {
		for path, docs := range x.docs {
			x.members = append(x.members, meta.Member{Path: path, Documents: docs})
		}
		slices.SortFunc(x.members, func(a, b meta.Member) int { return storedOrder(a, b.Path) })
	}
	key, x.text = meta.Consolidate(x.text, format, x.members)
	return key, x.text
}
