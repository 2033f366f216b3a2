package zarr

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// journalKey exists while a Flush is changing the store key by key. It holds all
// that the Flush has yet to do, and writing it is what makes the Flush count: a
// reader that finds it sees the store as it is going to be, and a writer first
// finishes the work.
const journalKey = meta.OwnPrefix + "journal"

type journal struct {
	// Objects are the new and changed ones, each group before its members.
	Objects []journalObject
	Doomed  []string
}

type journalObject struct {
	Prefix      string
	Key         string
	Main, Attrs string
	Fresh       bool
	// The chunks are at Home or, if nothing is there any more, at Next.
	Home, Next string
}

// writeJournal records the state of the tree. next has the places that arrays
// are about to move to.
func (f *file) writeJournal(ctx context.Context, all []placed, next map[*entry]string) error {
	if f.unflushed = nil; f.draft != nil {
		return nil
	}
	j := journal{Doomed: slices.Collect(maps.Keys(f.doomed))}
	for _, e := range all {
		if e.dirty {
			j.Objects = append(j.Objects, journalObject{
				e.prefix, e.docs.Key, string(e.docs.Main), string(e.docs.Attrs), e.fresh, e.home, next[e.entry],
			})
		}
	}
	text, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return f.put(ctx, journalKey, text)
}

// resume takes up a Flush that another process began.
func (f *file) resume(ctx context.Context) error {
	text, err := readDocument(ctx, f.store, journalKey, -1)
	if errors.Is(err, fs.ErrPermission) && !f.local && !f.writable {
		return nil // how some servers say that a key is absent
	} else if text == nil {
		return err
	}
	var j journal
	if err = json.Unmarshal(text, &j); err == nil {
		err = f.restore(ctx, j)
	}
	if err != nil || !f.writable {
		return keyError(journalKey, err)
	}
	return f.flushTree(ctx)
}

var errBadJournal = errors.New("it names a place that cannot be in the store")

func (f *file) restore(ctx context.Context, j journal) error {
	for _, prefix := range j.Doomed {
		if prefix == "" || !isPrefix(prefix) {
			return errBadJournal
		}
		f.doomed[prefix] = true
	}
	restored := map[string]bool{}
	for _, o := range j.Objects {
		e, err := f.restoreEntry(ctx, o)
		if err != nil {
			return err
		}
		if restored[o.Prefix] = true; o.Prefix == "" {
			f.root = e
		} else if err := f.replace(ctx, o.Prefix, e); err != nil {
			return err
		}
	}
	for _, prefix := range j.Doomed {
		if !restored[prefix] && !isScratch(prefix) {
			if err := f.replace(ctx, prefix, nil); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

func (f *file) restoreEntry(ctx context.Context, o journalObject) (*entry, error) {
	if !isPrefix(o.Prefix) || isScratch(o.Prefix) || !isPrefix(o.Home) || !isPrefix(o.Next) || !meta.IsDocument(o.Key) {
		return nil, errBadJournal
	}
	e := &entry{docs: meta.Documents{Key: o.Key, Main: []byte(o.Main)}, home: o.Home, fresh: o.Fresh, listed: o.Fresh, dirty: true}
	if o.Attrs != "" {
		e.docs.Attrs = []byte(o.Attrs)
	}
	if o.Next != "" {
		if left, err := f.store.List(ctx, o.Home); err != nil {
			return nil, err
		} else if len(left) == 0 {
			e.home = o.Next
		}
	}
	return e, f.parse(e)
}

// replace puts e, which may be nil, at the place that has the given prefix.
func (f *file) replace(ctx context.Context, prefix string, e *entry) error {
	at := path.Clean("/" + prefix)
	group, err := f.find(ctx, path.Dir(at))
	if err == nil && group.entry != nil {
		group.entry.setMember(path.Base(at), e)
	}
	return err
}

// isPrefix reports whether prefix is that of an object or of a scratch place.
func isPrefix(prefix string) bool {
	names := strings.Split(strings.TrimPrefix(prefix, meta.OwnPrefix), "/")
	last := len(names) - 1
	return names[last] == "" && !slices.ContainsFunc(names[:last], func(name string) bool { return !meta.IsName(name) })
}
