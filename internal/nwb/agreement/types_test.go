package agreement

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/more/ndxawkward"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the random files")
	randoms = flag.Int("random", 2, "how many random files to make of each type")
)

func TestEveryCoreType(t *testing.T) {
	tryTypes(t, append(slices.Clone(core.Namespace().Types), find("hdmf-common:DynamicTable"), find("hdmf-common:AlignedDynamicTable")))
}

// PyNWB makes classes for an extension's types, and these are the hard cases.
func TestEveryExtensionType(t *testing.T) { tryTypes(t, ndxawkward.Namespace().Types) }

// tryTypes builds each type with only its required members, with each optional
// one added, with no rows, with one, and at random.
func tryTypes(t *testing.T, types []*schema.Type) {
	tr := &trial{t: t, dir: t.TempDir()}
	for i, typ := range types {
		if host, _, _ := home(typ); host == nil && typ.Name != "NWBFile" {
			t.Logf("an NWBFile has no place for a plain %s", typ.Name)
			continue
		}
		try := func(r recipe, how string) {
			file := build(typ, r)
			name := fmt.Sprintf("%s with %q and %d rows%s", typ.Name, r.with, r.rows, how)
			if _, err := tr.write(name, file); err != nil && r.dice == nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		base, optional := usual(typ), []string{}
		for path, m := range members(schema.Of(typ), "") {
			if m.Min == 0 && m.Value == nil && !slices.Contains(base.with, path) {
				optional = append(optional, path)
			}
		}
		try(recipe{rows: 2}, "")
		for _, path := range optional {
			try(recipe{with: append(slices.Clone(base.with), path), rows: 2}, "")
			if schema.Is(typ, "hdmf-common:DynamicTable") {
				try(recipe{with: []string{path}}, "")
			}
		}
		for i := range len(base.with) - 1 {
			try(recipe{with: slices.Delete(slices.Clone(base.with), i, i+1), rows: 2}, "")
		}
		if slices.Contains(base.with, "timestamps") {
			try(recipe{with: append(slices.Clone(base.with[:len(base.with)-1]), "starting_time"), rows: 2}, "")
		}
		for rows := range 3 {
			if rows < 2 || len(base.with) > 0 {
				try(recipe{with: base.with, rows: rows}, "")
			}
		}
		for n := range *randoms {
			dice := rand.New(rand.NewPCG(*seed, uint64(i)<<32|uint64(n)))
			r := recipe{rows: dice.IntN(4), dice: dice}
			r.with = slices.DeleteFunc(slices.Clone(base.with), func(string) bool { return dice.IntN(6) == 0 })
			r.with = append(r.with, slices.DeleteFunc(slices.Clone(optional), func(string) bool { return dice.IntN(4) > 0 })...)
			try(r, fmt.Sprint(", random file ", n))
		}
	}
	tr.judge()
}
