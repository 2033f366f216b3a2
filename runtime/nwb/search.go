package nwb

import (
	"context"
	"maps"
	"math"
	"slices"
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
		s.err = s.read(first)
	}
	if s.err != nil {
		return math.NaN()
	}
	return s.blocks[first][i-first]
}

// read reads the block that starts at first, and checks its order against all the others.
func (s *search) read(first int) (err error) {
	if s.blocks[first], err = s.ascending(s.ctx, first, min(first+blockLength, s.count)); err != nil {
		return err
	}
	starts := slices.Sorted(maps.Keys(s.blocks))
	for i, start := range starts[1:] {
		if before := s.blocks[starts[i]]; s.blocks[start][0] < before[len(before)-1] {
			return disorder(starts[i]+len(before)-1, start)
		}
	}
	return nil
}

// step returns the mean time from one sample to the next, between two samples.
func (s *search) step(low, high int) float64 { return (s.at(high) - s.at(low)) / float64(high-low) }

// seekReset looks for a clock that was set back, as where two runs were joined, since a
// search would find only one of their windows. The series is then shorter than its pace
// at both ends accounts for, and so is the half that has the place. Even timestamps, and
// those with pauses, cost no further read.
func (s *search) seekReset() {
	low, high := 0, s.count-1
	if s.timestamps == nil || high < 2*blockLength {
		return
	}
	pace := s.step(0, blockLength-1)
	if last := high - high%blockLength; last < high {
		pace = min(pace, s.step(last, high))
	}
	const slack = 0.95
	for high-low > blockLength && s.step(low, high) < slack*pace {
		if middle := low + (high-low)/2; s.step(low, middle) < s.step(middle, high) {
			high = middle
		} else {
			low = middle
		}
	}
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
			if s.at(i) < t {
				low = i
			} else {
				high = i
			}
		}
	}
	return low + sort.Search(high-low, func(i int) bool { return s.at(low+i) >= t })
}
