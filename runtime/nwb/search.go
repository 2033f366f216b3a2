package nwb

import (
	"context"
	"math"
	"sort"
)

// search finds times in a clock. Once err is set, its results mean nothing.
type search struct {
	ctx context.Context
	clock
	// blocks has the timestamps that have been read, by their first sample.
	blocks map[int][]float64
	err    error
}

// blockLength is how many timestamps are read at once. One costs about as much, since
// files are read in chunks and servers are asked for large ranges.
const blockLength = 8192

// at returns the time of sample i.
func (s *search) at(i int) float64 {
	if s.timestamps == nil && !math.IsNaN(s.start) {
		return s.regular(i)
	}
	first := i - i%blockLength
	if s.blocks[first] == nil && s.err == nil {
		s.blocks[first], s.err = s.ascending(s.ctx, first, min(first+blockLength, s.count))
	}
	if s.err != nil {
		return math.NaN()
	}
	return s.blocks[first][i-first]
}

// firstFrom returns the first sample whose time is t or later, or the count if none is.
func (s *search) firstFrom(t float64) int {
	low, high := 0, s.count-1
	if s.at(low) >= t {
		return 0
	}
	if s.at(high) < t {
		return s.count
	}
	// From here on at(low) < t <= at(high). Timestamps are mostly near to even, so a guess
	// from those two lands in the right block. Halving in turn bounds the steps if not.
	for step := 0; high-low > blockLength && s.err == nil; step++ {
		earliest, latest := s.at(low), s.at(high)
		share := (t - earliest) / (latest - earliest)
		if step%3 == 2 || !(share >= 0 && share <= 1) {
			share = 0.5
		}
		guess := low + int(share*float64(high-low))
		first := guess - guess%blockLength
		for _, i := range []int{first, first + blockLength - 1} {
			if i <= low || i >= high {
				continue
			}
			switch now := s.at(i); {
			case now < s.at(low):
				s.err = disorder(low, i)
			case now > s.at(high):
				s.err = disorder(i, high)
			case now < t:
				low = i
			default:
				high = i
			}
		}
	}
	return low + sort.Search(high-low, func(i int) bool { return s.at(low+i) >= t })
}
