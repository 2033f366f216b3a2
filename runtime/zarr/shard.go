package zarr

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// indexMemory bounds the bytes of shard indexes that one array remembers.
const indexMemory = 4 << 20

// shardIndexes remembers the indexes of shards, so that the chunks of a shard
// cost one request each.
type shardIndexes struct {
	mu    sync.Mutex
	byKey map[string]*shardIndex
}

type shardIndex struct {
	mu      sync.Mutex
	entries []byte // nil until read
}

func (s *shardIndexes) of(key string, size int) *shardIndex {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey[key] == nil {
		if s.byKey == nil || len(s.byKey) > indexMemory/(size+256) {
			s.byKey = map[string]*shardIndex{}
		}
		s.byKey[key] = new(shardIndex)
	}
	return s.byKey[key]
}

// readIndex returns the decoded index of a shard, or nil if the shard is absent.
func (c *contents) readIndex(ctx context.Context, key string) ([]byte, error) {
	shard := c.layout.Shard
	index := c.shards.of(key, shard.IndexSize)
	index.mu.Lock()
	defer index.mu.Unlock()
	if index.entries != nil {
		return index.entries, nil
	}
	offset := -int64(shard.IndexSize)
	if shard.IndexAtStart {
		offset = 0
	}
	stored, err := read(ctx, c.file.store, key, offset, int64(shard.IndexSize), nil, shard.IndexSize)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case len(stored) != shard.IndexSize:
		return nil, errors.New("the shard is shorter than its index")
	}
	if index.entries, err = shard.Index.DecodeAll(stored); err != nil {
		return nil, fmt.Errorf("the shard's index: %w", err)
	}
	return index.entries, nil
}

func (c *contents) loadFromShard(ctx context.Context, position []int, dst driver.Data) (key string, found bool, _ error) {
	shard := c.layout.Shard
	outer, inner := make([]int, len(position)), 0
	for axis, i := range position {
		outer[axis], inner = i/shard.Grid[axis], inner*shard.Grid[axis]+i%shard.Grid[axis]
	}
	key = c.entry.home + c.layout.Key(outer)
	entries, err := c.readIndex(ctx, key)
	if entries == nil {
		return key, false, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if shard.BigEndian {
		order = binary.BigEndian
	}
	at := entries[inner*meta.IndexEntrySize:]
	offset, length := order.Uint64(at), order.Uint64(at[8:])
	switch {
	case offset == math.MaxUint64 && length == math.MaxUint64:
		return key, false, nil
	case offset > math.MaxInt64-maxStored || length == 0 || length > maxStored:
		err = errors.New("the index gives it an impossible place")
	default:
		if found, err = c.fetch(ctx, key, int64(offset), int64(length), dst, nil); err == nil && !found {
			err = errVanished
		}
	}
	if err != nil {
		err = fmt.Errorf("chunk %d of the shard: %w", inner, err)
	}
	return key, found, err
}
