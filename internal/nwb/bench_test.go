package nwb

import (
	"fmt"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

// BenchmarkPlanAndCheck is the part of a write that needs no backend.
func BenchmarkPlanAndCheck(b *testing.B) {
	now := time.Now()
	nwb := &core.NWBFile{Identifier: "a", SessionDescription: "b", SessionStartTime: now, TimestampsReferenceTime: now, FileCreateDate: hdmf.Of(now)}
	for i := range 2000 {
		series := &core.TimeSeries{Data: hdmf.Of[float32](1, 2), DataUnit: "V", StartingTime: new(0.0), StartingTimeRate: new(1.0)}
		nwb.Acquisition.Put(fmt.Sprint("series", i), series)
	}
	b.ReportAllocs()
	for b.Loop() {
		if problems, err := hdmf.Validate(b.Context(), nwb); err != nil || problems != nil {
			b.Fatal(problems, err)
		}
	}
}
