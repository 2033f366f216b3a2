package main

import (
	"context"
	"fmt"
	"time"

	"example.com/nwb/gen/core"
	"example.com/nwb/gen/ndxvideo"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// session is a file to be, and the parts of it that grow.
type session struct {
	nwb        *core.NWBFile
	electrodes *core.ElectrodesTable
	samples    *hdmf.Array[int16]
	video      *ndxvideo.EncodedVideo
}

// newSession describes the set-up, with nothing recorded yet.
func newSession(ctx context.Context) (*session, error) {
	start := time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)
	s := &session{
		nwb: &core.NWBFile{
			Identifier:              "session-1",
			SessionDescription:      "Three trials of a choice task.",
			SessionStartTime:        start,
			TimestampsReferenceTime: start,
			FileCreateDate:          hdmf.Of(time.Now()),
		},
		electrodes: new(core.ElectrodesTable),
		samples:    hdmf.Growable[int16](channels).With(hdmf.Shuffle(), hdmf.Gzip(4)),
		video:      &ndxvideo.EncodedVideo{Video: hdmf.GrowableBlob(), VideoMediaType: "video/mp4", FrameTimes: hdmf.Growable[float64]()},
	}
	all, err := s.addProbe(ctx)
	if err != nil {
		return nil, err
	}
	s.nwb.Acquisition.Put("raw", &core.ElectricalSeries{
		TimeSeries: core.TimeSeries{Data: s.samples, DataConversion: new(0.195e-6), StartingTime: new(0.0), StartingTimeRate: new(float64(rate))},
		Electrodes: s.electrodes.Region("Every channel.", all...),
	})
	s.nwb.Acquisition.Put("overhead", s.video)

	trials := new(core.TimeIntervals)
	trials.Description = "Choice trials."
	s.nwb.IntervalsTrials = trials
	return s, table.Append[trial](ctx, trials) // makes the columns
}

// addProbe adds four shanks of 16 electrodes, and returns their row numbers.
func (s *session) addProbe(ctx context.Context) (rows []int, err error) {
	probe := &core.Device{Description: new("A silicon probe.")}
	s.nwb.GeneralDevices.Put("probe", probe)
	s.electrodes.Description = "The probe's sites."
	s.nwb.GeneralExtracellularEphysElectrodes = s.electrodes
	for n := range 4 {
		name, shank := fmt.Sprint("shank", n), &core.ElectrodeGroup{Description: "One shank.", Location: "CA1", Device: probe}
		s.nwb.GeneralExtracellularEphys.Put(name, shank)
		for site := range channels / 4 {
			row := core.ElectrodesTableRow{Location: "CA1", Group: shank, GroupName: &name, RelY: new(20 * float64(site))}
			if err := table.Append(ctx, s.electrodes, row); err != nil {
				return nil, err
			}
			rows = append(rows, len(rows))
		}
	}
	return rows, nil
}
