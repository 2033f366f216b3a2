// Package downstream gives tests a user's place of work: a module outside the
// checkout that depends on it, and a shell in that module.
package downstream

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

// Product is the import path of this project's module.
const Product = "github.com/hdmfgen/hdmfgen"

// Module returns a shell in a new module named example.com/demo. The module has
// the checkout as a dependency and as a tool, and hdmfgen is on PATH.
func Module(t testing.TB) *Shell {
	t.Helper()
	sh := NewShell(t)
	mod, err := modfile.Parse("go.mod", read(t, "go.mod"), nil)
	check(t, err)
	check(t, mod.AddModuleStmt("example.com/demo"))
	check(t, mod.AddRequire(Product, "v0.0.0"))
	check(t, mod.AddReplace(Product, "", testenv.Root(), ""))
	check(t, mod.AddTool(Product+"/cmd/hdmfgen"))
	sh.WriteFile("go.mod", string(modfile.Format(mod.Syntax)))
	sh.WriteFile("go.sum", string(read(t, "go.sum")))

	// The go command keeps tools in its build cache, so all tests share one link step.
	sh.Run(`go tool hdmfgen version
		tool=$(go tool -n hdmfgen)
		export PATH="$(dirname "$tool"):$PATH"`)
	return sh
}

func read(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	check(t, err)
	return content
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
