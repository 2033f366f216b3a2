//go:build cgo && unix

package classic_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5/internal/classic"
)

// sample returns a file that libhdf5 wrote, whose two objects are called a and b
// and each have their name as an attribute.
func sample(t testing.TB) []byte {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "sample.h5")
	f, err := hdf5.File(path).Create(ctx)
	if err != nil {
		t.Fatal(err)
	}
	text := dtype.Type{Kind: dtype.Text}
	named := func(name string) []driver.Attr {
		return []driver.Attr{{Name: "name", Type: text, Data: driver.Data{Strings: []string{name}}}}
	}
	err = errors.Join(
		f.Make(ctx, "/a", &driver.Node{Kind: driver.Group, Attrs: named("a")}),
		f.Make(ctx, "/a/b", &driver.Node{Kind: driver.Dataset, Type: text, Shape: []int{2}, Attrs: named("b")}),
		f.Make(ctx, "/link", &driver.Node{Kind: driver.SoftLink, Target: "/a"}),
		f.Flush(ctx), f.Close())
	b, readErr := os.ReadFile(path)
	if err = errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	return b
}

// texts reads all that it can reach, and returns the attributes that are text.
func texts(file []byte) (found []string) {
	const rootAt = 64
	r := classic.NewReader(bytes.NewReader(file), uint64(len(file)))
	if r == nil || len(file) < rootAt+8 {
		return nil
	}
	var h classic.Header
	for queue := []uint64{binary.LittleEndian.Uint64(file[rootAt:])}; len(queue) > 0 && len(found) < 50; queue = queue[1:] {
		if !r.Header(queue[0], &h) {
			continue
		}
		found = append(found, "")
		for _, a := range h.Attrs {
			r.Texts(found[len(found)-1:], a.Data)
		}
		members, _ := r.Members(h.Members, 1<<20)
		for _, m := range members {
			queue = append(queue, m.Addr)
		}
	}
	return found
}

func TestCommonObjectsAreNotDeclined(t *testing.T) {
	if got := texts(sample(t)); !slices.Equal(got, []string{"", "a", "b"}) {
		t.Errorf("found %q", got)
	}
}

// FuzzReader looks for panics and hangs, and for text that is not in the file.
func FuzzReader(f *testing.F) {
	whole := sample(f)
	f.Add(uint16(0), []byte{}, uint16(0), byte(0x89))
	f.Add(uint16(96), bytes.Repeat([]byte{255}, 8), uint16(700), byte(1))
	f.Fuzz(func(t *testing.T, at uint16, damage []byte, also uint16, value byte) {
		file := slices.Clone(whole)
		copy(file[int(at)%len(file):], damage)
		file[int(also)%len(file)] = value
		for _, text := range texts(file) {
			if !bytes.Contains(file, []byte(text)) {
				t.Errorf("made up %q", text)
			}
		}
	})
}
