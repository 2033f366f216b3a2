package lsp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/hdmfgen/hdmfgen/spec"
)

const (
	commonTypes = `groups:
- data_type_def: Device
  doc: A device.
  attributes:
  - {name: serial, dtype: text, required: false, doc: Its number.}
datasets:
- {data_type_def: Trace, dtype: float32, shape: [null], doc: Samples.}
`
	rig = "groups:\n- data_type_def: Rig\n  data_type_inc: Device\n  doc: A rig.\n"
)

func namespaceFile(name string, entries ...string) string {
	return "namespaces:\n- name: " + name + "\n  doc: d\n  version: 1.0.0\n  schema:\n  - " + strings.Join(entries, "\n  - ") + "\n"
}

// editor is a client of a server, in a folder with the schema lab, which imports common.
type editor struct {
	*testing.T
	protocol.Server
	conn      jsonrpc2.Conn
	dir       string
	published chan *protocol.PublishDiagnosticsParams
	done      chan error
}

type listener struct {
	protocol.UnimplementedClient
	published chan *protocol.PublishDiagnosticsParams
}

func (l listener) PublishDiagnostics(_ context.Context, p *protocol.PublishDiagnosticsParams) error {
	l.published <- p
	return nil
}

func newEditor(t *testing.T) *editor {
	e := &editor{T: t, dir: t.TempDir(), published: make(chan *protocol.PublishDiagnosticsParams, 1000), done: make(chan error, 1)}
	for name, text := range map[string]string{
		"deps/namespace.yaml":       namespaceFile("common", "source: common.yaml"),
		"deps/common.yaml":          commonTypes,
		"my lab/lab.namespace.yaml": namespaceFile("lab", "namespace: common", "source: rig.yaml", "source: room.yaml"),
		"my lab/rig.yaml":           rig,
		"my lab/room.yaml":          "groups: [{data_type_def: Room, doc: d, links: [{target_type: Rig, doc: d}]}]",
	} {
		e.must(os.MkdirAll(filepath.Dir(filepath.Join(e.dir, name)), 0o777))
		e.must(os.WriteFile(filepath.Join(e.dir, name), []byte(text), 0o666))
	}
	find := func(dir string) (Project, error) {
		if filepath.Base(dir) == "broken" {
			return Project{}, errors.New("the configuration is broken")
		}
		return Project{Options: spec.Options{Include: []spec.Source{spec.Path(filepath.Join(e.dir, "deps"))}}}, nil
	}
	near, far := net.Pipe()
	go func() { e.done <- Serve(t.Context(), far, "1", find) }()
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(near), jsonrpc2.WithCodec(codec{}))
	conn.Go(t.Context(), protocol.ClientHandler(listener{published: e.published}, jsonrpc2.MethodNotFoundHandler))
	t.Cleanup(func() { _ = conn.Close() })
	e.Server, e.conn = protocol.ServerDispatcher(conn), conn
	_, err := e.Initialize(t.Context(), &protocol.InitializeParams{})
	e.must(err)
	return e
}

func (e *editor) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e *editor) uri(name string) uri.URI { return uri.File(filepath.Join(e.dir, name)) }

// open opens a document with text that is not on disk, and returns the place of the | in it.
func (e *editor) open(name, text string) protocol.TextDocumentPositionParams {
	before, after, _ := strings.Cut(text, "|")
	e.must(e.DidOpen(e.Context(), &protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: e.uri(name), Text: before + after}}))
	at := protocol.Position{Line: uint32(strings.Count(before, "\n")), Character: width(before[strings.LastIndex(before, "\n")+1:])}
	return protocol.TextDocumentPositionParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.uri(name)}, Position: at}
}

func (e *editor) change(name, text string) {
	p := &protocol.DidChangeTextDocumentParams{ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}}}
	p.TextDocument.URI = e.uri(name)
	e.must(e.DidChange(e.Context(), p))
}

func label(r protocol.Range) string {
	return fmt.Sprintf("%d:%d-%d", r.Start.Line, r.Start.Character, r.End.Character)
}

// expect compares the next diagnostics of a file with want.
func (e *editor) expect(name, want string) {
	e.Helper()
	for {
		var p *protocol.PublishDiagnosticsParams
		select {
		case p = <-e.published:
		case <-time.After(20 * time.Second):
			e.Fatalf("%s got no diagnostics", name)
		}
		if p.URI != e.uri(name) {
			continue
		}
		var got []string
		for _, d := range p.Diagnostics {
			got = append(got, fmt.Sprintf("%s %d %s", label(d.Range), d.Severity, d.Code))
		}
		if strings.Join(got, ", ") != want {
			e.Errorf("%s has %q, want %q: %v", name, got, want, p.Diagnostics)
		}
		return
	}
}

