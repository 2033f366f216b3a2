package release

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// Whether a name takes "a" or "an" cannot be told from its letters, as with
// Units and RGBImage. Only a kind, which is "group", "dataset" or "link", may follow one.
func TestNoMessagePutsAnArticleBeforeAName(t *testing.T) {
	article, kind := regexp.MustCompile("\\b[Aa]n? `?%[svqT]"), regexp.MustCompile(`(\.|\b)[kK]ind(Name)?\b`)
	module := os.DirFS("../..")
	for _, top := range []string{"cmd", "gen", "runtime", "spec"} {
		err := fs.WalkDir(module, top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			text, err := fs.ReadFile(module, path)
			for line := range strings.Lines(string(text)) {
				if article.MatchString(line) && !kind.MatchString(line) {
					t.Errorf("%s: %s", path, strings.TrimSpace(line))
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
