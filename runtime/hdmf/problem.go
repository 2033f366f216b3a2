package hdmf

import (
	"github.com/hdmfgen/hdmfgen/runtime/check"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

// ErrLossy is matched by the error of a conversion that would change a value.
var ErrLossy = dtype.ErrLossy

// Problem is a violation of the schema, or something stored that does not fit
// the bindings. Its Path and Attr say where, its Rule is a stable id of the kind,
// and its Message explains. One that is a Warning stops nothing without [Strict].
type Problem = check.Finding

// Problems is a list of problems, and the error of a failed check. Get it from
// an error with [errors.As].
type Problems = check.Findings
