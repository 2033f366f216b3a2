package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// reportEditor shows how long after an edit of NWB's schema hdmfgen lsp has sent
// its diagnostics. The edits misspell a type in the largest source, and mend it.
func (b *bench) reportEditor() error {
	if !b.only.MatchString("editor") {
		return nil
	}
	path := filepath.Join(b.pynwb, "nwb-schema", "core", "nwb.file.yaml")
	sound, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	e := &editor{document: uri.File(path), counts: make(chan int, 1)}
	quit, err := e.start(ctx, b.hdmfgen, "lsp", "-I", b.pynwb)
	if err != nil {
		return err
	}
	defer quit()
	opened := &protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: e.document, Text: string(sound)}}
	if err := errors.Join(e.server.DidOpen(ctx, opened), e.await(ctx, 0)); err != nil {
		return err
	}
	texts := []string{string(sound), strings.Replace(string(sound), "_inc: NWBContainer", "_inc: NWBContaner", 1)}
	var seconds []float64
	for i := range 20 * b.runs {
		mistakes, start := (i+1)%2, time.Now()
		if err := errors.Join(e.replace(ctx, texts[mistakes]), e.await(ctx, mistakes)); err != nil {
			return err
		}
		seconds = append(seconds, time.Since(start).Seconds())
	}
	slices.Sort(seconds)
	fmt.Printf("\n| In an editor | Median | Slowest of %d |\n|---|--:|--:|\n", len(seconds))
	fmt.Printf("| From an edit of NWB 2.9 to its diagnostic | %s | %s |\n", duration(seconds[len(seconds)/2]), duration(slices.Max(seconds)))
	return nil
}

// editor is a client with one document.
type editor struct {
	protocol.UnimplementedClient
	server   protocol.Server
	document uri.URI
	// counts receives the number of the document's diagnostics, each time that they come.
	counts chan int
}

func (e *editor) start(ctx context.Context, program string, args ...string) (quit func(), err error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	_, _, e.server = protocol.NewClient(ctx, e, jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}))
	_, err = e.server.Initialize(ctx, &protocol.InitializeParams{})
	return func() { _ = errors.Join(in.Close(), cmd.Wait()) }, err
}

func (e *editor) PublishDiagnostics(_ context.Context, p *protocol.PublishDiagnosticsParams) error {
	if p.URI == e.document {
		e.counts <- len(p.Diagnostics)
	}
	return nil
}

func (e *editor) replace(ctx context.Context, text string) error {
	p := &protocol.DidChangeTextDocumentParams{
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
	}
	p.TextDocument.URI = e.document
	return e.server.DidChange(ctx, p)
}

func (e *editor) await(ctx context.Context, want int) error {
	select {
	case got := <-e.counts:
		if got != want {
			return fmt.Errorf("the editor got %d diagnostics, and not %d", got, want)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
