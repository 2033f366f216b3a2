package pyjson

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var documents = map[string]string{
	"\ufeff { \"b\" : [1, 1.0, -0.0, 1e22, 1E-7],\r\n\"a\": null }":      `{"a":null,"b":[1,1.0,-0.0,1e+22,1e-07]}`,
	`[NaN, Infinity, -Infinity, true, false]`:                            `[NaN,Infinity,-Infinity,true,false]`,
	`[-9223372036854775808, 18446744073709551615, 18446744073709551616]`: `[-9223372036854775808,18446744073709551615,18446744073709551616]`,
	`"é😀\/\t\udcff\ud800"`:                                               `"\u00e9\ud83d\ude00/\u0009\udcff\ufffd"`,
}

func TestParseThenAppend(t *testing.T) {
	for text, want := range documents {
		if v, err := Parse([]byte(text)); err != nil || string(Append(nil, v)) != want {
			t.Errorf("%s gives %s (%v), want %s", text, Append(nil, v), err, want)
		}
	}
	for _, text := range []string{"", "{", "[1,]", `{"a" 1}`, `{1: 1}`, "nan", "0x10", "1 2", `"\x"`, `"\u12"`, `"open`, "-", "1\x00", `"a\"`, `"\x41"`, "'a'", "(1)", "1e", "1.", "None", "1 // c"} {
		if v, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q is taken as %v", text, v)
		}
	}
}

func TestAnyBytesSurviveAsAString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text")
		if v, err := Parse(Append(nil, s)); v != s {
			t.Errorf("got %q (%v)", v, err)
		}
	})
}

func TestMembersOfADocumentCutShort(t *testing.T) {
	members, err := Members([]byte(`{"a": ["}", {"\"": 1}], "b": 12, "c": 34`))
	if got := string(Append(nil, members)); err == nil || got != `{"a":["}", {"\"": 1}],"b":12}` {
		t.Errorf("got %s (%v)", got, err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range documents {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		loose := Scanner{Text: string(text), MaxDepth: MaxDepth, Handwritten: true}
		if v := loose.Value(nil); strings.HasPrefix(v.Text, "'") {
			v.Unquote()
		}
		v, err := Parse(text)
		members, membersErr := Members(text)
		if err != nil {
			if json.Valid(text) && !strings.Contains(err.Error(), "limit") {
				t.Fatalf("valid JSON is refused: %v", err)
			}
			return
		}
		written := Append(nil, v)
		if again, err := Parse(written); err != nil || utf8.Valid(text) && !bytes.Contains(text, []byte(`\u`)) && !bytes.Equal(Append(nil, again), written) {
			t.Fatalf("%s does not read back: %v", written, err)
		}
		if object, ok := v.(map[string]any); ok && (membersErr != nil || len(members) != len(object)) {
			t.Fatalf("Members finds %d of %d: %v", len(members), len(object), membersErr)
		}
	})
}
