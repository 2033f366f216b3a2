package validate_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/validate"
)

var text = dtype.Type{Kind: dtype.Text, UTF8: true}

func textAttrs(values map[string]string) (attrs []driver.Attr) {
	for name, value := range values {
		attrs = append(attrs, driver.Attr{Name: name, Type: text, Data: driver.Data{Strings: []string{value}}})
	}
	return attrs
}

// fileWith makes a file with text attributes on its root, and whatever fill adds.
func fileWith(root map[string]string, fill func(driver.File) error) driver.Location {
	ctx, at := context.Background(), memory.New()
	f, err := at.Create(ctx)
	if err == nil && fill != nil {
		err = fill(f)
	}
	if err = errors.Join(err, f.SetAttrs(ctx, "/", textAttrs(root)), f.Flush(ctx), f.Close()); err != nil {
		panic(err)
	}
	return at
}

const (
	labNamespace = `{"namespaces":[{"name":"lab","version":"1","doc":"d","schema":[{"source":"types"}]}]}`
	labTypes     = `{"groups":[{"data_type_def":"Item","doc":"d"},
		{"data_type_def":"Session","doc":"d","groups":[{"data_type_inc":"Item","doc":"d","quantity":"*"}]}]}`
)

var sessionRoot = map[string]string{"data_type": "Session", "namespace": "lab"}

// session makes a file that caches the given sources and holds some items.
func session(root map[string]string, namespace, types string, items int) driver.Location {
	return fileWith(root, func(f driver.File) (err error) {
		ctx := context.Background()
		for _, path := range []string{"/specifications", "/specifications/lab", "/specifications/lab/1"} {
			err = errors.Join(err, f.Make(ctx, path, &driver.Node{Kind: driver.Group}))
		}
		for name, source := range map[string]string{"namespace": namespace, "types": types} {
			path := "/specifications/lab/1/" + name
			err = errors.Join(err, f.Make(ctx, path, &driver.Node{Kind: driver.Dataset, Type: text}),
				f.Write(ctx, path, driver.Box{}, driver.Data{Strings: []string{source}}))
		}
		item := &driver.Node{Kind: driver.Group, Attrs: textAttrs(map[string]string{"data_type": "Item", "namespace": "lab"})}
		for i := range items {
			err = errors.Join(err, f.Make(ctx, fmt.Sprint("/item", i), item))
		}
		return err
	})
}

func TestWhichSchemaApplies(t *testing.T) {
	given := func(types string) []spec.Source { return []spec.Source{spec.Text("lab.yaml", []byte(types))} }
	stricter := given(strings.Replace(labTypes, `"*"`, `2`, 1))
	withStray := strings.Replace(labNamespace, "]}]}", `]},{"name":"more","version":"1","doc":"d","schema":[{"source":"gone"}]}]}`, 1)
	noNamespace := map[string]string{"data_type": "Session"}
	for name, c := range map[string]struct {
		file    driver.Location
		include []spec.Source
		want    string
	}{
		"cached":              {session(sessionRoot, labNamespace, labTypes, 1), nil, "map[lab:1] []"},
		"given wins":          {session(sessionRoot, labNamespace, labTypes, 1), stricter, "map[lab:0.1.0] [/: error: needs exactly 2 Item, but has 1 [quantity]]"},
		"broken cache":        {session(sessionRoot, labNamespace, "{", 1), nil, "map[] [/specifications: error: cached schema/specifications/lab/1/types"},
		"stray namespace":     {session(sessionRoot, withStray, labTypes, 0), nil, "map[lab:1] [/specifications: warning: the cached namespace lab also lists more "},
		"broken given":        {session(sessionRoot, labNamespace, labTypes, 1), given("groups: 3"), "lab.yaml:1:"},
		"none":                {fileWith(sessionRoot, nil), nil, "the file caches no schema"},
		"given lacks it":      {fileWith(map[string]string{"data_type": "X", "namespace": "x"}, nil), []spec.Source{spec.Path(t.TempDir())}, `no schema, and those given lack its namespace "x"`},
		"root names no space": {fileWith(noNamespace, nil), given(labTypes), "map[lab:0.1.0] [/@namespace: error:"},
	} {
		report, err := validate.File(t.Context(), c.file, validate.Options{Include: c.include})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(report.Namespaces, report.Findings)
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "unknown-type") || errors.Is(err, validate.ErrNoSchema) != strings.Contains(got, "no schema") {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// counting is a location whose file counts how often each Node is asked for.
type counting struct {
	driver.Location
	driver.File
	mu    sync.Mutex
	asked map[string]int
}

func (c *counting) Open(ctx context.Context) (_ driver.File, err error) {
	c.File, err = c.Location.Open(ctx)
	return c, err
}

func (c *counting) Node(ctx context.Context, path string) (*driver.Node, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked[path]++
	return c.File.Node(ctx, path)
}

func TestEachObjectIsDescribedOnce(t *testing.T) {
	const items = 3000
	at := &counting{Location: session(sessionRoot, labNamespace, labTypes, items), asked: map[string]int{}}
	if report, err := validate.File(t.Context(), at, validate.Options{}); err != nil || len(report.Findings) > 0 {
		t.Fatal(report, err)
	}
	for i := range items {
		if n := at.asked[fmt.Sprint("/item", i)]; n != 1 {
			t.Fatalf("item %d was described %d times", i, n)
		}
	}
}

func FuzzCachedSchema(f *testing.F) {
	f.Add(labNamespace, labTypes)
	f.Add(labNamespace, `{"groups":[{"data_type_def":"Item","data_type_inc":"Session","doc":"d","name":"n"},{"data_type_def":"Session","doc":"d",
		"attributes":[{"name":"namespace","doc":"d","dtype":"int","shape":[2],"value":[1,2]}],"links":[{"target_type":"Item","doc":"d"}],
		"datasets":[{"name":"item0","doc":"d","dtype":[{"name":"a","doc":"d","dtype":"binary","dtype_numpy":"|V2"}]}]}]}`)
	f.Fuzz(func(t *testing.T, namespace, types string) {
		if strings.Contains(namespace+types, "\x00") {
			t.Skip("stored text has no NUL")
		}
		_, err := validate.File(t.Context(), session(sessionRoot, namespace, types, 2), validate.Options{})
		if err != nil && !errors.Is(err, validate.ErrNoSchema) {
			t.Errorf("no verdict: %v", err)
		}
	})
}

func BenchmarkFile(b *testing.B) {
	at := session(sessionRoot, labNamespace, labTypes, 2000)
	for b.Loop() {
		if report, err := validate.File(b.Context(), at, validate.Options{}); err != nil || !report.Valid() {
			b.Fatal(report, err)
		}
	}
}
