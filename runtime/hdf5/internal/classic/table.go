package classic

import "strings"

// Table is the symbol table of a group: a tree of members and a heap of names.
type Table struct{ tree, names uint64 }

// Member is a link in a group. Only a hard link has an address.
type Member struct {
	Name string
	Addr uint64
}

// Members lists a group in bytewise order, unless its names take more than
// nameBytes.
func (r *Reader) Members(t Table, nameBytes uint64) ([]Member, bool) {
	c := r.at(t.names, 32)
	c.expect("HEAP\x00\x00\x00\x00")
	size, _, addr := c.number(8), c.number(8), c.number(8)
	if c.failed || size > nameBytes {
		return nil, false
	}
	c = r.at(addr, size)
	l := lister{Reader: r, names: string(c.rest)}
	ok := !c.failed && l.tree(t.tree, anyLevel)
	return l.members, ok
}

const anyLevel = 256

// lister walks a tree. Levels must fall, names must rise and only the root may
// be empty, so no damage can make it visit a node twice.
type lister struct {
	*Reader
	names   string
	members []Member
}

func (l *lister) tree(addr, above uint64) bool {
	c := l.at(addr, 8)
	c.expect("TREE\x00")
	level, n := c.number(1), c.number(2)
	if c.failed || level >= above || n == 0 && above != anyLevel {
		return false
	}
	for c = l.at(addr+24, 16*n); len(c.rest) > 0; {
		_, child := c.number(8), c.number(8)
		if level > 0 && !l.tree(child, level) || level == 0 && !l.leaf(child) {
			return false
		}
	}
	return !c.failed
}

func (l *lister) leaf(addr uint64) bool {
	const entrySize, softLink = 40, 2
	c := l.at(addr, 8)
	c.expect("SNOD\x01\x00")
	n := c.number(2)
	for c = l.at(addr+8, entrySize*n); len(c.rest) > 0; {
		offset, target, kind := c.number(8), c.number(8), c.number(4)
		c.take(entrySize - 20)
		name, _, terminated := strings.Cut(l.names[min(offset, uint64(len(l.names))):], "\x00")
		if kind == softLink {
			target = 0
		}
		if !terminated || name == "" || len(l.members) > 0 && name <= l.members[len(l.members)-1].Name {
			return false
		}
		l.members = append(l.members, Member{name, target})
	}
	return n > 0 && !c.failed
}