func TestDiagnosticsFollowEdits(t *testing.T) {
	e := newEditor(t)
	e.open("my lab/rig.yaml", rig)
	e.expect("my lab/rig.yaml", "")
	e.change("my lab/rig.yaml", "groups:\r\n- {doc: 🐭, data_type_def: Rig, data_type_inc: Devise, colour: red}\r\n")
	e.expect("my lab/rig.yaml", "1:47-53 1 type-unknown, 1:55-61 2 key-unknown")

	// A file that is not open shows what an edit breaks in it, until that is undone.
	e.change("my lab/rig.yaml", strings.Replace(rig, "Rig", "Bench", 1))
	e.expect("my lab/room.yaml", "0:61-64 1 type-unknown")
	e.must(e.DidClose(t.Context(), &protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.uri("my lab/rig.yaml")}}))
	e.expect("my lab/room.yaml", "")
}

func TestWhichFilesAreSchemas(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"my lab/ci.yaml", "jobs: [", ""},
		{"cluster/namespace.yaml", "kind: Namespace", ""},
		{"broken/ci.yaml", "jobs: []", ""},
		{"broken/types.yaml", rig, "0:0-0 1 file"},
		{"hdmfgen.yaml", "schema: my lab\ndep: []", "1:0-3 1 config"},
		{"my lab/rig.yaml", "", "0:0-0 1 file"},
		{"elsewhere/bare.yaml", rig + "  size: 1\n", "4:2-6 2 key-unknown"},
		{"my lab/lab.namespace.yaml", namespaceFile("lab", "source: absent.yaml"), "5:12-23 1 file"},
	} {
		e := newEditor(t)
		e.open(c.name, c.text)
		e.expect(c.name, c.want)
	}
}

