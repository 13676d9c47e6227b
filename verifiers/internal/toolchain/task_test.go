package toolchain

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func named(t *testing.T, tree files, quoted string) []Named {
	t.Helper()
	src, words := inMemory(t, tree), strings.Fields(quoted)
	found, err := FindNamed(t.Context(), src, quoted, "", words[len(words)-1], ".", Affected(src, nil, "."), true)
	if err != nil || found == nil {
		t.Fatalf("%s: found nothing in %v (%v)", quoted, tree, err)
	}
	return found
}

func TestOnlyAKnownCheckMayRunByName(t *testing.T) {
	const check, more, unclear = "", verdict.NotACheck, verdict.UnclearCommand
	others := files{
		"a.go": "", "mk/ship.mk": "check: ship\nship:\n\ttrue\n", "tools/all.sh": "cd \"$(dirname \"$0\")/..\"\nsay() { echo \"$1\"; }\nsay a\ngo vet\n", "tools/run": "#!/bin/sh\nkubectl apply\n",
		"tools/links.js": "readFileSync('a')", "tools/sync.js": "await fetch(url)", "sub/Makefile": "all:\n\trsync a b\n", "turbo.json": `{"tasks": {"test": {"dependsOn": ["^db:push"]}}}`,
		"m/package.json": `{"scripts": {"test": "jest", "db:push": "true"}}`,
	}
	for format, cases := range map[[3]string]map[string]verdict.Code{
		{"Makefile", "%s\n", "make check"}: {
			"check: vet\n\trm -rf dist; go test -race ./... > out.log\nvet:\n\tgo vet":                check,
			"V := $(shell git describe)\nPUSH = $(shell docker push a)\ncheck:\n\tsh tools/all.sh $V": check,
			"check:\n\t! grep -r TODO .\ndeploy:\n\tkubectl apply":                                    check,
			"check: deploy\n\tgo test\ndeploy:\n\ttouch a":                                            more,
			"check:\n\tgo test && $(MAKE) -s db-reset\ndb-reset:\n\t@true":                            more,
			"LAST = npm publish\ncheck:\n\tgo test\n\t$(LAST)":                                        more,
			"LAST = fly deploy\nifdef CI\nLAST = true\nendif\ncheck:\n\tgo test\n\t$(LAST)":           more,
			"check: LAST = fly deploy\ncheck: a\nLAST ?= true\na:\n\tgo test; $(LAST)":                more,
			"X := $(shell alembic upgrade head)\ncheck:\n\tgo test":                                   unclear,
			"include mk/*.mk\ncheck:\n\tgo test":                                                      more,
			"check: run-seed\n\tgo test\nrun-%:\n\t./tools/$*":                                        more,
			"check:\n\ttools/run; go test":                                                            more,
			"check:\n\trm -f dev.db; go test":                                                         more,
			"check:\n\techo > a.go; go test":                                                          more,
			"check:\n\tgo test; rm -rf ~/cache":                                                       more,
			"check:\n\tgo test; $(MAKE) -C sub":                                                       unclear,
			"check:\n\tfor d in sub; do $(MAKE) -C $$d; done; go test":                                unclear,
			"check:\n\tgo test; $$LAST":                                                               unclear,
			"check:\n\tgo test; $(MAKE) a LAST=halt\na:\n\t$(LAST)":                                   unclear,
			"check:\n\tgo test | curl -d @- example.test":                                             unclear,
			"include ../shared.mk\ncheck:\n\tgo test":                                                 unclear,
			"check:\n\ttouch a": unclear,
			"check:\n\tpython3 manage.py check && python3 manage.py migrate":                           more,
			"check:\n\t./gradlew test publishToMavenLocal":                                             more,
			"check:\n\tuv run python -m compileall -q . && uv run pytest tests/test_deploy.py -k seed": check,
		},
		{"package.json", `{"workspaces": ["m"], "scripts": {%s}}`, "npm run verify"}: {
			`"verify": "run-s lint:*", "lint:a": "eslint .", "lint:b": "node tools/links.js"`: check,
			`"verify": "node tools/sync.js"`:                                    unclear,
			`"verify": "jest", "preverify": "prisma migrate reset"`:             more,
			`"verify": "jest", "postverify": "npm publish"`:                     more,
			`"verify": "npm run a", "a": "jest && npm run b", "b": "vite dev"`:  more,
			`"verify": "npm run test:deploy", "test:deploy": "jest"`:            more,
			`"verify": "npm run test:server", "test:server": "jest src/server"`: check,
			`"verify": "jest --watch"`:                                          more,
			`"verify": "turbo run test"`:                                        more,
			`"verify": "jest && npx unheard-of"`:                                unclear,
		},
		{"justfile", "%s\n", "just ci"}: {
			"ci: a\n  just a\na:\n  cargo test":          check,
			"ci: && publish\n  cargo test\npublish:\n":   more,
			"v := `cargo publish`\nci:\n  cargo test":    more,
			"run := 'cargo ' + 'run'\nci:\n  {{run}}":    unclear,
			"[confirm]\nci:\n  cargo test":               unclear,
			"ci:\n  #!/bin/sh\n  cargo test\n  ssh host": unclear,
		},
		{"mise.toml", "%s\n", "mise run ci"}: {
			"[tasks]\n'test:a' = 'pytest'\nci.depends = ['test:*']":                            check,
			"[tasks]\n'test:a' = 'pytest'\n'test:reset' = 'true'\nci.depends = ['test:*']":     more,
			"[tasks]\nrelease = 'true'\nci = {run = 'pytest', depends_post = ['release']}":     more,
			"[tasks.ci]\nrun = ['pytest', '{% if env.CI %}twine upload{% endif %}']":           unclear,
			"[vars]\nlast = 'twine upload'\n[tasks.ci]\nrun = ['pytest', '{{ vars.last }}']\n": more,
		},
		{"Taskfile.yml", "tasks:\n%s\n", "task ci"}: {
			"  ci: {deps: [a], cmds: [{task: a}]}\n  a: go test {{.CLI_ARGS}}":    check,
			"  ci: [go test, {task: serve}]\n  serve: 'true'":                     more,
			"  ci: [go test, {defer: dropdb app}]":                                more,
			"  ci: {cmd: go test, vars: {A: {sh: terraform destroy}}}":            more,
			"  ci: {cmd: go test, preconditions: ['psql -c \"drop table a\"']}\n": more,
		},
	} {
		for text, want := range cases {
			got := named(t, joined(others, files{format[0]: fmt.Sprintf(format[1], text)}), format[2])[0].Risk
			if got == nil && want != check || got != nil && got.Code != want {
				t.Errorf("%s %q: got %v, want %q", format[0], text, got, want)
			}
		}
	}
}

