package bluesky

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode"

	xunicode "golang.org/x/text/encoding/unicode"

	"github.com/hdmfgen/hdmfgen/spec"
)

func sample(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/descriptor.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func check(text string) spec.Diagnostics { return Check("in.json", strings.NewReader(text)) }

func importText(text string) (map[string][]byte, spec.Diagnostics) {
	return Import("in.json", strings.NewReader(text), ImportOptions{})
}

// verdicts returns findings as in "error dtype-numpy, warning key-name".
func verdicts(ds spec.Diagnostics) string {
	all := make([]string, len(ds))
	for i, d := range ds {
		all[i] = d.Severity() + " " + d.Rule
	}
	return strings.Join(all, ", ")
}

func TestVerdictsOnAKey(t *testing.T) {
	const asCheck = "="
	for _, c := range []struct{ dtype, shape, rest, check, imports, says string }{
		{"number", "[]", `"dtype_numpy":"<f8"`, "", asCheck, ""},
		{"number", "[1]", `"dtype_numpy":"<i2"`, "", asCheck, ""},
		{"array", "[0,-1,null,2.0]", `"dtype_numpy":"<M8[ns]"`, "", asCheck, ""},
		{"array", "[]", `"dtype_numpy":[["a","<f8"]]`, "", asCheck, ""},
		{"string", "[]", `"dtype_numpy":"<U0"`, "", asCheck, ""},
		{"array", "[2]", `"dtype_str":"<f8","dtype_descr":[["","<f8"]]`, "", asCheck, ""},
		{"array", "[2]", `"dtype_str":"|V9","dtype_descr":[["a","<f8"],["b","|b1"]]`, "", asCheck, ""},
		{"number", "[]", `"limits":{"low":NaN,"high":-Infinity}`, "", "warning inexact-type", ""},
		{"number", "[]", `"dtype_numpy":""`, "warning dtype-numpy", "warning inexact-type, warning dtype-numpy", "empty"},

		{"number", "[]", `"dtype_numpy":"<f3"`, "error dtype-numpy", asCheck, "2, 4 or 8"},
		{"number", "[]", `"dtype_numpy":"xx<f8yy"`, "error dtype-numpy", asCheck, "not a NumPy typestr"},
		{"number", "[]", `"dtype_str":"float64"`, "error dtype-numpy", asCheck, "write `<f8`"},
		{"number", "[]", `"dtype_numpy":8`, "error dtype-numpy", asCheck, "a type is a typestr"},
		{"array", "[2]", `"dtype_numpy":[]`, "error dtype-numpy", asCheck, "at least one field"},
		{"array", "[2]", `"dtype_numpy":[["a","<t4"]]`, "error dtype-numpy", asCheck, `field "a"`},
		{"number", "[]", `"dtype_numpy":"<f16"`, "warning dtype-numpy-unsupported", "error dtype-numpy-unsupported", "extended"},
		{"string", "[]", `"dtype_numpy":"|O8"`, "warning dtype-numpy-unsupported", asCheck, "objects"},
		{"array", "[2]", `"dtype_numpy":[["a","<f8",[2]]]`, "warning dtype-numpy", "error dtype-numpy-unsupported", "nested or shaped"},

		{"integer", "[]", `"dtype_numpy":"<f8"`, "error dtype-mismatch", asCheck, "write the dtype `number`"},
		{"boolean", "[]", `"dtype_numpy":"|u1"`, "error dtype-mismatch", asCheck, "uint8"},
		{"string", "[]", `"dtype_numpy":"<i4"`, "error dtype-mismatch", asCheck, "int32"},
		{"number", "[]", `"dtype_numpy":"<U0"`, "error dtype-mismatch", asCheck, "is text"},
		{"number", "[]", `"dtype_numpy":[["a","<f8"]]`, "error dtype-mismatch", asCheck, "{a float64}"},
		{"number", "[]", `"dtype_numpy":"<f4","dtype_str":"<f8"`, "error dtype-mismatch", asCheck, "also gives float64"},
		{"number", "[5]", `"dtype_numpy":"<f8"`, "warning shape-mismatch", asCheck, "contradicts its shape"},
		{"number", "[1,4096]", `"dtype_numpy":"<u4"`, "", asCheck, ""},
		{"integer", "[10,4096]", `"dtype_numpy":"<u4","external":"STREAM:"`, "", asCheck, ""},
		{"integer", "[1,4096]", `"dtype_numpy":"<f4"`, "error dtype-mismatch", asCheck, "write the dtype `array`"},
		{"array", "[]", `"dtype_numpy":"<f8"`, "error shape-mismatch", "warning shape-mismatch", "contradicts its dtype"},
		{"array", "[4294967296,4294967296]", `"dtype_numpy":"<f8"`, "error shape-mismatch", asCheck, "too large"},

		{"float32", "[]", `"dtype_numpy":"<f4"`, "error data-key", asCheck, "write `number`, and `<f4`"},
		{"array", "[2.5]", `"dtype_numpy":"<f4"`, "error data-key", asCheck, "not a length"},
		{"array", "[-2]", `"dtype_numpy":"<f4"`, "error data-key", asCheck, "not a length"},
		{"array", "3", `"dtype_numpy":"<f4"`, "error data-key", asCheck, "a list of lengths"},
		{"number", "[]", `"dtype_numpy":"<f4","units":1`, "error data-key", asCheck, "must be a string"},
		{"number", "[]", `"dtype_numpy":"<f4","units":"\u0000"`, "", "error data-key", ""},
		{"number", "[]", `"dtype_numpy":"<f4","dtype_numpy":"<f8"`, "error syntax", asCheck, "twice"},
	} {
		text := fmt.Sprintf(`{"data_keys":{"k":{"source":"s","dtype":%q,"shape":%s,%s}}}`, c.dtype, c.shape, c.rest)
		found := check(text)
		if verdicts(found) != c.check || !strings.Contains(fmt.Sprint(found), c.says) {
			t.Errorf("check %s:\ngot %v\nwant %q saying %q", text, found, c.check, c.says)
		}
		if c.imports == asCheck {
			c.imports = c.check
		}
		if files, found := importText(text); verdicts(found) != c.imports || (files == nil) != found.HasErrors() {
			t.Errorf("import %s:\ngot %v\nwant %q", text, found, c.imports)
		}
	}
}

func TestEveryMistakeIsReportedAtItsPlace(t *testing.T) {
	const text = "[\"start\", {\"uid\": \"r\"}]\r\n" +
		`["descriptor", {"data_keys": {"é": {"source": "s", "dtype": "number", "shape": [], "dtype_numpy": "<f3"},` + "\r\n" +
		`  "a.b": {"dtype": "integer", "shape": [], "dtype_numpy": "<f4"}},` + "\r" +
		`  "configuration": {"det": {"data_keys": {"gain": 1}}}}]` + "\n" +
		`["descriptor", {}]` + "\n" +
		`["event", {"data": `
	var got []string
	for _, d := range check(text) {
		got = append(got, fmt.Sprintf("%v %s %.5s", d.Pos, d.Rule, string([]rune(d.Excerpt)[d.Pos.Column-1:])))
	}
	want := []string{
		`in.json:2:99 dtype-numpy "<f3"`, `in.json:3:3 key-name "a.b"`, `in.json:3:3 data-key "a.b"`,
		`in.json:3:59 dtype-mismatch "<f4"`, `in.json:4:51 data-key 1}}}}`, `in.json:5:16 descriptor {}]`, `in.json:6:20 cut-off `,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestDescriptorsAsPeopleSaveThem(t *testing.T) {
	clean := sample(t)
	line := strings.Join(strings.Fields(clean), " ")
	utf16 := func(order xunicode.Endianness, mark xunicode.BOMPolicy) string {
		text, err := xunicode.UTF16(order, mark).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	want, _ := importText(clean)
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":              "\ufeff" + clean,
		"UTF-16":           utf16(xunicode.LittleEndian, xunicode.UseBOM),
		"UTF-16BE":         utf16(xunicode.BigEndian, xunicode.UseBOM),
		"UTF-16, no BOM":   utf16(xunicode.LittleEndian, xunicode.IgnoreBOM),
		"escapes":          strings.NewReplacer("µ", `\u00b5`, "é", `\u00E9`, "<", `\u003c`).Replace(clean),
		"comments":         "---\n# a\n// b\n" + strings.Replace(clean, "{", "{ /* c */", 2),
		"Markdown":         "```json\n" + clean + "```\n",
		"trailing commas":  strings.ReplaceAll(clean, "[3]", "[3,],"),
		"Python's print":   strings.NewReplacer(`"`, "'", "null", "None", "[3]", "(3,)").Replace(clean),
		"pairs":            `["start",{"data_keys":1}]` + "\n" + `["descriptor",` + line + "]\n" + `["event",{"data":{"motor":NaN}}]`,
		"name and doc":     `{"name":"start","doc":{}}` + "\n" + `{"name":"descriptor","doc":` + line + "}\n",
		"bare lines":       `{"uid":"r"}` + "\n" + line + "\n\n" + line,
		"list of pairs":    `[["start",{}],["descriptor",` + clean + `]]`,
		"header":           `{"start":{},"descriptors":[` + clean + `]}`,
		"data_keys alone":  strings.TrimSuffix(line[strings.Index(line, `{ "motor"`):], "}"),
		"stream not named": strings.Replace(clean, `"primary"`, "null", 1),
	} {
		if got, found := importText(text); len(found) > 0 || want == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the schema differs; %v", name, found)
		}
	}
}

func TestALogThatIsCutOffGivesItsDescriptors(t *testing.T) {
	const (
		descriptor = `["descriptor", {"data_keys": {"k": {"source": "s", "dtype": "string", "shape": [], "dtype_numpy": "<U2"}}}]`
		event      = `["event", {"data": {"k": "µ€\u00b5\ud83d\ude00\n"}, "time": -1.5e+3, "filled": [true, null, NaN]}]`
	)
	want, _ := importText(descriptor)
	utf16 := func(text string) string {
		text, _ = xunicode.UTF16(xunicode.LittleEndian, xunicode.UseBOM).NewEncoder().String(text)
		return text
	}
	for _, c := range [][2]string{
		{descriptor + "\n", event}, {descriptor + "\r\n", descriptor}, {"[\n" + descriptor + ",\n", event + "]"},
		{utf16(descriptor + "\n"), utf16(event)[2:]},
	} {
		for end := 1; end < len(c[1]); end++ {
			for _, after := range []string{"", "\x00\x00\x00\x00"} {
				text := c[0] + c[1][:end] + after
				if got, found := importText(text); verdicts(found) != "warning cut-off" || !reflect.DeepEqual(got, want) {
					t.Fatalf("%q: got %v", text, found)
				}
			}
		}
	}
	for _, text := range []string{
		descriptor[:40], descriptor + "\n" + event[:20] + "\n" + event + "\n" + event, descriptor + "\n" + `["event" {}]`,
		descriptor + "\n" + `{"data_keys":` + "\n{}\n",
	} {
		if _, found := importText(text); verdicts(found) != "error syntax" {
			t.Errorf("%q: got %v", text, found)
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	var wide, streams strings.Builder
	for i := range maxKeys + 1 {
		fmt.Fprintf(&wide, `"k%d":1,`, i)
		fmt.Fprintf(&streams, `{"name":"s%d","data_keys":{}}`, i)
	}
	huge := `{"k":{"dtype":"number","shape":[],"source":"` + strings.Repeat("x", 5<<20) + `"}}`
	for text, want := range map[string]string{
		huge:                           "the schema would not load",
		"":                             "in.json: error: the file holds no event descriptor",
		`{"uid":"r"}`:                  "no event descriptor",
		"{\"units\":\"\xb5m\"}":        "in.json:1:11: error: the text is neither UTF-8 nor UTF-16",
		"data_keys:\n  a: 1":           `in.json:1:1: error: "data" is not a JSON value`,
		`{"a":1 "b":2}`:                `1:8: error: found '"' where JSON has a comma or '}'`,
		`{a:1}`:                        "a name in quotes",
		`{"a" 1}`:                      "a colon",
		`{"a":"C:\data"}`:              "1:9: error: this is no escape",
		`{"a":"\ud83d"}`:               "no escape",
		"{\"a\":\"b\n}":                "1:6: error: the string has no closing quote",
		"/* {}":                        "the comment has no end",
		"{}\x00":                       "where JSON has a value",
		strings.Repeat("[", 1_000_000): "limit of 100",
		"{" + wide.String() + "}":      "limit of 5000 keys",
		streams.String():               "limit of 1000 streams",
		`{"k":{"dtype":"array","shape":[` + strings.Repeat("1,", 32) + `]}}`: "limit of 31 dimensions",
		strings.Repeat(`["descriptor",{}]`, 2000):                            "further errors are not shown",
	} {
		if _, found := importText(text); !found.HasErrors() || !strings.Contains(fmt.Sprint(found), want) || len(found) > maxFindings+1 {
			t.Errorf("%.40q: got %.300v, want %q", text, fmt.Sprint(found), want)
		}
	}
}

type endlessSpace struct{}

func (endlessSpace) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(" ", min(len(p), 1<<16))), nil
}

func TestFileSizeLimit(t *testing.T) {
	found := Check("in.json", endlessSpace{})
	if !strings.Contains(fmt.Sprint(found), "limit of 256 MiB") {
		t.Errorf("got %v", found)
	}
}

// Whatever is imported must load as a schema, and export as keys that check.
func FuzzDescriptor(f *testing.F) {
	f.Add(sample(f))
	f.Add(`['descriptor',{'name':'1 a','data_keys':{'a/b':{'dtype':'array','shape':(0,None),'dtype_descr':[('x','<U3')],'units':'\xb5'}}}] # c`)
	f.Add(`{"name":"descriptor","doc":{"data_keys":{"time":{"dtype":"string","shape":[],"source":"\ud83d\ude00","external":"STREAM:"}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		files, found := importText(text)
		for _, d := range append(found, check(text)...) {
			if strings.ContainsFunc(d.Message+d.Hint, unicode.IsControl) {
				t.Errorf("the message holds a control character: %q", d)
			}
		}
		if files == nil {
			return
		}
		for _, typ := range load(t, files).Types {
			keys, err := ExportType(typ)
			if err != nil {
				t.Fatal(err)
			}
			exported := fmt.Sprintf(`{"data_keys":%s}`, asJSON(keys))
			if _, found := importText(exported); found.HasErrors() {
				t.Errorf("%s: %v", exported, found)
			}
		}
	})
}

func BenchmarkCheckRun(b *testing.B) {
	run := sample(b) + strings.Repeat(`["event",{"seq_num":1,"data":{"motor":1.25,"det-image":[[1,2],[3,4]]},"uid":"e"}]`+"\n", 10_000)
	b.SetBytes(int64(len(run)))
	for b.Loop() {
		if found := check(run); len(found) > 0 {
			b.Fatal(found)
		}
	}
}
