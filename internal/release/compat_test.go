package release

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

// eachFormat runs test for each folder of testdata/compat.
func eachFormat(t *testing.T, test func(t *testing.T, dir string)) {
	dirs, _ := filepath.Glob(filepath.Join(testenv.Root(), "testdata", "compat", "[0-9]*"))
	if len(dirs) == 0 {
		t.Fatal("testdata/compat is empty")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, dir) })
	}
}

func read(t *testing.T, elem ...string) string {
	content, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestReleasedProgramsAndFilesWork(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, dir string) {
		sh := downstream.Module(t)
		sh.Run(`export FORMAT="$HDMFGEN/testdata/compat/` + filepath.Base(dir) + `"
			hdmfgen generate -q -o gen "$FORMAT/sample.h5"
			cp "$FORMAT/main.go" .
			go build -o sample .`)
		for _, name := range []string{"sample.h5", "sample-v2.zarr", "sample-v3.zarr"} {
			released := `"$FORMAT/` + name + `"`
			sh.Run("hdmfgen validate --strict --read-all " + released)
			for _, run := range []string{"./sample " + released, "./sample " + name} {
				if got, want := sh.Run(run), read(t, dir, "sample.txt"); got != want {
					t.Errorf("%s printed\n%s\nwant\n%s", run, got, want)
				}
			}
		}
	})
}

func TestCommittedBindingsAreCurrent(t *testing.T) {
	t.Parallel()
	downstream.Module(t).Run(`cd "$HDMFGEN/examples/lab" && hdmfgen generate --check -o gen schema
		cd "$HDMFGEN/internal/testschema" && hdmfgen generate --check -q -o gen schema`)
}
