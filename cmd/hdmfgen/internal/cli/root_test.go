package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// result is what one call of the command gave.
type result struct {
	status         int
	stdout, stderr string
}

// run calls the command in this process, with nothing on standard input.
func run(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// eachCommand visits cmd and every command below it.
func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func TestRootExitStatus(t *testing.T) {
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"version", exitOK, "hdmfgen "},
		{"--version", exitOK, "hdmfgen "},
		{"--help", exitOK, "Examples:"},
		{"help version", exitOK, "hdmfgen version"},
		{"completion bash", exitOK, "complete "},
		{"", exitUsage, "name a command"},
		{"verson", exitUsage, "Did you mean this?\n\tversion"},
		{"version extra", exitUsage, "hdmfgen version --help"},
		{"version --nope", exitUsage, "unknown flag: --nope"},
		{"completion nosh", exitUsage, `"nosh"`},
	} {
		got := run(t, strings.Fields(c.args)...)
		text := got.stdout
		if c.status != exitOK {
			text = got.stderr
		}
		if got.status != c.status || !strings.Contains(text, c.want) {
			t.Errorf("hdmfgen %s: got %+v, want status %d and %q", c.args, got, c.status, c.want)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s needs a summary and an example of its use", cmd.CommandPath())
		}
	})
}

func TestPrintableLinesEscapesControls(t *testing.T) {
	got := printableLines("é \"q\"\x1b[2J\r\xff\u202e\n\tnext\n")
	if want := `é "q"\x1b[2J\r\xff\u202e` + "\n\tnext"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
