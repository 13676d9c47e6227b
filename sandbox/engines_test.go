//go:build unix

package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/versions"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/registrytest"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// namesLoopback holds that localhost is 127.0.0.1 and nothing else, and that one container can have further names.
func namesLoopback(t *testing.T, r rig) {
	const read = `grep -v '^#' /etc/hosts | grep -E '[[:space:]](localhost|db)([[:space:]]|$)'`
	want(t, r.output(t, Job{Layers: []Layer{stamp("below")}}, read), "127.0.0.1 localhost sandbox")

	s, err := r.engine.assemble(t.Context(), Job{Image: r.image}, false)
	must(t, err)
	defer s.release()
	var output strings.Builder
	must(t, r.engine.runScript(t.Context(), backend.Container{
		Root: backend.LayerName(s.top), Labels: r.engine.labels(grace, "", ""), User: r.engine.user, Mounts: s.mounts,
		Hosts: map[string]string{"db": "127.0.1.1"}, Stdout: &output,
	}, read))
	want(t, output.String(), "127.0.0.1 localhost sandbox\n127.0.1.1 db\n")
}

func TestLoopbackHasItsNames(t *testing.T) { onEachEngine(t, namesLoopback) }

// whereEnginesDiffer leaves out the cases that are the supervisor's business alone, or that only wait.
func whereEnginesDiffer(t *testing.T, leaveOut ...string) suite {
	all := maps.Clone(everyRunner)
	maps.Copy(all, everyContainer)
	maps.Copy(all, everyLayer)
	for _, start := range append(leaveOut, "arguments and variables", "a program that cannot start", "a timeout ends", "a background child", "a step can be interrupted",
		"a step brings back", "a report is never", "reports over the limit", "a malformed step", "orphans are reaped", "a failure that only talks", "a layer is rebuilt") {
		before := len(all)
		maps.DeleteFunc(all, func(name string, _ func(*testing.T, rig)) bool { return strings.HasPrefix(name, start) })
		if len(all) != before-1 {
			t.Fatalf("%d cases start with %q", before-len(all), start)
		}
	}
	all["loopback has its names"] = namesLoopback
	return all
}

func onDisklessDocker(t *testing.T) rig {
	isolate(t)
	enginetest.UseDisklessDocker(t)
	r := connect(t, Options{Engine: "docker"})
	want(t, r.engine.SharesDisk(), false)
	return r.withBusybox(t)
}

func TestConformanceOfAnEngineThatSharesNoDisk(t *testing.T) {
	t.Setenv("NUHUH_TEST_HOST_VARIABLE", "from the host")
	whereEnginesDiffer(t, "a mount is read-only").run(t, onDisklessDocker(t))
}

func TestConformanceOfANewDocker(t *testing.T) {
	isolate(t)
	enginetest.UseNewDocker(t)
	t.Setenv("NUHUH_TEST_HOST_VARIABLE", "from the host")
	r := connect(t, Options{Engine: "docker"})
	if !versions.GreaterThanOrEqualTo(r.engine.info.Version, "28") {
		t.Fatalf("the engine is %s", r.engine.Describe())
	}
	t.Run("host toolchain", func(t *testing.T) { whereEnginesDiffer(t).run(t, r) })
	// Such an engine gives loopback an IPv6 address, and is what Docker Desktop has.
	t.Run("in a virtual machine", func(t *testing.T) {
		behindFront(t, func(info map[string]any) { info["Name"] = "docker-desktop" }, nil)
		r := connect(t, Options{Engine: "docker"}).withBusybox(t)
		want(t, r.engine.SharesDisk(), false)
		namesLoopback(t, r)
		everyContainer["a step reaches its own server by name"](t, r)
	})
}

