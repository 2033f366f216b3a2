package cli

import (
	"bytes"
	"embed"
	"fmt"
	"go/build"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/project"
)

// nwbSchema is NWB's public repository, at the release that the tested PyNWB has.
const nwbSchema = "https://github.com/NeurodataWithoutBorders/nwb-schema@2.9.0"

//go:embed init_files
var initFiles embed.FS

func initCommand() *cobra.Command {
	var deps []string
	cmd := &cobra.Command{
		Use:   "init [--dep URL@TAG]... NAME",
		Short: "Start a schema project in the current folder",
		Long: `Init writes a namespace called NAME with one type, hdmfgen.yaml, a file with the
go:generate lines, and a workflow for GitHub Actions. The namespace imports the
main namespace of each dependency, which is pinned as by dep add.

With no --dep, a NAME that starts with ndx- depends on
` + nwbSchema + `.
If any of the files exists, nothing is written.`,
		Example: `  hdmfgen init lab
  hdmfgen init ndx-clip
  hdmfgen init --dep ../nwb-schema@2.8.0 ndx-clip`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return initProject(cmd, args[0], deps) },
	}
	cmd.Flags().StringArrayVar(&deps, "dep", nil, "depend on `SOURCE`: URL@TAG, or a place that -I takes (repeatable)")
	return cmd
}

var projectName = regexp.MustCompile(`^[A-Za-z][\w.-]{0,99}$`)

func initProject(cmd *cobra.Command, name string, deps []string) error {
	if !projectName.MatchString(name) {
		return usagef("NAME is a letter and up to 99 more letters, digits, `-`, `_` and `.`, not %q", name)
	}
	templates := map[string]string{
		project.ConfigFile:                  "hdmfgen.yaml",
		"spec/" + name + ".namespace.yaml":  "namespace.yaml",
		"spec/" + name + ".extensions.yaml": "extensions.yaml",
		"generate.go":                       "generate.go",
		".github/workflows/schema.yml":      "workflow.yml",
	}
	paths := slices.Sorted(maps.Keys(templates))
	for _, path := range append([]string{project.ConfigFile, project.LockFile}, paths...) {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists, and init overwrites nothing", filepath.FromSlash(path))
		}
	}
	if deps == nil && strings.HasPrefix(name, "ndx-") {
		deps = []string{nwbSchema}
	}
	c := &depChange{cmd: cmd, project: &project.Project{Dir: "."}}
	if err := c.add(deps); err != nil {
		return err
	}
	s, err := newStarter(name, c.copies)
	if err != nil {
		return err
	}
	files, err := s.render(templates)
	if err != nil {
		return err
	}
	p, found := project.Parse(".", files[project.ConfigFile])
	if p == nil {
		return findings(found)
	}
	if err := p.Store(c.sources, c.copies, files); err != nil {
		return err
	}
	w := cmd.OutOrStdout()
	c.report(w)
	for _, path := range paths {
		fmt.Fprintln(w, "wrote", filepath.FromSlash(path))
	}
	fmt.Fprintln(w, "next, with hdmfgen as a tool of the module: edit the files in spec, and run go generate")
	return nil
}

// starter is what the templates of a new project fill in.
type starter struct {
	Name, Package         string
	Imports               []string
	TypeKey, Type, Parent string
}

func newStarter(name string, deps []*project.Copy) (*starter, error) {
	s := &starter{Name: name, Package: "main", TypeKey: "data_type", Type: "Example"}
	if p, _ := build.ImportDir(".", 0); p.Name != "" { // a folder may have no package yet
		s.Package = p.Name
	}
	var offered []spec.Listed
	for _, dep := range deps {
		s.Imports, offered = append(s.Imports, dep.Namespaces[0].Name), append(offered, dep.Namespaces...)
	}
	if slices.ContainsFunc(offered, func(ns spec.Listed) bool { return ns.Name == name }) {
		return nil, usagef("a dependency has a namespace called %s; choose another NAME", name)
	}
	reached := slices.Clone(s.Imports)
	for i := 0; i < len(reached); i++ {
		j := slices.IndexFunc(offered, func(ns spec.Listed) bool { return ns.Name == reached[i] })
		if j < 0 && reached[i] == "core" {
			return nil, fmt.Errorf("a dependency imports NWB's core, and none has it; add --dep %s", nwbSchema)
		} else if j < 0 {
			return nil, fmt.Errorf("a dependency imports the namespace %s, and none has it; add a --dep that does", reached[i])
		}
		for _, imported := range offered[j].Imports {
			if !slices.Contains(reached, imported) {
				reached = append(reached, imported)
			}
		}
	}
	if slices.Contains(reached, "core") {
		s.TypeKey, s.Parent = "neurodata_type", "NWBDataInterface"
		if !slices.Contains(s.Imports, "core") {
			s.Imports = slices.Insert(s.Imports, 0, "core")
		}
	} else if slices.Contains(reached, "hdmf-common") {
		s.Parent = "Container"
	}
	return s, nil
}

// plainWord matches a name that YAML takes for text. Its keywords are all short.
var plainWord = regexp.MustCompile(`^(?:core|[A-Za-z][\w.-]{5,})$`)

// render fills in a template for each path.
func (s *starter) render(templates map[string]string) (map[string][]byte, error) {
	all, err := template.New("").Funcs(template.FuncMap{"text": func(text string) string {
		if plainWord.MatchString(text) {
			return text
		}
		return strconv.Quote(text)
	}}).ParseFS(initFiles, "init_files/*")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for path, name := range templates {
		var text bytes.Buffer
		if err := all.ExecuteTemplate(&text, name+".tmpl", s); err != nil {
			return nil, err
		}
		files[path] = text.Bytes()
	}
	return files, nil
}
