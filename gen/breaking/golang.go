package breaking

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hdmfgen/hdmfgen/gen/internal/mapping"
	"github.com/hdmfgen/hdmfgen/spec"
)

// The rules of changes to bindings.
const (
	ruleGoRemoved = "go-removed"
	ruleGoRenamed = "go-renamed"
	ruleGoMoved   = "go-moved"
	ruleGoParent  = "go-parent"
	ruleGoType    = "go-type"

	ruleGoConstructor = "go-constructor"
)

// Options says how the bindings of both schemas are generated. The fields mean
// what they do in package gen.
type Options struct {
	Renames     map[string]string
	Wide, Exact []string
	Packages    map[string]string
	// Older, if set, is how the bindings of the older schema were generated instead.
	Older *Options
}

// Go returns the changes by which code that compiles against the bindings of
// older can fail to compile, or mean something else, against those of newer.
// They are in source order. It fails only for options that fit neither schema.
func Go(older, newer *spec.Schema, o Options) ([]Change, error) {
	for _, name := range slices.Concat(o.Wide, o.Exact) {
		if older.Namespace(name) == nil && newer.Namespace(name) == nil {
			return nil, fmt.Errorf("neither schema has a namespace %q", name)
		}
	}
	old, err := mapping.Build(older, cmp.Or(o.Older, &o).within(older))
	if err != nil {
		return nil, err
	}
	options := o.within(newer)
	for _, p := range old.Packages {
		// A bare file goes on as the same package, whatever it is called now.
		if ns := successor(p.Namespace, newer); ns != nil && ns.Name != p.Namespace.Name {
			options.Packages[ns.Name] = p.Name
			if slices.Contains(o.Wide, p.Namespace.Name) {
				options.Wide = append(options.Wide, ns.Name)
			}
		}
	}
	now, err := mapping.Build(newer, options)
	if err == nil {
		err = mapping.CheckRenames(now, old)
	}
	if err != nil {
		return nil, err
	}
	c := goComparison{now: now}
	for _, p := range old.Packages {
		if !cameAlong(p.Namespace, older, newer) {
			c.comparePackage(p, now.Package(successor(p.Namespace, newer)))
		}
	}
	return sortChanges(c.changes), nil
}

// within returns the options that apply to one of the schemas.
func (o Options) within(s *spec.Schema) mapping.Options {
	known := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.Namespace(name) == nil })
	}
	packages := map[string]string{}
	maps.Copy(packages, o.Packages)
	maps.DeleteFunc(packages, func(name, _ string) bool { return s.Namespace(name) == nil })
	return mapping.Options{Packages: packages, Renames: o.Renames, Wide: known(o.Wide), Exact: known(o.Exact)}
}

// goComparison is the state of one call of Go.
type goComparison struct {
	now     *mapping.Model
	changes []Change
}

func (c *goComparison) report(rule, subject string, old, now spec.Position, format string, args ...any) {
	message := subject + " " + fmt.Sprintf(format, args...)
	c.changes = append(c.changes, Change{Rule: rule, Subject: subject, Message: message, Old: old, New: now})
}

func (c *goComparison) comparePackage(old, now *mapping.Package) {
	switch {
	case now == nil:
		c.report(ruleGoRemoved, old.Name, old.Namespace.Pos, spec.Position{}, "is no longer a package")
		return
	case now.Name != old.Name:
		c.report(ruleGoRenamed, old.Name, old.Namespace.Pos, now.Namespace.Pos, "is now package %s", now.Name)
		return
	}
	byName := map[string]*mapping.Struct{}
	for _, s := range now.Structs {
		byName[s.Name] = s
	}
	for _, s := range old.Structs {
		// A type that is spelled anew may well keep its Go name.
		same := c.now.Struct(find(now.Namespace, s.Type.Name, map[*spec.Namespace]bool{}))
		if same == nil {
			same = byName[s.Name]
		}
		switch {
		case same == nil:
			c.report(ruleGoRemoved, s.In(nil), s.Type.Pos, spec.Position{}, "is gone")
		case same.Package != now:
			c.report(ruleGoMoved, s.In(nil), s.Type.Pos, same.Type.Pos, "is now %s", same.In(nil))
		case same.Name != s.Name:
			c.report(ruleGoRenamed, s.In(nil), s.Type.Pos, same.Type.Pos, "is now %s", same.In(nil))
		default:
			before := len(c.changes)
			c.compareStruct(s, same)
			if len(c.changes) == before {
				c.compareConstructor(s, same)
			}
		}
	}
}

func (c *goComparison) compareStruct(old, now *mapping.Struct) {
	if was, is := embedded(old), embedded(now); was != is {
		c.report(ruleGoParent, old.In(nil), old.Type.Pos, now.Type.Pos, "now embeds %s, not %s", is, was)
	}
	own := indexOf(symbolsOf(now))
	var inherited *index
	for _, was := range symbolsOf(old) {
		is, found := own.find(was)
		if !found && was.promoted {
			if inherited == nil {
				inherited = indexOf(inheritedSymbols(now))
			}
			is, found = inherited.find(was)
		}
		switch subject := was.subject(); {
		case !found && was.name != "" && was.helper && !own.declares(was.owner):
			// The whole type is gone, which is reported on its own.
		case !found:
			c.report(ruleGoRemoved, subject, was.pos, now.Type.Pos, "is gone")
		case is.name != was.name || is.name == "" && is.owner != was.owner:
			c.report(ruleGoRenamed, subject, was.pos, is.pos, "is now %s", is.subject())
		case !sameType(is.typ, was.typ):
			c.report(ruleGoType, subject, was.pos, is.pos, "is now %s, and was %s", is.typ, was.typ)
		case is.owner != was.owner && !was.method:
			c.report(ruleGoMoved, subject, was.pos, is.pos, "is now a field of %s, which breaks literals", is.owner)
		}
	}
}

// compareConstructor leaves out a change that comes from the parent, and is reported there.
func (c *goComparison) compareConstructor(old, now *mapping.Struct) {
	signature := func(s *mapping.Struct) string { return s.Constructor.Signature(nil) }
	subject := old.Package.Name + "." + old.Constructor.Name
	switch {
	case old.Constructor.Name != now.Constructor.Name:
		c.report(ruleGoRenamed, subject, old.Type.Pos, now.Type.Pos, "is now %s.%s", now.Package.Name, now.Constructor.Name)
	case !sameType(signature(old), signature(now)) && (old.Parent == nil || sameType(signature(old.Parent), signature(now.Parent))):
		c.report(ruleGoConstructor, subject, old.Type.Pos, now.Type.Pos, "now takes %s, and took %s", signature(now), signature(old))
	}
}

// byteType matches the predeclared byte, and not a package, type or parameter with that in its name.
var byteType = regexp.MustCompile(`(^|[]*[ ])byte($|[],)])`)

// sameType knows that byte is another name for uint8.
func sameType(a, b string) bool {
	return byteType.ReplaceAllString(a, "${1}uint8$2") == byteType.ReplaceAllString(b, "${1}uint8$2")
}

func embedded(s *mapping.Struct) string {
	if s.Parent == nil {
		return "hdmf.Base"
	}
	return s.Parent.In(nil)
}
