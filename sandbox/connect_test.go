//go:build unix

package sandbox

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// emptyMachine hides every real socket from discovery, and returns the folder that stands for the machine.
func emptyMachine(t *testing.T) string {
	isolate(t)
	// Not t.TempDir, whose long name leaves no room for a socket's.
	dir, err := os.MkdirTemp("/tmp", "m")
	must(t, err)
	before := systemSockets
	t.Cleanup(func() {
		systemSockets = before
		must(t, os.RemoveAll(dir))
	})
	systemSockets = dir + "/run"
	t.Setenv("HOME", dir+"/home")
	t.Setenv("XDG_RUNTIME_DIR", dir+"/user")
	for _, name := range []string{"DOCKER_HOST", "DOCKER_TLS", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH", "CONTAINERD_ADDRESS"} {
		t.Setenv(name, "")
	}
	return dir
}

func listen(t *testing.T, socket string) *net.UnixListener {
	must(t, os.MkdirAll(filepath.Dir(socket), 0o755))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// greeter answers as an engine does that speaks only one version of the API.
func greeter(t *testing.T, socket, api, system string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Api-Version", api)
		switch request.URL.Path {
		case "/_ping":
		case "/v" + api + "/info":
			fmt.Fprintf(w, `{"OSType":%q,"ServerVersion":"api-%s","Name":"elsewhere","Architecture":"aarch64"}`, system, api)
		default:
			http.Error(w, "wrong version", http.StatusBadRequest)
		}
	}))
	server.Listener.Close()
	server.Listener = listen(t, socket)
	server.Start()
	t.Cleanup(server.Close)
}

func writeFile(t *testing.T, path, content string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
}

func writeContext(t *testing.T, name, address string) {
	writeFile(t, fmt.Sprintf("%s/.docker/contexts/meta/%x/meta.json", os.Getenv("HOME"), sha256.Sum256([]byte(name))),
		fmt.Sprintf(`{"Name":%q,"Endpoints":{"docker":{"Host":%q}}}`, name, address))
}

func describe(t *testing.T) string {
	t.Helper()
	engine, err := Connect(t.Context(), Options{})
	must(t, err)
	defer engine.Close()
	want(t, engine.SharesDisk(), false)
	return engine.Describe()
}

func TestDiscoveryPrefersTheVariableThenTheContextThenTheUsualSockets(t *testing.T) {
	dir := emptyMachine(t)
	dead := listen(t, dir+"/run/docker.sock")
	dead.SetUnlinkOnClose(false)
	dead.Close()

	// Each step adds an engine that outranks those before it.
	appears := func(socket, api string) {
		t.Helper()
		greeter(t, dir+socket, api, "linux")
		want(t, describe(t), fmt.Sprintf("docker api-%s at unix://%s%s, linux/arm64", api, dir, socket))
	}
	appears("/user/podman/podman.sock", "1.40")
	appears("/home/.colima/default/docker.sock", "1.41")
	appears("/home/.docker/run/docker.sock", "1.44")
	appears("/user/docker.sock", "1.51")
	writeContext(t, "current", "unix://"+dir+"/current.sock")
	writeFile(t, dir+"/home/.docker/config.json", "\ufeff"+`{"currentContext":"current"}`)
	appears("/current.sock", "1.41")
	writeContext(t, "named", "unix://"+dir+"/named.sock")
	t.Setenv("DOCKER_CONTEXT", "named")
	appears("/named.sock", "1.41")
	t.Setenv("DOCKER_HOST", "unix://"+dir+"/variable.sock")
	appears("/variable.sock", "1.41")
}

func TestDiscoveryNeverFallsPastAChoice(t *testing.T) {
	dir := emptyMachine(t)
	greeter(t, dir+"/run/docker.sock", "1.41", "linux")
	greeter(t, dir+"/old.sock", "1.39", "linux")
	greeter(t, dir+"/windows.sock", "1.41", "windows")
	writeContext(t, "stopped", "unix://"+dir+"/stopped.sock")
	writeFile(t, dir+"/broken/config.json", "{")
	for _, c := range []struct{ variable, value, engine, complaint string }{
		{"DOCKER_HOST", "unix://" + dir + "/gone.sock", "", "gone.sock (no such socket); start it, or change DOCKER_HOST"},
		{"DOCKER_HOST", "unix://" + dir + "/old.sock", "", "API 1.40 or later"},
		{"DOCKER_HOST", "unix://" + dir + "/windows.sock", "", "windows containers"},
		{"DOCKER_HOST", "nonsense", "", "change DOCKER_HOST"},
		{"DOCKER_CONTEXT", "stopped", "", `change the Docker context "stopped"`},
		{"DOCKER_CONTEXT", "unknown", "", "docker context use"},
		{"DOCKER_CONFIG", dir + "/broken", "", "config.json cannot be read"},
		{"CONTAINERD_ADDRESS", dir + "/gone.sock", "", "change CONTAINERD_ADDRESS"},
		{"CONTAINERD_ADDRESS", "", "containerd", "start containerd"},
		{"DOCKER_HOST", "", "lxc", "choose docker or containerd"},
	} {
		t.Run(c.complaint, func(t *testing.T) {
			t.Setenv(c.variable, c.value)
			_, err := Connect(t.Context(), Options{Engine: c.engine})
			wantError(t, err, c.complaint)
		})
	}
}