func TestCompletion(t *testing.T) {
	const attributeKeys = "default_value dims doc dtype dtype_numpy required shape value"
	e := newEditor(t)
	for _, c := range []struct{ name, text, want string }{
		{"rig.yaml", "|", "datasets groups namespaces"},
		{"rig.yaml", rig + "|", "datasets"},
		{"rig.yaml", rig + "  li|", "attributes datasets default_name groups linkable links name quantity"},
		{"rig.yaml", rig + "  attributes:\n  - name: a\n    |\n", attributeKeys},
		{"rig.yaml", rig + "  attributes:\r\n  - name: a\r\n    d|ty: text\r\n", attributeKeys},
		{"rig.yaml", rig + "  attributes:\n  - {name: 🐭, |", attributeKeys},
		{"rig.yaml", rig + "  attributes: [{name: a, |}]", attributeKeys},
		{"rig.yaml", rig + "  links:\n  - |", "doc name quantity target_type"},
		{"rig.yaml", rig + "  datasets:\n  - dtype:\n      |", "reftype target_type"},
		{"rig.yaml", rig + "  datasets:\n  - dtype:\n    - name: x\n      |", "doc dtype dtype_numpy"},
		{"rig.yaml", rig + "  datasets:\n  - dtype: fl|\n    name: a", "ascii binary bool bytes date datetime double float float32 float64 int int16 int32 " +
			"int64 int8 isodatetime long numeric short text uint uint16 uint32 uint64 uint8 utf utf-8 utf8"},
		{"rig.yaml", rig + "  datasets:\n  - data_type_inc: |", "Trace"},
		{"rig.yaml", rig + "  groups:\n  - data_type_inc: 'D|'", "Device Rig Room"},
		{"rig.yaml", rig + "  links:\n  - target_type: |", "Device Rig Room Trace"},
		{"rig.yaml", rig + "  attributes:\n  - required: |", "false true"},
		{"rig.yaml", `{"datasets":[{"data_type_def":"Own","data_type_inc":"|"}]}`, "Own Trace"},
		{"rig.yaml", rig + "  name: |", ""},
		{"rig.yaml", rig + "  # a comment |", ""},
		{"rig.yaml", rig + "  links:\n  - doc: >\n      dtype: |", ""},
		{"rig.yaml", "groups:\n- neurodata_type_def: Rig\n  doc: d\n  |", "attributes datasets default_name groups linkable links name neurodata_type_inc quantity"},
		{"bare.yaml", "datasets:\n- data_type_def: Own\n  data_type_inc: |", "Own Trace"},
		{"lab.namespace.yaml", namespaceFile("lab", "namespace: common") + "  |", "author contact date full_name"},
		{"lab.namespace.yaml", namespaceFile("lab", "namespace: common") + "    data_types: [Device, |]", "Device Trace"},
	} {
		result, err := e.Completion(t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: e.open("my lab/"+c.name, c.text)})
		e.must(err)
		var got []string
		for _, item := range result.(protocol.CompletionItemSlice) {
			got = append(got, item.Label)
		}
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestHoverAndDefinition(t *testing.T) {
	const mistake = "  quantity: many\n"
	for _, c := range []struct{ name, text, hover, file, place string }{
		{"rig.yaml", strings.Replace(rig, "Device", "Dev|ice", 1) + mistake,
			"Device: group type of common 1.0.0\n\nA device.\n\nserial: attribute, text, optional", "deps/common.yaml", "1:17-23"},
		{"rig.yaml", strings.Replace(rig, "Rig", "|Rig", 1) + "  datasets: [{name: t, data_type_inc: Trace, doc: d}]",
			"Rig: group type of lab 1.0.0 < Device\n\nA rig.\n\nserial: attribute, text, optional, from Device\nt: dataset Trace", "my lab/rig.yaml", "1:17-20"},
		{"rig.yaml", rig + "  attributes: [{doc: 🐭, name: seria|l, dtype: text, value: A1}]",
			"serial: attribute, text, always A1, from Device\n\n🐭", "deps/common.yaml", "4:11-17"},
		{"rig.yaml", rig + "  attributes: [{name: a, doc: d, dtype: {target_type: \"Trace|\"}}]",
			"Trace: dataset type of common 1.0.0\n\nfloat32, (*)\n\nSamples.", "deps/common.yaml", "6:18-23"},
		{"lab.namespace.yaml", namespaceFile("lab", "namespace: com|mon"), "common 1.0.0: namespace of 2 types\n\nd", "deps/namespace.yaml", "1:2-6"},
		{"lab.namespace.yaml", namespaceFile("lab", "source: rig|.yaml"), "", "my lab/rig.yaml", "0:0-6"},
		{"rig.yaml", strings.Replace(rig, "Device", "Un|known", 1), "", "", ""},
		{"rig.yaml", "groups: [{|", "", "", ""},
	} {
		e := newEditor(t)
		at := e.open("my lab/"+c.name, c.text)
		hover, err := e.Hover(t.Context(), &protocol.HoverParams{TextDocumentPositionParams: at})
		e.must(err)
		text := ""
		if hover != nil && hover.Contents != nil {
			text = hover.Contents.(*protocol.MarkupContent).Value
		}
		if text != c.hover {
			t.Errorf("%s\nthe hover is %q, want %q", c.text, text, c.hover)
		}
		result, err := e.Definition(t.Context(), &protocol.DefinitionParams{TextDocumentPositionParams: at})
		e.must(err)
		got, _ := result.(protocol.LocationSlice)
		if len(got) != min(len(c.file), 1) || len(got) == 1 && (got[0].URI != e.uri(c.file) || label(got[0].Range) != c.place) {
			t.Errorf("%s\nthe definition is %v, want %s %s", c.text, got, c.file, c.place)
		}
	}
}

func TestOddMessagesLeaveTheServerRunning(t *testing.T) {
	e := newEditor(t)
	e.must(e.DidOpen(t.Context(), &protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: "untitled:1", Text: rig}}))
	e.must(e.conn.Notify(t.Context(), protocol.MethodCancelRequest, &protocol.CancelParams{ID: protocol.Integer(1)}))
	e.must(e.conn.Notify(t.Context(), "workspace/somethingNew", []int{1}))
	e.must(e.DidChangeWatchedFiles(t.Context(), &protocol.DidChangeWatchedFilesParams{}))
	at := e.open("my lab/rig.yaml", rig)
	for _, at.TextDocument.URI = range []uri.URI{at.TextDocument.URI, "untitled:1", e.uri("absent.yaml")} {
		at.Position = protocol.Position{Line: 1 << 30, Character: 1 << 30}
		_, err := e.Completion(t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: at})
		e.must(err)
		_, err = e.Hover(t.Context(), &protocol.HoverParams{TextDocumentPositionParams: at})
		e.must(err)
	}
	if _, err := e.Rename(t.Context(), &protocol.RenameParams{TextDocumentPositionParams: at}); err == nil {
		t.Error("a method that the server lacks gave no error")
	}
	e.must(e.Shutdown(t.Context()))
	e.must(e.Exit(t.Context()))
	e.must(<-e.done)
}

func TestExitWithoutShutdownFails(t *testing.T) {
	e := newEditor(t)
	e.must(e.Exit(t.Context()))
	if err := <-e.done; err == nil {
		t.Error("got no error")
	}
}
