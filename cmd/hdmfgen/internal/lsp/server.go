// Package lsp serves what package spec knows of a schema to an editor, in the
// Language Server Protocol.
package lsp

import (
	"context"
	"errors"
	"io"
	"maps"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/hdmfgen/hdmfgen/spec"
)

// server has the documents that the editor has open.
type server struct {
	protocol.UnimplementedServer
	version string
	find    FindProject

	// changed asks for diagnostics. Edits that come while those are worked out share the next run.
	changed chan struct{}
	// exit receives the outcome once the editor says so.
	exit       chan error
	isShutDown bool

	// projects has a function for each folder. Opening or saving a document clears it.
	projects sync.Map

	mu   sync.Mutex
	open map[string][]byte
}

// Serve answers one editor until it exits or closes the connection.
func Serve(ctx context.Context, editor io.ReadWriteCloser, version string, find FindProject) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{version: version, find: find, changed: make(chan struct{}, 1), exit: make(chan error, 1), open: map[string][]byte{}}
	// protocol.NewServer would handle messages side by side, and edits must keep their order.
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(editor), jsonrpc2.WithCodec(codec{}))
	conn.Go(ctx, tolerant(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)))
	shown := published{client: protocol.ClientDispatcher(conn)}
	for {
		select {
		case <-s.changed:
			if err := shown.update(ctx, s.snapshot()); err != nil {
				return err
			}
		case err := <-s.exit:
			return err
		case <-conn.Done():
			return conn.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tolerant ignores a notification that is unknown or malformed, as the protocol
// asks. Its error would close the connection.
func tolerant(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, r *jsonrpc2.Request) (any, error) {
		result, err := handle(ctx, r)
		if !r.IsCall() {
			return nil, nil
		}
		return result, err
	}
}

// codec is the JSON of package protocol, which knows its unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

func (s *server) Initialize(context.Context, *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "hdmfgen", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true),
			},
			CompletionProvider: &protocol.CompletionOptions{},
			HoverProvider:      protocol.Boolean(true),
			DefinitionProvider: protocol.Boolean(true),
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.isShutDown = true
	return nil
}

func (s *server) Exit(context.Context) error {
	var err error
	if !s.isShutDown {
		err = errors.New("the editor said exit without shutdown")
	}
	offer(s.exit, err)
	return nil
}

// offer sends value unless the channel is full.
func offer[T any](channel chan<- T, value T) {
	select {
	case channel <- value:
	default:
	}
}

func (s *server) DidOpen(_ context.Context, p *protocol.DidOpenTextDocumentParams) error {
	s.projects.Clear()
	s.edit(p.TextDocument.URI, func(path string) { s.open[path] = []byte(p.TextDocument.Text) })
	return nil
}

func (s *server) DidChange(_ context.Context, p *protocol.DidChangeTextDocumentParams) error {
	for _, change := range p.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok {
			s.edit(p.TextDocument.URI, func(path string) { s.open[path] = []byte(whole.Text) })
		}
	}
	return nil
}

func (s *server) DidClose(_ context.Context, p *protocol.DidCloseTextDocumentParams) error {
	s.edit(p.TextDocument.URI, func(path string) { delete(s.open, path) })
	return nil
}

// DidSave checks again, since a project's configuration is read from disk.
func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.projects.Clear()
	offer(s.changed, struct{}{})
	return nil
}

// edit applies a change to a document, if that is a file.
func (s *server) edit(document uri.URI, apply func(path string)) {
	if !document.IsFile() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	apply(document.FsPath())
	offer(s.changed, struct{}{})
}

func (s *server) snapshot() *workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &workspace{open: maps.Clone(s.open), find: s.project, inspected: map[string]*spec.Inspection{}}
}

// project remembers what it finds, which may take the go command or a data file.
func (s *server) project(dir string) (Project, error) {
	once, _ := s.projects.LoadOrStore(dir, sync.OnceValues(func() (Project, error) { return s.find(dir) }))
	return once.(func() (Project, error))()
}
