//go:build cgo && unix

package hdf5

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// libhdf5 1.10 can crash or hang on these, so it must not be asked.
func TestDamagedAttributes(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "damaged.h5")
	f := start(t, File(path).Create)
	must(t, f.Make(ctx, "/g", &driver.Node{Kind: driver.Group, Attrs: []driver.Attr{stringAttr("subject", textType, "m1")}}))
	finish(t, f)
	sound, err := os.ReadFile(path)
	must(t, err)
	name := bytes.Index(sound, []byte("subject\x00"))
	for what, offset := range map[string]int{"size of the type": -3, "kind of type": 9, "length": 40, "heap": 45, "index": 52} {
		t.Run(what, func(t *testing.T) {
			damaged := slices.Clone(sound)
			damaged[name+offset] ^= 0x76
			must(t, os.WriteFile(path, damaged, 0o600))
			_, err := start(t, File(path).Open).Node(ctx, "/g")
			wantError(t, err, nil, "/g", "is damaged")
		})
	}
}
