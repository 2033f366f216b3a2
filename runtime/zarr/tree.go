package zarr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// entry is a group or an array in the tree, which is read as far as it is used.
type entry struct {
	// parent is nil for the root, and for an entry that has been removed.
	parent *entry
	name   string
	// docs is as last read or flushed, and object is nil until it is needed.
	docs   meta.Documents
	object *meta.Object
	// home is the prefix of the entry's keys, which a move changes only at Flush.
	// A new entry has none until then, unless it is written in place.
	home    string
	hasHome bool
	// members has nil for a name that is known not to be in use.
	members map[string]*entry
	// listed says that members has them all.
	listed bool
	// edited says that object differs from docs.
	edited bool
	// lost says that docs is known only from the consolidated metadata.
	lost     bool
	contents *contents
}

// isNew reports whether the entry has never been flushed.
func (e *entry) isNew() bool { return e.docs.Main == nil }

// prefix returns the prefix that an entry's path gives it, if it is in the tree.
func (f *file) prefix(e *entry) (prefix string, inTree bool) {
	for ; e.parent != nil; e = e.parent {
		prefix = e.name + "/" + prefix
	}
	return prefix, e == f.root
}

var (
	errNotGroup   = errors.New("it is not a group")
	errNotDataset = errors.New("it is not a dataset")
	errIsLink     = errors.New("it is a link")
)

func (e *entry) memberNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.members)), func(name string) bool { return e.members[name] == nil })
}

func (e *entry) setMember(name string, member *entry) {
	if e.members == nil {
		e.members = map[string]*entry{}
	}
	e.members[name] = member
	if member != nil {
		member.parent, member.name = e, name
	}
}

// load reads the documents at a prefix. It returns nil if no object is there.
func (f *file) load(ctx context.Context, prefix string) (*entry, error) {
	keys := []string{meta.NodeKey}
	if f.origin.Format == 2 {
		keys = []string{meta.ArrayKey, meta.GroupKey}
	}
	for _, key := range keys {
		main, err := readDocument(ctx, f.store, prefix+key, -1)
		if err != nil {
			return nil, err
		} else if main == nil {
			continue
		}
		if key == meta.NodeKey && prefix == "" {
			if main, _, err = meta.SplitRoot(main); err != nil {
				return nil, keyError(key, err)
			}
		}
		e := &entry{home: prefix, hasHome: true, docs: meta.Documents{Key: key, Main: main}}
		if f.origin.Format == 2 {
			e.docs.Attrs, err = readDocument(ctx, f.store, prefix+meta.AttrsKey, -1)
		}
		return e, err
	}
	return nil, nil
}

// lostAt returns the object that the consolidated metadata lists for a folder
// without documents, if any. Passing over it would hide the damage.
func (f *file) lostAt(ctx context.Context, prefix string) *entry {
	if f.onWeb() {
		return nil
	}
	if f.consolidated == nil {
		// Metadata that cannot be read lists nothing.
		all, _ := f.readConsolidated(ctx)
		f.consolidated = cmp.Or(all, newIndex(nil))
		f.consolidated.partial = true
	}
	docs, listed := f.consolidated.docs[strings.TrimSuffix(prefix, "/")]
	if !listed {
		return nil
	}
	if keys, err := keysUnder(ctx, f.store, prefix); err != nil || len(keys) == 0 {
		return nil
	}
	return &entry{home: prefix, hasHome: true, docs: docs, lost: true}
}

func lostError(key string) error {
	return fmt.Errorf("key %q is missing, though the consolidated metadata lists it", key)
}

func (f *file) parse(e *entry) (err error) {
	if e.object == nil {
		if e.object, err = meta.Parse(f.origin, e.docs); err != nil {
			return fmt.Errorf("key %s%w", e.home, err)
		}
	}
	return nil
}

// list reads the documents of all of a group's members.
func (f *file) list(ctx context.Context, group *entry) error {
	if group.listed || group.object.Array != nil {
		return nil
	}
	if strings.Count(group.home, "/") > maxDepth {
		return errTooDeep
	}
	f.snapshot.willLoad()
	listing, err := f.store.List(ctx, group.home)
	if err != nil {
		return err
	}
	var names []string
	for _, e := range listing {
		name, isFolder := strings.CutSuffix(e.Name, "/")
		if _, known := group.members[name]; isFolder && !known && meta.IsName(name) {
			names = append(names, name)
		}
	}
	members := make([]*entry, len(names))
	err = chunk.Parallel(ctx, len(names), f.workers(), func(ctx context.Context, i int) (err error) {
		members[i], err = f.load(ctx, group.home+names[i]+"/")
		return err
	})
	if err != nil {
		return err
	}
	for i, name := range names {
		if members[i] == nil {
			members[i] = f.lostAt(ctx, group.home+name+"/")
		}
		group.setMember(name, members[i])
	}
	group.listed = true
	return nil
}

// placed is an entry with the prefix that its path gives it.
type placed struct {
	*entry
	prefix string
}

// subtree reads all that is below top, and returns it level by level.
func (f *file) subtree(ctx context.Context, top placed) ([]placed, error) {
	all := []placed{top}
	for i := 0; i < len(all); i++ {
		e := all[i]
		if err := f.parse(e.entry); err != nil {
			return nil, err
		}
		if err := f.list(ctx, e.entry); err != nil {
			return nil, err
		}
		for _, name := range e.memberNames() {
			all = append(all, placed{e.members[name], e.prefix + name + "/"})
		}
	}
	return all, nil
}

// place is a name in a group, and the object or link that has it.
type place struct {
	group *entry // nil for the root
	name  string
	entry *entry
	link  *driver.Node
}

// find looks up path. Where only its last element is missing, the error comes
// with the place that such an object would have.
func (f *file) find(ctx context.Context, path string) (place, error) {
	at := place{entry: f.root}
	if path == "/" {
		return at, nil
	}
	rest, absolute := strings.CutPrefix(path, "/")
	if !absolute {
		return place{}, fs.ErrNotExist
	}
	for name := range strings.SplitSeq(rest, "/") {
		group := at.entry
		if group == nil || group.object.Array != nil {
			return place{}, fs.ErrNotExist
		}
		member, known := group.members[name]
		at = place{group: group, name: name, entry: member, link: group.object.Link(name)}
		if !known && !group.listed && at.link == nil && meta.IsName(name) {
			var err error
			if at.entry, err = f.loadMember(ctx, group, name); err != nil {
				return place{}, err
			}
		}
		if at.link != nil {
			at.entry = nil // as in hdmf-zarr, a link hides an object of the same name
		} else if at.entry != nil {
			if at.entry.lost {
				return place{}, lostError(at.entry.home + at.entry.docs.Key)
			}
			if err := f.parse(at.entry); err != nil {
				return place{}, err
			}
		}
	}
	if at.entry == nil && at.link == nil {
		return at, fs.ErrNotExist
	}
	return at, nil
}

func (f *file) loadMember(ctx context.Context, group *entry, name string) (*entry, error) {
	f.snapshot.willLoad()
	home := group.home + name + "/"
	member, err := f.load(ctx, home)
	if err != nil {
		return nil, err
	}
	if member == nil && !f.onWeb() {
		if inside, _ := f.store.List(ctx, home); len(inside) > 0 {
			member = f.lostAt(ctx, home)
		}
	}
	group.setMember(name, member)
	return member, nil
}

// findObject is find for a path that must be a group or an array.
func (f *file) findObject(ctx context.Context, path string) (*entry, error) {
	at, err := f.find(ctx, path)
	if err == nil && at.entry == nil {
		err = errIsLink
	}
	return at.entry, err
}
