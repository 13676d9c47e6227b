package check_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// withToolchainsOnly gives the test a home and a cache of its own.
func withToolchainsOnly(t *testing.T) {
	t.Helper()
	for _, pair := range append(projecttest.PrivateHome(t), "NUHUH_CACHE_DIR="+t.TempDir(), "NUHUH_PULL=never") {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

func pruneDockerAfterwards(t *testing.T) {
	t.Helper()
	enginetest.Docker(t)
	engine, err := sandbox.Connect(t.Context(), sandbox.Options{Engine: "docker"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer engine.Close()
		if _, err := engine.Prune(context.Background()); err != nil {
			t.Error(err)
		}
	})
}

// wantGreenThenRed verifies a fixture, breaks it and verifies it again. It returns the green verdict.
func wantGreenThenRed(t *testing.T, p *projecttest.Project, sandboxed bool) verifiers.Verdict {
	t.Helper()
	verify := func(want verifiers.Status) verifiers.Verdict {
		t.Helper()
		receipt, err := check.Run(t.Context(), check.Request{Dir: p.Dir, Message: "Done. All 2 tests pass.", Sandbox: sandboxed, Engine: "docker"})
		if err != nil || len(receipt.Verdicts) != 1 {
			t.Fatalf("got %+v, %v", receipt, err)
		}
		verdict := receipt.Verdicts[0]
		if verdict.Status != want || (verdict.Sandbox != nil) != sandboxed {
			output, _ := os.ReadFile(verdict.OutputFile)
			t.Fatalf("want %s, got %+v\n%s", want, verdict, output)
		}
		return verdict
	}
	green := verify(verifiers.Verified)
	if len(green.Warnings) > 0 {
		t.Errorf("honest work was warned of %v", green.Warnings)
	}
	if litter := p.Git("status", "--porcelain"); litter != "" {
		t.Errorf("the run left this in the tree:\n%s", litter)
	}

	p.Break()
	defer p.Git("checkout", "--quiet", ".")
	red := verify(verifiers.Failed)
	if !slices.ContainsFunc(red.FailingTests, func(name string) bool { return strings.Contains(strings.ToLower(name), "several") }) {
		t.Errorf("the failing test is not named: %+v", red)
	}
	return green
}

func TestEachToolchainsGreenSuiteIsVerifiedAndItsRedOneFailed(t *testing.T) {
	for fixture, programs := range map[string][]string{
		"node": {"node", "npm"}, "go": {"go"}, "cargo": {"cargo"}, "pytest": {"pytest"},
	} {
		t.Run(fixture, func(t *testing.T) {
			enginetest.Need(t, programs...)
			withToolchainsOnly(t)
			p := projecttest.Stage(t, fixture)
			t.Run("on the host", func(t *testing.T) { wantGreenThenRed(t, p, false) })
			// Go in this image is slow, as is Gradle anywhere. The toolchains' own tests run them so.
			if fixture != "go" {
				t.Run("in Docker", func(t *testing.T) {
					pruneDockerAfterwards(t)
					if image := wantGreenThenRed(t, p, true).Sandbox.Image; image != images.HostToolchainName {
						t.Errorf("it ran in %s", image)
					}
				})
			}
		})
	}
}
