// Package testenv finds what tests need from outside the repository: the
// corpus of published schemas and files, and the peer programs that make test
// installs. Where one is missing a test is skipped, or fails if CI is set.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Root returns the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns a path in the folder of reference material that lies beside
// the repository, such as Shared(t, "corpus", "index.json").
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	dir := filepath.Join(Root(), "..", "shared")
	if _, err := os.Stat(filepath.Join(dir, "corpus", "index.json")); err != nil {
		missing(t, "the corpus of published schemas and files is not in ../shared")
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}

// Tool returns the path of a program in one of the environments under .tools,
// such as Tool(t, "peers", "h5dump").
func Tool(t testing.TB, env, name string) string {
	t.Helper()
	path := filepath.Join(Root(), ".tools", env, "bin", name)
	if _, err := os.Stat(path); err != nil {
		missing(t, name+" is not in .tools/"+env+"; make test installs it")
	}
	return path
}

// Python runs the Python that has PyNWB, h5py and zarr-python 3, and returns
// what it printed. The test fails if it does.
func Python(t testing.TB, args ...string) string {
	t.Helper()
	return Run(t, exec.CommandContext(t.Context(), Tool(t, "peers", "python"), args...))
}

// Run runs cmd and returns its standard output. The test fails if it does.
func Run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", filepath.Base(cmd.Path), err, out, stderr.String())
	}
	return string(out)
}

func missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}
