package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// shownValue is how many characters of an attribute's value the tree shows.
const shownValue = 60

func printTree(w io.Writer, top *listed) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, top.line(top.Path))
	printBranches(out, top, "")
	return out.Flush()
}

func printBranches(out io.Writer, parent *listed, indent string) {
	children := slices.Concat(parent.Attributes, parent.Members)
	for i, e := range children {
		branch, below := "├── ", "│   "
		if i == len(children)-1 {
			branch, below = "└── ", "    "
		}
		fmt.Fprintln(out, indent+branch+e.line(e.Name))
		printBranches(out, e, indent+below)
	}
}

// line describes e under a name, in parts set off by two spaces.
func (e *listed) line(name string) string {
	switch {
	case e.Kind == "attribute":
		name = "@" + name
	case e.Kind == "group" && name != "/":
		name += "/"
	case e.Kind == "hard_link":
		name += " = " + e.Target
	case e.TargetFile != "":
		name += " -> " + e.TargetFile + ":" + e.Target
	case e.Target != "":
		name += " -> " + e.Target
	}
	parts := []string{name, e.Type, e.form(), e.storage(), fmt.Sprintf("%.*s", shownValue, string(e.Value)), e.Error}
	if len(parts[4]) < len(e.Value) {
		parts[4] += "..."
	}
	if e.Dangling {
		parts = append(parts, "(dangling)")
	}
	if len(e.CachedSchema) > 0 {
		parts = append(parts, "cached schema: "+versionList(e.CachedSchema))
	}
	return printable(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  "))
}

func (e *listed) form() string {
	switch {
	case e.Shape == nil && (e.Kind == "dataset" || e.Kind == "attribute"):
		return e.DType + " (null)"
	case len(e.Shape) == 0:
		return e.DType
	}
	return e.DType + " " + schema.ShapeText(e.Shape)
}

func (e *listed) storage() string {
	var facts []string
	if e.Bytes != nil && (len(e.Shape) > 0 || *e.Bytes > 16) {
		facts = append(facts, byteSize(*e.Bytes))
	}
	if e.StoredBytes != nil {
		facts = append(facts, byteSize(*e.StoredBytes)+" stored")
	}
	if e.Level != 0 {
		facts = append(facts, e.Compression+" "+strconv.Itoa(e.Level))
	} else if e.Compression != "" {
		facts = append(facts, e.Compression)
	}
	if e.Shuffle {
		facts = append(facts, "shuffle")
	}
	if e.Checksum {
		facts = append(facts, "checksum")
	}
	if len(e.Chunks) > 0 && !slices.Equal(e.Chunks, e.Shape) {
		facts = append(facts, "chunks "+schema.ShapeText(e.Chunks))
	}
	return strings.Join(facts, ", ")
}
