package manifest

import (
	"slices"
	"strings"
	"testing"
)

func TestAMakefilesTestTarget(t *testing.T) {
	included := map[string]string{"mk/*.mk": "include mk/*.mk\nGO = go\ntest: vet\n"}
	for _, c := range []struct {
		name, text   string
		needs, shell []string
	}{
		{"variables", "GO ?= go\nRUN := ${GO} test # why\ntest: a b\n\t@$(RUN) $(UNSET)./...\n", []string{"a", "b"}, []string{"go test ./..."}},
		{"a prefix in a variable", "Q = @\ntest:\n\t$(Q)-$(MAKE) -C $$HOME\n", nil, []string{"make -C $HOME"}},
		{"on the rule's line", "lint test:: a ; $(GO) test -count=1\nGO = go\n", []string{"a"}, []string{"go test -count=1"}},
		{"continued", "test:\n\tpytest \\\n-q\n\n# a: b\n\truff\n", nil, []string{"pytest  -q", "ruff"}},
		{"a target's own variable", "test: CI = 1\ntest: a\n\tjest\n", []string{"a"}, []string{"jest"}},
		{"a substitution among the needs", "lint:\ntest: $(DIRS:%=test-%)\n\tjest\n", []string{"$(DIRS:%=test-%)"}, []string{"jest"}},
		{"an assignment with a colon", "export URL = http://test:80\ntest:\n\tcurl $(URL)\n", nil, []string{"curl http://test:80"}},
		{"includes that loop", "DIR = mk\n-include $(DIR)/*.mk\ntest:\n\t$(GO) test\n", []string{"vet"}, []string{"go test"}},
	} {
		m := ReadMakefile(c.text, func(pattern string) string { return included[pattern] })
		var shell []string
		for _, line := range m.Rules["test"].Recipe {
			shell = append(shell, m.Shell(line))
		}
		if needs := m.Rules["test"].Needs; !slices.Equal(needs, c.needs) || !slices.Equal(shell, c.shell) {
			t.Errorf("%s: needs %q and runs %q", c.name, needs, shell)
		}
	}
}

func TestAVariableThatDoublesItselfStaysSmall(t *testing.T) {
	m := ReadMakefile("A = x\n"+strings.Repeat("A := $(A)$(A)\n", 24), nil)
	if got := len(m.Shell("$(A)")); got > maxExpansion || len(m.Assignments) != 25 {
		t.Errorf("%d bytes from %d assignments", got, len(m.Assignments))
	}
}
