package bluesky

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// reserved lists names that a dataset cannot have: those of the stream's other
// members, and those that hdmf's containers use themselves.
var reserved = []string{
	timeName, seqNumName, streamAttr, "specifications", "data_type", "neurodata_type", "namespace", "object_id",
	"name", "parent", "children", "fields", "container_source", "modified", "all_objects", "read_io", "self",
}

// words returns the runs of letters and digits in name, cut to a length that
// every file system takes.
func words(name string) []string {
	const longest = 200
	if len(name) > longest {
		name = strings.ToValidUTF8(name[:longest], "")
	}
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func startsWithLetter(name string) bool { return strings.IndexFunc(name, unicode.IsLetter) == 0 }

func isNamespaceName(name string) bool {
	return startsWithLetter(name) && strings.Join(words(name), "") == strings.NewReplacer("-", "", "_", "").Replace(name)
}

// datasetName returns a name that is valid in HDF5 and Zarr, and as an
// attribute in Python.
func datasetName(keyName string) string {
	name := strings.Join(words(keyName), "_")
	if !startsWithLetter(name) || slices.Contains(reserved, name) {
		return strings.TrimSuffix("key_"+name, "_")
	}
	return name
}

func typeName(streamName string) string {
	var name strings.Builder
	for _, word := range words(streamName) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		name.WriteString(string(letters))
	}
	if strings.IndexFunc(name.String(), unicode.IsUpper) != 0 {
		return "Stream" + name.String()
	}
	return name.String()
}

// distinct gives each of the sorted names a different valid one. A name that is
// valid already keeps it, and a number sets the others apart.
func distinct(names []string, valid func(string) string) map[string]string {
	given, taken, last := map[string]string{}, map[string]bool{}, map[string]int{}
	for _, name := range names {
		if valid(name) == name {
			given[name], taken[name] = name, true
		}
	}
	for _, name := range names {
		if given[name] != "" {
			continue
		}
		base := valid(name)
		choice := base
		for taken[choice] {
			last[base]++
			choice = base + "_" + strconv.Itoa(last[base]+1)
		}
		given[name], taken[choice] = choice, true
	}
	return given
}
