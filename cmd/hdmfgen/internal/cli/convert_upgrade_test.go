package cli

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

func TestConvertUpgrades(t *testing.T) {
	original := os.DirFS(testenv.Root() + "/internal/testschema/schema")
	t.Chdir(t.TempDir())
	release := func(dir, version string, changes ...string) {
		files := fstest.MapFS{}
		for _, name := range []string{"namespace.yaml", "kit.yaml", "tables.yaml", "addon.yaml", "enums.yaml"} {
			text, err := fs.ReadFile(original, name)
			mustSucceed(t, err)
			files[name] = &fstest.MapFile{Data: []byte(strings.NewReplacer(append(changes, "kit\n  version: 1.0.0", "kit\n  version: "+version)...).Replace(string(text)))}
		}
		mustSucceed(t, os.CopyFS(dir, files))
	}
	root := &kit.Root{Title: new("A title."), Main: &kit.Series{Data: hdmf.Of(1.5), DataUnit: "m", Times: hdmf.Of(0.0)}}
	mustSucceed(t, hdmf.Write(t.Context(), hdf5File("old.h5"), root))

	release("next", "1.10.0", "name: title", "name: heading", "name: main, data_type_inc: Series", "name: main, data_type_inc: Tuned2",
		"- data_type_def: Media\n", "- {data_type_def: Tuned2, data_type_inc: Series, doc: A subtype.}\n- data_type_def: Media\n")
	for _, to := range []string{"new.h5", "new.zarr"} {
		expectRun(t, "convert --upgrade -I next old.h5 "+to, exitOK, "old.h5:/title: warning: the schema has no place")
		expectRun(t, "validate "+to, exitOK, "kit 1.10.0")
		want := "/main@data_type: \"Series\" != \"Tuned2\"\n/specifications/kit/1.0.0: only in old.h5\n/specifications/kit/1.10.0: only in " + to + "\n"
		if got := expectRun(t, "diff old.h5 "+to, exitFault); got.stdout != want {
			t.Errorf("the differences are\n%s", got.stdout)
		}
	}
	expectRun(t, "convert --upgrade -I new.zarr new.h5 again.h5", exitOK, "already has")
	expectSame(t, "new.h5", "again.h5")

	release("stricter", "2.0.0", "started, dtype: isodatetime, quantity: '?'", "started, dtype: isodatetime", "value: seconds", "value: hours")
	release("broken", "2.0.0", "dtype: int8", "dtype: int9")
	release("older", "0.9.0")
	mustSucceed(t, os.WriteFile("other.yaml", []byte("groups: [{data_type_def: A, doc: A.}]"), 0o600))
	before := snapshot(t, ".")
	expectRun(t, "convert -f --upgrade -I stricter old.h5 new.h5", exitFault, "/started: error: required", `fixes it at "hours"`, "not valid in hdmf-common 0.0.1, kit 2.0.0")
	expectRun(t, "convert --upgrade -I broken old.h5 never.h5", exitFault, "int9")
	expectRun(t, "convert --upgrade -I older old.h5 never.h5", exitFault, "has kit 1.0.0, which is newer than the 0.9.0 given")
	expectRun(t, "convert --upgrade -I other.yaml old.h5 never.h5", exitFault, `no version of the file's namespace "kit"`)
	expectRun(t, "convert --upgrade -I gone.yaml old.h5 never.h5", exitFault, "gone.yaml")
	expectRun(t, "convert --upgrade old.h5 never.h5", exitUsage, "-I says where")
	expectRun(t, "convert -I next old.h5 never.h5", exitUsage, "-I is for --upgrade")
	expectUnchanged(t, before)

	mustSucceed(t, os.WriteFile("hdmfgen.yaml", []byte("schema: next\n"), 0o600))
	expectRun(t, "convert --upgrade old.h5 project.h5", exitOK)
	expectSame(t, "new.h5", "project.h5")
}

func TestUpgradeCachesASchemaWhereThereIsNone(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "convert --upgrade -I clean.nwb bare.nwb cached.nwb", exitOK)
	expectRun(t, "diff clean.nwb cached.nwb --ignore /specifications", exitOK)
	expectRun(t, "validate --strict cached.nwb", exitOK, "core 2.9.0, hdmf-common")
}
