package codec

// adler32 is hash/adler32's Checksum, which would make writing a chunk an
// eighth slower. This sums eight bytes at once, in the 16-bit lanes of two words.
func adler32(data []byte) uint32 {
	const (
		modulus   = 65521
		blockSize = 128 // short enough that no lane overflows
		lowBytes  = 0x00ff00ff00ff00ff
		lowPairs  = 0x0000ffff0000ffff
	)
	a, b := uint64(1), uint64(0)
	for ; len(data) >= blockSize; data = data[blockSize:] {
		var even, odd, evenRun, oddRun uint64
		block := (*[blockSize]byte)(data)
		for i := 0; i <= blockSize-16; i += 16 {
			v, w := le.Uint64(block[i:]), le.Uint64(block[i+8:])
			even, odd = even+v&lowBytes, odd+v>>8&lowBytes
			evenRun, oddRun = evenRun+even, oddRun+odd
			even, odd = even+w&lowBytes, odd+w>>8&lowBytes
			evenRun, oddRun = evenRun+even, oddRun+odd
		}
		// The running sums weigh each byte as if it came first in its word. A
		// product's top lane is the sum of the lanes, each times a weight.
		run := evenRun&lowPairs + evenRun>>16&lowPairs + oddRun&lowPairs + oddRun>>16&lowPairs
		excess := even*0x0000_0002_0004_0006>>48 + odd*0x0001_0003_0005_0007>>48
		b = (b + blockSize*a + 8*(run&0xffffffff+run>>32) - excess) % modulus
		a = (a + (even+odd)*0x0001_0001_0001_0001>>48) % modulus
	}
	for _, c := range data {
		a += uint64(c)
		b += a
	}
	return uint32(b%modulus<<16 | a%modulus)
}
