package agreement

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/more/ndxawkward"
	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

var ctx = context.Background()

// sample is a file to which a case adds.
type sample struct {
	*core.NWBFile
	b *builder
}

func newSample() sample {
	b := newBuilder()
	b.fill(b.file, nil, recipe{rows: 1})
	return sample{b.file, b}
}

// add puts a sound T where it belongs, with the optional members named.
func add[T hdmf.Object](s sample, with ...string) T {
	var zero T
	r := usual(zero.HDMFType())
	r.with = append(r.with, with...)
	return s.b.placed(zero.HDMFType(), r).(T)
}

// loose returns a sound T that is not yet in the file.
func loose[T hdmf.Object](s sample, with ...string) T {
	var zero T
	o, r := zero.HDMFType().New().(T), usual(zero.HDMFType())
	r.with = append(r.with, with...)
	s.b.fill(o, nil, r)
	return o
}

func column(t *hdmfcommon.DynamicTable, name string, c hdmfcommon.AnyVectorData) {
	t.Items.Put(name, c)
	t.Colnames = append(t.Colnames, name)
}

// cases are what no walk over the types builds: odd values, and objects and
// arrays in two places. rule is the one that must be found, if any.
var cases = []struct {
	name, rule string
	change     func(s sample)
}{
	{"no time", pynwb.Unopened, func(s sample) { add[*core.TimeSeries](s).Timestamps = nil }},
	{"continuity in capitals", pynwb.Unopened, func(s sample) { add[*core.TimeSeries](s).DataContinuity = new("Continuous") }},
	{"age reference in capitals", pynwb.Unopened, func(s sample) { add[*core.Subject](s, "age").AgeReference = new("Birth") }},
	{"TIFF", pynwb.Unopened, func(s sample) { add[*core.ExternalImage](s).ImageFormat = "TIFF" }},
	{"intervals at a rate", pynwb.Unopened, func(s sample) { add[*core.IntervalSeries](s, "starting_time").Timestamps = nil }},
	{"intervals with the default conversion", "", func(s sample) { add[*core.IntervalSeries](s).DataConversion = new(1.0) }},
	{"no ROIs", pynwb.Unopened, func(s sample) { bare[*core.PlaneSegmentation](s) }},
	{"ROIs with no mask", pynwb.Unopened, func(s sample) { s.b.placed(find("core:PlaneSegmentation"), recipe{rows: 2}) }},
	{"offsets that Python lacks", "", func(s sample) {
		s.SessionStartTime = s.SessionStartTime.In(time.FixedZone("", 24*3600))
		s.TimestampsReferenceTime = s.TimestampsReferenceTime.In(time.FixedZone("", 53*60+28))
	}},
	{"no electrodes", pynwb.Invalid, func(s sample) { bare[*core.ElectrodesTable](s) }},
	{"an empty column of floats for a compound", pynwb.Invalid, func(s sample) {
		t, values := bare[*core.TimeIntervals](s), core.NewTimeSeriesReferenceVectorData(hdmf.Of[float64](), "None.")
		t.Timeseries, t.TimeseriesIndex = values, hdmfcommon.NewVectorIndex(hdmf.Of[uint8](), "None.", values)
		t.Colnames = append(t.Colnames, "timeseries")
	}},
	{"an empty column of text for floats", pynwb.Invalid, func(s sample) {
		bare[*core.TimeIntervals](s).StartTime = hdmfcommon.NewVectorData(hdmf.Of[string](), "None.")
	}},
	{"empty text as data that must be numbers", pynwb.Invalid, func(s sample) {
		series := add[*core.SpatialSeries](s)
		series.Data, series.Timestamps = hdmf.Of[string](), hdmf.Of[float64]()
	}},
	{"an attribute named parent", pynwb.Unopened, func(s sample) { add[*ndxawkward.Child](s) }},
	{"one element with no shape in the schema", "", func(s sample) {
		s.Acquisition.Put("a", &ndxawkward.Unshaped{AFloat: hdmf.Scalar(1.5), DFloat: hdmf.Of(2.5)})
	}},
	{"a name attribute that is the name", "", func(s sample) { s.Acquisition.Put("a", &ndxawkward.Named{Name: new("a")}) }},
	{"one rate for all waveforms", "", func(s sample) {
		u := add[*core.Units](s, "waveform_mean@sampling_rate", "waveform_sd", "waveforms")
		u.WaveformSdSamplingRate, u.WaveformsSamplingRate = u.WaveformMeanSamplingRate, u.WaveformMeanSamplingRate
	}},
	{"a blob as data", "", func(s sample) { add[*core.TimeSeries](s).Data = hdmf.NewBlobAt(strings.NewReader("ab"), 2) }},
	{"digests as data", pynwb.Unopened, func(s sample) {
		add[*core.TimeSeries](s).Data = hdmf.Of([4]byte{1}, [4]byte{2}).With(hdmf.StoredAs("|V4"))
	}},
	{"empty rows of text", pynwb.Unopened, func(s sample) { add[*core.TimeSeries](s).Data = hdmf.NewArray([]string{}, 2, 0) }},
	{"text, bools and references as data", "", func(s sample) {
		add[*core.TimeSeries](s).Data = hdmf.Of("a", "b")
		add[*core.TimeSeries](s).Data = hdmf.Of(true, false)
		add[*core.TimeSeries](s).Data = hdmf.Of[hdmf.Object](add[*core.Device](s), add[*core.Device](s))
	}},
	{"a column of references in two dimensions", pynwb.Hidden, func(s sample) {
		devices, device := loose[*hdmfcommon.VectorData](s), add[*core.Device](s)
		devices.Values = hdmf.NewArray(slices.Repeat([]hdmf.Object{device}, 2*devices.Values.Shape()[0]), devices.Values.Shape()[0], 2)
		column(add[*hdmfcommon.DynamicTable](s), "devices", devices)
	}},
	{"scratch of every shape", "", func(s sample) {
		for _, values := range []hdmf.AnyArray{hdmf.Scalar("a"), hdmf.Scalar(1.5), hdmf.Of("b"), hdmf.Of[int32](), hdmf.NewArray([]int8{1, 2}, 1, 2)} {
			add[*core.ScratchData](s).Values = values
		}
	}},
	{"an unsigned number in scratch", pynwb.Unopened, func(s sample) { add[*core.ScratchData](s).Values = hdmf.Scalar[uint8](1) }},
	{"unsigned numbers in scratch", "", func(s sample) { add[*core.ScratchData](s).Values = hdmf.Of[uint8](1, 2) }},
	{"one byte in scratch", pynwb.Unopened, func(s sample) { add[*core.ScratchData](s).Values = hdmf.NewBlobAt(strings.NewReader("a"), 1) }},
	{"one reference in scratch", pynwb.Unopened, func(s sample) { add[*core.ScratchData](s).Values = hdmf.Of[hdmf.Object](add[*core.Device](s)) }},
	{"a complex scalar outside the schema", pynwb.Unopened, func(s sample) { hdmf.SetMember(add[*core.Device](s), "gain", hdmf.Scalar(1i)) }},
	{"odd names", "", func(s sample) {
		t := add[*hdmfcommon.DynamicTable](s)
		for _, name := range []string{"root", "a:b", "a b", "name", "parent", "fields", "columns", "data", "x_index", "groups", "specifications"} {
			s.Acquisition.Put(name, loose[*core.TimeSeries](s))
			column(t, name, loose[*hdmfcommon.VectorData](s))
		}
	}},
	{"a category with categories", pynwb.Unopened, func(s sample) {
		outer := add[*hdmfcommon.AlignedDynamicTable](s)
		outer.DynamicTableItems.Put("inner", loose[*hdmfcommon.AlignedDynamicTable](s, "*hdmf-common:DynamicTable"))
		outer.Categories = []string{"inner"}
	}},

	{"data ahead of its timestamps", pynwb.Warns, func(s sample) { add[*core.TimeSeries](s).Data = hdmf.Of(1, 2, 3) }},
	{"both kinds of time", pynwb.Warns, func(s sample) { add[*core.TimeSeries](s, "starting_time") }},
	{"a negative rate", pynwb.Warns, func(s sample) {
		series := add[*core.TimeSeries](s, "starting_time")
		series.Timestamps, series.StartingTimeRate = nil, new(-1.0)
	}},
	{"channels first", pynwb.Warns, func(s sample) { add[*core.ElectricalSeries](s).Data = hdmf.NewArray(make([]int16, 6), 2, 3) }},
	{"an external video", "", func(s sample) { add[*core.ImageSeries](s, "external_file", "format").Data = hdmf.Zeros[uint8](0, 0, 0) }},
	{"an external video in another format", pynwb.Warns, func(s sample) {
		video := add[*core.ImageSeries](s, "external_file")
		video.Data, video.Format = hdmf.Zeros[uint8](0, 0, 0), new("mp4")
	}},
	{"spikes ahead of their timestamps", pynwb.Unopened, func(s sample) { add[*core.SpikeEventSeries](s).Timestamps = hdmf.Of(1.0) }},

	{"shared timestamps and data", "", func(s sample) {
		a, b := add[*core.TimeSeries](s), add[*core.TimeSeries](s)
		b.Timestamps, b.Data, b.DataUnit = a.Timestamps, a.Data, a.DataUnit
	}},
	{"timestamps shared with a column", "", func(s sample) {
		series, times := add[*core.TimeSeries](s), loose[*hdmfcommon.VectorData](s)
		times.Values = series.Timestamps
		column(add[*hdmfcommon.DynamicTable](s), "times", times)
	}},
	{"timestamps shared with events", pynwb.Unopened, func(s sample) { add[*core.TimeSeries](s).Timestamps = add[*core.Clustering](s).Times }},
	{"events that share timestamps", "", func(s sample) {
		series := loose[*core.TimeSeries](s)
		s.Acquisition.Put("a", series)
		add[*core.Clustering](s).Times = series.Timestamps
	}},
	{"a shared stimulus", pynwb.Unopened, func(s sample) {
		a, b := add[*core.OpticalSeries](s), add[*core.OpticalSeries](s)
		b.Data, b.DataUnit = a.Data, a.DataUnit
	}},
	{"shared electrodes", "", func(s sample) { add[*core.ElectricalSeries](s).Electrodes = add[*core.ElectricalSeries](s).Electrodes }},
	{"electrodes as ROIs", "", func(s sample) {
		s.Acquisition.Put("a", loose[*core.ElectricalSeries](s))
		add[*core.RoiResponseSeries](s).ROIs = must(s.Acquisition.Get(ctx, "a")).(*core.ElectricalSeries).Electrodes
	}},
	{"units stored under another name", pynwb.Unopened, func(s sample) { s.Acquisition.Put("sorted", add[*core.Units](s)) }},
	{"units stored elsewhere", "", func(s sample) { s.Acquisition.Put("units", add[*core.Units](s)) }},
	{"a corrected stack stored elsewhere", pynwb.Unopened, func(s sample) {
		s.Acquisition.Put("a", add[*core.CorrectedImageStack](s).Corrected.(*core.ImageSeries))
	}},
	{"a column under two names", pynwb.Unopened, func(s sample) {
		shared := loose[*hdmfcommon.VectorData](s)
		column(add[*hdmfcommon.DynamicTable](s), "a", shared)
		column(add[*hdmfcommon.DynamicTable](s), "b", shared)
	}},
	{"a link in a set", "", func(s sample) { s.Analysis.Link("alias", add[*core.TimeSeries](s)) }},
	{"a link in scratch", pynwb.Hidden, func(s sample) { s.Scratch.Link("alias", add[*core.TimeSeries](s)) }},
	{"two links in a set to one object", pynwb.Unopened, func(s sample) {
		series := loose[*core.TimeSeries](s)
		s.Acquisition.Put("a", series)
		s.Analysis.Put("a", loose[*core.TimeSeries](s))
		s.Analysis.Link("b", series)
	}},
	{"a device named like its plane", pynwb.Hidden, func(s sample) {
		device, plane, series := loose[*core.Device](s), loose[*core.ImagingPlane](s), add[*core.TwoPhotonSeries](s)
		s.GeneralDevices.Put("scope", device)
		s.GeneralOptophysiology.Put("scope", plane)
		series.Device, series.ImagingPlane = device, plane
	}},
	{"two links to one device", "", func(s sample) { add[*ndxawkward.Rig](s, "left", "right") }},
	{"an unnamed link to a subtype", pynwb.Hidden, func(s sample) { add[*ndxawkward.Rack](s).Items.Link("camera", add[*ndxawkward.Camera](s)) }},
	{"series that are each other's source", pynwb.Unopened, func(s sample) {
		a, b := add[*core.DecompositionSeries](s), add[*core.DecompositionSeries](s)
		a.SourceTimeseries, b.SourceTimeseries = b, a
	}},
	{"a table whose rows name its own", pynwb.Unopened, func(s sample) {
		t := add[*hdmfcommon.DynamicTable](s)
		column(t, "previous", table.Region(t, "The row before.", 0, 0).(hdmfcommon.AnyVectorData))
	}},
	{"a table that refers to itself", "", func(s sample) {
		t := add[*hdmfcommon.DynamicTable](s)
		column(t, "owner", &hdmfcommon.VectorData{Description: "The table.", Data: hdmfcommon.Data{Values: hdmf.Of[hdmf.Object](t, t)}})
	}},
}

// bare adds a T with only its required members, and no rows.
func bare[T hdmf.Object](s sample) T {
	var zero T
	return s.b.placed(zero.HDMFType(), recipe{}).(T)
}

func TestCases(t *testing.T) {
	tr := &trial{t: t, dir: t.TempDir()}
	for _, c := range cases {
		s := newSample()
		c.change(s)
		found, err := tr.write(c.name, s.NWBFile)
		if err != nil || (len(found) > 0) != (c.rule != "") || slices.ContainsFunc(found, func(p hdmf.Problem) bool { return p.Rule != c.rule }) {
			t.Errorf("%s: got %q and %v, want the rule %q", c.name, found.Error(), err, c.rule)
		}
	}
	tr.judge()
}
