package main

import (
	"context"
	"fmt"
	"time"

	"example.com/nwb/gen/core"
	"example.com/nwb/gen/ndxvideo"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/nwb"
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
		nwb:        nwb.NewFile[*core.NWBFile]("Three trials of a choice task.", start),
		electrodes: core.NewElectrodesTable("The probe's sites."),
		samples:    hdmf.Growable[int16](channels).With(hdmf.Shuffle(), hdmf.Gzip(4)),
		video:      ndxvideo.NewEncodedVideo(hdmf.Growable[float64](), hdmf.GrowableBlob(), "video/mp4"),
	}
	s.nwb.Identifier = "session-1"
	if err := s.addProbe(ctx); err != nil {
		return nil, err
	}
	raw := core.NewElectricalSeries(s.samples, s.electrodes.Region("Every channel.", table.RowNumbers(s.electrodes)...))
	raw.DataConversion = new(0.195e-6)
	s.nwb.Acquisition.Put("raw", nwb.WithRate(raw, rate))
	s.nwb.Acquisition.Put("overhead", s.video)
	s.nwb.IntervalsTrials = core.NewTimeIntervals("Choice trials.")
	return s, table.Append[trial](ctx, s.nwb.IntervalsTrials) // makes our own column
}

// addProbe adds four shanks of 16 electrodes.
func (s *session) addProbe(ctx context.Context) error {
	probe := s.nwb.GeneralDevices.Put("probe", &core.Device{Description: new("A silicon probe.")})
	s.nwb.GeneralExtracellularEphysElectrodes = s.electrodes
	for n := range 4 {
		name := fmt.Sprint("shank", n)
		shank := s.nwb.GeneralExtracellularEphys.Put(name, core.NewElectrodeGroup("One shank.", probe, "CA1"))
		for site := range channels / 4 {
			row := core.ElectrodesTableRow{Location: "CA1", Group: shank, GroupName: &name, RelY: new(20 * float64(site))}
			if err := table.Append(ctx, s.electrodes, row); err != nil {
				return err
			}
		}
	}
	return nil
}
