package pynwb

import (
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// class is what one of PyNWB's hand-written classes asks beyond the schema. It
// holds for subtypes too, whose classes call its constructor.
type class struct {
	// name is what it calls every object, though the schema does not fix that.
	name string
	// needs lists optional members, one of which must be there.
	needs []string
	// words gives the only values that an attribute may have.
	words []words
	// drops lists the members that the class does not take in.
	drops []string
	// more checks the rest.
	more func(subject)
}

type words struct {
	path    string
	allowed []string
}

var classes = map[string]class{
	"TimeSeries": {more: timeSeries},
	"AnnotationSeries": {
		needs: []string{"timestamps"},
		drops: []string{"starting_time", "data@conversion", "data@offset", "control", "control_description"},
	},
	"IntervalSeries":        {needs: []string{"timestamps"}, drops: []string{"starting_time", "data@conversion", "data@offset"}},
	"AbstractFeatureSeries": {needs: []string{"feature_units"}, drops: []string{"data@unit"}},
	"DecompositionSeries":   {more: decompositionSeries},

	"ElectricalSeries":  {more: oneColumnForEach("electrodes")},
	"SpikeEventSeries":  {drops: []string{"starting_time", "@filtering", "channel_conversion"}, more: spikeEventSeries},
	"FeatureExtraction": {more: featureExtraction},
	"EventWaveform":     {more: eventWaveform},
	"ElectrodesTable":   {name: "electrodes", more: electrodesTable},
	"Units":             {more: units},

	"CurrentClampSeries":         {more: clampSeries},
	"CurrentClampStimulusSeries": {more: clampSeries},
	"VoltageClampSeries":         {more: clampSeries},
	"VoltageClampStimulusSeries": {more: clampSeries},

	"FrequencyBandsTable":          {name: "bands"},
	"IntracellularElectrodesTable": {name: "electrodes"},
	"IntracellularStimuliTable":    {name: "stimuli"},
	"IntracellularResponsesTable":  {name: "responses"},

	"ImageSeries":       {more: imageSeries},
	"IndexSeries":       {needs: []string{"indexed_images", "indexed_timeseries"}},
	"ExternalImage":     {words: []words{{"@image_format", []string{"PNG", "JPEG", "GIF"}}}},
	"RoiResponseSeries": {more: oneColumnForEach("rois")},
	"PlaneSegmentation": {more: planeSegmentation},

	"Subject":             {name: "subject", words: []words{{"age@reference", []string{"birth", "gestational"}}}},
	"AlignedDynamicTable": {more: alignedTable},
	"VectorIndex":         {more: raggedLabels},
	"VectorData":          {more: columnOfReferences},
}

func (s subject) class(c class) {
	if len(c.needs) > 0 && !slices.ContainsFunc(c.needs, s.has) {
		s.breaks(s.at(""), "PyNWB cannot open the file unless this %s has %s; add that", s.TypeName, strings.Join(c.needs, " or "))
		return
	}
	for _, w := range c.words {
		s.oneOf(w.path, w.allowed...)
	}
	for _, path := range c.drops {
		s.dropped(path)
	}
	if c.more != nil {
		c.more(s)
	}
}

func (s subject) oneOf(path string, allowed ...string) {
	if text, ok := s.value(path).(string); ok && !slices.Contains(allowed, text) {
		s.breaks(s.at(path), "is %.60q, but PyNWB opens the file only with one of %q", text, slices.Clone(allowed))
	}
}

func (s subject) dropped(path string) {
	if s.isSet(path) {
		s.hides(s.at(path), "PyNWB does not show this member of the type %s; leave it unset", s.TypeName)
	}
}

func (s subject) warns(path string, pending bool, format string, args ...any) {
	s.report(s.at(path), Warns, pending, format, args...)
}

// continuity returns what the class of that name, a series, makes of that attribute.
func continuity(name string) class {
	const path = "data@continuity"
	if name == "TimeSeries" {
		return class{words: []words{{path, []string{"continuous", "instantaneous", "step"}}}}
	}
	return class{drops: []string{path}}
}

func timeSeries(s subject) {
	name := className(s.Type)
	s.class(continuity(name))
	s.sharedArray("data")
	s.sharedArray("timestamps")

	takesRate := name != "AnnotationSeries" && name != "IntervalSeries" && name != "SpikeEventSeries"
	samples, times := s.length("data", 0), s.length("timestamps", 0)
	switch rate, _ := s.value("starting_time@rate").(float64); {
	case s.has("timestamps"):
		if s.has("starting_time") && takesRate {
			s.warns("starting_time", false, "PyNWB warns of a series with both timestamps and starting_time; keep one")
		}
		if differ(samples, times) && !s.has("external_file") && name != "SpikeEventSeries" {
			s.warns("timestamps", true, "has %d rows and data has %d, which PyNWB warns of; append what is missing", times, samples)
		}
	case !takesRate:
	case !s.has("starting_time"):
		s.breaks(s.at(""), "has neither timestamps nor starting_time, so PyNWB cannot open the file; add timestamps, or starting_time with its rate")
	case rate < 0 || rate == 0 && samples > 1 && s.has("starting_time@rate"):
		s.warns("starting_time@rate", false, "is %v, which PyNWB warns of; give the samples per second", rate)
	}
}

// sharedArray checks data or timestamps that are a link. PyNWB takes the group
// around the target for a series, and shows its member of the link's own name.
func (s subject) sharedArray(name string) {
	e := s.member(name)
	if e == nil || !e.Linked || e.Node == nil || e.Path == "" || e.Target == e.At {
		return
	}
	parent, theirs := filetree.Split(e.Path)
	switch owner := s.Target(parent); {
	case owner.Type == nil && owner.Typed():
	case !is(owner.Type, "TimeSeries") || theirs != name:
		s.breaks(s.at(name), "is shared with %q, but PyNWB reads only a link to the %s of another series; give it an array of its own", e.Path, name)
	case name == "data" && is(s.Type, "OpticalSeries"):
		s.breaks(s.at(name), "is shared with %q, so PyNWB cannot open the file; give an OpticalSeries an array of its own", e.Path)
	}
}

func oneColumnForEach(region string) func(subject) {
	return func(s subject) {
		if columns, rows := s.length("data", 1), s.length(region, 0); s.rank("data") == 2 && differ(columns, rows) {
			s.warns(region, false, "has %d rows and data has %d columns, which PyNWB warns of; give one for each column", rows, columns)
		}
	}
}

// PyNWB looks for bands only under this very name of the type.
func decompositionSeries(s subject) {
	if s.TypeName == "DecompositionSeries" {
		s.class(class{needs: []string{"bands"}})
	}
}

func spikeEventSeries(s subject) {
	data, times := s.member("data"), s.member("timestamps")
	events, stamps := s.length("data", 0), s.length("timestamps", 0)
	if differ(events, stamps) && !data.Linked && !times.Linked {
		s.report(s.at("timestamps"), Unopened, true, "has %d rows and data has %d, so PyNWB cannot open the file; append what is missing", stamps, events)
	}
}

func featureExtraction(s subject) {
	for dimension, name := range []string{"times", "electrodes", "description"} {
		if want, got := s.length("features", dimension), s.length(name, 0); differ(want, got) {
			s.report(s.at(name), Unopened, dimension == 0 || got < want,
				"has %d rows and dimension %d of features has %d, so PyNWB cannot open the file; make them equal", got, dimension, want)
		}
	}
}

func eventWaveform(s subject) {
	s.breaks(s.at(""), "PyNWB cannot open a file with an EventWaveform; put its series in a processing module")
}

// PyNWB reads the file's electrodes as a plain ElectrodesTable, whatever their type.
func electrodesTable(s subject) {
	if s.Path != "/general/extracellular_ephys/electrodes" || isStandard(s.Type) || s.Rules == nil {
		return
	}
	for _, a := range s.Rules.Attrs {
		if a.Label != "description" && a.Label != "colnames" {
			s.dropped("@" + a.Label)
		}
	}
	for _, e := range s.members {
		if e.Slot != nil && e.Name != "id" && !is(e.Type, "VectorData") {
			s.dropped(e.Name)
		}
	}
}

// PyNWB's Units have one rate, which is that of waveform_mean.
func units(s subject) {
	for _, path := range []string{"waveform_sd@sampling_rate", "waveforms@sampling_rate"} {
		if rate := s.value(path); rate != nil && rate != s.value("waveform_mean@sampling_rate") {
			s.hides(s.at(path), "PyNWB shows only the sampling_rate of waveform_mean; give that the same, or leave this unset")
		}
	}
}

// These types restate data without its shape, so hdmf takes one sample for a scalar.
func clampSeries(s subject) {
	if e := s.member("data"); e != nil && !e.Linked && s.rank("data") == 1 && s.length("data", 0) == 1 {
		s.report(s.at("data"), Unopened, true, "PyNWB cannot open a file in which this %s has just one sample; add another", s.TypeName)
	}
}

func imageSeries(s subject) {
	files, frames := s.length("external_file", 0), s.attr("external_file@starting_frame")
	if frames != nil && len(frames.Shape) == 1 && differ(files, frames.Shape[0]) {
		s.warns("external_file@starting_frame", true, "has %d frames for %d files, which PyNWB warns of; give one for each", frames.Shape[0], files)
	}
	if s.has("external_file") && s.length("data", 0) > 0 {
		s.warns("data", false, "PyNWB warns of a series with both data and external_file; leave data empty")
	}
	if format := s.member("format"); s.has("external_file") && format != nil && format.Node != nil && format.Path != "" && format.Node.Type.Kind.IsString() {
		s.Scan(s.at("format"), format.Object, func(d driver.Data, _ driver.Box) *check.Flaw {
			if d.Strings[0] != "external" {
				s.warns("format", false, `is %.60q, which PyNWB warns of beside external_file; make it "external"`, d.Strings[0])
			}
			return nil
		})
	}
}

// PyNWB lets a table go without a mask only while it has columns and no rows.
func planeSegmentation(s subject) {
	rows := s.length("id", 0)
	if !slices.ContainsFunc([]string{"image_mask", "pixel_mask", "voxel_mask"}, s.has) && (rows != 0 || !s.hasMemberOf("VectorData")) {
		s.report(s.at(""), Unopened, rows == 0, "has no image_mask, pixel_mask or voxel_mask, so PyNWB cannot open the file; add rows with one of them")
	}
}

func columnOfReferences(s subject) {
	if s.rank("") > 1 && s.length("", 0) != 0 && holdsReferences(s.Node.Type) {
		s.hides(s.at(""), "has %d dimensions, and PyNWB reads a column of references only from one; make it ragged", s.rank(""))
	}
}

func holdsReferences(t dtype.Type) bool {
	return t.Kind == dtype.Reference || slices.ContainsFunc(t.Fields, func(f dtype.Field) bool { return holdsReferences(f.Type) })
}

func alignedTable(s subject) {
	if !s.hasMemberOf("DynamicTable") {
		s.breaks(s.at(""), "has no category, so PyNWB cannot open the file; add one, or make this a DynamicTable")
	}
	for _, e := range s.members {
		if is(e.Type, "AlignedDynamicTable") {
			s.breaks(s.at(e.Name), "is a category that has categories, so PyNWB cannot open the file; make it a DynamicTable")
		}
	}
}

// hdmf finds the index of an EnumData only if it meets that first, and its
// validator takes no EnumData for a target.
func raggedLabels(s subject) {
	a := s.attr("@target")
	if a == nil || referent(a) == "" {
		return
	}
	switch target := s.Target(referent(a)); {
	case target.TypeName != "EnumData":
	case s.Path > target.Path:
		s.breaks(s.at(""), "makes an EnumData ragged, which PyNWB overlooks, so it shows the wrong cells; store the labels in a plain column")
	default:
		s.report(s.at(""), Invalid, false, "makes an EnumData ragged, which PyNWB's validator reports; store the labels in a plain column")
	}
}
