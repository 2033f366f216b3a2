package spec_test

import (
	"fmt"

	"github.com/hdmfgen/hdmfgen/spec"
)

func ExampleLoad() {
	schema, _ := spec.Load(spec.Text("lab.yaml", []byte(`
groups:
- data_type_def: Recording
  doc: Samples in time.
  datasets:
  - {name: samples, dtype: numeric, shape: [null], doc: The samples.}
- data_type_def: Sound
  data_type_inc: Recording
  doc: A recording of sound.
  datasets:
  - {name: samples, dtype: int16, doc: Sound pressure.}
`)), spec.Options{})

	samples := schema.Namespace("lab").Type("Sound").Root.Child("samples")
	fmt.Println(samples.DType.Name, samples.Shapes, "declared by", samples.DeclaredBy)
	// Output: int16 [(*)] declared by lab:Recording
}

func ExampleLoad_mistakes() {
	_, found := spec.Load(spec.Text("lab.yaml", []byte(`datasets:
- data_type_def: Label
  dtype: string
  doc: A label.
`)), spec.Options{})

	fmt.Println(found.Err())
	// Output: lab.yaml:3:10: error: `string` is not a dtype; did you mean `text`? [dtype-unknown]
}
