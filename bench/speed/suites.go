//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

func (b *bench) verification(dir string, edit func(), mode string) subject {
	return subject{
		dir: dir, args: []string{b.nuhuh, mode, "--message", "All tests pass."}, before: edit,
		accept: func(output string) bool {
			return strings.Contains(output, "1 of 1 claim") && strings.Contains(output, "✅")
		},
	}
}

// sandboxed builds the project's layers, with the CA settings that the timed runs go without. It also returns how long that first run took.
func (b *bench) sandboxed(dir string, edit func(), engine string) (subject, time.Duration) {
	if os.Getenv("DOCKER_HOST") == "" {
		b.Fatalf("set DOCKER_HOST to the engine to measure")
	}
	b.Cleanup(func() { _ = b.command(subject{args: []string{b.nuhuh, "prune", "--sandbox=" + engine}}).Run() })
	s := b.verification(dir, edit, "--sandbox="+engine)
	first := s
	first.args = append([]string{"env", "NODE_EXTRA_CA_CERTS=" + os.Getenv("NODE_EXTRA_CA_CERTS")}, s.args...)
	took, _ := b.time(first)
	return s, took
}

func (b *bench) inDocker(p *projecttest.Project) subject {
	s, _ := b.sandboxed(p.Dir, editor(p), "docker")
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

// suite is a project, its own way to run its tests, and the most that the sandbox should take.
type suite struct {
	label, dir string
	edit       func()
	bare       []string
	aim        aim
	// withPeer is set where the project has the peer's settings. isOthers keeps nuhuh from running it on this machine.
	withPeer, isOthers bool
}

func (b *bench) compare(s suite) {
	docker, first := b.sandboxed(s.dir, s.edit, "docker")
	var m suiteTimes
	into := []*time.Duration{&m.bare, &m.empty, &m.docker}
	subjects := []subject{{dir: s.dir, args: s.bare, before: s.edit}, b.emptyContainer(), docker}
	add := func(took *time.Duration, more subject) { into, subjects = append(into, took), append(subjects, more) }
	if !s.isOthers {
		add(&m.host, b.verification(s.dir, s.edit, "--no-sandbox"))
	}
	if os.Getenv("CONTAINERD_ADDRESS") != "" {
		containerd, _ := b.sandboxed(s.dir, s.edit, "containerd")
		add(&m.containerd, containerd)
	}
	if s.withPeer && b.peer != "" {
		add(&m.peer, subject{dir: s.dir, args: []string{b.peer, "verify", "--base", "HEAD"}, before: s.edit})
	}
	for i, cost := range b.medians(usualWarmUps, b.rounds, subjects...) {
		*into[i] = cost.elapsed
	}
	b.report.suite(s.label, m, first, s.aim, b.peak(docker))
}

func fixture(label, name string, bare ...string) func(*bench) {
	return func(b *bench) {
		p := projecttest.Stage(b, name)
		p.Install()
		b.compare(suite{label: label, dir: p.Dir, edit: editor(p), bare: bare, aim: timesBareAndEmpty(1.25)})
	}
}

// ownProject edits by adding a comment, which is enough to have the file compiled again.
func ownProject(dir, file, command string) func(*bench) {
	return func(b *bench) {
		path, edits := filepath.Join(dir, file), 0
		original, err := os.ReadFile(path)
		b.must(err)
		b.Cleanup(func() { _ = os.WriteFile(path, original, 0o644) })
		mark := map[bool]string{true: "#", false: "//"}[filepath.Ext(file) == ".py"]
		edit := func() {
			edits++
			b.must(os.WriteFile(path, fmt.Appendln(slices.Clone(original), mark, edits), 0o644))
		}
		b.compare(suite{label: filepath.Base(dir), dir: dir, edit: edit, bare: []string{"sh", "-c", command}, aim: timesBareAndEmpty(1.5), isOthers: true})
	}
}

// nodeProject is a tiny suite with no dependencies, among so many other files.
func (b *bench) nodeProject(files int) *projecttest.Project {
	p := projecttest.Stage(b, "node")
	p.Write(".countercheck/checks.toml", "[[check]]\nname = \"tests\"\nrun = \"npm test\"\n")
	for i := range files {
		p.Write("src/"+fileName(i), strings.Repeat(fileContent(i), 5)[:2500])
	}
	p.Commit()
	// Git reads again, and nuhuh sends again, any file that was written in the last moments.
	time.Sleep(2 * time.Second)
	p.Git("status")
	return p
}

func tinySuite(b *bench) {
	p := b.nodeProject(0)
	b.compare(suite{label: "a tiny Node suite", dir: p.Dir, edit: editor(p), bare: []string{"npm", "test"}, aim: barePlus(150 * time.Millisecond), withPeer: true})
}

func largeTree(files int, limit float64) func(*bench) {
	return func(b *bench) {
		p := b.nodeProject(files)
		label := fmt.Sprintf("the same among %d,000 files", files/1000)
		b.compare(suite{label: label, dir: p.Dir, edit: editor(p), bare: []string{"npm", "test"}, aim: timesBareAndEmpty(limit), withPeer: true})
	}
}

// secondStop compares the gate after an edit with the gate on the tree that it has just checked.
func secondStop(b *bench) {
	p := b.nodeProject(0)
	edit := editor(p)
	for _, engine := range []string{"docker", "containerd"} {
		if engine == "containerd" && os.Getenv("CONTAINERD_ADDRESS") == "" {
			continue
		}
		b.sandboxed(p.Dir, edit, engine)
		payload, err := json.Marshal(map[string]any{"hook_event_name": "Stop", "session_id": session, "cwd": p.Dir, "last_assistant_message": "All tests pass."})
		b.must(err)
		stop := func(before func(), when string) subject {
			return subject{
				dir: p.Dir, args: []string{"env", "NUHUH_RECEIPT=always", b.nuhuh, "gate", "--sandbox=" + engine}, input: string(payload), before: before,
				accept: func(output string) bool { return strings.Contains(output, "✅") && strings.Contains(output, when) },
			}
		}
		m := b.medians(usualWarmUps, b.rounds, stop(edit, "fresh"), stop(func() { b.time(stop(edit, "fresh")) }, "on these same files"))
		b.report.stops(engine, m[0].elapsed, m[1].elapsed)
	}
}

func gradleWithDaemon(b *bench) {
	p := projecttest.Stage(b, "gradle")
	// The daemon is this row's own: GRADLE_USER_HOME is in its private home.
	b.Cleanup(func() { _ = b.command(subject{dir: p.Dir, args: []string{"./gradlew", "--stop"}}).Run() })
	b.compare(suite{label: "gradle, warm daemon", dir: p.Dir, edit: editor(p), bare: []string{"./gradlew", "test"}, aim: timesBare(2.5)})
}

func longSuite(b *bench) {
	p := projecttest.Stage(b, "node-deps")
	p.Write("test/slow.test.js", fmt.Sprintf("it('takes a while', (done) => { setTimeout(done, %d); }).timeout(60000);\n", longSuiteLength.Milliseconds()))
	p.Commit()
	p.Install()
	b.compare(suite{label: "node, a 5 s suite", dir: p.Dir, edit: editor(p), bare: []string{"npm", "test"}, aim: timesBare(1.15)})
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
		subjects = append(subjects, b.inDocker(p))
	}
	m := b.medians(usualWarmUps, b.rounds, subjects...)
	// Copying 20,000 files takes several times as long as the whole run.
	b.report.scale("node_modules of 1 and of 20,000 files", m[0].elapsed, m[1].elapsed, 1.25, b.peak(subjects[1]))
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
