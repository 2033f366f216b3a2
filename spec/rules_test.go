package spec_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/spec"
)

// TestRulesPage keeps docs/rules.md true: it has every rule, whose bad example
// breaks that rule alone and whose good example breaks none.
func TestRulesPage(t *testing.T) {
	dir := folder(t,
		"types.yaml", "groups: [{data_type_def: Rig, doc: d}]",
		"extras.yaml", "groups: [{data_type_def: Extra, doc: d}]",
		"include/tables/namespace.yaml", namespaceFile("hdmf-common", "1.0.0", "source: tables.yaml"),
		"include/tables/tables.yaml", tableTypes,
		"include/common/namespace.yaml", namespaceFile("common", "1.0.0", "source: common.yaml"),
		"include/common/common.yaml", "groups: [{data_type_def: Device, doc: d}, {data_type_def: Part, doc: d}]",
		"include/old/namespace.yaml", namespaceFile("shared", "1.0.0", "namespace: common"),
		"include/new/namespace.yaml", namespaceFile("shared", "2.0.0", "namespace: common"),
	)
	checkExample := func(text string) spec.Diagnostics {
		if !strings.Contains(text, "data_type_def") && !strings.Contains(text, "namespaces:") {
			text = "groups:\n- data_type_def: Example\n  doc: d\n  " + strings.ReplaceAll(text, "\n", "\n  ")
		}
		src := spec.Text(filepath.Join(dir, "example.yaml"), []byte(strings.ReplaceAll(text, "<0xB5>", "\xb5")))
		_, found := spec.Load(src, spec.Options{Include: []spec.Source{spec.Path(filepath.Join(dir, "include"))}})
		return found
	}
	sections := strings.Split(read(t, filepath.Join("..", "docs", "rules.md")), "\n### ")[1:]
	if len(sections) != len(spec.Rules()) {
		t.Fatalf("the page has %d rules, want %d", len(sections), len(spec.Rules()))
	}
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```")
	for i, rule := range spec.Rules() {
		want := "`" + rule.ID + "` " + map[bool]string{true: "Warning. ", false: "Error. "}[rule.Warning] + rule.Summary
		examples := example.FindAllStringSubmatch(sections[i], -1)
		if !strings.HasPrefix(strings.Join(strings.Fields(sections[i]), " "), want) || len(examples) != 2 {
			t.Errorf("want %q and two examples, got\n%s", want, sections[i])
			continue
		}
		if bad := checkExample(examples[0][1]); ruleIDs(bad) != rule.ID || bad[0].Warning != rule.Warning {
			t.Errorf("the bad example of %s gives %v", rule.ID, bad)
		}
		if good := checkExample(examples[1][1]); len(good) > 0 {
			t.Errorf("the good example of %s gives %v", rule.ID, good)
		}
	}
}
