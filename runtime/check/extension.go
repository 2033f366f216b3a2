package check

import (
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Extension is a set of rules that the schema language cannot state. It comes
// from Options.Extensions or from the Checks of a namespace whose types the
// file uses, so a program links only those of its own schemas. Its dynamic type
// must be comparable: equal extensions apply once.
type Extension interface {
	// Check is called for each object that is checked, after the schema's own
	// rules. members lists a group's entries, also those that are not checked
	// themselves, and is valid only during the call.
	Check(c *Checker, o Object, members []Member)
}

// extend puts the extensions of ns and its imports in force.
func (c *Checker) extend(ns *schema.Namespace) {
	for _, imported := range ns.Imports {
		c.extend(imported)
	}
	for _, checks := range ns.Checks {
		if x := checks.(Extension); !slices.Contains(c.Extensions, x) {
			c.Extensions = append(slices.Clip(c.Extensions), x)
		}
	}
}

// Context returns the context of the check.
func (c *Checker) Context() context.Context { return c.ctx }

// Reader returns the file that is being checked.
func (c *Checker) Reader() driver.Reader { return c.links }

// Root returns the file's root object.
func (c *Checker) Root() Object { return c.top }

// Reported tells whether the latest finding is one of rule at path.
func (c *Checker) Reported(path, rule string) bool {
	last := len(c.findings) - 1
	return last >= 0 && c.findings[last].Path == path && c.findings[last].Rule == rule
}

// Local returns the check's one value of type T, which starts as the zero one.
// An Extension keeps there what it works out, under a type of its own.
func Local[T any](c *Checker) *T {
	for _, local := range c.locals {
		if value, ok := local.(*T); ok {
			return value
		}
	}
	value := new(T)
	c.locals = append(c.locals, value)
	return value
}
