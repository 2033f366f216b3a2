package codec

import (
	"errors"
	"hash/crc32"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// CRC32C is the codec that adds a CRC-32C checksum.
type CRC32C struct {
	// AtStart puts the checksum before the data, as numcodecs can.
	AtStart bool
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// Encode implements [chunk.Codec].
func (c CRC32C) Encode(buf, src []byte) ([]byte, error) {
	sum := crc32.Checksum(src, castagnoli())
	if c.AtStart {
		return append(le.AppendUint32(buf[:0], sum), src...), nil
	}
	return le.AppendUint32(append(buf[:0], src...), sum), nil
}

// Decode implements [chunk.Codec].
func (c CRC32C) Decode(buf, src []byte, limit int) ([]byte, error) {
	n := len(src) - 4
	if n < 0 {
		return nil, errors.New("crc32c: the checksum is missing")
	}
	if n > limit {
		return nil, chunk.ErrOverrun
	}
	data, sum := src[:n], src[n:]
	if c.AtStart {
		sum, data = src[:4], src[4:]
	}
	if le.Uint32(sum) != crc32.Checksum(data, castagnoli()) {
		return nil, errors.New("crc32c: the checksum does not match")
	}
	return append(buf[:0], data...), nil
}
