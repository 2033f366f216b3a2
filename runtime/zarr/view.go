package zarr

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// view is a Store as it will be once a journal has been carried out. Another
// process may be doing that meanwhile. Put and Delete go straight to the Store.
type view struct {
	Store
	overlay atomic.Pointer[overlay]
}

// overlay is a journal, arranged for looking up keys.
type overlay struct {
	id      string
	puts    map[string]put
	moves   map[string]move // by the prefix that they lead to
	removed nameSet
}

// show makes the view that of j, or with nil that of the Store as it is.
func (v *view) show(j *journal) {
	if j == nil {
		v.overlay.Store(nil)
		return
	}
	o := &overlay{id: j.ID, puts: map[string]put{}, moves: map[string]move{}, removed: setOf(slices.Concat(j.Removes, j.Deletes))}
	for _, p := range slices.Concat(j.Puts...) {
		o.puts[p.Key] = p
	}
	for _, m := range j.Moves {
		o.moves[m.To] = m
	}
	v.overlay.Store(o)
}

// holds reports whether o was still the store's journal after a look through it.
// If not, it brings the view up to date.
func (v *view) holds(ctx context.Context, o *overlay) (bool, error) {
	want := `{"ID":"` + o.id + `"`
	if o.id == "" {
		want = `{"Objects"`
	}
	start, err := readDocument(ctx, v.Store, journalKey, int64(len(want)))
	if err != nil || string(start) == want {
		return true, err
	}
	j, err := readJournal(ctx, v.Store)
	if err != nil {
		return false, err
	}
	if j != nil && o.id != "" && j.ID != o.id+"+" {
		j = nil // a later Flush, which this reader is not to see
	}
	v.show(j)
	return false, nil
}

// places returns where a key or a prefix may be now, in the order that its value travels.
func (o *overlay) places(name string) []string {
	if p, ok := o.puts[name]; ok {
		return []string{p.Staged, name}
	}
	for prefix := range prefixesOf(name) {
		m, ok := o.moves[prefix]
		if !ok {
			continue
		}
		rest := name[len(prefix):]
		switch {
		case o.removed[name] && rest != "":
			return nil
		case o.removed.covers(m.To):
			return []string{m.From + rest, m.Via + rest} // To still has what is to be removed
		}
		return []string{m.From + rest, m.Via + rest, name}
	}
	if o.removed.covers(name) {
		return nil
	}
	return []string{name}
}

func (v *view) Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	o := v.overlay.Load()
	if o == nil || strings.HasPrefix(key, workPrefix) {
		return v.Store.Get(ctx, key, offset, length)
	}
	if value := o.puts[key].value; value != nil {
		offset, length = clampRange(offset, length, int64(len(value)))
		return io.NopCloser(bytes.NewReader(value[offset : offset+length])), nil
	}
	var r io.ReadCloser
	err := fs.ErrNotExist
	for _, place := range o.places(key) {
		if r, err = v.Store.Get(ctx, place, offset, length); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	holds, checkErr := v.holds(ctx, o)
	if holds && checkErr == nil {
		return r, err
	}
	if err == nil {
		_ = r.Close()
	}
	if checkErr != nil {
		return nil, checkErr
	}
	return v.Get(ctx, key, offset, length)
}

func (v *view) List(ctx context.Context, prefix string) ([]Entry, error) {
	o := v.overlay.Load()
	if o == nil {
		return v.Store.List(ctx, prefix)
	}
	found := map[string]Entry{}
	for _, place := range o.places(prefix) {
		entries, err := v.Store.List(ctx, place)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if len(o.places(prefix+e.Name)) > 0 {
				found[e.Name] = e
			}
		}
	}
	for key := range o.puts {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			name := strings.SplitAfterN(rest, "/", 2)[0]
			found[name] = Entry{Name: name, Size: found[name].Size}
		}
	}
	if holds, err := v.holds(ctx, o); err != nil {
		return nil, err
	} else if !holds {
		return v.List(ctx, prefix)
	}
	return slices.Collect(maps.Values(found)), nil
}
