package hdf5

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// roles are what the test binary does as a child process, given a file's path.
var roles = map[string]func(ctx context.Context, path string) error{
	"record": record, "fill the disk": fillDisk, "read-only": tryReadOnly, "stream": stream,
}

const roleVariable = "HDF5_TEST_ROLE"

func TestMain(m *testing.M) {
	var status int
	var err error
	if role := roles[os.Getenv(roleVariable)]; role != nil {
		err = role(context.Background(), os.Args[1])
	} else {
		status = m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func child(t *testing.T, role, path string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, path)
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "GORACE=atexit_sleep_ms=0")
	return cmd
}
