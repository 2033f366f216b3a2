package table

import (
	"bytes"
	"reflect"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/internal/graph"
)

// watch tells whether a field or set of some objects has been assigned to. It
// compares their memory, which is many times quicker than looking each column
// up again for every row.
type watch struct {
	structs []watchedStruct
	sets    []watchedSet
}

type watchedStruct struct{ now, before []byte }

type watchedSet struct {
	set     *graph.Set
	version uint64
}

func (w *watch) add(s *graph.State) {
	v, b := s.Struct()
	for _, f := range b.Root.Sets {
		set := f.Set(v)
		w.sets = append(w.sets, watchedSet{set, set.Version()})
	}
	// A typed copy keeps alive what the fields point to, so no address is reused.
	before := reflect.New(v.Type()).Elem()
	before.Set(v)
	w.structs = append(w.structs, watchedStruct{memoryOf(v), memoryOf(before)})
}

func memoryOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

func (w *watch) unchanged() bool {
	for _, s := range w.structs {
		if !bytes.Equal(s.now, s.before) {
			return false
		}
	}
	for _, s := range w.sets {
		if s.set.Version() != s.version {
			return false
		}
	}
	return true
}
