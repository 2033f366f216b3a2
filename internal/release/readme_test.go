package release

import (
	"regexp"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

func TestReadmeInAnEmptyFolder(t *testing.T) {
	t.Parallel()
	readme, sh := read(t, testenv.Root(), "README.md"), downstream.NewShell(t)
	blocks := func(opening string) [][]string {
		found := regexp.MustCompile("(?s)"+opening+"\n(.*?)```").FindAllStringSubmatch(readme, -1)
		if found == nil {
			t.Fatalf("the README has no block after %s", opening)
		}
		return found
	}
	sh.Run(blocks(t.Name() + " -->\n```sh")[0][1])
	sh.Run(blocks("```\n\n```sh")[0][1])
	for _, file := range blocks("<!-- file: (\\S+) -->\n```\\w+") {
		sh.WriteFile(file[1], file[2])
	}
	for line := range strings.Lines(blocks("```console")[0][1]) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			sh.Run(command)
		}
	}
	if got := sh.Run("go tool hdmfgen cat clip.h5 /sound"); got != "3\n-8\n5\n" {
		t.Errorf("the sound is %q", got)
	}
}
