package cli

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
	"github.com/hdmfgen/hdmfgen/spec/fileschema"
)

// auditSource reports what src has lost, since its copy would hide that. A copy
// from a server follows the consolidated metadata, so where that is wrong the
// copy is too, and it is an error. A folder is copied as it really is, unless an
// object is there and has lost a part.
func auditSource(ctx context.Context, src driver.Reader, fromServer bool, stderr io.Writer) error {
	auditor, ok := src.(driver.Auditor)
	if !ok {
		return nil
	}
	losses, err := auditor.Audit(ctx, true)
	for _, loss := range losses {
		_, absent := src.Node(ctx, loss.Path)
		if !loss.Doubtful && (fromServer || absent == nil && loss.Path != "/") {
			return fmt.Errorf("%s: %s", loss.Path, loss.Message)
		}
		warnOfLoss(stderr, loss)
	}
	return err
}

func warnOfLoss(stderr io.Writer, loss driver.Loss) {
	fmt.Fprintln(stderr, printable(fmt.Sprintf("hdmfgen: warning: %s: %s", loss.Path, loss.Message)))
}

// textFinder returns a function that tells whether a dataset of src is text that
// was stored as bytes. That is taken to be so only in a file that HDMF would read.
func (f convertFlags) textFinder(ctx context.Context, src driver.Reader) func(path string, t dtype.Type) bool {
	exact := sync.OnceValue(func() fileschema.Exact {
		root, err := src.Node(ctx, "/")
		if err != nil || root.Text("namespace") == "" {
			return nil
		}
		exact, _ := fileschema.ExactTypes(ctx, src, "/") // the copy meets the same errors
		return exact
	})
	return func(path string, t dtype.Type) bool {
		// Zarr v3 has ASCII as text in any case, which spares most files the look at the schema.
		if !schema.IsByteString(t) || t.Kind == dtype.Text && f.zarrFormat != "2" {
			return false
		}
		return exact() != nil && exact().MeansText(path, t)
	}
}
