package release

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

// list returns the lines that go list prints in the repository.
func list(t *testing.T, args ...string) []string {
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Dir = testenv.Root()
	return strings.Split(strings.TrimSpace(testenv.Run(t, cmd)), "\n")
}

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	const backends, schemaHalf = `runtime/(hdf5|zarr|memory)|gonum`, `hdmfgen/(spec|gen)|goccy|jennifer|cobra|lsp`
	for packages, forbidden := range map[string]string{
		"./runtime/...":                          schemaHalf,
		"./runtime/table ./examples/lab/gen/...": backends + `|klauspost|^net/http|internal/render|runtime/nwb|filecopy`,
		"./spec ./gen/...":                       backends + `|runtime/hdmf$|cobra|lsp`,
		"./runtime/zarr":                         `runtime/hdf5|gonum|gocloud`,
		"./cmd/hdmfgen":                          `gocloud|^testing$`,
	} {
		for _, path := range list(t, append([]string{"-deps"}, strings.Fields(packages)...)...) {
			if regexp.MustCompile(forbidden).MatchString(path) {
				t.Errorf("%s imports %s", packages, path)
			}
		}
	}
}

func TestBindingsImportOnePackageFromOutsideTheRuntime(t *testing.T) {
	t.Parallel()
	for _, path := range list(t, "-deps", "./examples/lab/gen/lab") {
		own, isOurs := strings.CutPrefix(path, "github.com/hdmfgen/hdmfgen/")
		if isOurs && !strings.HasPrefix(own, "runtime/") && own != "examples/lab/gen/lab" && own != "internal/pyjson/token" {
			t.Errorf("bindings import %s", own)
		}
	}
}
