package mapping

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec"
)

// scope is a set of Go names that must all differ.
type scope struct {
	outer *scope
	taken map[string]bool
}

func newScope(outer *scope, names ...string) *scope {
	sc := &scope{outer: outer, taken: map[string]bool{}}
	sc.take(names...)
	return sc
}

func (sc *scope) take(names ...string) {
	for _, name := range names {
		sc.taken[name] = true
	}
}

func (sc *scope) has(name string) bool {
	for ; sc != nil; sc = sc.outer {
		if sc.taken[name] {
			return true
		}
	}
	return false
}

// claim is a wish for a name.
type claim struct {
	// name receives the result.
	name *string
	// wish is the first choice, and wish+suffix the second.
	wish, suffix string
	// depth and usual decide between claims with one wish: the least depth
	// wins, and at equal depth the only one whose spelling is usual.
	depth int
	usual bool
	// key tells the claim from all others in the scope, and is how a rename
	// refers to it.
	key string
	pos spec.Position
	// reserved, if set, reports names that this claim cannot have.
	reserved func(name string) bool
	// prefixes lead to the names that come along with the claim's own.
	prefixes []string
}

func (c *claim) fits(sc *scope, name string) bool {
	return !sc.has(name) && (c.reserved == nil || !c.reserved(name)) &&
		!slices.ContainsFunc(c.prefixes, func(prefix string) bool { return sc.has(prefix + name) })
}

func (c *claim) grant(sc *scope, name string) {
	*c.name = name
	sc.take(name)
	for _, prefix := range c.prefixes {
		sc.take(prefix + name)
	}
}

// settle names every claim: by a rename, by its wish, by its wish with the
// suffix, or at last by its wish with a fingerprint, which no other spelling
// can produce.
func (m *Model) settle(p *Package, sc *scope, claims []*claim) {
	slices.SortFunc(claims, func(a, b *claim) int {
		return cmp.Or(len(a.wish)-len(b.wish), cmp.Compare(a.wish, b.wish), a.depth-b.depth, cmp.Compare(a.key, b.key))
	})
	claims = slices.DeleteFunc(claims, func(c *claim) bool { return m.renames.apply(p, sc, c) })

	// The runtime keeps names that start with HDMF for its own methods.
	second, last := contest(sc, claims, func(c *claim) (string, bool) { return c.wish, !strings.HasPrefix(c.wish, "HDMF") })
	losers, tied := contest(sc, second, func(c *claim) (string, bool) { return c.wish + c.suffix, c.suffix != "" })
	for _, c := range slices.Concat(last, losers, tied) {
		name := c.wish + "_" + fingerprint(c.key)
		for !c.fits(sc, name) {
			name += "_"
		}
		c.grant(sc, name)
		m.warn(p, c.pos, ruleNameClash, fmt.Sprintf("choose a name with --rename '%s=Name'", c.key),
			"%s is not the only thing that Go would call %s, so it is %s", c.key, c.wish, name)
	}
}

// contest grants each chosen name to the best of its claims. It returns the
// claims that lost to a better one, and those that nothing sets apart.
func contest(sc *scope, claims []*claim, choose func(*claim) (name string, allowed bool)) (losers, tied []*claim) {
	var names []string
	rivals := map[string][]*claim{}
	for _, c := range claims {
		name, allowed := choose(c)
		if !allowed {
			losers = append(losers, c)
			continue
		}
		if rivals[name] == nil {
			names = append(names, name)
		}
		rivals[name] = append(rivals[name], c)
	}
	for _, name := range names {
		var best, usual []*claim
		for _, c := range rivals[name] {
			if !c.fits(sc, name) || len(best) > 0 && c.depth > best[0].depth {
				losers = append(losers, c)
				continue
			}
			best = append(best, c)
			if c.usual {
				usual = append(usual, c)
			}
		}
		for _, c := range best {
			if len(best) == 1 || len(usual) == 1 && c.usual {
				c.grant(sc, name)
			} else {
				tied = append(tied, c)
			}
		}
	}
	return losers, tied
}

// renames are the names that the user chose.
type renames struct {
	names map[string]string
	used  map[string]bool
	errs  []error
}

// apply grants c the name that the user chose for it, if there is one.
func (r *renames) apply(p *Package, sc *scope, c *claim) bool {
	if len(r.names) == 0 {
		return false
	}
	key := p.Namespace.Name + ":" + c.key
	name, ok := r.names[key]
	if !ok {
		key = c.key
		if name, ok = r.names[key]; !ok {
			return false
		}
	}
	r.used[key] = true
	switch {
	case !token.IsIdentifier(name) || !token.IsExported(name):
		r.errs = append(r.errs, fmt.Errorf("cannot rename %s: %q is not an exported Go name", key, name))
	case !c.fits(sc, name) || strings.HasPrefix(name, "HDMF"):
		r.errs = append(r.errs, fmt.Errorf("cannot rename %s: %s is reserved or taken", key, name))
	default:
		c.grant(sc, name)
		p.Options.Renames[c.key] = name
		return true
	}
	return false
}
