package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

func BenchmarkLoadNWB(b *testing.B) {
	onDisk := spec.Path(testenv.Shared(b, "corpus", "schemas", "nwb", "2.9.0", "core"))
	for name, src := range map[string]spec.Source{"yaml": onDisk, "cached": spec.Cached("file", cached(mustLoad(b, onDisk), true)...)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustLoad(b, src)
			}
		})
	}
}

// manyTypes returns n types, each with ten subtypes, that include each other.
func manyTypes(n int) spec.Source {
	var text strings.Builder
	text.WriteString("groups:\n- data_type_def: T0\n  doc: The root.\n")
	for i := 1; i < n; i++ {
		fmt.Fprintf(&text, `- data_type_def: T%[1]d
  data_type_inc: T%[2]d
  doc: One of many.
  datasets:
  - name: data%[1]d
    dtype: int16
    shape: [null, 3]
    doc: Samples.
  groups:
  - data_type_inc: T%[3]d
    quantity: '*'
    doc: Parts.
`, i, i/10, i-1)
	}
	return spec.Text("many.yaml", []byte(text.String()))
}

func BenchmarkLoadManyTypes(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		src := manyTypes(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustLoad(b, src)
			}
		})
	}
}

func TestLoadingGrowsLinearly(t *testing.T) {
	allocs := func(n int) float64 {
		src := manyTypes(n)
		return testing.AllocsPerRun(1, func() { mustLoad(t, src) })
	}
	if small, large := allocs(100), allocs(1000); large > 12*small {
		t.Errorf("100 types take %.0f allocations and 1,000 take %.0f", small, large)
	}
}
