package codec

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// szip is HDF5's filter for the adaptive Rice coding of CCSDS 121.0-B. It only
// decodes.
//
// A chunk is its decoded size in four bytes, then one stream of bits. Samples
// come in lines, which the standard calls reference sample intervals. A line is
// padded to whole blocks, and each block starts by saying how it is coded.
type szip struct {
	sampleBits              int
	blockLength, lineLength int // in samples
	bigEndian               bool
	// predicted means that a line holds its first sample, the reference, and
	// then each sample's difference from the one before.
	predicted bool
	// planes is the size of elements too wide to be samples, or 0. Their bytes
	// are shuffled, and each is a sample.
	planes int
}

var errSzip = errors.New("szip: the data is damaged")

func newSzip(f Filter) (chunk.Codec, error) {
	const flagBigEndian, flagPredicted = 16, 32
	const maxBlockLength, maxLineLength = 64, 1 << 16
	flags := f.value(0, 0)
	s := szip{
		blockLength: f.value(1, 0), sampleBits: f.value(2, 0), lineLength: f.value(3, 0),
		bigEndian: flags&flagBigEndian != 0, predicted: flags&flagPredicted != 0,
	}
	if s.sampleBits == 32 || s.sampleBits == 64 {
		s.sampleBits, s.planes = 8, s.sampleBits/8
	}
	if s.sampleBits < 1 || s.sampleBits > 32 || s.lineLength < 1 || s.lineLength > maxLineLength ||
		s.blockLength < 2 || s.blockLength > maxBlockLength || s.blockLength%2 != 0 {
		return nil, f.invalid()
	}
	return s, nil
}

func (szip) Encode(_, _ []byte) ([]byte, error) { return nil, cannotEncode("szip") }

func (s szip) Decode(buf, src []byte, limit int) ([]byte, error) {
	if len(src) < 4 {
		return nil, fmt.Errorf("szip: %w", errCutShort)
	}
	size := clamped(le.Uint32(src))
	if size > limit {
		return nil, chunk.ErrOverrun
	}
	if s.planes == 0 {
		out := chunk.Sized(buf, size)
		return out, s.decodeSamples(out, src[4:])
	}
	shuffled := chunk.Buffer(size)
	defer chunk.Release(shuffled)
	if err := s.decodeSamples(shuffled, src[4:]); err != nil {
		return nil, err
	}
	return Shuffle(s.planes).Decode(buf, shuffled, limit)
}

// decodeSamples fills dst, in which a sample takes 1, 2 or 4 bytes.
func (s szip) decodeSamples(dst, src []byte) error {
	sampleSize := 1 << bits.Len(uint(s.sampleBits-1)/8)
	r := &bitReader{src: src}
	padded := make([]uint64, (s.lineLength+s.blockLength-1)/s.blockLength*s.blockLength)
	for line := range slices.Chunk(dst, s.lineLength*sampleSize) {
		samples := padded[:(len(line)+sampleSize-1)/sampleSize] // an earlier filter may leave part of one
		for done := 0; done < len(samples); {
			n := s.decodeBlock(r, padded, done)
			if r.short {
				return fmt.Errorf("szip: %w", errCutShort)
			}
			if n == 0 {
				return errSzip
			}
			done += n
		}
		if slices.Max(samples)>>s.sampleBits != 0 {
			return errSzip
		}
		if s.predicted {
			undoPrediction(samples, 1<<s.sampleBits-1)
		}
		for i, sample := range samples {
			var stored [4]byte
			putUint(stored[:sampleSize], sample, s.bigEndian)
			copy(line[i*sampleSize:], stored[:sampleSize])
		}
	}
	return nil
}

// decodeBlock decodes the block that starts at line[at]. It returns the number
// of samples, which is more than a block's for a run of zeros, or 0 for damage.
func (s szip) decodeBlock(r *bitReader, line []uint64, at int) int {
	idBits := max(bits.Len(uint(s.sampleBits-1)), 3)
	id := int(r.read(idBits))
	inPairs := id == 0 && r.read(1) == 1
	block := line[at : at+s.blockLength]
	if s.predicted && at == 0 {
		block[0] = r.read(s.sampleBits)
		block = block[1:]
	}
	switch {
	case inPairs:
		decodePairs(r, block)
	case id == 0:
		end := at + s.blockLength*zeroBlocks(r, at/s.blockLength, len(line)/s.blockLength)
		if end > len(line) {
			return 0
		}
		clear(line[at+s.blockLength-len(block) : end])
		return end - at
	case id == 1<<idBits-1: // not coded
		for i := range block {
			block[i] = r.read(s.sampleBits)
		}
	default: // the high bits of all samples in unary, then their low bits
		lowBits := id - 1
		for i := range block {
			block[i] = r.unary() << lowBits
		}
		for i := range block {
			block[i] |= r.read(lowBits)
		}
	}
	return s.blockLength
}

// zeroBlocks reads the length of a run of zero blocks, which starts at block
// first of a line of total blocks.
func zeroBlocks(r *bitReader, first, total int) int {
	const segment, restOfSegment = 64, 4
	code := int(min(r.unary(), uint64(total)+segment))
	switch {
	case code < restOfSegment:
		return code + 1
	case code == restOfSegment:
		return min(segment-first%segment, total-first)
	}
	return code
}

// decodePairs decodes the standard's second extension, in which the pair (a, b)
// is the number (a+b)(a+b+1)/2 + b. A block that has lost its first sample to
// the reference starts with half a pair.
func decodePairs(r *bitReader, block []uint64) {
	for i := -(len(block) % 2); i < len(block); i += 2 {
		code := r.unary()
		sum := uint64((math.Sqrt(float64(8*code+1)) - 1) / 2)
		block[i+1] = code - sum*(sum+1)/2
		if i >= 0 {
			block[i] = sum - block[i+1]
		}
	}
}

// undoPrediction turns coded differences into samples from 0 to top. The codes
// stand for 0, -1, 1, -2, 2 and so on while both signs stay in range, and then
// for the rest of the side that has room.
func undoPrediction(samples []uint64, top uint64) {
	last := samples[0]
	for i, code := range samples[1:] {
		room := min(last, top-last)
		switch {
		case code <= 2*room && code%2 == 0:
			last += code / 2
		case code <= 2*room:
			last -= (code + 1) / 2
		case room == last:
			last = code
		default:
			last = top - code
		}
		samples[i+1] = last
	}
}
