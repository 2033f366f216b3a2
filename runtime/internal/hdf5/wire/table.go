package wire

import "sync/atomic"

// Table is a cache that goroutines share without a lock. A hash has one slot,
// which holds what was last put under it or under any hash that shares the slot,
// so the caller checks what it gets.
type Table[V any] []atomic.Pointer[V]

// NewTable returns a table of n slots.
func NewTable[V any](n int) Table[V] { return make(Table[V], n) }

// Get returns what is in the slot of hash, or nil.
func (t Table[V]) Get(hash uint64) *V { return t[uint32(hash)%uint32(len(t))].Load() }

// Put fills the slot of hash with v, which must not change afterwards.
func (t Table[V]) Put(hash uint64, v *V) { t[uint32(hash)%uint32(len(t))].Store(v) }
