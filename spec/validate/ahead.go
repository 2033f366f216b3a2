package validate

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// ahead is a Reader whose objects another goroutine reads before they are asked for,
// while the schema loads and the check runs.
type ahead struct {
	driver.Reader
	nodes answers[*driver.Node]
	lists answers[[]string]

	stopped atomic.Bool
	walking sync.WaitGroup
}

func readAhead(ctx context.Context, r driver.Reader) *ahead {
	a := &ahead{Reader: r}
	a.walking.Go(func() { a.walk(ctx) })
	return a
}

func (a *ahead) stop() {
	a.stopped.Store(true)
	a.walking.Wait()
}

// walk goes in the order of the check, and leaves errors for that to report.
func (a *ahead) walk(ctx context.Context) {
	for stack := []string{"/"}; len(stack) > 0 && !a.stopped.Load(); {
		path := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		n, err := a.Node(ctx, path)
		if err != nil || n.Kind != driver.Group || n.ID != "" && path != "/" { // hard links can form a cycle
			continue
		}
		names, _ := a.List(ctx, path)
		for _, name := range slices.Backward(names) {
			stack = append(stack, filetree.Join(path, name))
		}
	}
}

func (a *ahead) Node(ctx context.Context, path string) (*driver.Node, error) {
	return a.nodes.share(ctx, path, a.Reader.Node)
}

func (a *ahead) List(ctx context.Context, path string) ([]string, error) {
	return a.lists.share(ctx, path, a.Reader.List)
}

// answers keeps what the first of the two goroutines has read until the second comes for it.
// Unlike filetree.Cached it has the second wait for a read that is under way, and then forgets it.
type answers[T any] struct {
	mu     sync.Mutex
	byPath map[string]*answer[T]
}

type answer[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (s *answers[T]) share(ctx context.Context, path string, read func(context.Context, string) (T, error)) (T, error) {
	a := s.meet(path)
	a.once.Do(func() { a.value, a.err = read(ctx, path) })
	return a.value, a.err
}

func (s *answers[T]) meet(path string) *answer[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.byPath[path]; a != nil {
		delete(s.byPath, path)
		return a
	} else if s.byPath == nil {
		s.byPath = map[string]*answer[T]{}
	}
	s.byPath[path] = new(answer[T])
	return s.byPath[path]
}
