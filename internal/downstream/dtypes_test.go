package downstream

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"text/template"
)

// pinned is one dtype_numpy, with four elements of it. The last may be a NaN
// with a payload, which JSON cannot hold, so attributes get only three.
type pinned struct {
	Typestr, Go string
	// Bits has the elements in little-endian order, unless they are Strings.
	Bits    []byte
	Strings []string
}

func pinnedTypes() []pinned {
	words := func(size int, values ...uint64) (bits []byte) {
		for _, v := range values {
			bits = append(bits, binary.LittleEndian.AppendUint64(nil, v)[:size]...)
		}
		return bits
	}
	noise := make([]byte, 64)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // never fails
	all := []pinned{
		{Typestr: "|b1", Go: "bool", Bits: []byte{1, 0, 0, 1}},
		{Typestr: "|i1", Go: "int8", Bits: []byte{0x80, 0x7f, 0xff, 0}},
		{Typestr: "|u1", Go: "uint8", Bits: []byte{0xff, 0x80, 1, 0}},
		{Typestr: "|S5", Go: "string", Strings: []string{"exact", "", "a b ", "x"}},
		{Typestr: "|V1", Go: "[1]byte", Bits: []byte{0xff, 0, 1, 0}},
		{Typestr: "|V3", Go: "[3]byte", Bits: []byte("a\x00\x00\x00\x00\x00\xff\xfe\x00xyz")},
		{Typestr: "|V16", Go: "[16]byte", Bits: noise},
	}
	for _, order := range []string{"<", ">"} {
		add := func(body, goType string, bits []byte) {
			all = append(all, pinned{Typestr: order + body, Go: goType, Bits: bits})
		}
		for _, size := range []int{2, 4, 8} {
			top := uint64(1) << (8*size - 1)
			add(fmt.Sprint("i", size), fmt.Sprint("int", 8*size), words(size, top+1, top-1, top, 0x0807060504030201))
			add(fmt.Sprint("u", size), fmt.Sprint("uint", 8*size), words(size, 2*top-2, top, 0, 0x0807060504030201))
		}
		// The least subnormal, negative zero, negative infinity and a signalling NaN.
		single := words(4, 1, 1<<31, 0xff800000, 0x7f800123)
		double := words(8, 1, 1<<63, 0xfff<<52, 0x7ff<<52|0x123)
		add("f2", "dtype.Float16", words(2, 1, 1<<15, 0xfc00, 0x7c23))
		add("f4", "float32", single)
		add("f8", "float64", double)
		add("c8", "complex64", append(words(4, 0x3dcccccd, 0xc0200000, 0x7f7fffff, 0), single...))
		add("c16", "complex128", append(words(8, 0x3fb999999999999a, 0xc004<<48, 0x7fefffffffffffff, 0), double...))
		times := words(8, 1767225600123456789, 1<<63, 1<<64-1, 0) // the second is NaT
		add("M8[ns]", "dtype.Datetime64", times)
		add("M8[D]", "dtype.Datetime64", words(8, 20454, 1<<63, 1<<64-1, 0))
		add("m8[10ms]", "dtype.Timedelta64", times)
		all = append(all, pinned{Typestr: order + "U3", Go: "string", Strings: []string{"é😀水", "", "a ", "x"}})
	}
	return all
}

// Each type goes from a schema to bindings, to HDF5 and both Zarr formats and
// back, as an array, a scalar, both kinds of attribute and a compound's member.
func TestEveryPinnedTypeSurvivesStorage(t *testing.T) {
	t.Parallel()
	sh := Module(t).WithPeers()
	types := pinnedTypes()
	for _, name := range []string{"pinned.yaml", "main.go"} {
		var text bytes.Buffer
		check(t, template.Must(template.ParseFiles("testdata/dtypes/"+name+".tmpl")).Execute(&text, types))
		sh.WriteFile(name, text.String())
	}
	cases, err := json.Marshal(types)
	check(t, err)
	sh.WriteFile("cases.json", string(cases))
	peer, err := os.ReadFile("testdata/dtypes/peer.py")
	check(t, err)
	sh.WriteFile("peer.py", string(peer))

	if warnings := sh.Run("hdmfgen generate -o gen pinned.yaml"); !strings.Contains(warnings, "`|V16` [stock-pynwb]") {
		t.Errorf("generate does not warn of the void types:\n%s", warnings)
	}
	// Go looks in 5 places of 3 formats. Python has 5 in HDF5 and 3 in each Zarr.
	if got, _ := sh.Try("go run ."); got != fmt.Sprintln(15*len(types), "equal") {
		t.Errorf("Go printed:\n%s", got)
	}
	if got, _ := sh.Try("python peer.py"); got != fmt.Sprintln(11*len(types), "equal") {
		t.Errorf("Python printed:\n%s", got)
	}
}
