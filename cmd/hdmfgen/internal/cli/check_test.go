package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/spec"
)

// inFolderWithTypes moves the test to a new folder that holds types.yaml.
func inFolderWithTypes(t *testing.T, text string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("types.yaml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

const doubtfulTypes = "groups:\n- {data_type_def: A, doc: 測定, nami: a}\n"

func TestCheckStatusAndText(t *testing.T) {
	inFolderWithTypes(t, doubtfulTypes)
	const report = "types.yaml:2:31: warning: `nami` is not a key of a group and is ignored [key-unknown]\n" +
		"    2 | - {data_type_def: A, doc: 測定, nami: a}\n" +
		"      |                                 ^\n" +
		"      = did you mean `name`?\n" +
		"1 warning\n"
	for _, c := range []struct {
		args   string
		status int
		stdout string
	}{
		{"types.yaml", exitOK, report},
		{".", exitOK, report},
		{"--strict types.yaml", exitFault, report},
		{"--strict --disable name-style,key-unknown types.yaml", exitOK, ""},
		{"--disable key-unknown --format json types.yaml", exitOK, "[]\n"},
		{"--format github types.yaml", exitOK, "::warning file=types.yaml,line=2,col=31,title=key-unknown::" +
			"`nami` is not a key of a group and is ignored; did you mean `name`? [key-unknown]\n"},
		{"--format github a,b:%.yaml", exitFault, "::error file=a%2Cb%3A%25.yaml,title=file::cannot read the file: no such file or directory [file]\n"},
		{"--disable syntax types.yaml", exitUsage, ""},
		{"--format xml types.yaml", exitUsage, ""},
		{"types.yaml types.yaml", exitUsage, ""},
		{"", exitUsage, ""},
	} {
		if got := run(t, strings.Fields("check "+c.args)...); got.status != c.status || got.stdout != c.stdout {
			t.Errorf("check %s: got %+v, want %d and\n%s", c.args, got, c.status, c.stdout)
		}
	}
}

func TestCheckJSON(t *testing.T) {
	inFolderWithTypes(t, doubtfulTypes)
	var got []struct {
		File, Severity, Rule, Message, Hint string
		Line, Column                        int
	}
	if err := json.Unmarshal([]byte(run(t, "check", "--format=json", "types.yaml").stdout), &got); err != nil {
		t.Fatal(err)
	}
	if len(got) != 1 || got[0].File != "types.yaml" || got[0].Line != 2 || got[0].Column != 31 || got[0].Severity != "warning" ||
		got[0].Rule != "key-unknown" || got[0].Hint != "did you mean `name`?" {
		t.Errorf("got %+v", got)
	}
}

func TestCheckPrintsNoEscapesFromTheSchema(t *testing.T) {
	for _, text := range []string{
		"groups: [{data_type_def: A, doc: \x1b[2J}]",
		"groups: [{data_type_def: A, doc: d, \"\\e[2J\\n::error::\": \u009b2J \u202e}]",
		"groups: [{\"\\e\": 1, \"\\e\": 2}]",
	} {
		inFolderWithTypes(t, text)
		for _, format := range []string{"text", "json", "github"} {
			out := run(t, "check", "--format", format, "types.yaml").stdout
			if out == "" || strings.ContainsAny(out, "\x1b\u009b\u202e") || strings.Contains(out, "\n::error::") {
				t.Errorf("--format %s printed %q", format, out)
			}
		}
	}
}

func TestDiagnosticsColourAndLongLines(t *testing.T) {
	line := strings.Repeat("a", 5000) + "X" + strings.Repeat("b", 5000)
	found := spec.Diagnostics{{Pos: spec.Position{File: "f", Line: 1, Column: 5001}, Rule: "r", Message: "m", Excerpt: line}}
	var plain, coloured strings.Builder
	writeDiagnostics(&plain, found, false)
	writeDiagnostics(&coloured, found, true)
	if lines := strings.Split(plain.String(), "\n"); len(lines[1]) > 130 || strings.Index(lines[1], "X") != strings.Index(lines[2], "^") {
		t.Errorf("got\n%s", &plain)
	}
	if !strings.Contains(coloured.String(), "\x1b[1;31merror:\x1b[0m") {
		t.Errorf("got %q", coloured.String())
	}
}

func TestDocsCommand(t *testing.T) {
	inFolderWithTypes(t, doubtfulTypes)
	if got := run(t, "docs", "types.yaml"); got.status != exitUsage {
		t.Errorf("without -o: got %+v", got)
	}
	if got := run(t, "docs", "-o", "out", "absent.yaml"); got.status != exitFault || !strings.Contains(got.stderr, "[file]") {
		t.Errorf("without a schema: got %+v", got)
	}
	got := run(t, "docs", "-o", "out", "types.yaml")
	if page, err := os.ReadFile(filepath.Join("out", "types", "A.md")); got.status != exitOK || !strings.Contains(string(page), "測定") {
		t.Errorf("got %+v, the page %q and %v", got, page, err)
	}
}
