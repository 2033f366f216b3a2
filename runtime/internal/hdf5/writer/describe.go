package writer

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
)

// Node implements driver.Reader.
func (f *File) Node(ctx context.Context, path string) (described *driver.Node, err error) {
	err = f.call(ctx, "describe", path, func() error {
		n, l, err := f.lookUp(ctx, path)
		if errors.Is(err, errIsLink) {
			described, err = reader.LinkNode(path, l)
		} else if err == nil {
			described, err = f.describe(ctx, n, path)
		}
		return err
	})
	return described, err
}

func (f *File) describe(ctx context.Context, n *node, path string) (*driver.Node, error) {
	out := &driver.Node{Kind: n.kind}
	// A header may count too few links, and a walk that relied on it could go round for ever.
	if n.links > 1 || n.kind == driver.Group && n.path() != path && contract.Within(path, n.path()) {
		out.ID = strconv.FormatUint(uint64(n.addr), 10)
	}
	switch n.kind {
	case driver.Dataset:
		d, err := f.datasetOf(ctx, n)
		if err != nil {
			return nil, err
		}
		out.Type, out.Shape, out.Null, out.Storage = d.Type, slices.Clip(d.Shape), d.Null, d.storage(ctx)
	case driver.NamedType:
		e, err := f.stored.Element(ctx, find(n.messages, message.TypeDatatype))
		if err != nil {
			return nil, err
		}
		out.Type = e.Type
	}
	a, err := f.attributesOf(ctx, n)
	if err != nil || len(a.list) == 0 {
		return out, err
	}
	decoder, err := f.decoder(ctx, n)
	if err == nil {
		out.Attrs, err = f.stored.Attrs(ctx, a.messages(), decoder)
	}
	return out, err
}

func (d *dataset) storage(ctx context.Context) driver.Storage {
	// A fill value that leads to the heap was read when d was opened, so no reload is due.
	return d.Storage(ctx, func() element.Decoder { return d.file.stored.Decoder(d.node.addr, nil) })
}

// decoder returns one for the elements that n holds.
func (f *File) decoder(ctx context.Context, n *node) (element.Decoder, error) {
	err := f.reload(ctx)
	return f.stored.Decoder(n.addr, referrer{f, n}), err
}

// List implements driver.Reader.
func (f *File) List(ctx context.Context, path string) (names []string, err error) {
	err = f.call(ctx, "list", path, func() error {
		n, _, err := f.lookUp(ctx, path)
		if errors.Is(err, errIsLink) {
			return contract.ErrNotGroup
		} else if err != nil {
			return err
		}
		links, err := f.linksOf(ctx, n)
		names = make([]string, len(links))
		for i := range links {
			names[i] = links[i].Name
		}
		return err
	})
	return names, err
}
