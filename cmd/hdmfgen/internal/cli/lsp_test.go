package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

// TestMain lets an editor run this very program as hdmfgen.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "hdmfgen" {
		os.Exit(Main())
	}
	os.Exit(m.Run())
}

// editorCommand returns an editor that has a new home, and in it the settings
// that the manual gives in a language.
func editorCommand(t *testing.T, program, language, settingsFile string, args ...string) *exec.Cmd {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "editors.md"))
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	putFile(t, filepath.Join(home, ".config", settingsFile), string(regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)[1]))
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, filepath.Join(home, "hdmfgen"))
	}
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(stop)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + home}
	return cmd
}

func putFile(t *testing.T, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestNeovim(t *testing.T) {
	script := filepath.Join(testenv.Root(), "cmd", "hdmfgen", "internal", "cli", "testdata", "editing.lua")
	cmd := editorCommand(t, testenv.Tool(t, "nvim", "nvim"), "lua", "nvim/init.lua", "--headless", "-n", "my lab/spec/rig.yaml", "-S", script)
	namespace := func(name, entries string) string {
		return "namespaces: [{name: " + name + ", doc: d, version: 1.0.0, schema: [" + entries + "]}]"
	}
	for name, text := range map[string]string{
		"my lab/hdmfgen.yaml":        "schema: spec\ninclude: [../published]\ncheck: {disable: [name-style]}\n",
		"my lab/spec/namespace.yaml": namespace("lab", "namespace: common, source: rig.yaml"),
		"my lab/spec/rig.yaml":       "groups:\n- data_type_def: Rig\n  data_type_inc: Device\n  doc: A rig.\n  default_name: my rig\n",
		"published/namespace.yaml":   namespace("common", "source: devices.yaml"),
		"published/devices.yaml":     "groups:\n- data_type_def: Device\n  doc: A device.\n  attributes: [{name: serial, dtype: text, doc: d}]\n",
	} {
		putFile(t, filepath.Join(cmd.Dir, name), text)
	}
	const want = "diagnostic 3:18 type-unknown: the type `Devise` is not defined; did you mean `Device`?\n" +
		"completion Device Rig\n" +
		"hover Device: group type of common 1.0.0\n\nA device.\n\nserial: attribute, text\n" +
		"definition published/devices.yaml:2:18\n"
	if got := testenv.Run(t, cmd); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// Helix cannot run without a terminal, so this is only whether it takes the settings.
func TestHelix(t *testing.T) {
	cmd := editorCommand(t, testenv.Tool(t, "helix", "hx"), "toml", "helix/languages.toml", "--health", "yaml")
	if got := testenv.Run(t, cmd); !strings.Contains(got, filepath.Join(cmd.Dir, "hdmfgen")) {
		t.Errorf("Helix does not find the server:\n%s", got)
	}
}
