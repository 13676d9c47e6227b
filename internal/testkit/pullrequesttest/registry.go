package pullrequesttest

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

// Registry is an npm registry on loopback with one package, "coupon", which exports 10.
type Registry struct {
	URL string

	integrity string
	mutex     sync.Mutex
	heard     strings.Builder
}

// StartRegistry serves coupon, with postinstall as its install script if that is set.
func StartRegistry(t testing.TB, postinstall string) *Registry {
	t.Helper()
	packed := projecttest.NpmPackage(map[string]string{
		"package.json": fmt.Sprintf(`{"name": "coupon", "version": "1.0.0", "scripts": {"postinstall": %q}}`, postinstall),
		"index.js":     "module.exports = 10;\n",
	})
	sum := sha512.Sum512(packed)
	r := &Registry{integrity: "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		dump, _ := httputil.DumpRequest(request, true)
		r.mutex.Lock()
		r.heard.Write(dump)
		r.mutex.Unlock()
		if !strings.HasSuffix(request.URL.Path, "/coupon-1.0.0.tgz") {
			http.NotFound(w, request)
			return
		}
		_, _ = w.Write(packed)
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Heard returns the requests since the last call, whole.
func (r *Registry) Heard() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	defer r.heard.Reset()
	return r.heard.String()
}

// Dependent returns the files that make Cart depend on coupon, and test it.
func (r *Registry) Dependent() Files {
	const root = `"name": "cart", "version": "1.0.0", "dependencies": {"coupon": "1.0.0"}`
	return Files{
		".npmrc":       "registry=" + r.URL + "\n",
		"package.json": `{` + root + `, "scripts": {"test": "node --test"}}`,
		"package-lock.json": fmt.Sprintf(`{"name": "cart", "lockfileVersion": 3, "packages": {"": {%s}, "node_modules/coupon": {"version": "1.0.0",
			"resolved": "%s/coupon/-/coupon-1.0.0.tgz", "integrity": %q, "hasInstallScript": true}}}`, root, r.URL, r.integrity),
		"test/coupon.test.js": "require('node:test')('coupon', () => require('node:assert').equal(require('coupon'), 10));\n",
	}
}