// behindFront puts a server before the test's Docker, which edits what the engine says of itself, and sees each container that is asked for.
func behindFront(t *testing.T, editInfo func(map[string]any), create func(*container.CreateRequest)) {
	socket := strings.TrimPrefix(enginetest.Docker(t), "unix://")
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "engine"})
	proxy.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }}
	proxy.ModifyResponse = func(response *http.Response) error {
		if strings.HasSuffix(response.Request.URL.Path, "/info") {
			response.Body, response.ContentLength = edited(t, response.Body, func(info *map[string]any) { editInfo(*info) })
			response.Header.Del("Content-Length")
		}
		return nil
	}
	dir, err := os.MkdirTemp("", "front")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch path := request.URL.Path; {
		case strings.HasSuffix(path, "/containers/create") && create != nil:
			request.Body, request.ContentLength = edited(t, request.Body, create)
		case strings.HasSuffix(path, "/networks/bridge"):
			fmt.Fprint(w, `{"Name": "bridge"}`)
			return
		case strings.HasSuffix(path, "/attach"):
			// The proxy would close both directions at the end of the input.
			conn, buffered, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			head, _ := httputil.DumpRequest(request, true)
			_ = relay(socket, io.MultiReader(bytes.NewReader(head), buffered), conn)
			return
		}
		proxy.ServeHTTP(w, request)
	})}
	listener, err := net.Listen("unix", dir+"/docker.sock")
	must(t, err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	t.Setenv("DOCKER_HOST", "unix://"+dir+"/docker.sock")
}

func edited[T any](t *testing.T, body io.ReadCloser, edit func(*T)) (io.ReadCloser, int64) {
	defer body.Close()
	var value T
	if err := json.NewDecoder(body).Decode(&value); err != nil {
		t.Error(err)
	}
	edit(&value)
	text, _ := json.Marshal(value)
	return io.NopCloser(bytes.NewReader(text)), int64(len(text))
}

// The tests' engines cannot have a bridge, so the front says that there is one and notes who asks for it.
func TestOnlyAFetchWithNoProxyOnLoopbackGetsTheBridge(t *testing.T) {
	for _, name := range []string{"", "colima"} {
		isolate(t)
		t.Run("on "+cmp.Or(name, "this machine"), func(t *testing.T) {
			modes := make(chan string, 10)
			behindFront(t, func(info map[string]any) { info["Name"] = cmp.Or(name, info["Name"].(string)) }, func(request *container.CreateRequest) {
				if !request.NetworkDisabled {
					modes <- string(request.HostConfig.NetworkMode)
					request.HostConfig.NetworkMode = "host"
				}
			})
			r := connect(t, Options{Engine: "docker"}).withBusybox(t)
			plain, proxied := stamp("plain"), stamp("proxied")
			plain.Network, proxied.Network, proxied.Loopback = true, true, true
			result := r.run(t, Job{Layers: []Layer{plain, proxied}, Network: true, Steps: []Step{sh("true")}})[0]
			want(t, fmt.Sprint(<-modes, " ", <-modes, " ", <-modes), "default host host")
			want(t, result.OtherLoopback, name != "")
		})
	}
}

func TestAFetchInAVirtualMachineFindsTheProxyOutsideAndThisMachinesAuthorities(t *testing.T) {
	r := onDisklessDocker(t)
	// Only the name host.docker.internal leads here.
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	must(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "proxied") })}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	fetch := Layer{
		Key: "fetch", Network: true, Loopback: true,
		Private: map[string][]byte{"profile": []byte("export http_proxy=http://127.0.0.1:" + port + " other='localhost.example 127.0.0.10'")},
		Steps: []Step{sh(". " + PrivateDir + `/profile; grep -q 'BEGIN CERTIFICATE' ` + AuthoritiesFile + `
			echo $(wget -q -O - http://registry.invalid/) $other >` + CacheDir + "/answer")},
	}
	want(t, r.output(t, Job{Layers: []Layer{fetch}}, "cat "+CacheDir+"/answer"), "proxied localhost.example 127.0.0.10")
}

