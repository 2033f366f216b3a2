package reader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Node implements driver.Reader.
func (f *File) Node(ctx context.Context, path string) (n *driver.Node, err error) {
	e, err := f.find(ctx, path)
	if err == nil && e.Kind == message.Hard {
		n, err = f.describe(ctx, e)
	} else if err == nil {
		n, err = LinkNode(path, e.Link)
	}
	if err != nil {
		return nil, contract.PathError("describe", path, err)
	}
	return n, nil
}

func (f *File) describe(ctx context.Context, e *entry) (*driver.Node, error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	kind, err := f.readHeader(ctx, e, &s.header)
	if err != nil {
		return nil, err
	}
	n := &driver.Node{Kind: kind}
	if s.header.Links > 1 || kind == driver.Group && !f.firstLinks.claim(e) {
		n.ID = strconv.FormatUint(uint64(e.Addr), 10)
	}
	switch kind {
	case driver.Dataset:
		// Most datasets are never read, so their descriptions are not kept.
		var d Description
		if err := f.describeDataset(ctx, &s.header, &d); err != nil {
			return nil, err
		}
		// Sources may decide the shape, or a writer change it, and Read must agree.
		if d.Layout.Class == message.Virtual || f.stored.IsFollowed() {
			opened, err := f.datasetOf(ctx, e)
			if err != nil {
				return nil, err
			}
			d = opened.Description
		}
		n.Type, n.Shape, n.Null, n.Storage = d.Type, d.Shape, d.Null, d.Storage(ctx, func() element.Decoder { return f.decoder(e) })
	case driver.NamedType:
		t, err := f.elementOf(ctx, s.header.Find(message.TypeDatatype))
		if err != nil {
			return nil, err
		}
		n.Type = t.Type
	}
	n.Attrs, err = f.attrs(ctx, e, kind, s)
	return n, err
}

// firstLinks holds the link by which each group was first described. A header
// may count too few links, and a walk that relied on it could go round for ever.
type firstLinks struct {
	mu     sync.Mutex
	byAddr map[wire.Addr]*entry
}

// claim reports whether e is the first link to its group, by whatever path.
func (l *firstLinks) claim(e *entry) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if first := l.byAddr[e.Addr]; first != nil {
		return first == e || first.Name == e.Name && first.parent.Addr == e.parent.Addr && !e.repeats()
	} else if l.byAddr == nil {
		l.byAddr = map[wire.Addr]*entry{}
	}
	l.byAddr[e.Addr] = e
	return true
}

// repeats reports whether the path of e has already passed through its group.
func (e *entry) repeats() bool {
	for above := e.parent; above != nil; above = above.parent {
		if above.Addr == e.Addr {
			return true
		}
	}
	return false
}

// LinkNode describes a link at path that is not a hard one.
func LinkNode(path string, l message.Link) (*driver.Node, error) {
	switch l.Kind {
	case message.Soft:
		if !strings.HasPrefix(l.Target, "/") {
			group, _ := filetree.Split(path)
			l.Target = group + "/" + l.Target
		}
		return &driver.Node{Kind: driver.SoftLink, Target: tidy(l.Target)}, nil
	case message.External:
		return &driver.Node{Kind: driver.ExternalLink, TargetFile: l.File, Target: tidy(l.Target)}, nil
	}
	return nil, fmt.Errorf("%w: a user-defined link of class %d", errors.ErrUnsupported, l.Kind)
}

// tidy returns the clean absolute form of a path in HDF5, where ".." is a name
// like any other.
func tidy(path string) string {
	names := slices.DeleteFunc(strings.Split(path, "/"), func(name string) bool { return name == "" || name == "." })
	return "/" + strings.Join(names, "/")
}

// LinkText returns the target of the soft link at path as it is stored.
func (f *File) LinkText(ctx context.Context, path string) (string, error) {
	e, err := f.find(ctx, path)
	if err == nil && e.Kind != message.Soft {
		err = errors.New("it is no soft link")
	}
	if err != nil {
		return "", contract.PathError("describe", path, err)
	}
	return e.Target, nil
}
