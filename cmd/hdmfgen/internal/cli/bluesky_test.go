package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const blueskyDescriptor = `{"data_keys": {"a-b": {"source": "PV", "dtype": "number", "shape": [], "dtype_numpy": "<f4"}}}`

func TestBlueskyCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"good run.json": blueskyDescriptor,
		"wider.json":    strings.Replace(blueskyDescriptor, "<f4", "<f8", 1),
		"bad.json":      strings.Replace(blueskyDescriptor, "<f4", "<f3", 1),
		"doubt.json":    strings.Replace(blueskyDescriptor, "a-b", "a.b", 1),
	} {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// Later calls see what earlier ones wrote.
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"check,good run.json", exitOK, ""},
		{"check,bad.json", exitFault, "bad.json:1:87: error: "},
		{"check,--format,json,bad.json", exitFault, `"rule": "dtype-numpy"`},
		{"check,doubt.json", exitOK, "1 warning"},
		{"check,--strict,doubt.json", exitFault, "[key-name]"},
		{"check,-", exitFault, "<stdin>: error: the file holds no event descriptor"},
		{"check,missing.json", exitFault, "missing.json"},
		{"check,.", exitFault, "is a directory"},
		{"check,--format,xml,bad.json", exitUsage, "--format"},
		{"import,good run.json", exitUsage, "--output"},
		{"import,-o,never,bad.json", exitFault, "[dtype-numpy]"},
		{"import,-o,never,--namespace,a/b,good run.json", exitFault, "cannot name the schema"},
		{"import,-o,out,--namespace,scan,good run.json", exitOK, ""},
		{"import,-o,out,--namespace,scan,good run.json", exitOK, ""},
		{"import,-o,out,--namespace,scan,wider.json", exitFault, "add --force"},
		{"export,out,scan:Primary", exitOK, `"dtype_numpy": "<f4"`},
		{"import,-o,out,--force,wider.json", exitOK, ""},
		{"export,out,Primary", exitOK, `"dtype_numpy": "<f8"`},
		{"export,out,Primray", exitFault, `did you mean "Primary"?`},
		{"export,missing.zarr,data", exitFault, "missing.zarr"},
		{"export,out", exitUsage, "2 arg"},
	} {
		got := run(t, strings.Split("bluesky,"+c.args, ",")...)
		if text := got.stdout + got.stderr; got.status != c.status || !strings.Contains(text, c.want) || c.want == "" && text != "" {
			t.Errorf("%s: got %+v, want status %d and %q", c.args, got, c.status, c.want)
		}
	}
	written, _ := filepath.Glob("*/*")
	if got := filepath.ToSlash(strings.Join(written, " ")); got != "out/namespace.yaml out/streams.yaml" {
		t.Errorf("the files written are %s", got)
	}
	if got := run(t, "check", "--strict", "out"); got.status != exitOK {
		t.Errorf("the schema does not check: %+v", got)
	}
}
