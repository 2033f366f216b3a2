package codec

import (
	"bytes"
	"compress/bzip2"
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// Bzip2 is HDF5's bzip2 filter and Zarr's bz2 codec. It only decodes.
type Bzip2 struct{}

// Encode implements [chunk.Codec].
func (Bzip2) Encode(_, _ []byte) ([]byte, error) { return nil, cannotEncode("bzip2") }

// Decode implements [chunk.Codec].
func (Bzip2) Decode(buf, src []byte, limit int) ([]byte, error) {
	out, err := chunk.ReadAll(buf, bzip2.NewReader(bytes.NewReader(src)), limit)
	if err != nil {
		return nil, fmt.Errorf("bzip2: %w", err)
	}
	return out, nil
}
