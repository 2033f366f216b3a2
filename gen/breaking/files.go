package breaking

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/flatten"
	"github.com/hdmfgen/hdmfgen/spec"
)

// The rules of changes to what files may hold.
const (
	ruleNamespaceRemoved = "file-namespace-removed"
	ruleTypeKey          = "file-type-key"
	ruleTypeRemoved      = "file-type-removed"
	ruleParent           = "file-parent"
	ruleName             = "file-name"
	ruleKind             = "file-kind"
	ruleRequired         = "file-required"
	ruleQuantity         = "file-quantity"
	ruleMemberType       = "file-member-type"
	ruleDType            = "file-dtype"
	ruleShape            = "file-shape"
	ruleRagged           = "file-ragged"
	ruleValue            = "file-value"
	ruleMemberRemoved    = "file-member-removed" // a warning
	ruleDefault          = "file-default"        // a warning
)

// Files returns the changes by which a file that is valid under older can be
// invalid under newer, in source order, along with warnings.
func Files(older, newer *spec.Schema) []Change {
	c := &fileComparison{became: map[*spec.Type]*spec.Type{}, reported: map[finding]bool{}, compared: map[*spec.Type]bool{}}
	var types []*spec.Type
	for _, ns := range older.Namespaces {
		if !cameAlong(ns, older, newer) {
			types = append(types, c.namespace(ns, successor(ns, newer))...)
		}
	}
	for _, t := range types {
		if c.lostAncestor(t) {
			c.reparented = append(c.reparented, t)
		}
	}
	for _, t := range types {
		c.compareType(t)
	}
	return sortChanges(c.changes)
}

// fileComparison is the state of one call of Files.
type fileComparison struct {
	// became maps each old type that still exists to its new self.
	became map[*spec.Type]*spec.Type
	// reparented lists the old types that no longer extend all that they did.
	reparented []*spec.Type
	compared   map[*spec.Type]bool
	reported   map[finding]bool
	changes    []Change
}

// finding identifies a change, so that subtypes do not report it again.
type finding struct {
	t                  *spec.Type
	path, rule, detail string
}

// pair is one member of the old type t, in the old and the new schema. For a
// member that only one of them has, the other side is what holds it.
type pair struct {
	t        *spec.Type
	path     string
	old, new *spec.Member
}

func (c *fileComparison) report(p pair, rule, format string, args ...any) {
	detail := fmt.Sprintf(format, args...)
	for t := p.t; t != nil; t = t.Parent {
		if c.reported[finding{t, p.path, rule, detail}] {
			return
		}
	}
	c.reported[finding{p.t, p.path, rule, detail}] = true
	subject := p.t.Name + "/" + p.path
	if p.path == flatten.Self || strings.HasPrefix(p.path, "@") {
		subject = p.t.Name + strings.TrimPrefix(p.path, flatten.Self)
	}
	c.changes = append(c.changes, Change{
		Rule: rule, Warning: rule == ruleMemberRemoved || rule == ruleDefault,
		Subject: subject, Message: subject + " " + detail, Old: p.old.Pos, New: p.new.Pos,
	})
}

// namespace matches the types of old with those of its successor, and returns
// the old types that still exist.
func (c *fileComparison) namespace(old, now *spec.Namespace) (kept []*spec.Type) {
	add := func(rule, subject, detail string, oldPos, newPos spec.Position) {
		c.changes = append(c.changes, Change{Rule: rule, Subject: subject, Message: subject + " " + detail, Old: oldPos, New: newPos})
	}
	if now == nil {
		add(ruleNamespaceRemoved, old.Name, "is no longer a namespace of the schema", old.Pos, spec.Position{})
		return nil
	}
	if old.TypeKey != now.TypeKey && old.Requested {
		add(ruleTypeKey, old.Name, fmt.Sprintf("names types in the attribute %s, where old files have %s", now.TypeKey, old.TypeKey), old.Pos, now.Pos)
	}
	for _, t := range old.Types {
		if same := find(now, t.Name, map[*spec.Namespace]bool{}); same != nil {
			c.became[t], kept = same, append(kept, t)
		} else {
			add(ruleTypeRemoved, t.Name, "is no longer a type of "+now.Name, t.Pos, spec.Position{})
		}
	}
	return kept
}

// find looks for a type in ns and then in its imports, as readers of files do,
// so that moving a type to an import breaks nothing.
func find(ns *spec.Namespace, name string, seen map[*spec.Namespace]bool) *spec.Type {
	t := ns.Type(name)
	seen[ns] = true
	for _, imported := range ns.Imports {
		if t == nil && !seen[imported] {
			t = find(imported, name, seen)
		}
	}
	return t
}

// lostAncestor reports whether t no longer extends a type that still exists.
func (c *fileComparison) lostAncestor(t *spec.Type) bool {
	for a := t.Parent; a != nil; a = a.Parent {
		if now := c.became[a]; now != nil && !c.became[t].Is(now) {
			return true
		}
	}
	return false
}

// compareType compares t with its new self, after its ancestors.
func (c *fileComparison) compareType(t *spec.Type) {
	if t == nil || c.compared[t] {
		return
	}
	c.compared[t] = true
	c.compareType(t.Parent)
	now := c.became[t]
	if now == nil {
		return
	}
	p := pair{t, flatten.Self, t.Root, now.Root}
	if name := now.Root.Name; name != "" && name != t.Root.Name {
		c.report(p, ruleName, "must now be named %q", name)
	}
	c.compareMember(p)
}

// checkSubtypes reports types that the member p accepted because they extended
// old, and that now extend none of the types in takes.
func (c *fileComparison) checkSubtypes(p pair, old *spec.Type, takes ...*spec.Type) {
	refused := func(t *spec.Type) bool {
		return c.became[t] != nil && t.Is(old) && !slices.ContainsFunc(takes, c.became[t].Is)
	}
	for _, t := range c.reparented {
		key := finding{t: t, rule: ruleParent}
		if !refused(t) || refused(t.Parent) || c.reported[key] {
			continue
		}
		c.reported[key] = true
		c.report(pair{t, flatten.Self, t.Root, c.became[t].Root}, ruleParent,
			"no longer extends %s, so %s does not take it (as %s)", old.Name, p.t.Name, p.path)
	}
}
