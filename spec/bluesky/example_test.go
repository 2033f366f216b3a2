package bluesky_test

import (
	"fmt"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec/bluesky"
)

func ExampleCheck() {
	const descriptor = `{"data_keys": {
  "motor": {"source": "PV:M1", "dtype": "number", "shape": [], "dtype_numpy": "float64"}}}`
	for _, d := range bluesky.Check("scan.json", strings.NewReader(descriptor)) {
		fmt.Println(d)
	}
	// Output:
	// scan.json:2:79: error: dtype_numpy of "motor": "float64" is not a NumPy typestr: write `<f8` [dtype-numpy]
}

func ExampleImport() {
	const descriptor = `{"name": "primary", "data_keys": {
  "motor": {"source": "PV:M1", "dtype": "number", "shape": []}}}`
	files, found := bluesky.Import("scan.json", strings.NewReader(descriptor), bluesky.ImportOptions{Namespace: "scan"})
	fmt.Println(found[0].Message)
	fmt.Println(strings.Contains(string(files["streams.yaml"]), `data_type_def: "Primary"`))
	// Output:
	// "motor" has no exact type, so it becomes `float64`
	// true
}
