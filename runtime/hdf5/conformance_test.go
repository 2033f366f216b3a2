package hdf5

import (
	"path/filepath"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/driver/drivertest"
)

func TestConformance(t *testing.T) {
	drivertest.Run(t, drivertest.Backend{
		New:       func(t *testing.T) driver.Location { return File(filepath.Join(t.TempDir(), "test.h5")) },
		Exact:     true,
		RollsBack: true,
	})
}
