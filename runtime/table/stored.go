package table

import (
	"context"

	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// storedNames returns each name that the file has in the group of t, with the
// reason why it leads to no object, or nil if it leads to one.
func storedNames(ctx context.Context, t *graph.State) (map[string]error, error) {
	group := t.Origin().Entry
	if group == nil {
		return nil, nil
	}
	names, err := group.Names(ctx)
	stored := make(map[string]error, len(names))
	for _, name := range names {
		entry, err := group.Child(ctx, name)
		if entry != nil {
			_, err = entry.Target(ctx)
		}
		stored[name] = err
	}
	return stored, err
}
