package gen_test

import (
	"fmt"
	"testing"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
)

func benchmarkGenerate(b *testing.B, schema *spec.Schema) {
	b.ReportAllocs()
	for b.Loop() {
		_, err := gen.Generate(schema, gen.Options{ImportPath: "example.com/demo"})
		check(b, err)
	}
}

func BenchmarkGenerateNWB(b *testing.B) {
	benchmarkGenerate(b, load(b, spec.Path(testenv.Shared(b, "corpus", "schemas", "nwb", "2.9.0", "core"))))
}

// BenchmarkGenerateTypes shows that the cost grows with the number of types.
func BenchmarkGenerateTypes(b *testing.B) {
	for _, n := range []int{100, 1000} {
		text := []byte("groups:\n- {data_type_def: T0, doc: d}\n")
		for i := 1; i < n; i++ {
			text = fmt.Appendf(text, `- data_type_def: T%d
  data_type_inc: T%d
  doc: d
  attributes: [{name: a%[1]d, dtype: text, doc: d}]
  datasets: [{name: d%[1]d, dtype: int16, shape: [null], doc: d}]
  links: [{name: l%[1]d, target_type: T%[3]d, doc: d}]
`, i, min(i-1, i%3), i-1)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) { benchmarkGenerate(b, load(b, spec.Text("big.yaml", text))) })
	}
}
