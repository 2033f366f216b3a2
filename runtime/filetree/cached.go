package filetree

import (
	"context"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// Cached returns a Reader that asks r for each Node and List only once, so r
// must not change while it is in use. Errors are not remembered, and callers
// share the slices that List returns.
func Cached(r driver.Reader) driver.Reader {
	if c, ok := r.(*cached); ok {
		return c
	}
	return &cached{Reader: r}
}

type cached struct {
	driver.Reader
	nodes memo[*driver.Node]
	lists memo[[]string]
}

func (c *cached) Node(ctx context.Context, path string) (*driver.Node, error) {
	return c.nodes.get(ctx, path, c.Reader.Node)
}

func (c *cached) List(ctx context.Context, path string) ([]string, error) {
	return c.lists.get(ctx, path, c.Reader.List)
}

type memo[V any] struct {
	mu     sync.RWMutex
	byPath map[string]V
}

func (m *memo[V]) get(ctx context.Context, path string, load func(context.Context, string) (V, error)) (V, error) {
	m.mu.RLock()
	v, ok := m.byPath[path]
	m.mu.RUnlock()
	if ok {
		return v, ctx.Err()
	}
	v, err := load(ctx, path)
	if err != nil {
		return v, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byPath == nil {
		m.byPath = map[string]V{}
	}
	m.byPath[path] = v
	return v, nil
}
