package pynwb

// The class that PyNWB makes has one set of names for all the members of its
// type, and for all that it inherits in Python.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// reserved lists, by standard type, the properties of its class that cannot be
// set. A generated class sets one for each member, even for an absent one.
var reserved = map[string]string{
	"Container":        "self parent children fields modified container_source read_io all_objects object_id set_modified css_style js_script",
	"Data":             "self parent children fields modified container_source read_io all_objects object_id set_modified shape data",
	"NWBContainer":     "data_type",
	"NWBData":          "data_type",
	"TimeSeries":       "num_samples time_unit data_link timestamp_link",
	"ProcessingModule": "containers",
	"NWBFile":          "objects epoch_tags",
}

// taken lists, by standard type, the names under which its class takes or shows
// something that has another name or place in the schema.
var taken = map[string]string{
	"Container":                   "skip_post_init post_init_method",
	"Data":                        "skip_post_init post_init_method",
	"DynamicTable":                "columns target_tables",
	"AlignedDynamicTable":         "category_tables",
	"TimeSeries":                  "continuity conversion offset rate resolution unit interval starting_time_unit timestamps_unit",
	"ProcessingModule":            "data_interfaces",
	"Images":                      "images",
	"ImageSeries":                 "bits_per_pixel starting_frame",
	"ScratchData":                 "description",
	"Units":                       "electrode_table resolution waveform_rate waveform_unit",
	"ImagingPlane":                "conversion grid_spacing_unit optical_channel origin_coords_unit unit",
	"SimultaneousRecordingsTable": "intracellular_recordings_table",
	"SequentialRecordingsTable":   "simultaneous_recordings_table",
	"RepetitionsTable":            "sequential_recordings_table",
	"ExperimentalConditionsTable": "repetitions_table",
	"NWBFile": `data_collection device_models devices electrode_groups electrodes epochs experiment_description experimenter external_resources
		ic_electrodes icephys_electrodes icephys_experimental_conditions icephys_filtering icephys_repetitions icephys_sequential_recordings
		icephys_simultaneous_recordings imaging_planes institution intracellular_recordings invalid_times keywords lab lab_meta_data notes
		ogen_sites pharmacology protocol related_publications session_id slices source_script source_script_file_name stimulus_notes
		stimulus_template subject surgery sweep_table trials virus was_generated_by`,
}

// inherits reports whether one of the lists has name for the class of t.
func inherits(t *schema.Type, lists map[string]string, name string) bool {
	base := "Container"
	if schema.Of(t).Kind == schema.Dataset {
		base = "Data"
	}
	has := func(class string) bool { return slices.Contains(strings.Fields(lists[class]), name) }
	if className(t) == "" && has("NWB"+base) {
		return true // PyNWB gives a type that extends nothing that parent
	}
	return has(base) || slices.ContainsFunc(schema.Lineage(t), func(ancestor string) bool { return has(standardName(ancestor)) })
}

var (
	wordStart    = regexp.MustCompile(`(.)([A-Z][a-z]+)`)
	capitalStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

// pythonName returns the name that the class has for the member at p.
func (p place) pythonName() string {
	name := p.Label
	if name == "" {
		_, name, _ = strings.Cut(p.Type, ":")
		name = strings.ToLower(capitalStart.ReplaceAllString(wordStart.ReplaceAllString(name, "${1}_$2"), "${1}_$2"))
		if p.Max != 1 && !strings.HasSuffix(name, "s") {
			name += "s"
		}
	}
	if p.isTop() {
		return name
	}
	return p.outer.pythonName() + "__" + name
}

// hdmfOrder ranks the kinds as hdmf goes through them. Of two members with one
// name in Python, the later wins.
var hdmfOrder = map[schema.Kind]int{schema.Attribute: 0, schema.Group: 1, schema.Dataset: 2, schema.Link: 3}

// fields returns the members below outer that the class has a name for.
func fields(outer place) (all []place) {
	inside := outer.inside()
	slices.SortStableFunc(inside, func(a, b place) int { return hdmfOrder[a.Kind] - hdmfOrder[b.Kind] })
	for _, p := range inside {
		if p.Kind != schema.Group || p.Type != "" {
			all = append(all, p)
		}
		if p.Type == "" {
			all = append(all, fields(p)...)
		}
	}
	return all
}

func (c *madeClass) isColumn(p place) bool {
	return p.isTop() && is(c.Type, "DynamicTable") && is(schema.Find(c.Namespace, p.Type), "VectorData")
}

// names checks the names of the members that the type adds.
func (c *madeClass) names(root place) {
	const rename = "choose another name"
	earlier := map[string]place{}
	for _, p := range fields(root) {
		name := p.pythonName()
		other, isSecond := earlier[name]
		earlier[name] = p
		switch isReserved := p.Value == nil && inherits(c.Type, reserved, name); {
		case isSecond && (p.old == nil || other.old == nil) && (p.Label == "" || p.Label != other.Label):
			c.add(dropped, other, "give one of them another name", "its class has the name %q for another member", name)
		case isSecond && other.Kind == schema.Attribute && other.old == nil:
			c.add(overshadowed, other, rename, "another member has its name")
		case p.old != nil:
		case c.isColumn(p):
			if p.Min == 0 && (isReserved || name == "name") {
				c.add(failsIfAbsent, p, rename, "its class has its own %q", name)
			} else if inherits(c.Type, taken, name) && name != "columns" && name != "post_init_method" {
				// The column is passed as the argument of that name, and only those two put up with it.
				c.add(failsIfSet, p, rename, "its class has its own %q", name)
			}
		case isReserved:
			c.add(failsAlways, p, rename, "its class has its own %q", name)
		case name == "name" && p.Value == nil && root.Name == "" && !isOneText(p.Member):
			c.add(failsAlways, p, rename, "its class has its own %q", name)
		case name == "cls" && p.Value == nil:
			c.add(failsIfSet, p, rename, "it passes the class itself under that name")
		case name == "name", name == "help":
			c.add(dropped, p, rename, "its class has its own %q", name)
		case inherits(c.Type, taken, name):
			c.add(mixedUp, p, rename, "its class has its own %q", name)
		}
	}
}

func isOneText(m *schema.Member) bool {
	return m.Type == "" && (m.DType == "text" || m.DType == "ascii") && (m.Shapes == nil || m.Shape == "()")
}
