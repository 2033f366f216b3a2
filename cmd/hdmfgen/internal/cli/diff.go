package cli

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/cmd/hdmfgen/internal/diff"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

type diffFlags struct {
	locator
	format string
	ignore []string
}

func diffCommand() *cobra.Command {
	flags := diffFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "diff [flags] A B",
		Short: "Compare two data files by what they mean",
		Long: `Diff compares the objects, links, attributes, types, shapes and values of two HDF5
files, Zarr folders or URLs of either. How they are stored does not count, so a copy
in another format or with other chunks is the same.

It streams. It prints nothing if they are the same, and otherwise each path that
differs, and exits with 1.`,
		Example: `  hdmfgen diff session.nwb session.nwb.zarr
  hdmfgen diff --ignore @object_id --ignore /file_create_date old.nwb new.nwb`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(flags.ignore, "") {
				return usagef("--ignore needs a PATH, a PATH@ATTRIBUTE or an @ATTRIBUTE")
			}
			return flags.run(cmd, args[0], args[1])
		},
	}
	addChoice(cmd, &flags.format, "format", "how to report", "text", "json")
	cmd.Flags().StringArrayVar(&flags.ignore, "ignore", nil, "pass over `PATH`, PATH@ATTRIBUTE or every @ATTRIBUTE; * stands for any part of a name (repeatable)")
	flags.addFlag(cmd)
	return cmd
}

func (f diffFlags) run(cmd *cobra.Command, first, second string) error {
	ctx, nameA, nameB := cmd.Context(), f.location(first).String(), f.location(second).String()
	a, err := f.location(first).Open(ctx)
	if err != nil {
		return err
	}
	defer a.Close()
	b, err := f.location(second).Open(ctx)
	if err != nil {
		return err
	}
	defer b.Close()

	found := []diff.Difference{}
	err = diff.Files(ctx, a, b, diff.Options{Ignore: f.ignores, Report: func(d diff.Difference) {
		found = append(found, d)
		if f.format == "text" {
			fmt.Fprintln(cmd.OutOrStdout(), printable(differenceText(d, nameA, nameB)))
		}
	}})
	if err == nil && f.format == "json" {
		err = printJSON(cmd.OutOrStdout(), found)
	}
	if len(found) > 0 {
		return cmp.Or(err, errReported)
	}
	return err
}

func (f diffFlags) ignores(at, attribute string) bool {
	return slices.ContainsFunc(f.ignore, func(pattern string) bool {
		if attribute == "" {
			return !strings.HasPrefix(pattern, "@") && matchesPath(pattern, at)
		}
		i := strings.LastIndexByte(pattern, '@')
		return i >= 0 && matches(pattern[i+1:], attribute) && (i == 0 || matchesPath(pattern[:i], at))
	})
}

// matches is path.Match, but a name also matches itself, whatever it holds.
func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a malformed pattern is just a name
	return matched || pattern == name
}

// matchesPath is matches for a path in a file, as a user may type it.
func matchesPath(pattern, at string) bool {
	return matches(filetree.Join("/", strings.Trim(pattern, "/")), at)
}

func differenceText(d diff.Difference, nameA, nameB string) string {
	at := d.Path
	if d.Attribute != "" {
		at += "@" + d.Attribute
	}
	switch {
	case d.Kind == diff.OnlyInA:
		return at + ": only in " + nameA
	case d.Kind == diff.OnlyInB:
		return at + ": only in " + nameB
	case d.Kind == diff.Unreadable:
		return at + ": cannot be compared: " + d.Error
	case d.Kind == diff.DType || d.Kind == diff.Shape:
		at += ": " + d.Kind
	case len(d.Element) > 0:
		at += fmt.Sprintf(": element %v", d.Element)
	}
	return fmt.Sprintf("%s: %s != %s", at, d.A, d.B)
}
