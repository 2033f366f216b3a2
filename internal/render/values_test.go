package render

import (
	"encoding/binary"
	"errors"
	"testing"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

// Elements this wide make a window small, so that it must move in every dimension.
func TestWindowFindsEveryElement(t *testing.T) {
	ctx, wide := t.Context(), dtype.Type{Kind: dtype.Opaque, Size: windowBytes / 5}
	for _, shape := range [][]int{{}, {12}, {2, 6}, {6, 2}, {2, 3, 2}} {
		n := &driver.Node{Kind: driver.Dataset, Type: wide, Shape: shape}
		count := driver.Whole(shape).Len()
		data := driver.NewData(wide, count)
		for i := range count {
			binary.LittleEndian.PutUint16(data.Bytes[i*wide.Size:], uint16(i))
		}
		file, _ := memory.New().Create(ctx)
		if err := errors.Join(file.Make(ctx, "/d", n), file.Write(ctx, "/d", driver.Whole(shape), data)); err != nil {
			t.Fatal(err)
		}
		v, _ := DatasetValues(file, "/d", n)
		rapid.Check(t, func(t *rapid.T) {
			i := rapid.IntRange(0, count-1).Draw(t, "position")
			v.limit = rapid.IntRange(i+1, count).Draw(t, "limit")
			at, err := v.seek(ctx, i)
			if err != nil || len(v.window.Bytes) > windowBytes || int(binary.LittleEndian.Uint16(v.window.Bytes[at*wide.Size:])) != i {
				t.Fatalf("%v: position %d is not at %d of the window: %v", shape, i, at, err)
			}
		})
	}
}

func TestJSONKeepsBytesThatAreNotUTF8(t *testing.T) {
	if got, want := string(appendJSONString(nil, "caf\xe9 \ufffd é")), `"caf\udce9 `+"\ufffd"+` é"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACellKeepsItsSpelling(t *testing.T) {
	const spelled = "\u0645\u06cc\u200c\u0631\u0648\u0645 \U0001f469\u200d\U0001f52c Ver\u00adsuch\n\tend\n"
	for text, want := range map[string]string{spelled: spelled, "a\x1b[2J\u202e\xff": `a\x1b[2J\u202e\xff`} {
		if got := inertCell(text); got != want {
			t.Errorf("the cell is %q, want %q", got, want)
		}
	}
}
