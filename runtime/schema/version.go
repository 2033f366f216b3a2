package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// CompareVersions orders versions by their numbers, so that 2.10.0 follows
// 2.9.0 and any number follows "unversioned". A release follows its previews,
// such as 2.0.0-rc1.
func CompareVersions(a, b string) int {
	return cmp.Or(slices.Compare(releaseNumbers(a), releaseNumbers(b)), strings.Count(b, "-")-strings.Count(a, "-"), strings.Compare(a, b))
}

func releaseNumbers(version string) (numbers []int) {
	release, _, _ := strings.Cut(version, "-")
	for digits := range strings.FieldsFuncSeq(release, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits) // too many digits give the largest int
		numbers = append(numbers, n)
	}
	return numbers
}
