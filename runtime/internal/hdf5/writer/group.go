package writer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/cowtree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// group is the links of a group. They are a symbol table wherever they can be,
// since a Save then writes only those near a change. That has no room for external
// links, so a group with one lists all its links in its header.
type group struct {
	// One of these is set. Another writer's newer group is listed until it changes.
	symbols *cowtree.Symbols
	listed  map[string]message.Link
	changed bool
	// cached says that a link to the group may repeat the addresses in its header.
	cached bool
}

var groupMessages = []message.Type{message.TypeSymbolTable, message.TypeLinkInfo, message.TypeGroupInfo, message.TypeLink}

func (f *File) newGroup() *group {
	return &group{symbols: cowtree.NewSymbols(f.store, f.bytes), changed: true}
}

func (f *File) groupOf(ctx context.Context, n *node) (_ *group, err error) {
	if n.group != nil {
		return n.group, nil
	} else if err := f.load(ctx, n); err != nil {
		return nil, err
	} else if n.kind != driver.Group {
		return nil, contract.ErrNotGroup
	}
	g := new(group)
	if find(n.messages, message.TypeLinkInfo) == nil {
		g.cached = true
		g.symbols, err = cowtree.OpenSymbols(ctx, f.store, f.bytes, find(n.messages, message.TypeSymbolTable))
	} else {
		g.listed, err = f.readListed(ctx, n)
	}
	if err != nil {
		return nil, err
	}
	n.group = g
	return g, nil
}

func (f *File) readListed(ctx context.Context, n *node) (map[string]message.Link, error) {
	stored, err := f.stored.File().Group(ctx, n.header())
	if err != nil {
		return nil, err
	}
	links, err := f.stored.File().Links(ctx, stored, n.addr, nil)
	return byName(links), err
}

func byName(links []message.Link) map[string]message.Link {
	named := make(map[string]message.Link, len(links))
	for _, l := range links {
		named[l.Name] = l
	}
	return named
}

// find returns the link of that name, or one with no name.
func (g *group) find(ctx context.Context, name string) (message.Link, error) {
	if g.symbols == nil {
		return g.listed[name], nil
	}
	s, err := g.symbols.Find(ctx, name)
	return s.Link, err
}

// linksOf returns the links of a group, sorted by name.
func (f *File) linksOf(ctx context.Context, n *node) ([]message.Link, error) {
	g, err := f.groupOf(ctx, n)
	if err != nil {
		return nil, err
	} else if g.symbols == nil {
		return slices.SortedFunc(maps.Values(g.listed), func(a, b message.Link) int { return strings.Compare(a.Name, b.Name) }), nil
	}
	symbols, err := g.symbols.All(ctx)
	links := make([]message.Link, len(symbols))
	for i := range symbols {
		links[i] = symbols[i].Link
	}
	return links, err
}

// checkListable returns an error unless l can be a message.
func checkListable(l message.Link) error {
	if l.Kind != message.Hard && l.Kind != message.Soft && l.Kind != message.External {
		return fmt.Errorf("%w: changing a group with the user-defined link %q", errors.ErrUnsupported, l.Name)
	} else if len(l.Name)+len(l.File)+len(l.Target) > message.MaxSize-32 {
		return errors.New("the names in a link are limited to 64 KiB")
	}
	return nil
}

// beginChange readies the group n for a change to its links.
func (f *File) beginChange(ctx context.Context, n *node) error {
	g := n.group
	if !g.changed {
		for _, l := range g.listed {
			if err := checkListable(l); err != nil {
				return err
			}
		}
	}
	if g.cached {
		if err := f.dropCache(ctx, n); err != nil {
			return err
		}
	}
	g.changed, g.cached = true, false
	f.touch(n)
	return nil
}

// dropCache stops the link to n from repeating addresses that are about to change.
func (f *File) dropCache(ctx context.Context, n *node) error {
	var at wire.Addr
	if n == f.root {
		at = f.store.Super.RootCacheAt()
	} else if n.parent.group.symbols != nil {
		s, err := n.parent.group.symbols.Find(ctx, n.name)
		if err != nil {
			return err
		}
		at = s.CacheAt
	}
	if at != 0 {
		f.store.Amend(store.Patch{Stage: store.Prepare, Addr: at, Bytes: []byte{0}})
	}
	return nil
}

// addLink adds a link whose name is vacant.
func (f *File) addLink(ctx context.Context, n *node, l message.Link) error {
	g := n.group
	if err := checkListable(l); err != nil {
		return err
	} else if err := f.beginChange(ctx, n); err != nil {
		return err
	} else if g.symbols != nil && l.Kind != message.External {
		return g.symbols.Add(ctx, l)
	}
	if g.symbols != nil {
		links, err := f.linksOf(ctx, n)
		for i := 0; i < len(links) && err == nil; i++ {
			err = checkListable(links[i])
		}
		if err != nil {
			return err
		}
		g.symbols.Discard(ctx)
		g.symbols, g.listed = nil, byName(links)
	}
	g.listed[l.Name] = l
	return nil
}

func (f *File) removeLink(ctx context.Context, p place) error {
	g := p.parent.group
	if err := f.beginChange(ctx, p.parent); err != nil {
		return err
	} else if g.symbols != nil {
		return g.symbols.Remove(ctx, p.name)
	}
	delete(g.listed, p.name)
	return nil
}

func (f *File) settleGroup(ctx context.Context, n *node) error {
	g := n.group
	if !g.changed {
		return nil
	}
	if g.symbols == nil {
		links, err := f.linksOf(ctx, n)
		if err != nil {
			return err
		} else if slices.ContainsFunc(links, func(l message.Link) bool { return l.Kind == message.External }) {
			n.replace(listMessages(links), groupMessages...)
			g.changed = false
			return nil
		}
		symbols := cowtree.NewSymbols(f.store, f.bytes)
		for _, l := range links {
			if err := symbols.Add(ctx, l); err != nil {
				return err
			}
		}
		g.symbols, g.listed = symbols, nil
	}
	body, err := g.symbols.Write(ctx)
	if err == nil {
		n.replace([]message.Message{{Type: message.TypeSymbolTable, Body: body}}, groupMessages...)
		g.changed = false
	}
	return err
}

func listMessages(links []message.Link) []message.Message {
	all := []message.Message{
		{Type: message.TypeLinkInfo, Body: message.NotDense.Encode()},
		{Type: message.TypeGroupInfo, Flags: message.IsConstant, Body: []byte{0, 0}},
	}
	for _, l := range links {
		all = append(all, message.Message{Type: message.TypeLink, Body: l.Encode()})
	}
	return all
}
