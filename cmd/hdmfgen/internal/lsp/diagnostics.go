package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/project"
)

// published is the findings that the editor shows, by file.
type published struct {
	client protocol.Client
	byFile map[string]spec.Diagnostics
}

// update sends the findings of each file that is open, has some, or had some.
func (p *published) update(ctx context.Context, w *workspace) error {
	now := w.findings()
	for path := range p.byFile {
		if _, ok := now[path]; !ok {
			now[path] = nil
		}
	}
	for _, path := range slices.Sorted(maps.Keys(now)) {
		params := &protocol.PublishDiagnosticsParams{URI: uri.File(path), Diagnostics: []protocol.Diagnostic{}}
		for _, d := range now[path] {
			params.Diagnostics = append(params.Diagnostics, diagnostic(d))
		}
		if err := p.client.PublishDiagnostics(ctx, params); err != nil {
			return err
		}
	}
	maps.DeleteFunc(now, func(_ string, found spec.Diagnostics) bool { return len(found) == 0 })
	p.byFile = now
	return nil
}

// findings checks the schemas that the open documents are part of.
func (w *workspace) findings() map[string]spec.Diagnostics {
	byFile, seen := map[string]spec.Diagnostics{}, map[spec.Diagnostic]bool{}
	for path := range w.open {
		byFile[path] = nil
	}
	for _, path := range slices.Sorted(maps.Keys(w.open)) {
		if filepath.Base(path) == project.ConfigFile {
			p, found := project.Parse(filepath.Dir(path), w.open[path])
			if p != nil {
				found = p.Missing()
			}
			byFile[path] = found
			continue
		}
		in, err := w.inspect(path)
		if err != nil {
			byFile[path] = append(byFile[path], spec.Diagnostic{Rule: "file", Message: err.Error()})
		}
		if in == nil {
			continue
		}
		for _, d := range in.Diagnostics {
			file, _ := filepath.Abs(d.Pos.File)
			if !in.Reads(file) || d.Pos.Line == 0 && file != path {
				// It is about a file that cannot be read, or one inside a data file.
				file, d = path, spec.Diagnostic{Pos: spec.Position{File: path}, Warning: d.Warning, Rule: d.Rule, Message: d.Pos.String() + ": " + d.Message, Hint: d.Hint}
			}
			d.Pos.File = file
			if !seen[d] {
				byFile[file], seen[d] = append(byFile[file], d), true
			}
		}
	}
	return byFile
}

func diagnostic(d spec.Diagnostic) protocol.Diagnostic {
	severity, message := protocol.DiagnosticSeverityError, d.Message
	if d.Warning {
		severity = protocol.DiagnosticSeverityWarning
	}
	if d.Hint != "" {
		message += "; " + d.Hint
	}
	return protocol.Diagnostic{
		Range: tokenAt(d.Pos, d.Excerpt), Severity: severity, Message: protocol.String(message),
		Code: protocol.String(d.Rule), Source: protocol.NewOptional("hdmfgen"),
	}
}
