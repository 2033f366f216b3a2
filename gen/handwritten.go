package gen

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
)

// filesFor returns the files of o as they must be to compile beside a user's own in dir.
func (o *Output) filesFor(dir string) ([]File, error) {
	declared := o.handwritten(dir)
	if len(declared) == 0 || o.beside == nil {
		return o.Files, nil
	}
	if files, err := o.beside(declared); files != nil || err != nil {
		return files, err
	}
	return o.Files, nil
}

// handwritten returns what the files that are not ours declare in the packages of o,
// which lie in dir. A file counts on every platform, and as far as it can be parsed.
func (o *Output) handwritten(dir string) mapping.Declared {
	declared, folder := mapping.Declared{}, os.DirFS(dir)
	for _, f := range o.Files {
		pkg, name := path.Split(f.Path)
		if name != mainFile {
			continue
		}
		pkg = path.Clean(pkg)
		files, _ := fs.Glob(folder, pkg+"/[^._]*.go") // The go command skips the others.
		for _, name := range files {
			text, _ := fs.ReadFile(folder, name)
			if bytes.HasPrefix(text, []byte(headerStart)) {
				continue
			}
			file, _ := parser.ParseFile(token.NewFileSet(), name, string(text), parser.SkipObjectResolution)
			if file.Name.Name != pkg {
				continue
			}
			if declared[pkg] == nil {
				declared[pkg] = map[string]bool{}
			}
			addDeclarations(declared[pkg], file)
		}
	}
	return declared
}

func addDeclarations(names map[string]bool, file *ast.File) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.TypeSpec:
			names[n.Name.Name] = true
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names[name.Name] = true
			}
		case *ast.FuncDecl:
			name := n.Name.Name
			if n.Recv.NumFields() > 0 {
				name = strings.Trim(types.ExprString(n.Recv.List[0].Type), "(*)") + "." + name
			}
			names[name] = true
		}
		return false
	})
}
