// Command hdmfgen turns HDMF and NWB schemas into typed Go, checks schemas,
// and inspects and converts the files that follow them.
//
// A module usually runs it from one line:
//
//	//go:generate go tool hdmfgen generate -o gen schema/namespace.yaml
//
// Run "hdmfgen help" for the other commands.
package main

import (
	"os"

	"github.com/hdmfgen/hdmfgen/cmd/hdmfgen/internal/cli"
)

func main() { os.Exit(cli.Main()) }
