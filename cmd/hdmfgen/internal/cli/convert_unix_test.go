//go:build unix

package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
)

func TestConvertTidiesUpOnHangUp(t *testing.T) {
	const sourceVar = "CLI_TEST_CONVERT_FROM"
	if source := os.Getenv(sourceVar); source != "" {
		os.Args = []string{"hdmfgen", "convert", source, "new.zarr"}
		os.Exit(Main())
	}
	// With a handler here, the child does not inherit an ignored signal from nohup.
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, syscall.SIGHUP)
	defer signal.Stop(handled)
	self, err := os.Executable()
	mustSucceed(t, err)
	inDataFolder(t)
	expectRun(t, "convert clean.nwb old.zarr", exitOK)
	before := snapshot(t, ".")

	started := make(chan *os.Process, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/raw/data/c/0/0") {
			_ = (<-started).Signal(syscall.SIGHUP)
			<-r.Context().Done()
			return
		}
		http.FileServer(http.Dir(".")).ServeHTTP(w, r)
	}))
	defer server.Close()
	child := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), sourceVar+"="+server.URL+"/old.zarr")
	mustSucceed(t, child.Start())
	started <- child.Process
	err = child.Wait()
	if child.ProcessState.ExitCode() != exitFault {
		t.Errorf("the command ended with %v", err)
	}
	expectUnchanged(t, before)
}

func TestConvertLeavesAStoreWithAReadOnlyFolder(t *testing.T) {
	// Root may write anywhere, so for root a child gives that up and runs the test.
	const asNobody = "CLI_TEST_AS_NOBODY"
	if os.Getenv(asNobody) != "" {
		mustSucceed(t, syscall.Setuid(65534))
	} else if os.Getuid() == 0 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), asNobody+"=1", "TMPDIR=/tmp", "GOTMPDIR=")
		child.Dir = "/"
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	t.Chdir(t.TempDir())
	writeCues(t, "old.zarr", []string{"cues"}, []int32{0, 1}, 1, 0, 1)
	writeCues(t, "new.zarr", []string{"cues"}, []int32{2, 3}, 0, 0, 0)
	before := snapshot(t, ".")
	mustSucceed(t, os.Chmod("old.zarr/cues", 0o555))
	expectRun(t, "convert --force new.zarr old.zarr", exitFault, "cues")
	mustSucceed(t, os.Chmod("old.zarr/cues", 0o755))
	expectUnchanged(t, before)
}
