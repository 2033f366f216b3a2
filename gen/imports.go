package gen

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/spec"
	"github.com/hdmfgen/hdmfgen/spec/bindings"
)

// Using returns o with the import paths, names and precision of existing
// packages, as [bindings.Find] reads them. It fails if schema or o contradicts
// one of them, since the new bindings would then not fit theirs.
func (o Options) Using(schema *spec.Schema, packages []*bindings.Package) (Options, error) {
	if err := o.checkPaths(packages); err != nil {
		return o, err
	}
	packages = slices.DeleteFunc(slices.Clone(packages), func(p *bindings.Package) bool { return schema.Namespace(p.Schema.Name) == nil })
	if len(packages) == 0 {
		return o, nil
	}
	if err := checkSchemas(schema, packages); err != nil {
		return o, err
	}
	o.Imports, o.Packages, o.Renames = writable(o.Imports), writable(o.Packages), writable(o.Renames)
	for _, p := range packages {
		o.adopt(p)
	}
	model, err := mapping.Build(schema, mapping.Options(o))
	if err != nil {
		return o, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	for _, p := range packages {
		if flag := contradiction(model.Package(schema.Namespace(p.Schema.Name)), p); flag != "" {
			return o, fmt.Errorf("the bindings %s were not generated with %s; leave that out, since they bring their own options", p.Path, flag)
		}
	}
	return o, nil
}

func writable(m map[string]string) map[string]string {
	copied := map[string]string{}
	maps.Copy(copied, m)
	return copied
}

// checkPaths wants one package for each namespace, and the one that o names.
func (o Options) checkPaths(packages []*bindings.Package) error {
	for i, p := range packages {
		for _, name := range slices.Sorted(maps.Keys(o.Imports)) {
			if o.Imports[name] == p.Path && name != p.Schema.Name {
				return fmt.Errorf("the bindings %s are those of namespace %s, not %s", p.Path, p.Schema.Name, name)
			}
		}
		for _, other := range packages[:i] {
			if other.Schema.Name == p.Schema.Name && other.Path != p.Path {
				return fmt.Errorf("namespace %s would have two packages, %s and %s, whose objects cannot share a file; import bindings that build on one of them",
					p.Schema.Name, other.Path, p.Path)
			}
		}
	}
	return nil
}

// checkSchemas compares what the packages were generated from with schema, which
// may have taken their namespaces from somewhere else.
func checkSchemas(schema *spec.Schema, packages []*bindings.Package) error {
	var cached []spec.CachedNamespace
	for _, p := range packages {
		if !slices.ContainsFunc(cached, func(c spec.CachedNamespace) bool { return c.Name == p.Schema.Name }) {
			cached = append(cached, p.Schema)
		}
		if ns := schema.Namespace(p.Schema.Name); ns.Version != p.Schema.Version {
			return fmt.Errorf("the bindings %s are of %s %s, but %s has version %s; leave that copy out, or import bindings of its version",
				p.Path, ns.Name, p.Schema.Version, ns.Pos.File, ns.Version)
		}
	}
	theirs, found := spec.Load(spec.Cached(packages[0].Path, cached...), spec.Options{})
	if theirs == nil {
		return found.Err()
	}
	for _, p := range packages {
		ns := schema.Namespace(p.Schema.Name)
		if name := flatten.Difference(ns, theirs.Namespace(ns.Name)); name != "" {
			return fmt.Errorf("the bindings %s and %s are both of %s %s, but differ in the type %s; leave that copy out, or generate those bindings again",
				p.Path, ns.Pos.File, ns.Name, ns.Version, name)
		}
	}
	return nil
}

// adopt adds the options of p, wherever o has none of its own.
func (o *Options) adopt(p *bindings.Package) {
	name := p.Schema.Name
	o.Imports[name] = p.Path
	if o.Packages[name] == "" {
		o.Packages[name] = p.Name
	}
	for key, goName := range p.Renames {
		if o.Renames[key] == "" && o.Renames[name+":"+key] == "" {
			o.Renames[name+":"+key] = goName
		}
	}
	switch {
	case slices.Contains(o.Wide, name) || slices.Contains(o.Exact, name):
	case p.Wide:
		o.Wide = append(slices.Clip(o.Wide), name)
	case p.Exact:
		o.Exact = append(slices.Clip(o.Exact), name)
	}
}

// contradiction returns the flag by which mapped differs from what p is, or "".
func contradiction(mapped *mapping.Package, p *bindings.Package) string {
	switch {
	case mapped.Name != p.Name:
		return "--package " + p.Schema.Name + "=" + mapped.Name
	case mapped.Options.Wide && !p.Wide:
		return "--wide " + p.Schema.Name
	case mapped.Options.Wide != p.Wide || mapped.Options.Exact != p.Exact:
		return "--exact " + p.Schema.Name
	}
	for _, key := range slices.Sorted(maps.Keys(mapped.Options.Renames)) {
		if name := mapped.Options.Renames[key]; name != p.Renames[key] {
			return "--rename " + key + "=" + name
		}
	}
	return ""
}
