package downstream

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

// Shell runs scripts one after another, as in one terminal: the current folder,
// exported variables and $? carry over. $HDMFGEN is the checkout.
type Shell struct {
	t testing.TB
	// state is the folder where each script leaves what the next starts from.
	state  string
	dir    string
	status int
}

// NewShell returns a shell in an empty folder.
func NewShell(t testing.TB) *Shell {
	t.Helper()
	sh := &Shell{t: t, state: t.TempDir(), dir: t.TempDir()}
	check(t, os.WriteFile(filepath.Join(sh.state, "exports"), nil, 0o600))
	return sh
}

// WithPeers puts the peers' python and h5dump on PATH, and sets $PYNWB to the
// folder of the installed pynwb package.
func (sh *Shell) WithPeers() *Shell {
	sh.t.Helper()
	bin := filepath.Dir(testenv.Tool(sh.t, "peers", "python"))
	// Only these two, because the environment also has a linker and other tools.
	sh.Run(fmt.Sprintf(`bin=%s links=%s
		mkdir "$links"
		for program in python h5dump; do
			printf '#!/bin/sh\nexec "%%s" "$@"\n' "$bin/$program" >"$links/$program"
			chmod +x "$links/$program"
		done
		export PATH="$links:$PATH"
		PYNWB=$(python -c 'import importlib.util as u; print(u.find_spec("pynwb").submodule_search_locations[0])')
		export PYNWB`, quote(bin), quote(filepath.Join(sh.state, "bin"))))
	return sh
}

// Dir returns the current folder.
func (sh *Shell) Dir() string { return sh.dir }

// WriteFile writes a file below the current folder, making its parents.
func (sh *Shell) WriteFile(name, content string) {
	sh.t.Helper()
	if !filepath.IsLocal(name) {
		sh.t.Fatalf("%s is outside the current folder", name)
	}
	path := filepath.Join(sh.dir, name)
	check(sh.t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(sh.t, os.WriteFile(path, []byte(content), 0o666))
}

// Run runs a script and returns what it printed. The test fails if it does.
func (sh *Shell) Run(script string) string {
	sh.t.Helper()
	output, status := sh.Try(script)
	if status != 0 {
		sh.t.Fatalf("exit status %d from\n%s\nwhich printed\n%s", status, script, output)
	}
	return output
}

// Try runs a script up to its first failing command. It returns what was
// printed on both streams, and the exit status.
func (sh *Shell) Try(script string) (output string, status int) {
	sh.t.Helper()
	const frame = `state=%s
. "$state/exports"
trap 'pwd >"$state/dir"; export -p >"$state/exports"' EXIT
set -e
(exit %d) && :
%s`
	cmd := exec.CommandContext(sh.t.Context(), "sh", "-c", fmt.Sprintf(frame, quote(sh.state), sh.status, script))
	cmd.Dir, cmd.WaitDelay = sh.dir, time.Second
	// A make in the script must not take itself for a part of make test.
	cmd.Env = append(cmd.Environ(), "HDMFGEN="+testenv.Root(), "GOWORK=off", "MAKEFLAGS=", "MAKELEVEL=0")
	printed, err := cmd.CombinedOutput()
	if !errors.As(err, new(*exec.ExitError)) {
		check(sh.t, err)
	}
	if dir, err := os.ReadFile(filepath.Join(sh.state, "dir")); err == nil {
		sh.dir = strings.TrimSuffix(string(dir), "\n")
	}
	sh.status = cmd.ProcessState.ExitCode()
	return string(printed), sh.status
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
