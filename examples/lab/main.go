// Lab writes a session with samples, a video and a picture to an HDF5 file,
// reads it back and shows what it holds.
//
// Usage:
//
//	lab [FILE]
//
// FILE is out/session.h5 by default. One whose name ends in .zarr is a Zarr store.
package main

//go:generate go run ../../cmd/hdmfgen generate -o gen schema/namespace.yaml

import (
	"context"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

func main() {
	path := filepath.Join("out", "session.h5")
	if len(os.Args) > 1 {
		path = os.Args[1]
	}
	if err := run(context.Background(), path, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string, w io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	at := hdf5.File(path)
	if filepath.Ext(path) == ".zarr" {
		at = zarr.Dir(path)
	}
	if err := write(ctx, at); err != nil {
		return err
	}
	return show(ctx, at, w)
}
