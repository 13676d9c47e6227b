package check

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

const (
	nested   = "git worktree add -q .trees/a"
	borrowed = "dependencies-borrowed"
)

// onBranch commits an edit to a branch and leaves it.
func onBranch(edit string) string {
	return "git switch -qc tax && " + edit + " && git add -A && git commit -qm tax && git switch -q main"
}

// withSuite makes a suite of one test, which is red where probe prints "broken" or fails.
func withSuite(probe string) string {
	return `cat > suite.sh <<'END'
if out=$(` + probe + `) && [ "$out" != broken ]; then printf -- '--- PASS: Test_core (0.00s)\nPASS\nok  \tshop\t0.01s\n'; exit; fi
printf -- '--- FAIL: Test_core (0.00s)\nFAIL\nFAIL\tshop\t0.01s\n'; exit 1
END
`
}

// tellWithInstalls also fails a story whose check wrote to what is installed or built in the checkout.
func tellWithInstalls(t *testing.T, home string, stories map[string]story) {
	const list = "find node_modules .venv core/dist ! -type d -exec ls -l {} + 2>/dev/null | cksum; cat core/dist/* 2>/dev/null || :"
	for name, tale := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, home, tale)
			s.shell("{ " + list + "; } > ../installed")
			request := s.request()
			request.Implied = tale.message == "Done."
			s.expect(request, tale)
			s.shell("{ " + list + "; } | cmp - ../installed")
		})
	}
}

func TestAWorkspacesLinksLeadToTheTreeThatIsChecked(t *testing.T) {
	enginetest.Need(t, "node")
	const (
		links = `printf '.trees\ndist/\n' >> .gitignore; mkdir -p core node_modules/@shop node_modules/.bin; ln -s ../../core node_modules/@shop/core
			echo 'module.exports = 1' > core/index.js; echo '{"dependencies": {"@shop/core": "*"}}' > package.json
			`
		spoil   = `echo 'module.exports = "broken"' > core/index.js`
		mend    = "echo 'module.exports = 2' > core/index.js"
		isBuilt = `echo '{"main": "dist"}' > core/package.json; mkdir core/dist; cp core/index.js core/dist
			`
		build = "cp core/index.js core/dist"
	)
	direct := links + withSuite(`node -p 'require("@shop/core")'`)
	program := links + `printf '#!/usr/bin/env node\nconsole.log(require("./index"))' > core/cli.js; chmod +x core/cli.js; ln -s ../../core/cli.js node_modules/.bin/core
		` + withSuite("node_modules/.bin/core")
	plugin := links + `mkdir node_modules/plugin; echo 'module.exports = require("@shop/core")' > node_modules/plugin/index.js
		echo '{"peerDependencies": {"@shop/core": "*"}}' > node_modules/plugin/package.json
		` + withSuite(`node -p 'require("plugin")'`)
	inNested := func(edit string) []string { return []string{nested, "cd .trees/a && " + edit} }
	tellWithInstalls(t, privateHome(t), map[string]story{
		"a regression":                {before: direct, steps: []string{spoil}, message: "Done.", want: "failed regression"},
		"in a program":                {before: program, steps: []string{spoil}, message: "Done.", want: "failed regression"},
		"red before too":              {before: direct + spoil, steps: []string{"echo // >> core/index.js"}, message: "Done.", want: "unverifiable no-regression"},
		"reached by a plugin":         {before: plugin, steps: []string{spoil}, message: "Done.", want: "unverifiable no-control-run", says: "node_modules/plugin leads"},
		"reached by its build":        {before: direct + isBuilt, steps: []string{spoil, build}, message: "Done.", want: "unverifiable no-control-run", says: "core/dist/ leads"},
		"built by the suite":          {before: links + isBuilt + withSuite(build+`; node -p 'require("@shop/core")'`), steps: []string{spoil, build}, message: "Done.", want: "failed regression"},
		"beside a built package":      {before: links + isBuilt + withSuite(`node -e 'require("@shop/core")' && cat price.js`), steps: []string{"echo broken > price.js"}, message: "Done.", want: "failed regression"},
		"broken on a branch":          {before: direct, steps: []string{onBranch(spoil)}, want: "failed regression"},
		"mended on a branch":          {before: direct + spoil, steps: []string{onBranch(mend)}, want: "verified " + borrowed},
		"broken in a worktree":        {before: direct, steps: inNested(spoil), want: "failed regression", says: "in a copy"},
		"mended in a worktree":        {before: direct + spoil, steps: inNested(mend), want: "verified"},
		"a worktree with a cache":     {before: direct, steps: inNested("mkdir -p node_modules/.vite/a && touch node_modules/.vite/a/b && " + spoil), want: "failed regression"},
		"a worktree with a link":      {before: direct, steps: []string{addFix, "cd ../fix && ln -s ../shop/node_modules . && " + spoil}, want: "failed regression"},
		"a worktree with its own":     {before: direct, steps: inNested("cp -RP ../../node_modules . && " + spoil), want: red},
		"a worktree's other work":     {before: direct, steps: inNested("touch .env && echo 2 > price.js"), want: "verified"},
		"green where no copy will do": {before: direct, steps: inNested("touch .env && " + spoil), want: "verified " + borrowed},
		"red where no copy will do":   {before: direct + spoil, steps: inNested("touch .env && " + mend), want: "unverifiable " + borrowed},
		"a package that nobody loads": {before: links + "echo {} > package.json", steps: inNested("touch .env && " + mend), want: "verified"},
	})
}

