package breaking_test

import (
	"fmt"
	"log"

	"github.com/hdmfgen/hdmfgen/gen/breaking"
	"github.com/hdmfgen/hdmfgen/spec"
)

func Example() {
	const text = `groups:
- data_type_def: Probe
  doc: A probe.
  attributes:
  - {name: depth, dtype: %s, doc: How deep it is.}
`
	older, _ := spec.Load(spec.Text("v1/lab.yaml", fmt.Appendf(nil, text, "int16")), spec.Options{})
	newer, _ := spec.Load(spec.Text("v2/lab.yaml", fmt.Appendf(nil, text, "float32")), spec.Options{})

	fmt.Println(breaking.Files(older, newer)[0])
	changes, err := breaking.Go(older, newer, breaking.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(changes[0])
	// Output:
	// v2/lab.yaml:5:6: Probe@depth now has dtype float32, and had int16 [file-dtype]
	// v2/lab.yaml:5:6: lab.Probe.Depth is now float32, and was int16 [go-type]
}
