// Package nwb is a module of its own, as a user's would be. It generates NWB's
// bindings from an installed PyNWB, along with those of an extension that keeps
// encoded video inside the file. PYNWB names the folder of that package:
//
//	export PYNWB=$(python -c 'import pynwb; print(pynwb.__path__[0])')
//	go generate
//	go run ./video ../lab/clip.mp4 video.nwb
//	go run ./record ../lab/clip.mp4 session.nwb
//	go run ./summary session.nwb
//	go run ./ecephys tetrode.nwb
//	go run ./psth tetrode.nwb
package nwb

//go:generate go tool hdmfgen generate -q -I $PYNWB -o gen schema/ndx-video.namespace.yaml