func TestMemoryThatOnlyTheEngineCanGiveIsToldApart(t *testing.T) {
	const small = 2 << 30
	for _, c := range []struct {
		elsewhere   bool
		limit, want int64
	}{{true, 0, small}, {true, 4 << 30, small}, {true, 1 << 30, 0}, {false, 0, 0}, {false, 4 << 30, small}} {
		engine := Engine{info: backend.Info{MemoryBytes: small, Elsewhere: c.elsewhere}}
		want(t, engine.memoryAround(Limits{MemoryBytes: c.limit}), c.want)
	}

	isolate(t)
	behindFront(t, func(info map[string]any) { info["Name"], info["MemTotal"] = "colima", 64<<20 }, nil)
	hungry := Layer{Purpose: "building", Key: "hungry", Steps: []Step{sh("dd if=/dev/zero of=/dev/null bs=300M count=1")}}
	_, err := connect(t, Options{Engine: "docker"}).withBusybox(t).try(t.Context(), Job{Layers: []Layer{hungry}})
	wantError(t, err, "the engine has 64MiB; give its machine more")
}

// There is no AppArmor here, so the front has a container fail as the snap's do.
func TestUbuntusSnapRunsContainersThatStillCannotGainPrivileges(t *testing.T) {
	for _, root := range []string{"/var/snap/docker/common/var-lib-docker", "/moved"} {
		t.Run(root, func(t *testing.T) {
			isolate(t)
			image := connect(t, Options{Engine: "docker"}).withBusybox(t).image
			isolate(t)
			behindFront(t, func(info map[string]any) { info["DockerRootDir"] = root }, func(request *container.CreateRequest) {
				if slices.Contains(request.HostConfig.SecurityOpt, "no-new-privileges") {
					request.Entrypoint, request.Cmd = []string{"/bin/sh", "-c", "echo 'exec /bin/sh: operation not permitted' >&2; exit 255"}, nil
				}
			})
			r := connect(t, Options{Engine: "docker"})
			r.image = image
			if root == "/moved" {
				_, err := r.try(t.Context(), Job{})
				wantError(t, err, "the engine cannot start a container with no-new-privileges")
				return
			}
			want(t, r.engine.SharesDisk(), false)
			everyContainer["the user is unprivileged and has an account and a home"](t, r)
		})
	}
}

func TestPreparingPullsATagAgainAndRunningDoesNot(t *testing.T) {
	registry := registrytest.Start(t)
	onEachEngine(t, func(t *testing.T, r rig) {
		t.Setenv("NUHUH_PULL", "missing")
		t.Setenv("NUHUH_REGISTRY", registry.Host)
		official := images.Spec{Reference: "tool:" + rand.Text()}
		_, old := registry.Push(t, "library/"+official.Reference, novel())
		want(t, r.place(t, official).Digest, old)
		_, current := registry.Push(t, "library/"+official.Reference, novel())
		report, err := r.try(t.Context(), Job{Image: official})
		must(t, err)
		want(t, report.Place.Digest, old)
		want(t, r.place(t, official).Digest, current)
	})
}

func TestAFolderIsBorrowedFromAnotherImageUnlessTheUserChoseTheirs(t *testing.T) {
	r := onDisklessDocker(t)
	lender, _ := registrytest.Start(t).Push(t, "test/lender:1", registrytest.Image{
		Base: registrytest.Busybox, Scripts: map[string]string{"/opt/kit/bin/tool": "#!/bin/sh\necho lent"}, Links: map[string]string{"/opt/kit/tool": "bin/tool"},
	})
	t.Setenv("NUHUH_PULL", "missing")
	borrowing := func(source string) Job {
		return Job{Image: images.Spec{Reference: r.image.Reference}, Layers: []Layer{{Key: source, Borrows: &Loan{lender, source, CacheDir + "/kit"}}}}
	}
	want(t, r.output(t, borrowing("/opt/kit"), CacheDir+"/kit/tool"), "lent")
	for range 2 {
		_, err := r.try(t.Context(), borrowing("/opt/absent"))
		wantError(t, err, "tar")
	}
	r.output(t, Job{Layers: borrowing("/opt/kit").Layers}, "test ! -e "+CacheDir+"/kit")
}
