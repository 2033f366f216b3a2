package message

import "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"

// LinkKind says how a link leads to its object. Users may define others.
type LinkKind uint8

// The kinds of link that every reader knows.
const (
	Hard     LinkKind = 0
	Soft     LinkKind = 1
	External LinkKind = 64
)

// Link is a member of a group.
type Link struct {
	Name string
	Kind LinkKind
	// Addr is the header of a hard link's object.
	Addr wire.Addr
	// Target is the path of a soft link as it is stored, or that of an external
	// one in File.
	Target, File string
}

// DecodeLink decodes a link message.
func DecodeLink(c *wire.Cursor) (l Link) {
	const hasOrder, hasKind, hasCharacterSet = 1 << 2, 1 << 3, 1 << 4
	c.Version(1, 1)
	flags := c.U8()
	if flags&hasKind != 0 {
		l.Kind = LinkKind(c.U8())
	}
	if flags&hasOrder != 0 {
		c.Skip(8)
	}
	if flags&hasCharacterSet != 0 {
		c.Skip(1)
	}
	l.Name = string(c.Bytes(c.Int(1 << (flags & 3))))
	switch l.Kind {
	case Hard:
		l.Addr = c.Addr()
	case Soft:
		l.Target = string(c.Bytes(c.U16()))
	case External:
		c.Skip(3) // the length of the rest, and its version
		l.File, l.Target = c.Text(), c.Text()
	}
	return l
}
