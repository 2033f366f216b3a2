package table

import (
	"bytes"
	"reflect"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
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
	set   *graph.Set
	edits uint64
}

func (w *watch) add(s *graph.State) {
	v := reflect.ValueOf(s.Object()).Elem()
	for _, value := range s.Values() {
		if set := value.Set(); set != nil {
			w.sets = append(w.sets, watchedSet{set, value.Edits})
		}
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
		if s.set.Edits() != s.edits {
			return false
		}
	}
	return true
}
