//go:build libhdf5

package cli

import "github.com/hdmfgen/hdmfgen/runtime/libhdf5"

// hdf5File goes through libhdf5 in this build, and so can use its filter plugins.
var hdf5File = libhdf5.File
