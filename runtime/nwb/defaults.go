package nwb

import (
	"reflect"
	"sync"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// filling lets one new object be written to several files at once.
var filling sync.Mutex

// FillIn is for NWB's bindings, by way of which a write calls it for each new object. It
// sets the fields that PyNWB has defaults for, if they are empty: the creation date,
// reference time and identifier of a file, and the starting time of a series with a rate.
func FillIn(object any) {
	o, _ := object.(graph.Object)
	if graph.IsNil(o) {
		return
	}
	s := graph.StateOf(o)
	isFile := schema.Is(s.Type(), "core:NWBFile")
	if !isFile && !schema.Is(s.Type(), "core:TimeSeries") {
		return
	}
	filling.Lock()
	defer filling.Unlock()
	if !isFile {
		if given(s, pathRate) != nil {
			setIfEmpty(s, pathStart, 0.0)
		}
		return
	}
	setIfEmpty(s, "file_create_date", array.Of(hdmf.Of(time.Now())))
	setIfEmpty(s, "identifier", graph.NewID())
	if start := given(s, "session_start_time"); start != nil {
		setIfEmpty(s, "timestamps_reference_time", start)
	}
}

// given returns what the field for the member at path holds, or nil if it is empty.
func given(s *graph.State, path string) any {
	f := s.Binding().FieldAt(path)
	if f == nil {
		return nil
	}
	held := s.Values()[f.Index].Held
	if t, isTime := held.(time.Time); held == "" || isTime && t.IsZero() {
		return nil
	}
	return held
}

// setIfEmpty gives way to a value or default that an extension's schema has for the member.
func setIfEmpty(s *graph.State, path string, value any) {
	if m := schema.Of(s.Type()).Child(path); m != nil && m.Value == nil && m.Default == nil && given(s, path) == nil {
		set(s, path, value)
	}
}

// set assigns the field for the member at path, if the bindings have one.
func set(s *graph.State, path string, value any) {
	f := s.Binding().FieldAt(path)
	if f == nil {
		return
	}
	// Bindings from --exact have float32 where the schema does.
	if number, ok := value.(float64); ok && f.Codec != nil && f.Codec.Go == reflect.TypeFor[float32]() {
		value = float32(number)
	}
	s.Assign(f, value)
}
