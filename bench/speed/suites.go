//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

// editor returns a function that changes one line of a fixture's code, to something new each time.
func editor(p *projecttest.Project) func() {
	name := p.Source()
	original, edits := p.Read(name), 0
	return func() {
		edits++
		p.Write(name, strings.Replace(original, "price * quantity", fmt.Sprintf("price * quantity + price * 0 * %d", edits), 1))
	}
}

func (b *bench) verification(p *projecttest.Project, edit func(), mode string) subject {
	return subject{
		dir: p.Dir, args: []string{b.nuhuh, mode, "--message", "All tests pass."}, before: edit,
		accept: func(output string) bool {
			return strings.Contains(output, "1 of 1 claim") && strings.Contains(output, "✅")
		},
	}
}

// sandboxed builds the project's layers, with the CA settings that the timed runs go without.
func (b *bench) sandboxed(p *projecttest.Project, edit func()) subject {
	if os.Getenv("DOCKER_HOST") == "" {
		b.Fatalf("set DOCKER_HOST to the engine to measure")
	}
	b.Cleanup(func() { _ = b.command(subject{dir: p.Dir, args: []string{b.nuhuh, "prune", "--sandbox=docker"}}).Run() })
	s := b.verification(p, edit, "--sandbox=docker")
	first := s
	first.args = append([]string{"env", "NODE_EXTRA_CA_CERTS=" + os.Getenv("NODE_EXTRA_CA_CERTS")}, s.args...)
	b.time(first)
	return s
}

// emptyContainer is `docker run` of a program that does nothing.
func (b *bench) emptyContainer() subject {
	p := projecttest.New(b, map[string]string{"go.mod": "module empty\n", "main.go": "package main\n\nfunc main() {}\n"})
	p.Run("env", "CGO_ENABLED=0", "GOOS=linux", "go", "build", "-o", "empty")
	p.Run("tar", "-cf", "root.tar", "empty")
	image := p.Run("docker", "import", "root.tar")
	b.Cleanup(func() { _ = b.command(subject{args: []string{"docker", "rmi", image}}).Run() })
	return subject{args: []string{"docker", "run", "--rm", image, "/empty"}}
}

func (b *bench) compare(label string, p *projecttest.Project, bare ...string) {
	edit := editor(p)
	sandboxed := b.sandboxed(p, edit)
	m := b.medians(usualWarmUps, b.rounds, subject{dir: p.Dir, args: bare, before: edit}, b.verification(p, edit, "--no-sandbox"), sandboxed, b.emptyContainer())
	b.report.suite(label, m[0].elapsed, m[1].elapsed, m[2].elapsed, m[3].elapsed, b.peak(sandboxed))
}

func fixture(label, name string, bare ...string) func(*bench) {
	return func(b *bench) {
		p := projecttest.Stage(b, name)
		p.Install()
		b.compare(label, p, bare...)
	}
}

func gradleWithDaemon(b *bench) {
	p := projecttest.Stage(b, "gradle")
	// The daemon is this row's own: GRADLE_USER_HOME is in its private home.
	b.Cleanup(func() { _ = b.command(subject{dir: p.Dir, args: []string{"./gradlew", "--stop"}}).Run() })
	b.compare("gradle, warm daemon", p, "./gradlew", "test")
}

func longSuite(b *bench) {
	p := projecttest.Stage(b, "node-deps")
	p.Write("test/slow.test.js", fmt.Sprintf("it('takes a while', (done) => { setTimeout(done, %d); }).timeout(60000);\n", longSuiteLength.Milliseconds()))
	p.Commit()
	p.Install()
	b.compare("node, a 5 s suite", p, "npm", "test")
}

const longSuiteLength = 5 * time.Second

// manyModules compares two projects that differ only in how many files their one dependency has.
func manyModules(b *bench) {
	var subjects []subject
	for _, count := range []int{1, 20_000} {
		p := projecttest.Stage(b, "node")
		p.Write("bulk.tgz", packageOf(count))
		p.Write("test/bulk.test.js", fmt.Sprintf("require('bulk/%s');\n", fileName(count-1)))
		p.Run("npm", "install", "--no-audit", "--no-fund", "--cache", b.TempDir(), "./bulk.tgz")
		p.Commit()
		subjects = append(subjects, b.sandboxed(p, editor(p)))
	}
	m := b.medians(usualWarmUps, b.rounds, subjects...)
	// Copying 20,000 files takes several times as long as the whole run.
	b.report.scale("node_modules of 1 and of 20,000 files", m[0].elapsed, m[1].elapsed, 1.25, b.peak(subjects[1]))
}

func largeTree(b *bench) {
	var subjects []subject
	for _, count := range []int{5_000, 50_000} {
		p := projecttest.Stage(b, "node")
		for i := range count {
			p.Write("src/"+fileName(i), fileContent(i))
		}
		p.Commit()
		subjects = append(subjects, b.sandboxed(p, editor(p)))
	}
	m := b.medians(usualWarmUps, b.rounds, subjects...)
	b.report.scale("a tree of 5,000 and of 50,000 files", m[0].elapsed, m[1].elapsed, 10, b.peak(subjects[1]))
}

func fileName(i int) string { return fmt.Sprintf("part%d/module%d.js", i/100, i) }

// fileContent is about a kilobyte.
func fileContent(i int) string { return strings.Repeat(fmt.Sprintf("exports.value = %08d;\n", i), 40) }

// packageOf returns the tarball of an npm package with count modules.
func packageOf(count int) string {
	files := map[string]string{"package.json": `{"name": "bulk", "version": "1.0.0"}`}
	for i := range count {
		files[fileName(i)] = fileContent(i)
	}
	return string(projecttest.NpmPackage(files))
}
