package gen

import (
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/spec"
)

// rulePeer is the rule of warnings about files that stock PyNWB cannot open.
const rulePeer = "pynwb-unreadable"

// peerWarnings finds the members of requested namespaces that stock PyNWB
// cannot read once they are written.
func peerWarnings(schema *spec.Schema) (warnings spec.Diagnostics) {
	var visit func(m, old *spec.Member)
	visit = func(m, old *spec.Member) {
		if cause, cure := unreadable(m); cause != "" && (old == nil || old.DType.Numpy != m.DType.Numpy) {
			warnings = append(warnings, spec.Diagnostic{
				Pos: m.Pos, Warning: true, Rule: rulePeer, Hint: cure,
				Message: fmt.Sprintf("stock PyNWB cannot open a file that holds this %s: %s", m.Kind, cause),
			})
		}
		for inner, old := range flatten.Changes(m, old) {
			visit(inner, old)
		}
	}
	for _, ns := range schema.Requested() {
		for _, t := range ns.Types {
			if t.Parent == nil {
				visit(t.Root, nil)
			} else {
				visit(t.Root, t.Parent.Root)
			}
		}
	}
	return warnings
}

func unreadable(m *spec.Member) (cause, cure string) {
	if strings.HasPrefix(m.DType.Numpy, "|V") && (m.DType.Name != "binary" || m.DType.Numpy != "|V1") {
		return "it fails on NumPy's " + m.DType.Numpy, "without dtype_numpy, binary is stored in a form that it reads"
	}
	return "", ""
}
