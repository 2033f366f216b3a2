package testschema

import (
	"path/filepath"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// EachBackend runs test once for each backend. place gives a new location.
func EachBackend(t *testing.T, test func(t *testing.T, place func() driver.Location)) {
	for _, b := range []struct {
		name string
		at   func(path string) driver.Location
	}{
		{"memory", func(string) driver.Location { return memory.New() }},
		{"hdf5", func(path string) driver.Location { return hdf5.File(path) }},
		{"zarr2", func(path string) driver.Location { return unsynced{zarr.Dir(path, zarr.Format(2))} }},
		{"zarr3", func(path string) driver.Location { return unsynced{zarr.Dir(path)} }},
	} {
		t.Run(b.name, func(t *testing.T) {
			test(t, func() driver.Location { return b.at(filepath.Join(t.TempDir(), "file")) })
		})
	}
}

// unsynced spares tests the waits for the device, whatever options they give.
type unsynced struct{ driver.Location }

func (u unsynced) With(o driver.WriteOptions) driver.Location {
	o.NoSync = true
	return u.Location.(driver.Configurable).With(o)
}
