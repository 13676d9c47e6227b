package toolchain

import (
	"fmt"
	"os"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

type testManager struct {
	name, declared, link string
	// lock writes the lockfile and as little else as it can.
	lock     []string
	lockfile string
	settings files
}

func testManagers() []testManager {
	return []testManager{
		{"npm", "npm@10.0.0", "*", []string{"npm", "install", "--package-lock-only", "--ignore-scripts", "--no-audit"}, "package-lock.json", nil},
		{"pnpm", "pnpm@10.18.0", "workspace:*", []string{"pnpm", "install", "--lockfile-only", "--ignore-scripts"}, "pnpm-lock.yaml",
			files{"pnpm-workspace.yaml": "packages:\n  - packages/*\n"}},
		{"yarn", "yarn@1.22.22", "*", []string{"yarn", "install", "--ignore-scripts"}, "yarn.lock", nil},
		{"berry", "yarn@4.10.3", "workspace:*", []string{"yarn-berry", "install", "--mode=update-lockfile"}, "yarn.lock", nil},
		{"bun", "bun@1.3.0", "workspace:*", []string{"bun", "install", "--lockfile-only", "--ignore-scripts"}, "bun.lock", nil},
	}
}

// workspace has a member that tests another, a dependency from the registry, and a postinstall script that generates code.
func (m testManager) workspace(t *testing.T) *projecttest.Project {
	p := projecttest.New(t, files{
		".gitignore":                "node_modules/\n.yarn/\n.pnp.*\ngenerated.js\n",
		"package.json":              fmt.Sprintf(`{"name": "shop", "private": true, "packageManager": %q, "workspaces": ["packages/*"]}`, m.declared),
		"packages/sum/package.json": `{"name": "@shop/sum", "version": "1.0.0", "scripts": {"postinstall": "cp index.js generated.js"}, "main": "generated.js"}`,
		"packages/sum/index.js":     "module.exports = (a, b) => a + b;\n",
		"packages/app/package.json": fmt.Sprintf(`{"name": "app", "version": "1.0.0", "scripts": {"test": "node app.test.js"}, "dependencies": {"@shop/sum": %q, "ms": "2.1.3"}}`, m.link),
		"packages/app/app.test.js":  "require('node:assert').equal(require('ms')(require('@shop/sum')(1000, 2000)), '3s'); console.log('the sum holds');\n",
	})
	for name, content := range m.settings {
		p.Write(name, content)
	}
	return p
}

func TestEachNodeManagerInstallsAWorkspace(t *testing.T) {
	for _, m := range testManagers() {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			docker(t)
			enginetest.Need(t, "node", m.lock[0])
			p := m.workspace(t)
			t.Log("with no lockfile")
			inDocker(t, p, Test).wantGreen(t, "the sum holds")

			t.Log("with a lockfile")
			home := t.TempDir()
			p.Run(append([]string{"env", "CI=", "YARN_ENABLE_IMMUTABLE_INSTALLS=0", "YARN_ENABLE_TELEMETRY=0", "YARN_GLOBAL_FOLDER=" + home, "XDG_DATA_HOME=" + home}, m.lock...)...)
			if err := os.RemoveAll(p.Path("node_modules")); err != nil || !p.Has(m.lockfile) {
				t.Fatalf("no %s was written (%v)", m.lockfile, err)
			}
			inDocker(t, p, Test).wantGreen(t, "the sum holds")

			t.Log("after an edit to a member, which no layer may hide")
			p.Replace("packages/sum/index.js", "a + b", "a * b")
			inDocker(t, p, Test).wantFault(t, "AssertionError")

			t.Log("with a lockfile that is out of step")
			p.Replace("packages/app/package.json", `"ms": "2.1.3"`, `"ms": "2.1.3", "is-number": "7.0.0"`)
			inDocker(t, p, Test).wantObstacle(t, m.lockfile+" no longer matches package.json")
		})
	}
}
