// Package codec has the compressors, filters and checksums of HDF5 and Zarr,
// each as a [chunk.Codec]. A [Filter] names one as HDF5 does, and a [Spec] as
// Zarr does.
//
// A decoder takes any bytes. It gives an error for those that it cannot decode,
// and allocates in proportion to its limit, not to what a header claims.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

var errCutShort = errors.New("the data is cut short")

// cannotEncode returns the error of a codec that is only read.
func cannotEncode(name string) error {
	return fmt.Errorf("%s data can be read but not written: %w", name, errors.ErrUnsupported)
}

// clamped returns a stored size as an int, which may have only 32 bits.
func clamped(size uint32) int { return int(min(size, math.MaxInt32)) }

// unchanged decodes data that a filter stored as it was.
func unchanged(buf, src []byte, limit int) ([]byte, error) {
	if len(src) > limit {
		return nil, chunk.ErrOverrun
	}
	return append(buf[:0], src...), nil
}
