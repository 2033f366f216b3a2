package examples

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
)

// agreeWithPyNWB runs the programs that have a twin in Python. sh is in the built example.
func agreeWithPyNWB(t *testing.T, sh *downstream.Shell) {
	got := sh.Run(`python "$HDMFGEN/examples/testdata/everyday.py" input movie.raw cells.json
		bin/ecephys ecephys-go.nwb
		python ecephys/ecephys.py ecephys-py.nwb
		bin/twophoton movie.raw twophoton-go.nwb <cells.json
		python twophoton/twophoton.py movie.raw twophoton-py.nwb <cells.json
		python "$HDMFGEN/examples/testdata/everyday.py" compare ecephys-go.nwb ecephys-py.nwb twophoton-go.nwb twophoton-py.nwb`)
	if got != "compared enough\ncompared enough\n" {
		t.Errorf("the files differ:\n%s", got)
	}

	server := httptest.NewServer(http.FileServer(http.Dir(sh.Dir())))
	defer server.Close()
	want := sh.Run("python psth/psth.py " + server.URL + "/ecephys-go.nwb")
	for _, line := range []string{"unit 0 [0 3 1 0 0 1 0 0]\n", "/acquisition/raw at 2: -1.56e-05 to 3.9e-05\n", "/acquisition/wheel at 1: 10 to 14\n"} {
		if !strings.Contains(want, line) {
			t.Errorf("no %q in\n%s", line, want)
		}
	}
	for _, file := range []string{"ecephys-go.nwb", server.URL + "/ecephys-py.nwb"} {
		if got := sh.Run("bin/psth " + file); got != want {
			t.Errorf("for %s Go printed\n%s\nand Python\n%s", file, got, want)
		}
	}
}

// uncounted matches a program up to the end of its imports, comments, Go's error checks, and
// the lines that only declare or call main.
var uncounted = regexp.MustCompile(`(?ms)\A.*^(\)|from \S+ import [^\n]*)$|^\s*(//|#|""")[^\n]*` +
	`|^func check\(.*?^}|^\s*check\(err\)$|^\s*} else if err != nil {\s*log.Print\(err\)$` +
	`|^func main\(\) {$|^}$|^def main\(\) -> None:$|^if __name__ == .*`)

// countLines returns the lines of code in a file, none of which may be wider than 120 columns.
func countLines(t *testing.T, path string) (count int) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(uncounted.ReplaceAllString(string(text), "")) {
		line = strings.TrimRight(strings.ReplaceAll(line, "\t", "    "), " \r\n")
		if len(line) > 120 {
			t.Errorf("%s has a line that is too wide: %s", path, line)
		}
		if line != "" {
			count++
		}
	}
	return count
}

func TestGoIsNoLongerThanPython(t *testing.T) {
	for _, job := range []string{"ecephys", "twophoton", "psth"} {
		inGo, inPython := countLines(t, filepath.Join("nwb", job, "main.go")), countLines(t, filepath.Join("nwb", job, job+".py"))
		t.Logf("%s: %d lines of Go, %d of Python", job, inGo, inPython)
		if inGo > inPython || inGo < inPython/2 {
			t.Errorf("%s has %d lines of Go, and %d of Python", job, inGo, inPython)
		}
	}
}
