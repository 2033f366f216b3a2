package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/gen"
	"github.com/hdmfgen/hdmfgen/spec/project"
)

// mappingFlags are the flags that change Go names and types, which show and
// breaking take too.
type mappingFlags struct{ renames, wide, exact []string }

func (f *mappingFlags) addMappingFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.renames, "rename", nil,
		"choose a Go name: `KEY=NAME`, where KEY is Type, Type/member or Type@attribute (repeatable)")
	flags.StringArrayVar(&f.wide, "wide", nil, "make the numbers of namespace `NS` int64, uint64 and float64 (repeatable)")
	flags.StringArrayVar(&f.exact, "exact", nil, "keep float32 as float32 in namespace `NS`; needed only for NWB's core and its extensions")
}

// options returns those of hdmfgen.yaml, with the flags over them.
func (f *mappingFlags) options(t *target) (gen.Options, error) {
	renames, err := assignments("rename", "KEY=NAME", f.renames)
	without := func(config, flags []string) []string {
		return slices.DeleteFunc(slices.Clone(config), func(name string) bool { return slices.Contains(flags, name) })
	}
	return gen.Options{
		Imports: t.imports, Packages: t.Generate.Package, Renames: merged(t.Generate.Rename, renames),
		Wide: append(without(t.Generate.Wide, f.exact), f.wide...), Exact: append(without(t.Generate.Exact, f.wide), f.exact...),
	}, err
}

// blame says where an option that does not fit the schema may have come from.
func (t *target) blame(err error) error {
	switch {
	case !errors.Is(err, gen.ErrOptions):
		return err
	case t.Schema != "":
		return fmt.Errorf("in %s or a flag: %w", filepath.Join(t.Dir, project.ConfigFile), err)
	}
	return usageError{err}
}

// assignments reads the values of a flag of the form KEY=VALUE.
func assignments(flag, form string, values []string) (map[string]string, error) {
	byKey := make(map[string]string, len(values))
	for _, assignment := range values {
		i := strings.LastIndexByte(assignment, '=') // a name from a schema may hold one too
		if i <= 0 || i == len(assignment)-1 {
			return nil, usagef("--%s takes %s, not %q", flag, form, assignment)
		}
		key, value := assignment[:i], assignment[i+1:]
		if old, repeated := byKey[key]; repeated && old != value {
			return nil, usagef("--%s gives %s both %s and %s", flag, key, old, value)
		}
		byKey[key] = value
	}
	return byKey, nil
}
