package validate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/validate"
)

func ExampleFile() {
	schema := spec.Text("lab.yaml", []byte(`
groups:
- data_type_def: Session
  doc: One day's work.
  attributes:
  - {name: operator, dtype: text, doc: Who ran it.}
`))
	// For a file on disk, pass hdf5.File(path) or zarr.Dir(path).
	file := fileWith(map[string]string{"data_type": "Session", "namespace": "lab", "mood": "good"}, nil)

	report, err := validate.File(context.Background(), file, validate.Options{Include: []spec.Source{schema}})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range report.Findings {
		fmt.Println(finding)
	}
	fmt.Println("valid:", report.Valid())
	// Output:
	// /@mood: warning: the schema has no such attribute in Session [unknown]
	// /@operator: error: required attribute of Session is missing [required]
	// valid: false
}
