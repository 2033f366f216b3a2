// Package nwb holds the tests and the benchmark that need bindings of NWB 2.9.
// Those are generated from an installed PyNWB and never committed, which is why
// this is a module of its own. "make nwb" generates them.
package nwb

//go:generate go tool hdmfgen generate -q -o gen $PYNWB/nwb-schema/core/nwb.namespace.yaml -I $PYNWB
//go:generate go tool hdmfgen generate -q -o gen/more --import core=github.com/hdmfgen/hdmfgen/internal/nwb/gen/core agreement/testdata/ndx-awkward.namespace.yaml -I $PYNWB
//go:generate go tool hdmfgen generate -q -o gen/gauge --import core=github.com/hdmfgen/hdmfgen/internal/nwb/gen/core testdata/ndx-gauge.namespace.yaml -I $PYNWB
