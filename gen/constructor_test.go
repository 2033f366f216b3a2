package gen_test

import (
	"path/filepath"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
)

// ownCode has names that the bindings of testdata/constructors would have too.
const ownCode = "\ufeff" + `package lab

func NewStage(height int) *Stage { return NewStageObject() }

var NewRig, NewRigObject = 1, 2

func (*Confocal) DataArray() string { return "mine" }
`

func TestOwnCodeKeepsItsNames(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a module")
	}
	sh := downstream.Module(t)
	sh.WriteFile("gen/lab/mine.go", ownCode)
	sh.WriteFile("gen/lab/mine_windows.go", "package lab\r\n\r\ntype NewScope int\r\n")
	sh.WriteFile("gen/lab/other_test.go", "package lab_test\n\nfunc NewConfocal() {}\n")
	sh.WriteFile("gen/lab/_draft.go", "package lab\n\nfunc NewConfocal(\n")
	sh.WriteFile("gen/lab/use.go", "package lab\n\nvar _ = []any{NewStage(1), NewRigObject_, NewScopeObject, NewConfocal, NewLensObject()}\n")
	_, out := generateHazard(t, "constructors")
	dir := filepath.Join(sh.Dir(), "gen")
	check(t, out.Write(dir))
	sh.Run("go build ./gen/lab")
	stale, err := out.Stale(dir)
	check(t, err)
	wantNames(t, stale, "")
}
