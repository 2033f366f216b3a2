// Watch follows a file while the record example writes it, and prints a line for each
// Save that it sees. It stops once the file has its units, which come last.
//
// Usage:
//
//	watch FILE.nwb
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"time"

	"example.com/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

const interval = 20 * time.Millisecond

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: watch FILE.nwb")
	}
	if err := watch(context.Background(), hdf5.File(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func watch(ctx context.Context, at hdmf.Location) error {
	f, err := openOnceThere(ctx, at)
	if err != nil {
		return err
	}
	defer f.Close()
	nwb, err := hdmf.Get[*core.NWBFile](ctx, f, "/")
	if err != nil {
		return err
	}
	raw, err := hdmf.Get[*core.ElectricalSeries](ctx, f, "/acquisition/raw")
	if err != nil {
		return err
	}
	for shown := -1; ; time.Sleep(interval) {
		// The trials and the samples are those of one Save, however far the recorder is.
		if done := table.Len(nwb.IntervalsTrials); done != shown {
			fmt.Printf("%d trials, %d samples\n", done, raw.Data.Shape()[0])
			shown = done
		}
		if nwb.Units != nil {
			return nil
		}
		if err := f.Refresh(ctx); err != nil {
			return err
		}
	}
}

func openOnceThere(ctx context.Context, at hdmf.Location) (*hdmf.File, error) {
	for ; ; time.Sleep(interval) {
		f, err := hdmf.Open(ctx, at, core.Namespace())
		if !errors.Is(err, fs.ErrNotExist) {
			return f, err
		}
	}
}
