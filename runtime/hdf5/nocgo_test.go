//go:build !cgo || !unix

package hdf5

import (
	"errors"
	"strings"
	"testing"
)

func TestWritingSaysWhatIsMissing(t *testing.T) {
	_, err := File("session.nwb").Create(t.Context())
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "session.nwb") || !strings.Contains(err.Error(), "CGO_ENABLED=1") {
		t.Errorf("got %v", err)
	}
}
