package gen_test

import (
	"fmt"
	"log"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/spec"
)

func ExampleGenerate() {
	schema, found := spec.Load(spec.Text("lab.yaml", []byte(`
groups:
- data_type_def: Clip
  doc: A piece of video.
  datasets:
  - {name: data, dtype: binary, doc: The encoded stream.}
`)), spec.Options{})
	if err := found.Err(); err != nil {
		log.Fatal(err)
	}
	out, err := gen.Generate(schema, gen.Options{ImportPath: "example.com/demo/gen"})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range out.Files { // out.Write("gen") would save them
		fmt.Println(f.Path)
	}
	// Output:
	// lab/lab.gen.go
	// lab/namespace.gen.go
}
