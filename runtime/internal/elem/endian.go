//go:build mips || mips64 || ppc64 || s390x

package elem

// A number's memory is taken for its little-endian stored form, so a
// big-endian machine must fail to compile rather than write wrong values.
var _ = hdmfgenNeedsALittleEndianMachine
