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
