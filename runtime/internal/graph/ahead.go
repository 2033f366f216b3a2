package graph

import (
	"context"
	"sync"
	"sync/atomic"
)

// fetchMembers asks the driver for e's own members before File.loading is taken,
// so that goroutines do not wait for each other's disk or network. The loader
// meets any error again.
func (e *Entry) fetchMembers(ctx context.Context) {
	if e.fetched.Swap(true) {
		return
	}
	t, _ := e.Type(ctx)
	if t == nil {
		return
	}
	if b := BindingOf(t); b.Err == nil && e.listFor(ctx, b.Root) == nil {
		for _, c := range b.Root.Children {
			_, _ = e.child(ctx, c.Name, true)
		}
	}
}

// fewMembers is the most for which a second goroutine is not worth starting.
const fewMembers = 64

// NamesToRead is Names for a caller that will get every object. Listing a set means
// reading each member's type, and meanwhile another goroutine fetches what is in them.
func (s *Set) NamesToRead(ctx context.Context) ([]string, error) {
	home, _ := s.Snapshot()
	if home.Group == nil {
		return s.Names(ctx)
	}
	if stored, _ := home.Group.Names(ctx); len(stored) > fewMembers {
		var listed atomic.Bool
		var fetching sync.WaitGroup
		defer fetching.Wait()
		defer listed.Store(true)
		fetching.Go(func() {
			for i := 0; i < len(stored) && !listed.Load(); i++ {
				if e, _ := home.Group.child(ctx, stored[i], true); e != nil && !e.IsLink() {
					e.fetchMembers(ctx)
				}
			}
		})
	}
	return s.Names(ctx)
}
