package hdmf_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

var forms = []hdmf.BinaryForm{hdmf.TaggedOpaque, hdmf.PlainOpaque, hdmf.ScalarOpaque, hdmf.Uint8}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func TestBlobsInEveryForm(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		for _, form := range forms {
			root, blobs := new(kit.Root), [][]byte{{}, {0}, []byte("a\x00b\x00\x00"), noise(1<<20 + 1)}
			for i, b := range blobs {
				root.Things.Put(fmt.Sprint(i), &kit.Media{Digest: b[:min(len(b), 99)], Bytes: hdmf.NewBlob(iotest.HalfReader(bytes.NewReader(b)))})
			}
			f, _ := opened(t, written(t, place(), root, hdmf.BinaryAs(form)), hdmf.Strict())
			for i, want := range blobs {
				got := get[*kit.Media](t, f, fmt.Sprint("/things/", i))
				if !bytes.Equal(must(got.Bytes.Bytes(ctx)), want) || got.Bytes.Size() != int64(len(want)) {
					t.Errorf("form %d: blob %d differs", form, i)
				}
				same(t, got.Digest, want[:min(len(want), 99)])
				if len(want) < 99 {
					check(t, iotest.TestReader(must(got.Bytes.Open(ctx)), want))
				}
			}
		}
	})
}

func TestLargeBlobIsReadByRange(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		want, got := noise(9<<20), make([]byte, 10)
		blob := stored(t, place(), hdmf.NewBlob(bytes.NewReader(want))).(*hdmf.Blob)
		r := must(blob.Open(ctx))
		must(r.Seek(8<<20-5, io.SeekStart))
		must(io.ReadFull(r, got))
		same(t, []any{got, blob.Size()}, []any{want[8<<20-5:][:10], int64(len(want))})
	})
}

func TestBlobMistakes(t *testing.T) {
	write := func(m *kit.Media) error { return hdmf.Write(ctx, hdf5.File(t.TempDir()+"/a.h5"), rootOf("m", m)) }
	once := &kit.Media{Bytes: hdmf.NewBlob(strings.NewReader("abc"))}
	check(t, write(once))
	failsWith(t, write(once), "consumed already")
	failsWith(t, write(&kit.Media{Bytes: hdmf.NewBlobAt(strings.NewReader("abc"), 4)}), "/things/m/bytes: reading the blob at byte 3")
	failsWith(t, write(&kit.Media{Bytes: hdmf.GrowableBlob(), Digest: make([]byte, 65500)}), "digest")
	if err := write(&kit.Media{Bytes: hdmf.NewBlob(iotest.ErrReader(io.ErrUnexpectedEOF))}); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	_, err := hdmf.BlobOf(stored(t, memory.New(), hdmf.Of(1.5))).Bytes(ctx)
	failsWith(t, err, "not the bytes of a blob")
}

func TestBlobsWithH5py(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Python")
	}
	dir := t.TempDir()
	for _, form := range forms {
		media := &kit.Media{Digest: []byte{1, 0}, Bytes: hdmf.NewBlob(strings.NewReader("go\x00\x00"))}
		written(t, hdf5.File(filepath.Join(dir, fmt.Sprint(form, ".h5"))), rootOf("m", media), hdmf.BinaryAs(form))
	}
	same(t, testenv.Python(t, "testdata/blobs.py", dir), `opaque |u1 (4,) b'go\x00\x00' b'\x01\x00'
opaque |V1 (4,) b'go\x00\x00' b'\x01\x00'
opaque |V4 () b'go\x00\x00' b'\x01\x00'
integer |u1 (4,) b'go\x00\x00' b'\x01\x00'
`)
	for _, form := range forms {
		f, _ := opened(t, hdf5.File(filepath.Join(dir, fmt.Sprint(form, ".h5"))), hdmf.Strict())
		got := get[*kit.Media](t, f, "/things/m")
		same(t, []string{string(must(got.Bytes.Bytes(ctx))), string(got.Digest)}, []string{"h5py\x00\x00", "h5py\x00\x00"})
	}
}
