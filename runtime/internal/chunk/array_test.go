package chunk

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

var (
	uint8Type = dtype.Type{Kind: dtype.Uint, Size: 1}
	textType  = dtype.Type{Kind: dtype.Text}
)

// mapStore keeps decoded chunks and counts the traffic.
type mapStore struct {
	t            dtype.Type
	mu           sync.Mutex
	chunks       map[string]driver.Data
	loads, saves int
}

func (s *mapStore) Load(_ context.Context, index []int, dst driver.Data) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loads++
	data, ok := s.chunks[fmt.Sprint(index)]
	if ok {
		dst.CopyFrom(data)
	}
	return ok, nil
}

func (s *mapStore) Save(_ context.Context, index []int, src driver.Data) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saves++
	data := driver.NewData(s.t, src.Len(s.t))
	data.CopyFrom(src)
	s.chunks[fmt.Sprint(index)] = data
	return nil
}

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func newTestArray(t interface{ Fatal(...any) }, layout Layout, cache *Cache) (*Array, *mapStore) {
	store := &mapStore{t: layout.Type, chunks: map[string]driver.Data{}}
	a, err := NewArray(layout, store, cache)
	must(t, err)
	return a, store
}

func drawBox(t *rapid.T, shape []int) (box driver.Box) {
	for _, length := range shape {
		start := rapid.IntRange(0, length).Draw(t, "start")
		box.Start = append(box.Start, start)
		box.Count = append(box.Count, length-start-rapid.IntRange(0, length-start).Draw(t, "short by"))
	}
	return box
}

func TestArrayAgreesWithFlatMemory(t *testing.T) {
	mixed := dtype.Type{Kind: dtype.Struct, Fields: []dtype.Field{{Name: "n", Type: uint8Type}, {Name: "s", Type: textType}}}
	rapid.Check(t, func(t *rapid.T) {
		ctx := t.Context()
		typ := rapid.SampledFrom([]dtype.Type{uint8Type, textType, mixed}).Draw(t, "type")
		counter := 0
		values := func(n int) driver.Data {
			d := driver.NewData(typ, n)
			for _, part := range append([]driver.Data{d}, d.Fields...) {
				for i := range max(len(part.Bytes), len(part.Strings)) {
					counter++
					if part.Strings != nil {
						part.Strings[i] = strconv.Itoa(counter)
					} else {
						part.Bytes[i] = byte(counter)
					}
				}
			}
			return d
		}
		shape := rapid.SliceOfN(rapid.IntRange(0, 7), 0, 3).Draw(t, "shape")
		layout := Layout{Type: typ, Fill: values(1), Chunks: rapid.SliceOfN(rapid.IntRange(1, 8), len(shape), len(shape)).Draw(t, "chunks")}
		if rapid.Bool().Draw(t, "growable") {
			layout.MaxShape = slices.Repeat([]int{driver.Unlimited}, len(shape))
		}
		a, _ := newTestArray(t, layout, new(Cache))
		whole := driver.Whole(shape)
		model := driver.NewData(typ, whole.Len())
		fillAll(model, layout.Fill)
		element := func(d driver.Data, i int) driver.Data { return d.Slice(typ, i, i+1) }
		t.Repeat(map[string]func(*rapid.T){
			"write": func(t *rapid.T) {
				box := drawBox(t, shape)
				src := values(box.Len())
				must(t, a.Write(ctx, shape, box, src))
				for i := range box.Len() {
					element(model, offset(whole, Position(box, i))).CopyFrom(element(src, i))
				}
			},
			"read": func(t *rapid.T) {
				box := drawBox(t, shape)
				got := values(box.Len())
				must(t, a.Read(ctx, shape, box, got))
				for i := range box.Len() {
					if want := element(model, offset(whole, Position(box, i))); !reflect.DeepEqual(element(got, i), want) {
						t.Fatalf("element %v is %v, want %v", Position(box, i), element(got, i), want)
					}
				}
			},
			"reopen": func(t *rapid.T) {
				must(t, a.Flush(ctx))
				a.Forget()
			},
		})
	})
}

func TestSmallStepsTouchEachChunkOnce(t *testing.T) {
	a, store := newTestArray(t, Layout{Type: uint8Type, Chunks: []int{100, 2}, MaxShape: []int{driver.Unlimited, 2}}, new(Cache))
	row := driver.NewData(uint8Type, 2)
	for i := range 250 {
		must(t, a.Write(t.Context(), []int{i + 1, 2}, driver.Box{Start: []int{i, 0}, Count: []int{1, 2}}, row))
	}
	must(t, a.Flush(t.Context()))
	for i := range 250 {
		must(t, a.Read(t.Context(), []int{250, 2}, driver.Box{Start: []int{i, 0}, Count: []int{1, 2}}, row))
	}
	if store.saves != 3 || store.loads != 2 {
		t.Errorf("%d saves and %d loads, want 3 and 2", store.saves, store.loads)
	}
}

func TestCacheStaysBoundedUnderConcurrentWriters(t *testing.T) {
	const arrays, piece = 40, TargetSize / 4
	cache := new(Cache)
	var wg sync.WaitGroup
	stores := make([]*mapStore, arrays)
	for i := range arrays {
		a, store := newTestArray(t, Layout{Type: uint8Type, Chunks: []int{TargetSize}, MaxShape: []int{driver.Unlimited}}, cache)
		stores[i] = store
		wg.Go(func() {
			for step := range 3 {
				src := driver.Data{Bytes: slices.Repeat([]byte{byte(i + step)}, piece)}
				if err := a.Write(t.Context(), []int{(step + 1) * piece}, driver.Box{Start: []int{step * piece}, Count: []int{piece}}, src); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if cache.size > cacheSize {
		t.Errorf("the cache holds %d bytes", cache.size)
	}
	must(t, cache.Flush(t.Context()))
	for i, store := range stores {
		for step, want := range []byte{byte(i), byte(i + 1), byte(i + 2), 0} {
			if got := store.chunks["[0]"].Bytes[step*piece]; got != want {
				t.Errorf("array %d, quarter %d holds %d, want %d", i, step, got, want)
			}
		}
	}
}

func TestDefaultShape(t *testing.T) {
	const open = driver.Unlimited
	for _, c := range []struct {
		shape, maxShape []int
		itemSize        int
		want            []int
	}{
		{[]int{2 << 20, 64}, nil, 2, []int{8192, 64}},
		{[]int{0, 64}, []int{open, 64}, 2, []int{8192, 64}},
		{[]int{100}, nil, 4, []int{100}},
		{[]int{0}, nil, 4, []int{1}},
		{[]int{0}, []int{10}, 4, []int{10}},
		{[]int{1<<20 + 2}, nil, 1, []int{1<<19 + 1}},
		{[]int{9, 2048, 2048}, nil, 2, []int{1, 256, 2048}},
		{[]int{0, 0}, []int{open, open}, 1, []int{1024, 1024}},
		{[]int{5}, nil, 4 << 20, []int{1}},
	} {
		if got := DefaultShape(c.shape, c.maxShape, c.itemSize); !slices.Equal(got, c.want) {
			t.Errorf("DefaultShape(%v, %v, %d) = %v, want %v", c.shape, c.maxShape, c.itemSize, got, c.want)
		}
	}
}

func TestImpossibleChunksAreRefused(t *testing.T) {
	for _, chunks := range [][]int{{0}, {-1}, {MaxSize/8 + 1}, {1 << 40, 1 << 40}} {
		if _, err := Size(chunks, 8); err == nil {
			t.Errorf("Size accepts %v", chunks)
		}
	}
}
