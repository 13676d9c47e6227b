// Package registrytest runs an image registry on loopback, and fills it with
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
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

// The one account of a registry from StartPrivate.
const (
	Username = "tester"
	Password = "open-sesame"
)

// Registry is a running registry. It stops when its test ends.
type Registry struct {
	// Host is an address on loopback, with its port.
	Host string
}

// Start runs a registry that is open to all.
func Start(t testing.TB) *Registry { return start(t, false) }

// StartPrivate runs a registry that wants Username and Password.
func StartPrivate(t testing.TB) *Registry { return start(t, true) }

func start(t testing.TB, private bool) *Registry {
	store := registry.New(registry.WithBlobHandler(registry.NewDiskBlobHandler(t.TempDir())), registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, password, _ := r.BasicAuth(); private && (name != Username || password != Password) {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		store.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return &Registry{Host: server.Listener.Addr().String()}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
