package memory_test

import (
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/driver/drivertest"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

func TestConformance(t *testing.T) {
	drivertest.Run(t, drivertest.Backend{
		New:       func(*testing.T) driver.Location { return memory.New() },
		Exact:     true,
		RollsBack: true,
	})
}
