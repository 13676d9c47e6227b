package toolchain

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

const registryToken = "let-me-in-0123456789"

// privateRegistry serves files over TLS, under its own authority, to those who show registryToken.
type privateRegistry struct {
	*httptest.Server
	files    files
	admitted atomic.Int32
}

// startRegistry names the server's authority in SSL_CERT_FILE, and gives the test a home of its own.
func startRegistry(t *testing.T) *privateRegistry {
	r := &privateRegistry{files: files{}}
	r.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, password, _ := request.BasicAuth()
		if password != registryToken && strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ") != registryToken {
			w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
			http.Error(w, "{}", http.StatusUnauthorized)
			return
		}
		r.admitted.Add(1)
		content, found := r.files[request.URL.Path]
		if !found {
			http.NotFound(w, request)
			return
		}
		if strings.HasPrefix(content, "{") {
			w.Header().Set("Content-Type", "application/json")
		}
		_, _ = io.WriteString(w, content)
	}))
	r.Config.ErrorLog = log.New(io.Discard, "", 0)
	r.StartTLS()
	t.Cleanup(r.Close)
	for _, pair := range projecttest.PrivateHome(t) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	t.Setenv("SSL_CERT_FILE", writeInHome(t, "authority.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.Certificate().Raw}))))
	return r
}

func (r *privateRegistry) host() string { return strings.TrimPrefix(r.URL, "https://") }

func writeInHome(t *testing.T, name, content string) string {
	t.Helper()
	name = filepath.Join(os.Getenv("HOME"), name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return name
}

// searchForToken is a script that fails if the token is in its variables or in a file that it can reach. It does not hold the token itself.
const searchForToken = `token=$(printf 'let-me-in-%s' 0123456789); encoded=$(printf 'dev:%s' "$token" | base64)
if env | grep -e "$token" -e "$encoded" || grep -rlF -e "$token" -e "$encoded" /sandbox /tmp; then echo 'the token is here'; exit 1; fi
`

func (r *privateRegistry) addNpmPackage(t *testing.T) {
	const manifest = `"name": "@corp/answer", "version": "1.0.0", "scripts": {"postinstall": "sh install.sh"}`
	packed := tarball(t, "package/", files{
		"package.json": "{" + manifest + "}",
		"install.sh":   searchForToken + "echo 'module.exports = 42' > index.js\n",
	})
	sum := sha512.Sum512([]byte(packed))
	r.files["/@corp/answer/-/answer-1.0.0.tgz"] = packed
	r.files["/@corp/answer"] = fmt.Sprintf(`{"name": "@corp/answer", "dist-tags": {"latest": "1.0.0"}, "time": {"1.0.0": "2020-01-01T00:00:00Z"},
		"versions": {"1.0.0": {%s, "dist": {"tarball": "%s/@corp/answer/-/answer-1.0.0.tgz", "integrity": "sha512-%s"}}}}`,
		manifest, r.URL, base64.StdEncoding.EncodeToString(sum[:]))
}

func tarball(t *testing.T, prefix string, content files) string {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	var err error
	for name, text := range content {
		err = errors.Join(err, archive.WriteHeader(&tar.Header{Name: prefix + name, Mode: 0o644, Size: int64(len(text))}))
		_, _ = io.WriteString(archive, text) // Close reports it.
	}
	if err := errors.Join(err, archive.Close(), compressed.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func zipped(t *testing.T, prefix string, content files) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range content {
		file, err := archive.Create(prefix + name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(file, text) // Close reports it.
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}
