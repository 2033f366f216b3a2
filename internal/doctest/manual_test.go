package doctest

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/downstream"
	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

// eachPage runs a parallel subtest for every page of the manual.
func eachPage(t *testing.T, test func(t *testing.T, path string, p page)) {
	top, _ := filepath.Glob(filepath.Join(testenv.Root(), "*.md"))
	docs, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	if len(top)+len(docs) == 0 {
		t.Fatal("found no pages")
	}
	for _, path := range append(top, docs...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, path, readPage(t, path))
		})
	}
}

func TestPages(t *testing.T) {
	eachPage(t, func(t *testing.T, path string, p page) {
		shell := sync.OnceValue(func() *downstream.Shell { return downstream.Module(t).WithPeers() })
		var goFolders []string
		for _, b := range p.blocks {
			place := fmt.Sprintf("%s:%d", filepath.Base(path), b.line)
			switch {
			case b.marker == "file":
				shell().WriteFile(b.argument, b.code)
				if strings.HasSuffix(b.argument, ".go") {
					goFolders = append(goFolders, filepath.Join(shell().Dir(), filepath.Dir(b.argument)))
				}
			case b.marker == "from":
				if whole, err := os.ReadFile(filepath.Join(testenv.Root(), b.argument)); err != nil {
					t.Errorf("%s: %v", place, err)
				} else if !isExcerpt(b.code, string(whole)) {
					t.Errorf("%s: the block is not an excerpt of %s", place, b.argument)
				}
			case b.marker == "tested":
				if names, err := testNames(); err != nil || !names[b.argument] {
					t.Errorf("%s: there is no test named %s (%v)", place, b.argument, err)
				}
			case b.language == "sh":
				if output, status := shell().Try(b.code); status != 0 {
					t.Fatalf("%s: exit status %d after\n%s", place, status, output)
				}
			case b.language == "console":
				runConsole(t, place, shell(), b.code)
			case b.language != "text" && b.language != "mermaid":
				t.Errorf("%s: nothing tests this %q block; see go doc ./internal/doctest", place, b.language)
			}
		}
		for _, folder := range slices.Compact(goFolders) {
			shell().Run(fmt.Sprintf("go -C %q list -export .", folder)) // compiles without linking
		}
	})
}

// downloads matches what go prints only where its cache lacks a module.
var downloads = regexp.MustCompile(`(?m)^go: downloading .*\n`)

func runConsole(t *testing.T, place string, sh *downstream.Shell, console string) {
	all, err := exchanges(console)
	if err != nil {
		t.Fatalf("%s: %v", place, err)
	}
	for _, e := range all {
		output, status := sh.Try(e.command)
		output = downloads.ReplaceAllString(output, "")
		switch {
		case !e.matches(output):
			t.Errorf("%s: $ %s\nprinted:\n%s\nbut the page shows:\n%s", place, e.command, output, strings.Join(e.shown, "\n"))
		case status != 0 && strings.Trim(strings.Join(e.shown, ""), ". ") == "":
			t.Errorf("%s: $ %s\nhas exit status %d, which the page does not show:\n%s", place, e.command, status, output)
		}
	}
}

// testNames returns the names of all tests and examples in the repository.
var testNames = sync.OnceValues(func() (map[string]bool, error) {
	declaration := regexp.MustCompile(`(?m)^func ((?:Test|Example)\w*)\(`)
	names := map[string]bool{}
	repository := os.DirFS(testenv.Root())
	return names, fs.WalkDir(repository, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !strings.HasSuffix(path, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(repository, path)
		for _, m := range declaration.FindAllSubmatch(source, -1) {
			names[string(m[1])] = true
		}
		return err
	})
})

func TestLinks(t *testing.T) {
	eachPage(t, func(t *testing.T, path string, p page) {
		for _, link := range p.links {
			u, err := url.Parse(link)
			if err != nil {
				t.Error(err)
				continue
			}
			if u.Scheme != "" {
				continue
			}
			target := path
			if u.Path != "" {
				target = filepath.Join(filepath.Dir(path), u.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("the link to %s leads nowhere", link)
			} else if u.Fragment != "" && filepath.Ext(target) == ".md" && !readPage(t, target).anchors[u.Fragment] {
				t.Errorf("the link to %s leads to no heading", link)
			}
		}
	})
}
