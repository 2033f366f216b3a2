package codec

import (
	"bytes"
	"errors"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

func FuzzLZF(f *testing.F) {
	f.Add([]byte("abcabcabcabcabcabcabcabd"), uint8(1))
	f.Add([]byte{0}, uint8(255))
	f.Add([]byte{0xe0, 0xff, 0}, uint8(90))
	f.Fuzz(func(t *testing.T, piece []byte, times uint8) {
		if out, err := (LZF{}).Decode(nil, piece, 100); err == nil && len(out) > 100 {
			t.Errorf("decoded %d bytes past a limit of 100", len(out))
		}
		want := bytes.Repeat(piece, 3*int(times))
		encoded, _ := LZF{}.Encode(nil, want)
		if got, err := (LZF{}).Decode(nil, encoded, len(want)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %q, %v", got, err)
		}
		if _, err := (LZF{}).Decode(nil, encoded, len(want)-1); len(want) > 0 && !errors.Is(err, chunk.ErrOverrun) {
			t.Errorf("one byte short of room: %v", err)
		}
	})
}
