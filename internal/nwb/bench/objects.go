package main

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func (w *worker) writeSeries() error {
	nwb := newFile()
	for i := range 2000 * w.scale {
		values := make([]float32, 100)
		for j := range values {
			values[j] = float32(i + j)
		}
		nwb.Acquisition.Put(fmt.Sprintf("series%05d", i), newSeries(hdmf.Of(values...), float64(i)))
	}
	return hdmf.Write(w.ctx, w.location(), nwb)
}

func (w *worker) eachSeries(visit func(name string, s *core.TimeSeries) error) error {
	return w.withFile(func(nwb *core.NWBFile) error {
		for e, err := range nwb.Acquisition.All(w.ctx) {
			if err == nil {
				err = visit(e.Name, e.Value.(*core.TimeSeries))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *worker) readMetadata() error {
	return w.eachSeries(func(name string, s *core.TimeSeries) error {
		_, err := fmt.Fprintf(w.digest, "%s %s %s %s %.1f %.1f %.1f %d\n", name, *s.Description, *s.Comments, s.DataUnit,
			*s.DataConversion, *s.StartingTime, *s.StartingTimeRate, s.Data.Shape()[0])
		return err
	})
}

func (w *worker) digestData(_ string, s *core.TimeSeries) error {
	values, err := hdmf.View[float32](s.Data).Read(w.ctx)
	return errors.Join(err, binary.Write(w.digest, binary.LittleEndian, values))
}

func (w *worker) readSeriesData() error { return w.eachSeries(w.digestData) }

func (w *worker) readOne() error {
	return w.withFile(func(nwb *core.NWBFile) error {
		s, err := nwb.Acquisition.Get(w.ctx, "series01234")
		if err != nil {
			return err
		}
		return w.digestData("", s.(*core.TimeSeries))
	})
}

type trial struct {
	core.TimeIntervalsRow
	Licks []float64 `hdmf:"licks" doc:"When the animal licked."`
}

func (w *worker) writeTrials() error {
	nwb, trials := newFile(), new(core.TimeIntervals)
	trials.Description, nwb.IntervalsTrials = "Trials.", trials
	for i := range 20000 * w.scale {
		start := float64(i)
		row := trial{core.TimeIntervalsRow{StartTime: start, StopTime: start + 0.5}, []float64{start, start + 0.25, start + 0.5}[:1+i%3]}
		if err := table.Append(w.ctx, trials, row); err != nil {
			return err
		}
	}
	return hdmf.Write(w.ctx, w.location(), nwb)
}

func (w *worker) readTrials() error {
	return w.withFile(func(nwb *core.NWBFile) error {
		for row, err := range table.Rows[trial](w.ctx, nwb.IntervalsTrials) {
			if err == nil {
				err = binary.Write(w.digest, binary.LittleEndian, append([]float64{float64(*row.ID), row.StartTime, row.StopTime}, row.Licks...))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
