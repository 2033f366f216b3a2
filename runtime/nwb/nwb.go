// Package nwb holds what NWB means beyond its schema: the defaults of a new file, and
// the times and values of a series.
//
// It works with the bindings of any version of NWB. A series is a TimeSeries, or an
// object of any type that extends it. Times are in seconds, from the file's reference
// time. Each error names the series that it is about.
package nwb

import (
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// File is a pointer to T, the NWBFile of any bindings or a type that extends it. The
// compiler infers T.
type File[T any] interface {
	*T
	hdmf.Object
}

// Series is a TimeSeries of any bindings, or a type that extends it. The compiler infers S.
type Series[S any] interface {
	hdmf.Object
	AsTimeSeries() *S
}

// NewFile returns the root of a file for a session that began at start, as in
//
//	file := nwb.NewFile[*core.NWBFile]("On the wheel.", start)
//
// Its times count from start, its creation date is now, and its identifier is a fresh
// UUID. Set the fields to say otherwise.
func NewFile[F File[T], T any](description string, start time.Time) F {
	file := F(new(T))
	s := graph.StateOf(file)
	set(s, "session_description", description)
	set(s, "session_start_time", start)
	FillIn(file)
	return file
}

// WithRate gives a series that many samples in a second, and returns it. Unless it has a
// starting time, it starts at 0.
func WithRate[T Series[S], S any](series T, rate float64) T {
	if graph.IsNil(series) {
		return series
	}
	s := graph.StateOf(series)
	set(s, pathRate, rate)
	FillIn(series)
	return series
}

// WithTimestamps gives a series the time of each sample, and returns it. For [Append],
// pass an [hdmf.Growable]. Several series may share one array.
func WithTimestamps[T Series[S], S any](series T, timestamps *hdmf.Array[float64]) T {
	if !graph.IsNil(series) && timestamps != nil {
		set(graph.StateOf(series), pathTimestamps, array.Of(timestamps))
	}
	return series
}
