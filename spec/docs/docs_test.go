package docs_test

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/docs"
)

type failer interface{ Fatal(...any) }

func load(t failer, text string) *spec.Schema {
	s, found := spec.Load(spec.Text("lab.yaml", []byte(text)), spec.Options{})
	if s == nil {
		t.Fatal(found.Err())
	}
	return s
}

// render turns a page into HTML in GitHub's dialect.
func render(t failer, page []byte) string {
	var out strings.Builder
	md := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := md.Convert(page, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTypePage(t *testing.T) {
	pages := docs.Pages(load(t, `groups:
- data_type_def: Device
  doc: A device.
  attributes: [{name: maker, dtype: text, default_value: unknown, doc: Who made it. As printed.}]
- data_type_def: Camera
  data_type_inc: Device
  doc: A camera.
  datasets: [{name: frames, dtype: uint16, dtype_numpy: '>u2', dims: [time, rgb], shape: [null, 3], doc: The frames.}]
  links: [{target_type: Device, quantity: '*', doc: Its lights.}]`))
	for _, want := range []string{
		"- **Extends:** [Device](Device.md)\n",
		"| `frames` | dataset, `uint16` stored as `>u2`, (time, rgb = 3) | 1 | The frames. |\n",
		"| `<Device>` | link to [Device](Device.md) | 0 or more | Its lights. |\n",
		"| `@maker` | attribute, `text` | optional | [Device](Device.md) | Who made it. **Default:** `\"unknown\"` |\n",
		`t0["Device"] --- t1["Camera"]`,
		`t0["Camera"] -.->|"#40;0 or more#41;"| t1["Device"]`,
	} {
		if !strings.Contains(string(pages["lab/Camera.md"]), want) {
			t.Errorf("the page lacks %q:\n%s", want, pages["lab/Camera.md"])
		}
	}
}

func TestLinksOfNWBLeadToPages(t *testing.T) {
	s, found := spec.Load(spec.Path(testenv.Shared(t, "corpus", "schemas", "nwb", "2.9.0")), spec.Options{})
	if s == nil {
		t.Fatal(found.Err())
	}
	pages, linked := docs.Pages(s), map[string]bool{}
	for name, page := range pages {
		for _, m := range regexp.MustCompile(`href="([^":]*)"`).FindAllStringSubmatch(render(t, page), -1) {
			target := path.Join(path.Dir(name), m[1])
			linked[target] = true
			if pages[target] == nil {
				t.Errorf("%s links to %s", name, m[1])
			}
		}
	}
	if len(linked) != len(pages) {
		t.Errorf("%d of %d pages are linked to", len(linked), len(pages))
	}
}

// TestTextStaysText wants odd text to render as itself, with the same tags
// around it as a plain word gets.
func TestTextStaysText(t *testing.T) {
	tag := regexp.MustCompile(`</?(\w+)[^>]*>`)
	page := func(t failer, s string) (tags, rendered string) {
		quoted, _ := json.Marshal(s)
		name, _ := json.Marshal("n" + strings.ReplaceAll(s, "/", ""))
		pages := docs.Pages(load(t, fmt.Sprintf(`{"groups": [{"data_type_def": %[2]s, "doc": "d"},
			{"data_type_def": "A", "data_type_inc": %[2]s, "doc": %[1]s, "links": [{"name": %[2]s, "target_type": %[2]s, "doc": %[1]s}],
			"attributes": [{"name": "a", "doc": "d", "dtype": "text", "value": %[1]s}],
			"datasets": [{"name": "b", "doc": "d", "dims": [%[1]s]}]}]}`, quoted, name)))
		rendered = render(t, pages["lab/A.md"])
		for _, m := range tag.FindAllStringSubmatch(rendered, -1) {
			if m[1] != "code" {
				tags += m[1] + " "
			}
		}
		return tags, html.UnescapeString(rendered)
	}
	want, _ := page(t, "plain")
	pieces := strings.Fields("<b> </td> [a](b) ![ * ** _ __ ` ``` | \\ # - + 1. 2) > & &lt; ~~ $ = --- <!-- \" %% x http://a.org www.a.org [^1] [x]")
	mermaid := regexp.MustCompile(`^  t\d(\["[\pL\pN #;_/]+"\])? (---|-\.->\|"[\pL\pN #;_/]+"\|) t\d(\["[\pL\pN #;_/]+"\])?$`)
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4).Draw(t, "pieces"), rapid.SampledFrom([]string{"", " ", "\n"}).Draw(t, "gap"))
		tags, rendered := page(t, s)
		if shown := strings.ReplaceAll(s, "\n", " "); tags != want || !strings.Contains(rendered, "<p>"+shown+"</p>") || !strings.Contains(rendered, "<td>"+shown+"</td>") {
			t.Fatalf("%q renders as\n%s", s, rendered)
		}
		for line := range strings.SplitSeq(rendered, "\n") {
			if strings.HasPrefix(line, "  t") && !mermaid.MatchString(line) {
				t.Fatalf("%q gives the diagram line %s", s, line)
			}
		}
	})
}

func TestPagesNeverShareAFile(t *testing.T) {
	pages := docs.Pages(load(t, `groups: [{data_type_def: README, doc: d}, {data_type_def: Rig, doc: d}, {data_type_def: RIG, doc: d},
  {data_type_def: '..\a', doc: d}, {data_type_def: "\e.:a", doc: d}, {data_type_def: aux, doc: d}]`))
	files := map[string]bool{}
	for name, page := range pages {
		files[strings.ToLower(name)] = true
		if strings.ContainsAny(name, `\:`) || strings.Contains(name, "..") || strings.Contains(string(page), "\x1b") {
			t.Errorf("the page %q is unsafe", name)
		}
	}
	if len(files) != 8 || files["lab/aux.md"] {
		t.Errorf("got the files %v", files)
	}
}

func TestWriteTouchesOnlyItsOwnPages(t *testing.T) {
	dir := t.TempDir()
	write := func(name string) error {
		return docs.Write(dir, load(t, "groups: [{data_type_def: "+name+", doc: d}]"))
	}
	listing := func() string {
		names, _ := filepath.Glob(filepath.Join(dir, "lab", "*"))
		return strings.ReplaceAll(strings.Join(names, " "), filepath.Join(dir, "lab")+string(filepath.Separator), "")
	}
	if err := write("Old"); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "lab", "Notes.md"), []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := write("Notes"); err == nil || listing() != "Notes.md Old.md README.md" {
		t.Errorf("over another's file: got %v and the files %s", err, listing())
	}
	if err := write("New"); err != nil || listing() != "New.md Notes.md README.md" {
		t.Errorf("got %v and the files %s", err, listing())
	}
}
