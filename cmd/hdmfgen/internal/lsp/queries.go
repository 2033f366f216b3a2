package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/hdmfgen/hdmfgen/spec"
)

// query is a question about one place in a schema.
type query struct {
	*workspace
	schema *spec.Inspection
	at     spec.Position
}

// query returns nil for a document that is no part of a schema.
func (s *server) query(p protocol.TextDocumentPositionParams) *query {
	if !p.TextDocument.URI.IsFile() {
		return nil
	}
	w := s.snapshot()
	at := w.position(p)
	schema, _ := w.inspect(at.File) // the diagnostics show the error
	if schema == nil {
		return nil
	}
	return &query{w, schema, at}
}

// meaning returns that of the name at q, which may be nil, or nil.
func (q *query) meaning() *spec.Meaning {
	if q == nil {
		return nil
	}
	return q.schema.At(q.at)
}

func (s *server) Completion(_ context.Context, p *protocol.CompletionParams) (protocol.CompletionResult, error) {
	items, q := protocol.CompletionItemSlice{}, s.query(p.TextDocumentPositionParams)
	if q == nil {
		return items, nil
	}
	for _, c := range q.schema.Complete(q.at) {
		item := protocol.CompletionItem{Label: c.Word, Kind: protocol.CompletionItemKindValue}
		if c.IsKey {
			item.Kind = protocol.CompletionItemKindProperty
		} else if c.Namespace != "" {
			item.Kind, item.Detail, item.Documentation = protocol.CompletionItemKindClass, protocol.NewOptional(c.Namespace), protocol.String(c.Doc)
		}
		items = append(items, item)
	}
	return items, nil
}

func (s *server) Hover(_ context.Context, p *protocol.HoverParams) (*protocol.Hover, error) {
	text := describe(s.query(p.TextDocumentPositionParams).meaning())
	if text == "" {
		return nil, nil
	}
	// As plain text, a schema's docs cannot put links or images in the editor.
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text}}, nil
}

func (s *server) Definition(_ context.Context, p *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	q := s.query(p.TextDocumentPositionParams)
	meaning := q.meaning()
	if meaning == nil || meaning.Definition.File == "" {
		return protocol.LocationSlice{}, nil
	}
	at := meaning.Definition
	return protocol.LocationSlice{{URI: uri.File(at.File), Range: tokenAt(at, q.line(at.File, at.Line))}}, nil
}
