package images

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// shelf is a Store in memory. Real engines and registries are in the sandbox package's tests.
type shelf struct {
	present []string
	pull    func(ctx context.Context) error
	pulled  []string
}

func (s *shelf) Inspect(_ context.Context, name string) (*Image, error) {
	if slices.Contains(s.present, name) {
		return &Image{ID: name}, nil
	}
	return nil, nil
}

func (s *shelf) Pull(ctx context.Context, name string, _ Login, _ func(done, total int64)) error {
	s.pulled = append(s.pulled, name)
	if s.pull != nil {
		return s.pull(ctx)
	}
	s.present = append(s.present, name)
	return nil
}

func newResolver(t *testing.T, store *shelf) Resolver {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("NUHUH_PULL", "")
	t.Setenv("NUHUH_REGISTRY", "")
	return Resolver{Store: store, SharesDisk: true, StateDir: t.TempDir(), Progress: func(string) {}}
}

func installed(context.Context) (HostToolchain, error) { return HostToolchain{}, nil }

func TestWhichImageIsChosen(t *testing.T) {
	official := Spec{Reference: "node:22", Host: installed}
	configured := Spec{Reference: "node:22", Host: installed, Configured: true}
	for name, c := range map[string]struct {
		spec                     Spec
		present, mirror, policy  string
		offline, remote          bool
		image, pulled, complaint string
	}{
		"one that is present is not pulled":         {spec: official, present: "node:22", mirror: "mirror.test", image: "node:22"},
		"one that is missing is pulled":             {spec: official, image: "node:22", pulled: "node:22"},
		"the mirror serves official images":         {spec: official, mirror: "https://mirror.test/hub/", image: "mirror.test/hub/library/node:22", pulled: "mirror.test/hub/library/node:22"},
		"the mirror serves a vendor's too":          {spec: Spec{Reference: "oven/bun:1"}, mirror: "localhost:5000", image: "localhost:5000/oven/bun:1", pulled: "localhost:5000/oven/bun:1"},
		"a configured image is never mirrored":      {spec: configured, mirror: "mirror.test", image: "node:22", pulled: "node:22"},
		"a configured image is never replaced":      {spec: configured, policy: "never", complaint: "NUHUH_PULL is never"},
		"offline falls back":                        {spec: official, offline: true, image: HostToolchainName},
		"a remote engine has no fallback":           {spec: official, offline: true, remote: true, complaint: "nuhuh prepare"},
		"a mirror must not pass for a Hub account":  {spec: official, mirror: "mirror", complaint: "host[:port]"},
		"a misspelt policy does not allow the pull": {spec: official, policy: "nevr", complaint: "missing or never"},
		"a bad name is said to be one":              {spec: Spec{Reference: "Node 22"}, complaint: "not an image name"},
	} {
		t.Run(name, func(t *testing.T) {
			store := &shelf{present: []string{c.present}}
			resolver := newResolver(t, store)
			resolver.Offline, resolver.SharesDisk = c.offline, !c.remote
			t.Setenv("NUHUH_REGISTRY", c.mirror)
			t.Setenv("NUHUH_PULL", c.policy)
			image, err := resolver.Resolve(t.Context(), c.spec)
			if c.complaint != "" && (err == nil || !strings.Contains(err.Error(), c.complaint)) || c.complaint == "" && (err != nil || image.Name != c.image) {
				t.Errorf("got %+v, %v", image, err)
			}
			if pulled := strings.Join(store.pulled, " "); pulled != c.pulled {
				t.Errorf("pulled %q", pulled)
			}
		})
	}
}

