// Package registrytest runs a real image registry on loopback, and fills it with
// images laid out like the official ones, for tests that cannot reach those.
//
//	registry := registrytest.Start(t)
//	registry.Push(t, "library/golang:1.26-trixie", registrytest.Image{
//		Base:    registrytest.Debian,
//		Folders: map[string]string{"/usr/local/go": goroot},
//		Env:     []string{"PATH=/usr/local/go/bin:/usr/bin:/bin"},
//	})
//	t.Setenv("NUHUH_REGISTRY", registry.Host)
//	t.Setenv("NUHUH_PULL", "missing")
//
// What an engine pulls stays in it.
package registrytest

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// The one account of a registry from StartPrivate.
const (
	Username = "tester"
	Password = "open-sesame"

	passwordHash = "$2b$04$abcdefghijklmnopqrstuuXcjcm5avyCiJoD2uS24xa2lb6fjMB3G"
)

// Registry is a running registry. It stops when its test ends.
type Registry struct {
	// Host is an address on loopback, with its port.
	Host string
}

// Start runs a registry that is open to all.
func Start(t testing.TB) *Registry {
	t.Helper()
	return start(t, "")
}

// StartPrivate runs a registry that wants Username and Password.
func StartPrivate(t testing.TB) *Registry {
	t.Helper()
	accounts := filepath.Join(t.TempDir(), "htpasswd")
	must(t, os.WriteFile(accounts, []byte(Username+":"+passwordHash+"\n"), 0o600))
	return start(t, fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}", accounts))
}

func start(t testing.TB, auth string) *Registry {
	t.Helper()
	enginetest.Need(t, "docker-registry")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	host := listener.Addr().String()
	must(t, listener.Close())

	dir := t.TempDir()
	config := filepath.Join(dir, "config.yml")
	must(t, os.WriteFile(config, fmt.Appendf(nil,
		"version: 0.1\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\n%s\n", dir, host, auth), 0o600))
	server := exec.CommandContext(t.Context(), "docker-registry", "serve", config)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		response, err := http.Get("http://" + host + "/v2/")
		if err == nil {
			must(t, response.Body.Close())
			return &Registry{Host: host}
		}
		if time.Now().After(deadline) {
			t.Fatalf("the registry did not start: %v", err)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
