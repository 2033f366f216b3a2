package doctest

import (
	"reflect"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
)

// The tests in this file show that the manual's test can fail.

func TestParsePage(t *testing.T) {
	got := parsePage([]byte(strings.ReplaceAll(`# The 'dtype_numpy' key, in full
<!-- file: a b.yaml -->
'''yaml
[no](link)
'''

    indented

- In a list:
  '''sh
  true
  '''

| a |
|---|
| [cell](x.md#y) |

# The dtype_numpy key, in full
`, "'", "`")))
	want := page{
		blocks:  []block{{4, "yaml", "[no](link)\n", "file", "a b.yaml"}, {7, "", "indented\n", "", ""}, {11, "sh", "true\n", "", ""}},
		links:   []string{"x.md#y"},
		anchors: map[string]bool{"the-dtype_numpy-key-in-full": true, "the-dtype_numpy-key-in-full-1": true},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestConsoleOutput(t *testing.T) {
	all, err := exchanges("$ one \\\n  two\na.b\n...\nend ... s\n\n$ quiet\n")
	if err != nil || len(all) != 2 || all[0].command != "one \\\n  two" {
		t.Fatalf("got %q, %v", all, err)
	}
	for output, want := range map[string]bool{
		"a.b\nend 3 s": true, "a.b  \nx\ny\nend 4 s\n": true, "axb\nend 3 s": false, "a.b\nend 3 s\nmore": false, "": false,
	} {
		if all[0].matches(output) != want {
			t.Errorf("%q: want a match to be %v", output, want)
		}
	}
	if !all[1].matches("") || all[1].matches("noise\n") {
		t.Error("a command with nothing shown must print nothing")
	}
}

func TestExcerpt(t *testing.T) {
	const whole = "func f() {\n\ta := 1\n\n\tb := 2\n\tc := 3\n}\n"
	for part, want := range map[string]bool{"a := 1\nb := 2\n": true, "a := 1\nc := 3\n": false, ":= 1\n": false} {
		if isExcerpt(part, whole) != want {
			t.Errorf("%q: want %v", part, want)
		}
	}
}

func TestShellIsOneTerminal(t *testing.T) {
	sh := downstream.Module(t).WithPeers()
	if output, status := sh.Try("mkdir sub; cd sub; export KEPT=\"it's\"; hdmfgen nonsense 2>/dev/null; echo went on"); status != 2 || output != "" {
		t.Errorf("got status %d and %q", status, output)
	}
	if got, want := sh.Run(`echo $? "${PWD##*/}" "$KEPT" "${PYNWB##*/}"`), "2 sub it's pynwb\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
