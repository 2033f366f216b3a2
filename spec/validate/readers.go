package validate

import (
	"context"
	"errors"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// ahead is a Reader that already has some answers. Nothing adds to them later.
type ahead struct {
	driver.Reader
	nodes map[string]*driver.Node
	lists map[string][]string
}

// readAhead runs work, and meanwhile reads as many objects as there is time for.
func readAhead(ctx context.Context, r driver.Reader, work func()) driver.Reader {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	a := &ahead{Reader: r, nodes: map[string]*driver.Node{}, lists: map[string][]string{}}
	for stack := []string{"/"}; len(stack) > 0; {
		select {
		case <-done:
			return a
		default:
		}
		path := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		// The check will meet any error again, and report it.
		n, err := r.Node(ctx, path)
		if err != nil {
			continue
		}
		a.nodes[path] = n
		if n.Kind != driver.Group || n.ID != "" && path != "/" {
			continue // hard links can form a cycle
		}
		if names, err := r.List(ctx, path); err == nil {
			a.lists[path] = names
			for _, name := range slices.Backward(names) {
				stack = append(stack, filetree.Join(path, name))
			}
		}
	}
	<-done
	return a
}

func (a *ahead) Node(ctx context.Context, path string) (*driver.Node, error) {
	if n, ok := a.nodes[path]; ok {
		return n, nil
	}
	return a.Reader.Node(ctx, path)
}

func (a *ahead) List(ctx context.Context, path string) ([]string, error) {
	if names, ok := a.lists[path]; ok {
		return names, nil
	}
	return a.Reader.List(ctx, path)
}

// externalFiles follows external links. It keeps only the latest file open,
// since there may be thousands.
type externalFiles struct {
	locate func(file string) driver.Location
	name   string
	file   driver.File
}

func (e *externalFiles) follow(ctx context.Context, name, path string) (*driver.Node, error) {
	if e.locate == nil {
		return nil, nil
	}
	if e.file == nil || e.name != name {
		e.close()
		at := e.locate(name)
		if at == nil {
			return nil, nil
		}
		file, err := at.Open(ctx)
		if err != nil {
			return nil, err
		}
		e.name, e.file = name, file
	}
	_, n, err := filetree.Resolve(ctx, e.file, path)
	if _, further := errors.AsType[*filetree.ExternalError](err); further {
		return nil, nil
	}
	return n, err
}

func (e *externalFiles) close() {
	if e.file != nil {
		_ = e.file.Close() // it was only read
		e.file = nil
	}
}
