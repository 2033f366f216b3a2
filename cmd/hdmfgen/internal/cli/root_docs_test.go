package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

func TestCommandsPageListsEveryFlag(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "commands.md"))
	if err != nil {
		t.Fatal(err)
	}
	flagCell, flagName := regexp.MustCompile("(?m)^\\| `-[^|]*"), regexp.MustCompile("`(--?[A-Za-z][a-z-]*)")
	documented := map[string][]string{}
	for _, section := range strings.Split(string(page), "\n## ")[1:] {
		name, text, _ := strings.Cut(section, "\n")
		flags := []string{}
		for _, found := range flagName.FindAllStringSubmatch(strings.Join(flagCell.FindAllString(text, -1), ""), -1) {
			flags = append(flags, found[1])
		}
		documented["hdmfgen "+name] = slices.Sorted(slices.Values(flags))
	}
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		if cmd.HasSubCommands() {
			return
		}
		var want []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			want = append(want, "--"+f.Name)
			if f.Shorthand != "" {
				want = append(want, "-"+f.Shorthand)
			}
		})
		slices.Sort(want)
		if got, ok := documented[cmd.CommandPath()]; !ok || !slices.Equal(got, want) {
			t.Errorf("docs/commands.md gives %s the flags %v, and it has %v", cmd.CommandPath(), got, want)
		}
		delete(documented, cmd.CommandPath())
	})
	for name := range documented {
		t.Errorf("docs/commands.md describes %s, which does not exist", name)
	}
}
