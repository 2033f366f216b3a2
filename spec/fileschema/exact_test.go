package fileschema_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/fileschema"
)

const lab = `groups:
- data_type_def: Session
  doc: d
  attributes:
  - {name: count, doc: d, dtype: uint8}
  - {name: large, doc: d, dtype: uint8}
  - {name: half, doc: d, dtype: float32}
  - {name: tenth, doc: d, dtype: float32}
  - {name: rate, doc: d, dtype: float64}
  - {name: whole, doc: d, dtype: int32}
  - {name: tight, doc: d, dtype: int8, dtype_numpy: "|i1"}
  - {name: wrong, doc: d, dtype: uint8}
  - {name: pinned, doc: d, dtype: int16, dtype_numpy: ">i2"}
  - {name: icon, doc: d, dtype: binary}
  datasets:
  - {name: clip, doc: d, dtype: binary}
`

// foreignStore is a Zarr v2 store as Python writes it, with no record of exact types.
func foreignStore(t *testing.T) string {
	t.Helper()
	schema, diagnostics := spec.Load(spec.Text("lab.yaml", []byte(lab)), spec.Options{})
	if err := diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	const array = `{"zarr_format":2,"shape":[1],"chunks":[1],"order":"C","compressor":null,"fill_value":0,`
	files := map[string]string{
		".zattrs": `{"data_type":"Session","namespace":"lab",".specloc":"specifications",
			"count":7,"large":300,"half":0.5,"tenth":0.1,"wrong":-1,"pinned":2,"icon":[0,255],"extra":1,
			"rate":30000,"whole":2.0,"tight":300}`,
		"clip/.zarray": array + `"dtype":"|u1","filters":null}`,
	}
	const version = "specifications/lab/0.1.0"
	for _, group := range []string{".", "specifications", "specifications/lab", version, version + "/original"} {
		files[group+"/.zgroup"] = `{"zarr_format":2}`
	}
	for path, text := range schema.Namespace("lab").Cache().Sources {
		chunk, _ := json.Marshal([]any{text, "|O", []int{1}})
		files[version+"/"+path+"/.zarray"] = array + `"dtype":"|O","filters":[{"id":"json2"}]}`
		files[version+"/"+path+"/0"] = string(chunk)
	}
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal("cannot write ", path)
		}
	}
	return dir
}

func TestExactTypesChangeNoValue(t *testing.T) {
	file, err := zarr.Dir(foreignStore(t)).Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	exact, err := fileschema.ExactTypes(t.Context(), file, "/")
	if err != nil {
		t.Fatal(err)
	}
	root, _ := file.Node(t.Context(), "/")
	restored := *root
	restored.Attrs = exact.Attrs("/", root.Attrs)
	for name, want := range map[string]string{
		"count": "uint8", "large": "uint16", "half": "float32", "tenth": "float64", "wrong": "int64",
		"pinned": "big-endian int16", "icon": "binary", "extra": "int64", "rate": "float64", "whole": "float64", "tight": "int64",
	} {
		got, stored := restored.Attr(name), root.Attr(name)
		back := make([]byte, len(stored.Data.Bytes))
		if err := dtype.Convert(back, stored.Type, got.Data.Bytes, got.Type, false); err != nil || got.Type.String() != want || string(back) != string(stored.Data.Bytes) {
			t.Errorf("%s: got %v %v (%v), want %s", name, got.Type, got.Data.Bytes, err, want)
		}
	}
	clip, _ := file.Node(t.Context(), "/clip")
	if got := exact.Type("/clip", clip.Type); !got.Equal(dtype.Binary()) {
		t.Errorf("clip is %v", got)
	}
}
