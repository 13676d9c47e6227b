package check_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/registrytest"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// Nothing of this machine can be mounted there, so no version or tool is had by accident.
func TestEachToolchainRunsInItsOfficialImageOnAnEngineThatSharesNoDisk(t *testing.T) {
	enginetest.UseDisklessDocker(t)
	withToolchainsOnly(t)
	registry := registrytest.Start(t)
	t.Setenv("NUHUH_REGISTRY", registry.Host)
	t.Setenv("NUHUH_PULL", "missing")
	pruneDockerAfterwards(t)
	rust, site := registrytest.Rust(t)
	t.Setenv("RUSTUP_DIST_SERVER", site)

	// push returns the test for a verdict from that image.
	push := func(t *testing.T, tag string, image registrytest.Image) func(verifiers.Verdict) {
		reference, digest := registry.Push(t, "library/"+tag, image)
		return func(verdict verifiers.Verdict) {
			if place := verdict.Sandbox; place.Image != reference || place.Digest != digest {
				t.Errorf("it ran in %+v, not in %s at %s", place, tag, digest)
			}
		}
	}
	release := regexp.MustCompile(`\d+\.\d+`).FindString
	for name, test := range map[string]func(*testing.T){
		"go, with code that is newer than its go line": func(t *testing.T) {
			p := projecttest.Stage(t, "go-deps")
			p.Write("newer_test.go", p.Run("sh", "-c", "grep ^package basket.go")+"\n\nimport \"testing\"\n\nvar _ = (*testing.T).Context\n")
			p.Commit()
			wantIt := push(t, "golang:"+release(p.Run("go", "env", "GOVERSION"))+"-trixie", registrytest.Golang(t))
			wantIt(wantGreenThenRed(t, p, true))
		},
		"node": func(t *testing.T) {
			p := projecttest.Stage(t, "node-deps")
			p.Write(".nvmrc", "22\n")
			p.Commit()
			wantIt := push(t, "node:22-trixie", registrytest.Node(t))
			wantIt(wantGreenThenRed(t, p, true))
		},
		"pytest": func(t *testing.T) {
			p := projecttest.Stage(t, "pytest")
			p.Write(".python-version", "3.12\n")
			p.Commit()
			wantIt := push(t, "python:3.12-trixie", registrytest.Python(t))
			wantIt(wantGreenThenRed(t, p, true))
		},
		"cargo, with components that the image lacks": func(t *testing.T) {
			p := projecttest.Stage(t, "cargo")
			p.Write("rust-toolchain.toml", "[toolchain]\nchannel = 'stable'\ncomponents = ['rust-src', 'rust-analyzer']\n")
			p.Write("build.rs", `fn main() { let root = std::process::Command::new("rustc").arg("--print=sysroot").output().unwrap().stdout;
				std::fs::read(String::from_utf8_lossy(&root).trim().to_owned() + "/lib/rustlib/src/rust/library/mark").unwrap(); }`)
			p.Run("cargo", "fmt")
			p.Commit()
			wantIt := push(t, "rust:"+release(p.Run("rustc", "--version"))+"-trixie", rust)
			wantIt(wantVerified(t, p, "All 2 tests pass. Clippy is clean. `cargo fmt --check` passes.", 3))
		},
		"gradle, with a toolchain that it does not run on": func(t *testing.T) {
			enginetest.Need(t, "gradle", "java")
			homes := jdks(t, "17", "25")
			p := projecttest.Stage(t, "gradle")
			p.Write(".java-version", "25\n")
			p.Write("build.gradle", p.Read("build.gradle")+"java.toolchain.languageVersion = JavaLanguageVersion.of(17)\n")
			p.Commit()
			push(t, "eclipse-temurin:17-jdk-noble", registrytest.Temurin(t, homes[0]))
			wantIt := push(t, "eclipse-temurin:25-jdk-noble", registrytest.Temurin(t, homes[1]))
			wantIt(wantGreenThenRed(t, p, true))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// wantVerified returns the first verdict on a message whose claims are all true.
func wantVerified(t *testing.T, p *projecttest.Project, message string, claims int) verifiers.Verdict {
	t.Helper()
	receipt, err := check.Run(t.Context(), check.Request{Dir: p.Dir, Message: message, Sandbox: true, Engine: "docker"})
	if err != nil || len(receipt.Verdicts) != claims {
		t.Fatalf("got %+v, %v", receipt, err)
	}
	for _, verdict := range receipt.Verdicts {
		if verdict.Status != verifiers.Verified {
			output, _ := os.ReadFile(verdict.OutputFile)
			t.Fatalf("got %+v\n%s", verdict, output)
		}
	}
	return receipt.Verdicts[0]
}

// jdks returns the homes of JDKs of these releases, from the system's and the one that came with Gradle.
func jdks(t *testing.T, releases ...string) (homes []string) {
	t.Helper()
	gradle, _ := exec.LookPath("gradle")
	gradle, _ = filepath.EvalSymlinks(gradle)
	installed, _ := filepath.Glob("/usr/lib/jvm/*")
	for above := gradle; above != filepath.Dir(above); above = filepath.Dir(above) {
		installed = append(installed, filepath.Join(above, "lib", "jvm"))
	}
	for i, release := range releases {
		for _, home := range installed {
			if facts, _ := os.ReadFile(filepath.Join(home, "release")); len(homes) == i && strings.Contains(string(facts), `JAVA_VERSION="`+release) {
				homes = append(homes, home)
			}
		}
		if len(homes) == i {
			enginetest.Missing(t, "JDK "+release+" is not installed")
		}
	}
	return homes
}
