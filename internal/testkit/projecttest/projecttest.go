// Package projecttest stages projects as git repositories, for tests and benchmarks.
//
// The fixtures in testdata/projects are node, go, cargo and pytest, which need
// nothing but their toolchain; node-deps, go-deps, cargo-deps and pytest-deps,
// which have small dependencies from the public registries; and gradle, which
// has JUnit. Each has two green tests, one of which Break turns red.
// Lockfiles and the Gradle wrapper are made as a fixture is staged.
package projecttest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
)

// T is the part of testing.TB that staging needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	TempDir() string
	Cleanup(func())
}

// Project is a repository in a temporary folder.
type Project struct {
	// Dir is absolute and free of symlinks.
	Dir string
	t   T
}

// New commits files, which map slash-separated paths to content. A file that starts with "#!" is executable.
func New(t T, files map[string]string) *Project {
	t.Helper()
	p := empty(t)
	p.must(filetree.Write(p.Dir, files))
	p.Commit()
	return p
}

// Stage commits a copy of a fixture, with its lockfile or wrapper.
func Stage(t T, fixture string) *Project {
	t.Helper()
	p := empty(t)
	_, source, _, _ := runtime.Caller(0)
	p.must(os.CopyFS(p.Dir, os.DirFS(filepath.Join(filepath.Dir(source), "..", "..", "..", "testdata", "projects", fixture))))
	switch fixture {
	case "node-deps":
		p.Run("npm", "install", "--package-lock-only", "--no-audit", "--no-fund")
	case "go-deps":
		p.Run("go", "mod", "tidy")
	case "cargo-deps":
		p.Run("cargo", "generate-lockfile")
	case "gradle":
		p.Commit() // the build asks git for its version
		p.addGradleWrapper()
	}
	p.Commit()
	return p
}

// At returns the repository that is, or will be, in dir.
func At(t T, dir string) *Project { return &Project{Dir: dir, t: t} }

func empty(t T) *Project {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	p := At(t, dir)
	p.must(err)
	p.Git("init", "--quiet", "--initial-branch=main")
	return p
}

// Install puts a fixture's dependencies where a run on the host looks for them. The other toolchains fetch as they run.
func (p *Project) Install() {
	p.t.Helper()
	if p.Has("package-lock.json") {
		p.Run("npm", "ci", "--no-audit", "--no-fund")
	}
	if p.Has("requirements.txt") {
		p.Run("python3", "-m", "venv", ".venv")
		p.Run(filepath.Join(p.Dir, ".venv", "bin", "pip"), "install", "--quiet", "-r", "requirements.txt")
	}
}

// Source returns the path of the fixture's one source file.
func (p *Project) Source() string {
	p.t.Helper()
	for _, name := range []string{"src/basket.js", "basket.go", "src/lib.rs", "basket.py", "src/main/java/Basket.java"} {
		if p.Has(name) {
			return name
		}
	}
	p.t.Fatalf("%s is not a fixture", p.Dir)
	return ""
}

// Break edits a fixture so that it still builds and its test of several items fails.
func (p *Project) Break() {
	p.t.Helper()
	p.Replace(p.Source(), "price * quantity", "price + quantity")
}

// Replace changes the first occurrence of old, which must be there.
func (p *Project) Replace(name, old, replacement string) {
	p.t.Helper()
	content := p.Read(name)
	if !strings.Contains(content, old) {
		p.t.Fatalf("%s does not contain %q", name, old)
	}
	p.Write(name, strings.Replace(content, old, replacement, 1))
}

// Write creates or replaces a file.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	p.must(filetree.Write(p.Dir, map[string]string{name: content}))
}

// Read returns a file's content.
func (p *Project) Read(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(p.Path(name))
	p.must(err)
	return string(content)
}

// Has reports whether a file or folder exists.
func (p *Project) Has(name string) bool {
	_, err := os.Lstat(p.Path(name))
	return err == nil
}

// Path returns where a slash-separated name is on this machine.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, filepath.FromSlash(name)) }

// Commit commits everything and returns the commit's hash.
func (p *Project) Commit() string {
	p.t.Helper()
	p.Git("add", "--all")
	p.Git("commit", "--quiet", "--allow-empty", "--message=Stage the project")
	return p.Git("rev-parse", "HEAD")
}

// Files returns the tracked and the untracked but not ignored files, sorted.
func (p *Project) Files() []string {
	p.t.Helper()
	listing := p.Git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return slices.Sorted(slices.Values(strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })))
}

// Git runs git with none of the user's settings, and returns its trimmed output.
func (p *Project) Git(args ...string) string {
	p.t.Helper()
	return p.run([]string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com",
	}, append([]string{"git", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...))
}

// Run runs a program that must succeed, and returns its trimmed output.
func (p *Project) Run(args ...string) string {
	p.t.Helper()
	return p.run(nil, args)
}

func (p *Project) run(env, args []string) string {
	p.t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = p.Dir
	cmd.Env = append(cmd.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}

func (p *Project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("%v", err)
	}
}

// addGradleWrapper writes a wrapper that downloads the Gradle on PATH from a
// server on loopback, which lasts as long as the test. Before running the
// wrapper on the host, point GRADLE_USER_HOME at a temporary folder.
func (p *Project) addGradleWrapper() {
	p.t.Helper()
	program, err := exec.LookPath("gradle")
	p.must(err)
	program, err = filepath.EvalSymlinks(program)
	p.must(err)
	home := filepath.Dir(filepath.Dir(program))
	launchers, _ := filepath.Glob(filepath.Join(home, "lib", "gradle-launcher-*.jar"))
	if len(launchers) == 0 {
		p.t.Fatalf("%s is not in a Gradle distribution", program)
	}
	name := "gradle-" + strings.TrimSuffix(strings.TrimPrefix(filepath.Base(launchers[0]), "gradle-launcher-"), ".jar")

	// The archive's one folder is named for the release. It is only stored: the jars are compressed already.
	served := At(p.t, p.t.TempDir())
	p.must(os.Symlink(home, served.Path(name)))
	served.Run("zip", "-q", "-0", "-r", name+"-bin.zip", name)
	server := httptest.NewServer(http.FileServer(http.Dir(served.Dir)))
	p.t.Cleanup(server.Close)
	p.run([]string{"GRADLE_USER_HOME=" + p.t.TempDir()},
		[]string{program, "--no-daemon", "--offline", "-Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1", "wrapper", "--gradle-distribution-url", server.URL + "/" + name + "-bin.zip"})
}
