package manifest

import (
	"strings"
	"testing"
)

// spelled gives a task as "needs / lines / exports", and then what is in doubt.
func spelled(t Task, defined bool) string {
	text := strings.Join(t.Needs, " ") + " / " + strings.Join(t.Lines, "; ") + " / " + strings.Join(t.Exports, " ")
	for i, holds := range []bool{!defined, t.Inexact, t.Untold != ""} {
		if holds {
			text += []string{" undefined", " inexact", " untold"}[i]
		}
	}
	return strings.Join(strings.Fields(text), " ")
}

func TestAMakefilesTestTarget(t *testing.T) {
	included := map[string]string{"mk/*.mk": "include mk/*.mk\nGO = go\ntest: vet\n"}
	for text, want := range map[string]string{
		"GO ?= go\nRUN := ${GO} test # why\ntest: a | b\n\t@$(RUN) $(UNSET)./...\n":  "a b / go test ./... /",
		"Q = @\ntest:\n\t$(Q)-$(MAKE) -C $$HOME\n":                                   "/ (make -C $HOME ) || true /",
		"lint test:: a ; $(GO) test -count=1\nGO = go\n":                             "a / go test -count=1 /",
		"test:\n\tpytest \\\n-q\n\n# a: b\n\truff\n":                                 "/ pytest -q; ruff /",
		"test: export CI = 1\ntest: a\n\tjest\n":                                     "a / jest / CI='1'",
		"DIRS = a b\ntest: $(DIRS:%=test-%)\n":                                       "test-a test-b / /",
		"export URL = http://test:80\ntest:\n\tcurl $(URL)\n":                        "/ curl http://test:80 / URL='http://test:80'",
		"DIR = mk\n-include $(DIR)/*.mk\ntest:\n\t$(GO) test\n":                      "vet / go test /",
		"F = -a\nF ?= -b\nF += $(LATER)\nLATER = -c\ntest:\n\tgo $@ $(F)\n":          "/ go test -a -c /",
		"P := $(shell go list ./...)\ntest:\n\tgo test $(P) -run '$(P)'\n":           `/ go test $( go list ./... ) -run ''"$( go list ./... )"'' /`,
		"define in\ncd $(1) && npm test\nendef\ntest:\n\t$(call in,web)\n":           "/ cd web && npm test /",
		"test:\n\t$(foreach d,a b,make -C $d;)\n":                                    "/ make -C a; make -C b; /",
		"t%: a-%\n\techo $*\n":                                                       "a-est / echo est /",
		"F = -a\nifdef CI\nF = -b\nendif\ntest:\n\tjest $(F) $(if $(UNSET),-c,-d)\n": "/ jest -b -d / inexact",
		"test:\n\t$(word 1,a b)\n":                                                   "/ ${unknown} / inexact",
		"include /etc/rules.mk\ntest:\n":                                             "/ / untold",
		"$(eval test: deploy)\ntest:\n":                                              "/ / untold",
		"A = $(A)\ntest:\n\t$(A)\n":                                                  "/ / untold",
		"SHELL = /usr/bin/python3\ntest:\n\tprint(1)\n":                              "/ print(1) / untold",
		"%:\n\t@:\n": "/ / undefined",
	} {
		m := ReadMakefile(text, func(pattern string) (string, bool) { return included[pattern], included[pattern] != "" })
		if got := spelled(m.Task("test")); got != want || m.Err != nil {
			t.Errorf("%q: got %s (%v), want %s", text, got, m.Err, want)
		}
	}
}

func TestAVariableThatDoublesItselfStaysSmall(t *testing.T) {
	m := ReadMakefile("A = x\n"+strings.Repeat("A := $(A)$(A)\n", 24)+"test:\n\t$(A)\n", nil)
	if got := len(spelled(m.Task("test"))); got > maxExpansion+100 || len(m.Assignments) != 25 {
		t.Errorf("%d bytes from %d assignments", got, len(m.Assignments))
	}
}

func TestAJustfilesTestRecipe(t *testing.T) {
	for text, want := range map[string]string{
		"# why: so\n@test: a b && c\n    pytest \\\n      -q\n\n    -ruff\nlint:\n    x\n":    "a b / pytest -q; (ruff ) || true /",
		"tags := 'a' + \",b\"\nexport DIR := tags / 'c'\ntest:\n\tgo test -tags {{ tags }}\n": "/ go test -tags a,b / DIR='a,b/c'",
		"test pkg='./...' *rest:\n  go test {{pkg}} {{rest}}\n":                               "/ go test ./... /",
		"set export\nA := env('A', 'b')\nalias test := t\n[group('a:b')]\nt:\n  jest\n":       "/ jest / A='b'",
		"[windows]\ntest:\n  a.exe\n[unix]\ntest:\n  ./a\n":                                   "/ ./a /",
		"v := `git describe`\ntest:\n  #!/usr/bin/env bash\n  echo {{v}}\n":                   "/ #!/usr/bin/env bash echo $( git describe ) /",
		"import 'more.just'\n": "/ tox /",
		"r := if os() == 'linux' {\n 'a'\n} else { 'b' }\ntest:\n  {{r}}": "/ ${unknown} / inexact",
		"test name:\n  jest {{name}}\n":                                   "/ jest ${unknown} / inexact",
		"test:\n  #!/usr/bin/env python3\n  print(1)\n":                   "/ #!/usr/bin/env python3 print(1) / untold",
		"test: (run 'x')\n":                                               "/ / untold",
	} {
		j := ReadJustfile(text, func(string) (string, bool) { return "test:\n  tox\n", true })
		if got := spelled(j.Task("test")); got != want || j.Err != nil {
			t.Errorf("%q: got %s (%v), want %s", text, got, j.Err, want)
		}
	}
}
