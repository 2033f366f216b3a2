package schema

import (
	"strconv"
	"strings"
)

// ShapeText spells a shape for a message: "(*, 3)", or "scalar".
func ShapeText(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	lengths := make([]string, len(shape))
	for i, n := range shape {
		lengths[i] = "*"
		if n >= 0 {
			lengths[i] = strconv.Itoa(n)
		}
	}
	return "(" + strings.Join(lengths, ", ") + ")"
}

func parseShapes(text string) (shapes [][]int) {
	if text == "" {
		return nil
	}
	for alternative := range strings.SplitSeq(text, "|") {
		shape := []int{}
		for dim := range strings.FieldsFuncSeq(alternative, func(r rune) bool { return strings.ContainsRune("(, )", r) }) {
			n, err := strconv.Atoi(dim)
			if err != nil {
				n = Any
			}
			shape = append(shape, n)
		}
		shapes = append(shapes, shape)
	}
	return shapes
}
