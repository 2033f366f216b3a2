package mapping

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"sample_rate": "SampleRate", "sample rate": "SampleRate", "sampleRate": "SampleRate", "NWBFile": "NWBFile",
		"subject_id": "SubjectID", "subjectId": "SubjectId", "2photon": "X2photon", "_": "X", "élan": "Élan", "ßeta": "Xßeta",
		"e\u0301lan": "Élan",
	} {
		if got := camel(name); got != want {
			t.Errorf("camel(%q) = %s, want %s", name, got, want)
		}
	}
	for namespace, want := range map[string]string{
		"hdmf-common": "hdmfcommon", "ndx-EXTRACT": "ndxextract", "3d": "ns3d", "温度": "ns", "func": "funcns", "any": "anyns",
		"main": "mainns", "internal": "internalns", "con": "conns", "x": "xns", "time": "time",
	} {
		if got := packageName(namespace); got != want || !usablePackageName(got) {
			t.Errorf("packageName(%q) = %s, want %s", namespace, got, want)
		}
	}
}

func TestManualListsTheInitialisms(t *testing.T) {
	page, err := os.ReadFile("../../../docs/mapping.md")
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Sorted(strings.FieldsSeq(regexp.MustCompile("(?s)API ASCII[^`]*").FindString(string(page))))
	if want := slices.Sorted(maps.Values(initialisms)); !slices.Equal(got, want) {
		t.Errorf("the manual has %v, want %v", got, want)
	}
}
