package hdf5

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// record prints each step once it is flushed, until it fails or is killed.
func record(ctx context.Context, path string) error {
	f, step, err := openRecording(ctx, path)
	for ; err == nil; step++ {
		fmt.Println(step)
		err = advance(ctx, f, step)
	}
	if f != nil {
		err = errors.Join(err, f.Close())
	}
	return err
}

func lastStep(t *testing.T, printed string) int {
	steps := strings.Fields(printed)
	if len(steps) == 0 {
		t.Fatal("the recorder flushed nothing")
	}
	step, err := strconv.Atoi(steps[len(steps)-1])
	must(t, err)
	return step
}

// kill lets a recorder run for a while, and returns the last step it reported. It
// is process 1 of a PID namespace, as in a container, if the system allows that.
func kill(t *testing.T, path string, after time.Duration, signal syscall.Signal) (step int, contained bool) {
	out, printed, err := os.Pipe()
	must(t, err)
	defer out.Close()
	cmd := child(t, "record", path)
	cmd.Stdout, cmd.Stderr = printed, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
	}
	contained = cmd.Start() == nil
	if !contained {
		cmd = child(t, "record", path)
		cmd.Stdout, cmd.Stderr = printed, os.Stderr
		must(t, cmd.Start())
	}
	must(t, printed.Close())
	lines := bufio.NewReader(out)
	first, err := lines.ReadString('\n')
	must(t, err)
	time.Sleep(after)
	must(t, cmd.Process.Signal(signal))
	rest, _ := lines.ReadString(0)
	wantError(t, cmd.Wait(), nil)
	return lastStep(t, first+rest), contained
}

// TestKill kills ten recorders in a row on each file. Most of their time goes on
// flushing, so most are killed in the middle of that.
func TestKill(t *testing.T) {
	dir, random, h5py := t.TempDir(), rand.New(rand.NewPCG(4, 4)), startPython(t, "peers")
	kills, inNamespace := times(10, 40, 1000), 0
	for i := range kills {
		path := filepath.Join(dir, fmt.Sprint("recording", i/10))
		reported, contained := kill(t, path, time.Duration(random.Int64N(int64(20*time.Millisecond))), []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM}[i%2])
		step, err := storedStep(t.Context(), path)
		if err := errors.Join(err, h5py.call(nil, "check_recording", path, reported)); err != nil || step != reported && step != reported+1 {
			t.Fatalf("kill %d: the file is at step %d after step %d was flushed: %v", i, step, reported, err)
		}
		if contained {
			inNamespace++
		}
	}
	t.Logf("%d kills lost nothing, %d of them of process 1 of a PID namespace", kills, inNamespace)
}

// fillDisk records until the system refuses to let files grow, and then goes on.
func fillDisk(ctx context.Context, path string) error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		return err
	} else if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 300_000, Max: limit.Max}); err != nil {
		return err
	}
	f, err := File(path + ".new").Create(ctx)
	if err != nil {
		return err
	} else if err := putBytes(ctx, f, "/large", ramp(0, 400_000), driver.Storage{}); !errors.Is(errors.Join(err, f.Close()), syscall.EFBIG) {
		return fmt.Errorf("a large write gave: %w", err)
	}
	f, step, err := openRecording(ctx, path)
	for ; err == nil; step++ {
		err = advance(ctx, f, step)
	}
	if !errors.Is(err, syscall.EFBIG) {
		return fmt.Errorf("the recording ended with: %w", err)
	} else if stored, err := storedStep(ctx, path); err != nil || stored != step-1 {
		return errors.Join(fmt.Errorf("step %d failed, and the file is at step %d", step, stored), err)
	}
	fmt.Println(step)
	return errors.Join(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit), advance(ctx, f, step-1), f.Close())
}

func TestFullDisk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "recording")
	reported := lastStep(t, testenv.Run(t, child(t, "fill the disk", path)))
	if step, err := storedStep(t.Context(), path); err != nil || step != reported || step < 5 {
		t.Errorf("the file is at step %d after step %d was flushed: %v", step, reported, err)
	}
	wantOnly(t, path)
}
