//go:build !libhdf5

package cli

import "github.com/hdmfgen/hdmfgen/runtime/hdf5"

// hdf5File returns the location of an HDF5 file on this machine.
var hdf5File = hdf5.File
