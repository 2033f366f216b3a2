package object

import (
	"context"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// crowd is about how many links make a group one to search rather than list.
const crowd = 128

// Group is the links of a group, in whichever way they are stored.
type Group interface {
	// Crowded reports whether finding one link costs much less than listing all.
	Crowded() bool
	// Find returns the link of that name, or one with no name.
	Find(ctx context.Context, name string) (message.Link, error)
	// appendAll appends the links in no set order.
	appendAll(ctx context.Context, links []message.Link) ([]message.Link, error)
}

// Group returns the links of the group whose header is h.
func (f *File) Group(ctx context.Context, h *Header) (Group, error) {
	if m := h.Find(message.TypeLinkInfo); m != nil {
		c := m.Cursor(f.File)
		place := message.DecodeLinkInfo(&c)
		if c.Err != nil {
			return nil, c.Err
		} else if place.Heap != wire.Undefined {
			return f.openDenseGroup(ctx, place)
		}
	} else if m := h.Find(message.TypeSymbolTable); m != nil {
		return f.openSymbolTable(ctx, m)
	}
	var links compactGroup
	for i := range h.Messages {
		if m := &h.Messages[i]; m.Type == message.TypeLink {
			c := m.Cursor(f.File)
			links = append(links, message.DecodeLink(&c))
			if c.Err != nil {
				return nil, c.Err
			}
		}
	}
	return links, nil
}

// Links returns all the links of g, whose header is at addr, sorted by name. It
// uses the memory of buffer.
func (f *File) Links(ctx context.Context, g Group, addr wire.Addr, buffer []message.Link) ([]message.Link, error) {
	links, err := g.appendAll(ctx, buffer[:0])
	if err != nil {
		return nil, err
	}
	slices.SortFunc(links, func(a, b message.Link) int { return strings.Compare(a.Name, b.Name) })
	for i := range links {
		// A path could not tell such a member from another object.
		if name := links[i].Name; name == "" || name == "." || strings.ContainsAny(name, "/\x00") || i > 0 && name == links[i-1].Name {
			return nil, f.Damaged("group", addr, "the name %.80q is impossible, or is there twice", name)
		}
	}
	return links, nil
}

// compactGroup has its links in its header.
type compactGroup []message.Link

func (compactGroup) Crowded() bool { return false }

func (g compactGroup) Find(_ context.Context, name string) (message.Link, error) {
	if i := slices.IndexFunc(g, func(l message.Link) bool { return l.Name == name }); i >= 0 {
		return g[i], nil
	}
	return message.Link{}, nil
}

func (g compactGroup) appendAll(_ context.Context, links []message.Link) ([]message.Link, error) {
	return append(links, g...), nil
}
