package table

import "context"

// MakeColumns is for generated constructors. It is [Append] with no rows, so that a new
// table can be written as it is. Where that fails, as for a region that is nil, the table
// stays as it was, and the next Append or write names the cause.
func MakeColumns[R any](t Table) { _ = Append[R](context.Background(), t) }
