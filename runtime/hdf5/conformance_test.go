package hdf5

import (
	"path"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/driver/drivertest"
)

func TestConformance(t *testing.T) {
	drivertest.Run(t, drivertest.Backend{
		New: func(t *testing.T) driver.Location {
			if runtime.GOOS == "windows" && path.Base(t.Name()) == "Replace" {
				t.Skip("Windows replaces no file that is open")
			}
			return File(filepath.Join(tempDir(t), "test.h5"))
		},
		Exact:     true,
		RollsBack: true,
	})
}