func TestInsistingPullsATagAgainUnlessTheImageMayBeTheUsersOwn(t *testing.T) {
	pinned := "node@sha256:" + strings.Repeat("a", 64)
	store := &shelf{present: []string{"node:22", "built-here:1", pinned}}
	resolver := newResolver(t, store)
	resolver.Insist = true
	resolve := func(specs ...Spec) string {
		store.pulled = nil
		for _, spec := range specs {
			if image, err := resolver.Resolve(t.Context(), spec); err != nil || image.Name != spec.Reference {
				t.Errorf("%s: got %+v, %v", spec.Reference, image, err)
			}
		}
		return strings.Join(store.pulled, " ")
	}
	official, theirs := Spec{Reference: "node:22"}, Spec{Reference: "team/ci:latest", Configured: true}
	if got := resolve(official, Spec{Reference: "built-here:1", Configured: true}, Spec{Reference: pinned}, theirs, theirs); got != "node:22 team/ci:latest team/ci:latest" {
		t.Errorf("pulled %q", got)
	}
	store.pull = func(context.Context) error { return errors.New("too many requests") }
	if got := resolve(official); got != "node:22" {
		t.Errorf("pulled %q", got)
	}
	t.Setenv("NUHUH_PULL", "never")
	if got := resolve(official); got != "" {
		t.Errorf("pulled %q", got)
	}
}

func TestAFailedPullIsRetriedWhenNothingCanStandInOrTimeHasPassed(t *testing.T) {
	store := &shelf{pull: func(context.Context) error { return errors.New("too many requests") }}
	resolver := newResolver(t, store)
	absent := Spec{Reference: "node:22", Host: func(context.Context) (HostToolchain, error) { return HostToolchain{}, errors.New("no node here") }}
	for range 2 {
		if _, err := resolver.Resolve(t.Context(), absent); err == nil || !strings.Contains(err.Error(), "too many requests") || !strings.Contains(err.Error(), "no node here") {
			t.Errorf("got %v", err)
		}
	}
	for _, c := range []struct {
		age   time.Duration
		pulls int
	}{{retryAfter / 2, 2}, {2 * retryAfter, 3}} {
		then := time.Now().Add(-c.age)
		if err := os.Chtimes(resolver.noteFile("node:22", failed), then, then); err != nil {
			t.Fatal(err)
		}
		if _, err := resolver.Resolve(t.Context(), Spec{Reference: "node:22", Host: installed}); err != nil || len(store.pulled) != c.pulls {
			t.Errorf("after %s: %d pulls, %v", c.age, len(store.pulled), err)
		}
	}
}

func TestAPullThatStallsIsEndedButOneThatIsCancelledDoesNotFallBack(t *testing.T) {
	resolver := newResolver(t, &shelf{pull: func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := resolver.Resolve(ctx, Spec{Reference: "node:22", Host: installed}); !errors.Is(err, context.Canceled) || resolver.failedLately("node:22") {
		t.Errorf("got %v", err)
	}

	defer func(limit time.Duration) { stallLimit = limit }(stallLimit)
	stallLimit = time.Millisecond
	if _, err := resolver.Resolve(t.Context(), Spec{Reference: "node:22"}); !errors.Is(err, errStalled) {
		t.Errorf("got %v", err)
	}
}

func TestALoginIsFoundWhereDockerKeepsItAndOnlyForItsRegistry(t *testing.T) {
	if runtime.GOOS == "windows" {
		enginetest.Missing(t, "the helper is a shell script")
	}
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	defer func(limit time.Duration) { helperLimit = limit }(helperLimit)
	helperLimit = 50 * time.Millisecond
	for name, content := range map[string]string{
		"docker-credential-stuck": "#!/bin/sh\nexec sleep 600",
		"config.json": `{"credHelpers": {"locked.test": "stuck"}, "credsStore": "uninstalled", "auths": {
			"https://index.docker.io/v1/": {"auth": "bWU6YTpi"}, "token.test": {"identitytoken": "id"}, "locked.test": {}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]Login{
		"node:22": {"me", "a:b"}, "token.test/a": {Secret: "id"}, "locked.test/a": {}, "other.test/a": {},
	} {
		if got := findLogin(t.Context(), name); got != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
