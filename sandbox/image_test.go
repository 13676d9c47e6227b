//go:build unix

package sandbox

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/registrytest"
)

// novel is an image that no engine has seen.
func novel() registrytest.Image {
	return registrytest.Image{Base: registrytest.Busybox, Scripts: map[string]string{"/novel": rand.Text()}}
}

func (r rig) place(t *testing.T, spec images.Spec) Place {
	t.Helper()
	place, err := r.engine.Prepare(t.Context(), Job{Image: spec})
	must(t, err)
	return place
}

func TestAnOfficialImageComesFromTheMirrorAndKeepsItsLayout(t *testing.T) {
	registry := registrytest.Start(t)
	mirrored, digest := registry.Push(t, "hub/library/tool:1-bookworm", registrytest.Image{
		Base:       registrytest.Debian,
		Folders:    map[string]string{"/usr/local/tool": writeTree(t, map[string]string{"bin/tool": "#!/bin/sh\necho \"$TOOL_HOME\""}).Root},
		Env:        []string{"PATH=/usr/local/tool/bin:/usr/bin:/bin", "TOOL_HOME=/usr/local/tool"},
		Entrypoint: []string{"/bin/false"},
	})
	onEachEngine(t, func(t *testing.T, r rig) {
		t.Setenv("NUHUH_REGISTRY", registry.Host+"/hub")
		t.Setenv("NUHUH_PULL", "missing")
		var progress []string
		r = r.another(t, Options{Progress: func(line string) { progress = append(progress, line) }})
		r.image.Reference = "tool:1-bookworm"

		before, err := r.engine.Locate(t.Context(), r.image)
		must(t, err)
		want(t, before, Place{Engine: r.engine.info.Kind, Image: mirrored})

		step := sh(`tool; echo "$PATH"; id -un; git init -q; git status --short; getent ahosts localhost >/dev/null`)
		step.Path = []string{"/first"}
		report, err := r.try(t.Context(), Job{Steps: []Step{step}})
		must(t, err)
		wantEnding(t, report.Results[0], Exited, 0)
		want(t, string(report.Results[0].Tail), "/usr/local/tool\n/first:/usr/local/tool/bin:/usr/bin:/bin\nnuhuh\n")
		want(t, report.Place.Image, mirrored)
		// Podman records the index's digest and the platform's, and does not say which is which.
		want(t, report.Place.Digest == digest || r.engine.info.Kind == "podman", true)
		want(t, progress[0], "pulling "+mirrored)

		progress = nil
		again, err := r.try(t.Context(), Job{})
		must(t, err)
		want(t, *again.Place, *report.Place)
		want(t, len(progress), 0)
	})
}

func TestAPrivateImageIsPulledWithTheUsersLogin(t *testing.T) {
	registry := registrytest.StartPrivate(t)
	pair := base64.StdEncoding.EncodeToString([]byte(registrytest.Username + ":" + registrytest.Password))
	onEachEngine(t, func(t *testing.T, r rig) {
		t.Setenv("NUHUH_PULL", "missing")
		home := os.Getenv("HOME")
		t.Setenv("PATH", home+":"+os.Getenv("PATH"))
		writeFile(t, home+"/docker-credential-test", fmt.Sprintf(
			"#!/bin/sh\ntest \"$1 $(cat)\" = 'get %s' && echo '{\"Username\":%q,\"Secret\":%q}'", registry.Host, registrytest.Username, registrytest.Password))

		for i, config := range []string{
			fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, registry.Host, pair),
			fmt.Sprintf(`{"credHelpers":{%q:"test"}}`, registry.Host),
		} {
			reference, _ := registry.Push(t, fmt.Sprintf("team/%s:%d", r.engine.info.Kind, i), novel())
			spec := images.Spec{Reference: reference, Configured: true, Host: r.image.Host}
			writeFile(t, home+"/.docker/config.json", "{}")
			_, err := r.try(t.Context(), Job{Image: spec})
			wantError(t, err, "pulling "+reference, "docker login")

			writeFile(t, home+"/.docker/config.json", config)
			r.output(t, Job{Image: spec}, "test -s /novel")
		}
	})
}

