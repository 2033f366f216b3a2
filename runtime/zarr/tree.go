package zarr

import (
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
	// docs is as last read or flushed, and object is nil until it is needed.
	docs   meta.Documents
	object *meta.Object
	// home is the prefix of the entry's keys. For an array that was moved, or
	// made where another still lies, it differs from the path until Flush.
	home string
	// members has nil for a name that is known not to be in use.
	members map[string]*entry
	// listed says that members has them all.
	listed bool
	// fresh marks an entry whose documents are not yet at its path at all.
	fresh, dirty bool
	contents     *contents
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
		e := &entry{home: prefix, docs: meta.Documents{Key: key, Main: main}}
		if f.origin.Format == 2 {
			e.docs.Attrs, err = readDocument(ctx, f.store, prefix+meta.AttrsKey, -1)
		}
		return e, err
	}
	return nil, nil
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

// prefixOf returns the prefix of the keys of the object at path.
func prefixOf(path string) string {
	if path == "/" {
		return ""
	}
	return path[1:] + "/"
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
			if at.entry, err = f.load(ctx, group.home+name+"/"); err != nil {
				return place{}, err
			}
			group.setMember(name, at.entry)
		}
		if at.link != nil {
			at.entry = nil // as in hdmf-zarr, a link hides an object of the same name
		} else if at.entry != nil {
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

// findObject is find for a path that must be a group or an array.
func (f *file) findObject(ctx context.Context, path string) (*entry, error) {
	at, err := f.find(ctx, path)
	if err == nil && at.entry == nil {
		err = errIsLink
	}
	return at.entry, err
}
