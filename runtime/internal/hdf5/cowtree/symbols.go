package cowtree

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/btree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/object"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Symbol is a hard or soft link in a symbol table.
type Symbol struct {
	message.Link
	// CacheAt is where the stored entry says that it repeats the addresses in its
	// group's header, or 0 if it does not. No entry that is written here does.
	CacheAt wire.Addr

	// nameAt and targetAt are offsets among the names.
	nameAt, targetAt int
}

// Symbols is the links of a group in the earliest format.
type Symbols struct {
	tree[Symbol]
	names names
}

// NewSymbols returns an empty table.
func NewSymbols(s *store.Store, file func() *wire.File) *Symbols {
	t := newSymbols(s, file, wire.Undefined)
	t.root = &node[Symbol]{addr: wire.Undefined, dirty: true}
	t.names = names{header: wire.Undefined, data: wire.Undefined}
	t.names.add("") // which the first key leads to
	return t
}

// OpenSymbols returns the table that a message leads to.
func OpenSymbols(ctx context.Context, s *store.Store, file func() *wire.File, m *message.Message) (*Symbols, error) {
	c := m.Cursor(file())
	root, heap := c.Addr(), c.Addr()
	if c.Err != nil {
		return nil, c.Err
	}
	t := newSymbols(s, file, root)
	return t, t.names.open(ctx, file(), heap)
}

func newSymbols(s *store.Store, file func() *wire.File, root wire.Addr) *Symbols {
	t := new(Symbols)
	t.tree = tree[Symbol]{store: s, file: file, format: symbolFormat{t}, buckets: symbolFormat{t}, stored: root, kind: btree.OfGroup, keySize: 8, fanOut: s.Super.GroupFanOut}
	return t
}

// Find returns the link of that name, or one with no name.
func (t *Symbols) Find(ctx context.Context, name string) (Symbol, error) {
	found, err := t.get(ctx, Symbol{Link: message.Link{Name: name}})
	if found == nil {
		return Symbol{}, err
	}
	return *found, nil
}

// Add adds a link whose name is not in use.
func (t *Symbols) Add(ctx context.Context, l message.Link) error {
	if uint64(t.names.size()+len(l.Name)+len(l.Target)) > math.MaxInt32 {
		return errors.New("the names in a group are limited to 2 GiB")
	}
	s := Symbol{Link: l, nameAt: t.names.add(l.Name)}
	if l.Kind == message.Soft {
		s.targetAt = t.names.add(l.Target)
	}
	return t.put(ctx, s)
}

// Remove removes a link. Its name stays in the heap, where keys may lead to it.
func (t *Symbols) Remove(ctx context.Context, name string) error {
	return t.remove(ctx, Symbol{Link: message.Link{Name: name}})
}

// Write stores what has changed, and returns the symbol table message.
func (t *Symbols) Write(ctx context.Context) ([]byte, error) {
	root, err := t.write(ctx)
	if err == nil {
		err = t.names.write(t.store)
	}
	return wire.AppendAddrs(make([]byte, 0, 16), root, t.names.header), err
}

// Discard frees the table.
func (t *Symbols) Discard(ctx context.Context) {
	t.discard(ctx)
	t.names.free(t.store)
}

type symbolFormat struct{ *Symbols }

func (t symbolFormat) Compare(a, b Symbol) int { return strings.Compare(a.Name, b.Name) }

func (t symbolFormat) Child(s *Symbol) wire.Addr { return s.Addr }

func (t symbolFormat) Outer(*Symbol) Symbol { return Symbol{} }

func (t symbolFormat) AppendKey(b []byte, s *Symbol) []byte { return wire.AppendLengths(b, s.nameAt) }

func (t symbolFormat) DecodeKey(_ context.Context, key []byte, _ wire.Addr) (s Symbol, err error) {
	s.nameAt = int(min(le.Uint64(key), math.MaxInt))
	s.Name, err = t.names.at(t.file(), s.nameAt)
	return s, err
}

func (t symbolFormat) BucketSize() (entries, bytes int) {
	entries = t.store.Super.SymbolsInNode
	return entries, object.SymbolNodePrefix + entries*object.SymbolSize
}

func (t symbolFormat) ReadBucket(ctx context.Context, addr wire.Addr) (symbols []Symbol, _ error) {
	c := object.SymbolNode(ctx, t.file(), addr)
	name := func(at int) string {
		text, err := t.names.at(c.File, at)
		c.Stop(err)
		return text
	}
	for c.Left() > 0 {
		stored := object.DecodeSymbol(&c)
		s := Symbol{message.Link{Name: name(stored.NameAt), Kind: stored.Kind, Addr: stored.Addr}, stored.CacheAt, stored.NameAt, stored.TargetAt}
		if s.Kind == message.Soft {
			s.Target = name(s.targetAt)
		}
		if s.Name == "" || s.Name == "." || strings.Contains(s.Name, "/") {
			c.Fail("the name %.80q is impossible", s.Name)
		}
		symbols = append(symbols, s)
	}
	return symbols, c.Err
}

func (t symbolFormat) AppendBucket(b []byte, entries []entry[Symbol]) []byte {
	b = le.AppendUint16(append(b, "SNOD\x01\x00"...), uint16(len(entries)))
	for i := range entries {
		s := &entries[i].key
		s.CacheAt = 0
		addr, cached := s.Addr, 0
		if s.Kind == message.Soft {
			addr, cached = wire.Undefined, object.CachesSoftLink
		}
		b = wire.AppendLengths(wire.AppendAddrs(wire.AppendLengths(b, s.nameAt), addr), cached, s.targetAt, 0)
	}
	return b
}
