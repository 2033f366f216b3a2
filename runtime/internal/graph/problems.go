package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/check"
)

// The kinds of problem that reading finds.
const (
	ruleMissing  = "read-missing"
	RuleMisfit   = "read-misfit"
	ruleRounded  = "read-rounded"
	ruleZone     = "read-zone"
	ruleDangling = "read-dangling"
	RuleExternal = "read-external"
)

func problem(path, attr, rule, format string, args ...any) check.Finding {
	return check.Finding{Path: path, Attr: attr, Rule: rule, Message: fmt.Sprintf(format, args...), Warning: true}
}

func zoneless(path, attr, text string) check.Finding {
	return problem(path, attr, ruleZone, "the time %q has no zone, and is read as UTC", text)
}

// Problems returns what did not fit in the objects read so far.
func (f *File) Problems() check.Findings {
	f.loading.Lock()
	defer f.loading.Unlock()
	return slices.Clone(f.problems)
}

// list adds to the file's problems or, for a strict reader, returns them.
func (f *File) list(found ...check.Finding) error {
	f.loading.Lock()
	defer f.loading.Unlock()
	return f.listLocked(found)
}

func (f *File) listLocked(found check.Findings) error {
	if f.Strict && len(found) > 0 {
		return found
	}
	for _, p := range found {
		if !f.listed[p] {
			f.listed[p], f.problems = true, append(f.problems, p)
		}
	}
	return nil
}

// wrongValues returns an error for each field, in the object of e and those that
// its fields lead to, that has another value than the stored one. It needs
// File.loading.
func (e *Entry) wrongValues() error {
	if !e.File.misread || e.File.Lenient {
		return nil
	}
	var found check.Findings
	seen := map[*Entry]bool{e: true}
	for queue := []*Entry{e}; len(queue) > 0; queue = queue[1:] {
		for _, p := range queue[0].loaded.Unread {
			if p.Rule == RuleMisfit || p.Rule == ruleRounded {
				p.Warning, p.Message = false, p.Message+"; hdmf.Lenient() accepts that"
				found = append(found, p)
			}
		}
		for _, v := range queue[0].loaded.Record {
			if v.Object() == nil {
				continue
			}
			if next := StateOf(v.Object()).Origin().Entry; next != nil && next.File.family == e.File.family && !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	if found == nil {
		return nil
	}
	slices.SortFunc(found, func(a, b check.Finding) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(found)
}
