package memory

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

type file struct {
	mu   sync.RWMutex
	root *object // nil once closed
	home *place  // nil if read-only
	// keepExisting is set until the first flush of a file that may replace none.
	keepExisting bool
}

func (f *file) find(path string) (*object, error) {
	o := f.root
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		if o = o.members[name]; o == nil {
			return nil, fs.ErrNotExist
		}
	}
	return o, nil
}

// visit calls do with the object at path. The caller holds the lock.
func (f *file) visit(ctx context.Context, path string, do func(*object) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if f.root == nil {
		return fs.ErrClosed
	}
	o, err := f.find(path)
	if err != nil {
		return err
	}
	return do(o)
}

func (f *file) view(ctx context.Context, op, path string, do func(*object) error) error {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return contract.PathError(op, path, f.visit(ctx, path, do))
}

func (f *file) change(ctx context.Context, op, path string, do func(*object) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.root != nil && f.home == nil {
		return contract.PathError(op, path, fs.ErrPermission)
	}
	return contract.PathError(op, path, f.visit(ctx, path, do))
}

func (f *file) Node(ctx context.Context, path string) (n *driver.Node, err error) {
	err = f.view(ctx, "describe", path, func(o *object) error {
		n = o.describe()
		return nil
	})
	return n, err
}

func (f *file) List(ctx context.Context, path string) (names []string, err error) {
	err = f.view(ctx, "list", path, func(o *object) error {
		if o.members == nil {
			return contract.ErrNotGroup
		}
		names = slices.Sorted(maps.Keys(o.members))
		return nil
	})
	return names, err
}

// transfer checks a read or write of box, and makes it unless it is empty.
func transfer(box driver.Box, data driver.Data, do func(*object, driver.Box, driver.Data)) func(*object) error {
	return func(o *object) error {
		if o.node.Kind != driver.Dataset {
			return contract.ErrNotDataset
		}
		if o.node.Null {
			return contract.Data(o.node.Type, []int{0}, data)
		}
		err := contract.Box(o.node.Type, o.node.Shape, box, data)
		if err == nil && box.Len() > 0 {
			do(o, box, data)
		}
		return err
	}
}

func (f *file) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	return f.view(ctx, "read", path, transfer(box, dst, (*object).read))
}

func (f *file) Write(ctx context.Context, path string, box driver.Box, src driver.Data) error {
	return f.change(ctx, "write", path, transfer(box, src, (*object).write))
}

// vacancy returns the members of the group that is to hold path, and the name.
func (f *file) vacancy(path string) (map[string]*object, string, error) {
	dir, name := filetree.Split(path)
	parent, err := f.find(dir)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("%s: %w", dir, err)
	case parent.members == nil:
		return nil, "", fmt.Errorf("%s: %w", dir, contract.ErrNotGroup)
	case name == "" || parent.members[name] != nil:
		return nil, "", fs.ErrExist
	}
	return parent.members, name, nil
}

func (f *file) Make(ctx context.Context, path string, n *driver.Node) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return contract.PathError("make", path, f.visit(ctx, "/", func(*object) error {
		if f.home == nil {
			return fs.ErrPermission
		}
		members, name, err := f.vacancy(path)
		if err != nil {
			return err
		}
		o, err := f.build(n)
		if err == nil {
			members[name] = o
		}
		return err
	}))
}

func (f *file) build(n *driver.Node) (*object, error) {
	switch n.Kind {
	case driver.HardLink:
		o, err := f.find(n.Target)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", n.Target, err)
		}
		o.names++
		return o, nil
	case driver.Dataset:
		if err := contract.Dataset(n); err != nil {
			return nil, err
		}
	case driver.Group, driver.SoftLink, driver.ExternalLink, driver.NamedType:
	default:
		return nil, fmt.Errorf("there is no kind of object %d", n.Kind)
	}
	if err := checkAttrs(n.Kind, n.Attrs); err != nil {
		return nil, err
	}
	return newObject(n), nil
}

func checkAttrs(kind driver.Kind, attrs []driver.Attr) error {
	if len(attrs) > 0 && (kind == driver.SoftLink || kind == driver.ExternalLink) {
		return contract.ErrLink
	}
	for i := range attrs {
		if err := contract.Attr(&attrs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) SetAttrs(ctx context.Context, path string, attrs []driver.Attr) error {
	return f.change(ctx, "set attributes of", path, func(o *object) error {
		err := checkAttrs(o.node.Kind, attrs)
		if err == nil {
			o.node.Attrs = withAttrs(o.node.Attrs, attrs)
		}
		return err
	})
}

func (f *file) RemoveAttr(ctx context.Context, path, name string) error {
	return f.change(ctx, "remove attribute of", path, func(o *object) error {
		if o.node.Attr(name) == nil {
			return fmt.Errorf("attribute %q: %w", name, fs.ErrNotExist)
		}
		o.node.Attrs = slices.DeleteFunc(slices.Clone(o.node.Attrs), func(a driver.Attr) bool { return a.Name == name })
		return nil
	})
}

func (f *file) Resize(ctx context.Context, path string, shape []int) error {
	return f.change(ctx, "resize", path, func(o *object) error {
		if o.node.Kind != driver.Dataset {
			return contract.ErrNotDataset
		}
		err := contract.Resize(&o.node, shape)
		if err == nil {
			o.resize(shape)
		}
		return err
	})
}

// detach takes the name path, which exists, out of its group.
func (f *file) detach(path string) {
	dir, name := filetree.Split(path)
	if parent, err := f.find(dir); err == nil {
		delete(parent.members, name)
	}
}

func (f *file) Move(ctx context.Context, from, to string) error {
	return f.change(ctx, "move", from, func(o *object) error {
		if err := contract.Move(from, to); err != nil {
			return err
		}
		members, name, err := f.vacancy(to)
		if err != nil {
			return fmt.Errorf("to %s: %w", to, err)
		}
		f.detach(from)
		members[name] = o
		return nil
	})
}

func (f *file) Remove(ctx context.Context, path string) error {
	return f.change(ctx, "remove", path, func(o *object) error {
		if path == "/" {
			return contract.ErrRoot
		}
		f.detach(path)
		o.unlink()
		return nil
	})
}

func (f *file) Flush(ctx context.Context) error {
	return f.change(ctx, "flush", "/", func(root *object) error {
		f.home.mu.Lock()
		defer f.home.mu.Unlock()
		if f.keepExisting && f.home.root != nil {
			return fs.ErrExist
		}
		f.home.root, f.keepExisting = root.fork(map[*object]*object{}), false
		return nil
	})
}

func (f *file) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.root = nil
	return nil
}
