package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec/project"
)

func depCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dep",
		Short: "Pin the schemas that a project builds on",
		Long: `A dependency is a git repository at a tag, written URL@TAG, or any place that -I
takes. Its YAML and licence are copied to deps/, and hdmfgen.lock records their
digests. Commit both: no other command then needs the network or Python.`,
		Example: `  hdmfgen dep add ` + nwbSchema + `
  hdmfgen dep update`,
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "add SOURCE...",
		Short: "Add a dependency to hdmfgen.yaml, and copy it",
		Long: `Add copies each SOURCE into the project and lists it in hdmfgen.yaml. SOURCE is
URL@TAG, a namespace file, a folder or a data file. One that has the main
namespace of an earlier dependency takes its place.`,
		Example: `  hdmfgen dep add ` + nwbSchema + `
  hdmfgen dep add ../ndx-probe/spec session.nwb`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return changeDeps(cmd, args, (*depChange).add) },
	}, &cobra.Command{
		Use:   "update [NAME[@TAG]]...",
		Short: "Copy dependencies again, as hdmfgen.yaml now lists them",
		Long: `Update copies the named dependencies again, or all of them, and removes the copies
of those that hdmfgen.yaml no longer lists. NAME is a folder in deps/, and @TAG
moves that dependency to another tag.`,
		Example: `  hdmfgen dep update
  hdmfgen dep update core@2.8.0`,
		RunE: func(cmd *cobra.Command, args []string) error { return changeDeps(cmd, args, (*depChange).update) },
	})
	return cmd
}

// depChange is a change to the dependencies of a project, not yet stored.
type depChange struct {
	cmd     *cobra.Command
	project *project.Project
	pins    []project.Pin
	// sources is the new list for hdmfgen.yaml, and copies what has been fetched.
	sources []string
	copies  []*project.Copy
}

func changeDeps(cmd *cobra.Command, args []string, change func(*depChange, []string) error) error {
	p, err := findProject(".")
	if err != nil {
		return err
	} else if p == nil {
		return usagef("there is no %s here or above; start a project with hdmfgen init, or write one with the line `schema: PATH`", project.ConfigFile)
	}
	c := &depChange{cmd: cmd, project: p}
	for _, dep := range p.Deps {
		c.sources = append(c.sources, dep.Value)
	}
	if c.pins, err = p.Pins(); err != nil {
		return err
	}
	if err := change(c, args); err != nil {
		return err
	}
	if err := p.Store(c.sources, c.copies, nil); err != nil {
		return err
	}
	c.report(cmd.OutOrStdout())
	return nil
}

// add fetches sources that are given from the current folder.
func (c *depChange) add(sources []string) error {
	for _, source := range sources {
		dep, err := parseDependency(source, ".")
		if err != nil {
			return err
		}
		fetched, err := c.fetch(dep)
		if err != nil {
			return err
		}
		fetched.Source = project.Public(dep.from(c.project.Dir))
		// Of two dependencies with one namespace, only the first would ever be read.
		i := slices.IndexFunc(c.sources, func(other string) bool {
			return project.Public(other) == fetched.Source || c.mainOf(other) == fetched.Namespaces[0].Name
		})
		if i < 0 {
			i, c.sources = len(c.sources), append(c.sources, "")
		}
		c.copies = append(slices.DeleteFunc(c.copies, func(old *project.Copy) bool { return old.Source == c.sources[i] }), fetched)
		c.sources[i] = fetched.Source
	}
	return nil
}

// fetch refuses the project's own files: a copy that was its own source would pass
// as unchanged after any edit.
func (c *depChange) fetch(dep dependency) (*project.Copy, error) {
	if p := c.project; dep.local && dep.tag == "" && p.Schema != "" {
		isCopy := slices.ContainsFunc(c.pins, func(pin project.Pin) bool {
			return isWithin(dep.place, filepath.Join(p.Dir, project.DepsFolder, pin.Name))
		})
		if isCopy || p.Owns(dep.place) {
			return nil, fmt.Errorf("%s is this project's own schema or a copy that it has pinned, so it cannot be a dependency", dep.place)
		}
	}
	return dep.fetch(c.cmd.Context())
}

func (c *depChange) pinOf(source string) project.Pin {
	if i := slices.IndexFunc(c.pins, func(pin project.Pin) bool { return pin.Source == project.Public(source) }); i >= 0 {
		return c.pins[i]
	}
	return project.Pin{}
}

// nameOf returns the name of a source's copy, or "". One whose tag has been changed
// in hdmfgen.yaml still has that of the old copy.
func (c *depChange) nameOf(source string) string {
	untagged := func(source string) string { return tagged.ReplaceAllString(project.Public(source), "$1") }
	name := c.pinOf(source).Name
	for _, pin := range c.pins {
		if name == "" && untagged(pin.Source) == untagged(source) {
			name = pin.Name
		}
	}
	return name
}

// mainOf returns the main namespace of a source that has been copied, or "".
func (c *depChange) mainOf(source string) string {
	if i := slices.IndexFunc(c.copies, func(fetched *project.Copy) bool { return fetched.Source == source }); i >= 0 {
		return c.copies[i].Namespaces[0].Name
	}
	return c.pinOf(source).Main()
}

func (c *depChange) update(args []string) error {
	names := make([]string, len(c.sources))
	for i, source := range c.sources {
		names[i] = c.nameOf(source)
	}
	chosen := map[int]string{}
	for _, arg := range args {
		name, tag, _ := strings.Cut(arg, "@")
		i := slices.Index(names, name)
		if i < 0 || name == "" {
			return usagef("the project has no dependency named %q; it has %s", name, someOf(slices.DeleteFunc(names, func(s string) bool { return s == "" })))
		}
		if tag == "" && arg != name || strings.ContainsAny(tag, "@:") {
			return usagef("a dependency cannot have the tag %q", tag)
		}
		chosen[i] = tag
	}
	for i, source := range c.sources {
		tag, named := chosen[i]
		if !named && len(args) > 0 {
			continue
		}
		dep, err := parseDependency(source, c.project.Dir)
		if err != nil {
			return fmt.Errorf("%s: %s", c.project.Deps[i].Pos, err.Error()) // the fault is in the file, not in the call
		}
		if tag != "" && dep.tag == "" {
			return usagef("%s is not from a git repository, so it has no tags", names[i])
		} else if tag != "" {
			moved := strings.TrimSuffix(source, dep.tag) + tag
			if moved != source && slices.Contains(c.sources, moved) {
				return usagef("the project already depends on %s", project.Public(moved))
			}
			c.sources[i], dep.tag = moved, tag
		}
		fetched, err := c.fetch(dep)
		if err != nil {
			return err
		}
		fetched.Source = c.sources[i]
		c.copies = append(c.copies, fetched)
	}
	return nil
}

// report says what was copied, and where a tag now leads elsewhere.
func (c *depChange) report(w io.Writer) {
	for _, fetched := range c.copies {
		main := fetched.Namespaces[0]
		line := fmt.Sprintf("pinned %s %s from %s", main.Name, main.Version, project.Public(fetched.Source))
		if old := c.pinOf(fetched.Source); old.Commit != "" && old.Commit != fetched.Commit {
			line += fmt.Sprintf("; the tag has moved from commit %.12s to %.12s", old.Commit, fetched.Commit)
		} else if i := slices.IndexFunc(c.pins, func(pin project.Pin) bool { return pin.Main() == main.Name }); i >= 0 && old.Name == "" {
			line += ", in place of " + c.pins[i].Source
		}
		fmt.Fprintln(w, printable(line))
	}
}