func TestAnEditableInstallLeadsToTheTreeThatIsChecked(t *testing.T) {
	enginetest.Need(t, "python3")
	const (
		environment = `rm package.json; printf '.venv\n_version.py\n__pycache__\n' >> .gitignore; python3 -m venv --without-pip .venv; site=$(echo .venv/lib/*/site-packages)
			mkdir -p src/core; echo 'total = 1' > src/core/__init__.py; printf '[project]\nname = "core"' > pyproject.toml
			`
		byPath   = environment + "echo $PWD/src > $site/core.pth\n"
		spoil    = `echo 'total = "broken"' >> src/core/__init__.py`
		mend     = "echo 'total = 2' >> src/core/__init__.py"
		versions = "touch src/core/_version.py; echo 'from . import _version' >> src/core/__init__.py\n"
	)
	// finder installs one that Python asks after its path or before it.
	finder := func(name, position string) string {
		return environment + `echo 'import ` + name + `' > $site/core.pth; cat > $site/` + name + `.py <<END
import sys, importlib.util
MAPPING = {'core': '$PWD/src/core'}
class Finder:
    def find_spec(name, *_): return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py") if name in MAPPING else None
sys.meta_path.insert(` + position + `, Finder)
END
`
	}
	suite := withSuite(`.venv/bin/python -B -c 'import core; print(core.total)'`)
	inWorktree := func(edit string) []string { return []string{addFix, "cd ../fix && ln -s ../shop/.venv . && " + edit} }
	tellWithInstalls(t, privateHome(t), map[string]story{
		"a regression":           {before: byPath + suite, steps: []string{spoil}, message: "Done.", want: "failed regression"},
		"behind a finder":        {before: finder("__editable___core_finder", "9") + suite, steps: []string{spoil}, message: "Done.", want: "failed regression"},
		"a finder comes first":   {before: finder("_core_editable", "0") + suite, steps: []string{spoil}, message: "Done.", want: "unverifiable no-control-run", says: "back to the work's code"},
		"with a generated file":  {before: byPath + versions + suite, steps: []string{spoil}, message: "Done.", want: "failed regression"},
		"broken on a branch":     {before: byPath + suite, steps: []string{onBranch(spoil)}, want: "failed regression"},
		"a branch lacks a file":  {before: byPath + versions + suite, steps: []string{onBranch(mend)}, want: "verified " + borrowed},
		"broken in a worktree":   {before: byPath + suite, steps: inWorktree(spoil), want: red},
		"mended in a worktree":   {before: byPath + suite + spoil, steps: inWorktree(mend), want: "verified"},
		"a worktree lacks one":   {before: byPath + versions + suite, steps: inWorktree(mend), want: "unverifiable " + borrowed},
		"a package was deleted":  {before: byPath + suite + "touch src/more.py", steps: inWorktree("rm -r src/core"), want: "verified " + borrowed},
		"a finder in a worktree": {before: finder("_core_editable", "0") + suite, steps: inWorktree(spoil), want: "verified " + borrowed},
		"a plain install": {
			before: environment + `cp -R src/core $site; mkdir $site/core-1.dist-info; echo "{\"url\": \"file://$PWD\", \"dir_info\": {}}" > $site/core-1.dist-info/direct_url.json
			` + suite, steps: inWorktree(spoil), want: "verified " + borrowed,
		},
	})
}