func TestAStaleLoginDoesNotStopAPublicPull(t *testing.T) {
	registry := registrytest.Start(t)
	// Like Docker Hub, this front gives anyone a token but refuses a wrong password.
	var refusals atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch authorization := request.Header.Get("Authorization"); {
		case request.URL.Path == "/token" && authorization == "" && request.Method == http.MethodGet:
			// A slow token makes downloads that run side by side ask for it at once, for the race detector to see.
			time.Sleep(100 * time.Millisecond)
			fmt.Fprint(w, `{"token":"anyone"}`)
		case request.URL.Path == "/token":
			refusals.Add(1)
			w.WriteHeader(http.StatusUnauthorized)
		case authorization != "Bearer anyone":
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+request.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry.Host}).ServeHTTP(w, request)
		}
	}))
	defer front.Close()
	host := front.Listener.Addr().String()
	// An engine keeps what it pulled, and a port comes round again.
	repository := "public/tool:" + rand.Text()
	registry.Push(t, repository, novel())
	onEachEngine(t, func(t *testing.T, r rig) {
		t.Setenv("NUHUH_PULL", "missing")
		writeFile(t, os.Getenv("HOME")+"/.docker/config.json", fmt.Sprintf(`{"auths":{%q:{"username":"me","password":"expired"}}}`, host))
		r.output(t, Job{Image: images.Spec{Reference: host + "/" + repository, Configured: true}}, "test -s /novel")
		want(t, refusals.Swap(0) > 0, true)
	})
}

func TestAFailedPullFallsBackAndIsNotRetriedUntilPrepare(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		registry := registrytest.Start(t)
		t.Setenv("NUHUH_REGISTRY", registry.Host)
		t.Setenv("NUHUH_PULL", "missing")
		used := func() string {
			report, err := r.try(t.Context(), Job{})
			must(t, err)
			return report.Place.Image
		}
		want(t, used(), images.HostToolchainName)
		reference, _ := registry.Push(t, r.image.Reference, novel())
		want(t, used(), images.HostToolchainName)
		want(t, r.place(t, r.image).Image, reference)
		want(t, used(), reference)
	})
}

func TestAnImageWithNoShellIsASetupErrorThatSaysWhatItNeeds(t *testing.T) {
	reference, _ := registrytest.Start(t).Push(t, "test/bare:1", registrytest.Image{Scripts: map[string]string{"/app": ""}})
	onEachEngine(t, func(t *testing.T, r rig) {
		t.Setenv("NUHUH_PULL", "missing")
		_, err := r.try(t.Context(), Job{Image: images.Spec{Reference: reference, Configured: true}})
		_, isSetup := errors.AsType[*SetupError](err)
		want(t, isSetup, true)
		wantError(t, err, "have sh, tar")
	})
}

func TestAnImagesVolumesGoWithTheContainer(t *testing.T) {
	isolate(t)
	r := connect(t, Options{Engine: "docker"}).withBusybox(t)
	enginetest.Need(t, "docker")
	const whichVolume = `grep ' /data ' /proc/self/mountinfo | grep -oE '[0-9a-f]{64}'`
	layer := Layer{Steps: []Step{sh(whichVolume + " >" + CacheDir + "/volume")}}
	used := strings.Fields(r.output(t, Job{Layers: []Layer{layer}}, whichVolume+"; cat "+CacheDir+"/volume"))
	want(t, len(used), 2)
	remaining, err := exec.Command("docker", "volume", "ls", "--quiet").Output()
	must(t, err)
	for _, volume := range used {
		want(t, strings.Contains(string(remaining), volume), false)
	}
}

func TestTheHostToolchainImageShowsAToolchainInAClosedHomeAndNoMore(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		home, err := filepath.EvalSymlinks(os.Getenv("HOME"))
		must(t, errors.Join(err, os.Chmod(home, 0o700)))
		writeFile(t, home+"/.cargo/bin/cargo", "#!/bin/sh\necho \"$CARGO_FLAVOUR\"")
		writeFile(t, home+"/.cargo/credentials.toml", "token")
		writeFile(t, home+"/.cargo/init.d/login", "token")
		writeFile(t, home+"/.netrc", "token")
		toolchain := images.HostToolchain{Folders: []string{home + "/.cargo"}, Path: []string{home + "/.cargo/bin"}, Env: []string{"CARGO_FLAVOUR=plain"}, Version: "1"}
		job := Job{Image: hostToolchain(toolchain), Layers: []Layer{stamp("built")}, Env: []string{"HOST_HOME=" + home}}
		want(t, r.output(t, job, `cargo; ls -A "$HOST_HOME"; grep -rl token "$HOST_HOME" || :`), "plain\n.cargo")

		first := r.output(t, job, "cat "+CacheDir+"/built")
		toolchain.Version = "2"
		job.Image = hostToolchain(toolchain)
		if r.output(t, job, "cat "+CacheDir+"/built") == first {
			t.Error("a layer outlived its toolchain")
		}
	})
}