func TestATaskRunsInTheProjectsOfItsLines(t *testing.T) {
	two := joined(nodePackage("web/", testScript), files{"api/pytest.ini": "", "api/test_a.py": ""})
	members := files{"package.json": `{"workspaces": ["p/*"]}`, "p/a/package.json": `{"name": "@x/ui", "scripts": {"ci": "jest"}}`, "p/b/package.json": `{"scripts": {"ci": "jest"}}`}
	for _, c := range []struct {
		tree         files
		quoted, want string
	}{
		{joined(two, files{"Makefile": "ci:\n\t@echo a\n\tcd api && pytest -q\n\tnpm --prefix web test\n"}), "make ci", "pytest api: pytest -q|node web: (cd .. && npm --prefix web test)"},
		{joined(two, files{"Makefile": "ci: a\n\t$(MAKE) -C web\na:\n\tpytest api\n", "web/Makefile": "all:\n\tnpm ci\n\tnpm test\n"}), "make ci", "pytest api: (cd .. && pytest api)|node web: npm test"},
		{joined(two, files{"Taskfile.yml": "includes: {w: {taskfile: web, dir: web}}\ntasks:\n  ci: {dir: api, cmds: [pytest, {task: 'w:t'}]}", "web/Taskfile.yml": "tasks: {t: npm test}"}), "task ci", "pytest api: pytest|node web: npm test"},
		{joined(two, files{"package.json": `{"scripts": {"ci": "(cd api && pytest) && cd web && npm test"}}`}), "npm run ci", "pytest api: pytest|node web: npm test"},
		{joined(two, files{"Makefile": "ci:\n\tcd api && pytest\n"}), "make ci", "pytest api: cd .. && make ci"},
		{joined(two, files{"api/justfile": "ci:\n  pytest\n"}), "just ci", "pytest api: just ci"},
		{joined(goModule(""), files{"mise.toml": "", "mise-tasks/test/ci.sh": "#!/bin/sh\ngo test ./..."}), "mise run test:ci", "go .: mise run test:ci"},
		{files{"tools/Makefile": "ci:\n\tshellcheck a\n"}, "make -C tools ci", "make tools: make ci"},
		{joined(members, files{"pnpm-lock.yaml": ""}), "pnpm --filter ui ci", "node .: cd p/a && pnpm run ci"},
		{members, "npm -w p/b run ci", "node .: cd p/b && npm run ci"},
	} {
		var got []string
		for _, n := range named(t, c.tree, c.quoted) {
			for _, part := range n.Parts {
				got = append(got, part.Project.Toolchain()+" "+part.Project.Dir()+": "+part.Command.Line)
			}
		}
		if got := strings.Join(got, "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.quoted, got, c.want)
		}
	}
}

func TestATargetBesideAManifest(t *testing.T) {
	for _, c := range []struct {
		file, text, want string
	}{
		{"Makefile", "test:\n\tgo test -tags unit ./...\n", "make test"},
		{"justfile", "test:\n  go mod download\n  go test ./...\n", "just test without its installs"},
		{"Makefile", "test:\n\t@echo later\n", ""},
		{"Makefile", "test:\n\tdocker compose up -d\n\tgo test\n", "missing-tool"},
		{"Makefile", "include .env\ntest:\n\tgo test\n", "needs-file"},
		{"Makefile", "test:\n    go test\n", "broken-manifest"},
		{"justfile", "<<<<<<< HEAD\ntest:\n  go test\n", "broken-manifest"},
		{"mise.toml", "[tasks.test\n", "broken-manifest"},
		{"Taskfile.yml", "tasks:\n\ttest: go test\n", "broken-manifest"},
	} {
		command, _, err := Target(t.Context(), Affected(inMemory(t, joined(goModule(""), files{c.file: c.text})), nil, ".")[0], Test, true)
		got := strings.TrimSpace(command.Line + " " + command.Remark)
		if cause, ok := errors.AsType[*verdict.Cause](err); ok {
			got = string(cause.Code)
		}
		if got != c.want || got == "broken-manifest" && !strings.Contains(err.Error(), c.file) {
			t.Errorf("%s %q: got %q (%v), want %q", c.file, c.text, got, err, c.want)
		}
	}
}
