package wire

import "encoding/binary"

// AppendAddrs appends addresses of eight bytes, the only width that is written.
func AppendAddrs(b []byte, addrs ...Addr) []byte {
	for _, addr := range addrs {
		b = binary.LittleEndian.AppendUint64(b, uint64(addr))
	}
	return b
}

// AppendLengths appends lengths of eight bytes. -1 stands for no limit.
func AppendLengths(b []byte, lengths ...int) []byte {
	for _, n := range lengths {
		b = binary.LittleEndian.AppendUint64(b, uint64(n))
	}
	return b
}

// AppendZeros appends n zeros.
func AppendZeros(b []byte, n int) []byte { return append(b, make([]byte, n)...) }

// AppendPadded appends part, and zeros up to a multiple of 8 of its bytes.
func AppendPadded(b, part []byte) []byte {
	return AppendZeros(append(b, part...), Padded(len(part))-len(part))
}

// AppendName appends name with a NUL, padded as by AppendPadded.
func AppendName(b []byte, name string) []byte {
	return AppendZeros(append(b, name...), Padded(len(name)+1)-len(name))
}

// AppendChecksum appends the checksum of b.
func AppendChecksum(b []byte) []byte { return binary.LittleEndian.AppendUint32(b, Checksum(b)) }
