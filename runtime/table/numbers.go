package table

// RowNumbers returns 0, 1 and so on, one for each row of t. It is for a [Region] that
// selects the whole table.
func RowNumbers(t Table) []int {
	numbers := make([]int, Len(t))
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