func TestWithNoEngineTheErrorSaysWhatWasTriedAndTheCure(t *testing.T) {
	dir := emptyMachine(t)
	dead := listen(t, dir+"/user/docker.sock")
	dead.SetUnlinkOnClose(false)
	dead.Close()
	_, err := Connect(t.Context(), Options{})
	wantError(t, err, "run/docker.sock (no such socket)", "user/docker.sock (nothing is listening)", "other usual sockets", "start Docker")
}

// relay joins a stream to the test engine's socket, passing on the end of input as a tunnel does.
func relay(socket string, input io.Reader, output io.Writer) error {
	engine, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: strings.TrimPrefix(socket, "unix://")})
	if err != nil {
		return err
	}
	defer engine.Close()
	go func() {
		_, _ = io.Copy(engine, input)
		_ = engine.CloseWrite()
	}()
	_, err = io.Copy(output, engine)
	return err
}

func playSSH() error {
	if !slices.Contains(os.Args, "builder.invalid") || !strings.Contains(strings.Join(os.Args, " "), "dial-stdio") {
		return fmt.Errorf("unexpected arguments %q", os.Args)
	}
	return relay(os.Getenv("NUHUH_TEST_SOCKET"), os.Stdin, os.Stdout)
}

// worksByCopyingAlone holds an engine at a remote address to its promises.
func worksByCopyingAlone(t *testing.T) {
	r := connect(t, Options{Engine: "docker"})
	want(t, r.engine.SharesDisk(), false)
	_, err := r.try(t.Context(), Job{})
	wantError(t, err, "pulling nuhuh-test/absent:1", "NUHUH_PULL")

	r = r.withBusybox(t)
	_, err = r.try(t.Context(), Job{Mounts: []Mount{{t.TempDir(), "/opt"}}})
	wantError(t, err, "does not share this machine's disk")
	job := Job{Tree: writeTree(t, map[string]string{"file": "copied"}), Layers: []Layer{stamp("remote")}}
	want(t, r.output(t, job, onlyLoopback+"grep -q localhost /etc/hosts; test -s "+CacheDir+"/remote; cat file"), "copied")
	job.Steps = []Step{{Args: []string{"cp", "file", "report"}, Reports: []string{"*"}}}
	wantReports(t, r.run(t, job)[0], false, map[string]string{"report": "copied"})
}

func TestAnEngineBehindSSHWorksByCopyingAlone(t *testing.T) {
	isolate(t)
	bin := t.TempDir()
	writeFile(t, bin+"/ssh", fmt.Sprintf("#!/bin/sh\nNUHUH_TEST_ROLE=ssh NUHUH_TEST_SOCKET=%q exec %q \"$@\"", enginetest.Docker(t), os.Args[0]))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("DOCKER_HOST", "ssh://me@builder.invalid")
	worksByCopyingAlone(t)
}

func TestAnEngineBehindTLSWorksByCopyingAlone(t *testing.T) {
	isolate(t)
	socket := enginetest.Docker(t)
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	identity := lender.TLS.Certificates[0]
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{identity}, ClientAuth: tls.RequireAnyClientCert})
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_ = relay(socket, conn, conn)
			}()
		}
	}()

	dir := t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(identity.PrivateKey)
	must(t, err)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: identity.Certificate[0]}))
	writeFile(t, dir+"/cert.pem", certificate)
	writeFile(t, dir+"/key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	t.Setenv("DOCKER_HOST", "tcp://"+listener.Addr().String())
	t.Setenv("DOCKER_CERT_PATH", dir)
	t.Setenv("DOCKER_TLS_VERIFY", "1")
	_, err = Connect(t.Context(), Options{})
	wantError(t, err, "certificate")

	writeFile(t, dir+"/ca.pem", certificate)
	worksByCopyingAlone(t)
}
