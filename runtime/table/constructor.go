package table

import (
	"context"
	"reflect"

	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// MakeColumns is for generated constructors. It is [Append] with no rows, so that a new
// table can be written as it is. Where that fails, as for a region that is nil, the table
// stays as it was, and the next Append or write names the cause.
func MakeColumns[R any](t Table) { makeColumns(t, []R(nil)) }

// makeColumns keeps the bindings from compiling Append for each of their tables.
//
//go:noinline
func makeColumns(t Table, noRows any) {
	ctx := context.Background()
	_ = withRowsLocked(ctx, t, func(s *graph.State) error { return appendRows(ctx, s, reflect.ValueOf(noRows)) })
}
