package zarr_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/driver/drivertest"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

func bothFormats(t *testing.T, test func(t *testing.T, format int)) {
	for _, format := range []int{2, 3} {
		t.Run(fmt.Sprint("v", format), func(t *testing.T) { test(t, format) })
	}
}

func TestConformanceInFolder(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		drivertest.Run(t, drivertest.Backend{RollsBack: true, New: func(t *testing.T) driver.Location {
			return scratchDir(filepath.Join(t.TempDir(), "test.zarr"), zarr.Format(format))
		}})
	})
}

func TestConformanceInStore(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		drivertest.Run(t, drivertest.Backend{RollsBack: true, New: func(*testing.T) driver.Location {
			return zarr.In(newMapStore(), zarr.Format(format))
		}})
	})
}

// mapStore is a Store in memory.
type mapStore struct {
	mu     sync.Mutex
	values map[string][]byte
	// changing, if set, is called before each change and may refuse it.
	changing func() error
	calls    atomic.Int64
}

func newMapStore() *mapStore { return &mapStore{values: map[string][]byte{}} }

func (s *mapStore) String() string { return "test.zarr" }

func (s *mapStore) Get(_ context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	s.calls.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	value, ok := s.values[key]
	if !ok {
		return nil, fs.ErrNotExist
	}
	size := int64(len(value))
	if offset < 0 {
		offset = max(offset+size, 0)
	}
	if length < 0 {
		length = size
	}
	return io.NopCloser(io.NewSectionReader(bytes.NewReader(value), offset, length)), nil
}

func (s *mapStore) change(do func()) error {
	s.calls.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changing != nil {
		if err := s.changing(); err != nil {
			return err
		}
	}
	do()
	return nil
}

func (s *mapStore) Put(_ context.Context, key string, value []byte) error {
	return s.change(func() { s.values[key] = bytes.Clone(value) })
}

func (s *mapStore) Delete(_ context.Context, key string) error {
	return s.change(func() { delete(s.values, key) })
}

func (s *mapStore) List(_ context.Context, prefix string) ([]zarr.Entry, error) {
	s.calls.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	entries := map[string]zarr.Entry{}
	for key, value := range s.values {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			name := strings.SplitAfter(rest, "/")[0]
			entries[name] = zarr.Entry{Name: name, Size: int64(len(value))}
		}
	}
	return slices.Collect(maps.Values(entries)), nil
}

func (s *mapStore) asText() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := map[string]string{}
	for key, value := range s.values {
		files[key] = string(value)
	}
	return files
}
