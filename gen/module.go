package gen

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"golang.org/x/mod/modfile"
)

// ImportPath returns the import path of a folder, which need not exist yet,
// from the nearest go.mod in it or above it.
func ImportPath(dir string) (string, error) {
	at, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for below := ""; ; at, below = filepath.Dir(at), path.Join(filepath.Base(at), below) {
		file := filepath.Join(at, "go.mod")
		text, err := os.ReadFile(file)
		switch {
		case err == nil && modfile.ModulePath(text) == "":
			return "", fmt.Errorf("%s names no module", file)
		case err == nil:
			return path.Join(modfile.ModulePath(text), below), nil
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR):
			return "", err
		case filepath.Dir(at) == at:
			return "", fmt.Errorf("%s is in no Go module; run go mod init in it or in a folder above it", dir)
		}
	}
}
