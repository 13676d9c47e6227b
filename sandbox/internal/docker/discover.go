package docker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/docker/go-connections/tlsconfig"
	"github.com/opencontainers/go-digest"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// Endpoint is a place where an engine may listen.
type Endpoint struct {
	Address string
	// Origin says how the user chose it, such as "DOCKER_HOST", and is empty for a guess.
	Origin string
	TLS    *tlsconfig.Options
}

// Chosen returns the engine that the user named, in DOCKER_HOST or as a Docker context, or nil.
func Chosen() (*Endpoint, error) {
	if address := os.Getenv("DOCKER_HOST"); address != "" {
		endpoint := &Endpoint{Address: address, Origin: "DOCKER_HOST"}
		verify, certificates := os.Getenv("DOCKER_TLS_VERIFY") != "", os.Getenv("DOCKER_CERT_PATH")
		if verify || os.Getenv("DOCKER_TLS") != "" {
			endpoint.TLS = tlsFiles(cmp.Or(certificates, configDir()), verify)
		}
		return endpoint, nil
	}
	name := os.Getenv("DOCKER_CONTEXT")
	if name == "" {
		var config struct{ CurrentContext string }
		file := filepath.Join(configDir(), "config.json")
		if err := readJSON(file, &config); err != nil && !os.IsNotExist(err) {
			return nil, fmt.Errorf("%s cannot be read (%w); repair it or set DOCKER_HOST", file, err)
		}
		name = config.CurrentContext
	}
	if name == "" || name == "default" {
		return nil, nil
	}
	return contextEndpoint(name)
}

func contextEndpoint(name string) (*Endpoint, error) {
	id := digest.FromString(name).Encoded()
	var meta struct {
		Endpoints map[string]struct {
			Host          string
			SkipTLSVerify bool
		}
	}
	err := readJSON(filepath.Join(configDir(), "contexts", "meta", id, "meta.json"), &meta)
	engine := meta.Endpoints["docker"]
	if err != nil || engine.Host == "" {
		return nil, fmt.Errorf("the Docker context %q is missing or names no engine; choose another with `docker context use`", name)
	}
	endpoint := &Endpoint{Address: engine.Host, Origin: fmt.Sprintf("the Docker context %q", name)}
	if dir := filepath.Join(configDir(), "contexts", "tls", id, "docker"); hostpath.Exists(dir) || engine.SkipTLSVerify {
		endpoint.TLS = tlsFiles(dir, !engine.SkipTLSVerify)
	}
	return endpoint, nil
}

// Usual lists the sockets that engines listen on when left to themselves, in order of preference.
// System is the folder for the machine's own sockets, /var/run.
func Usual(system string) []Endpoint {
	if runtime.GOOS == "windows" {
		return []Endpoint{
			{Address: "npipe:////./pipe/docker_engine"},
			{Address: "npipe:////./pipe/dockerDesktopLinuxEngine"},
			{Address: "npipe:////./pipe/podman-machine-default"},
		}
	}
	home, _ := os.UserHomeDir()
	user := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), fmt.Sprintf("%s/user/%d", system, os.Getuid()))
	var endpoints []Endpoint
	for _, socket := range [][2]string{
		{system, "docker.sock"},
		{user, "docker.sock"},
		{home, ".docker/run/docker.sock"},
		{home, ".docker/desktop/docker.sock"},
		{home, ".colima/default/docker.sock"},
		{home, ".config/colima/default/docker.sock"},
		{home, ".orbstack/run/docker.sock"},
		{home, ".rd/docker.sock"},
		{user, "podman/podman.sock"},
		{system, "podman/podman.sock"},
		{home, ".local/share/containers/podman/machine/podman.sock"},
	} {
		if socket[0] != "" {
			endpoints = append(endpoints, Endpoint{Address: "unix://" + filepath.Join(socket[0], socket[1])})
		}
	}
	return endpoints
}

func configDir() string {
	home, _ := os.UserHomeDir()
	// With no home, a relative .docker would be the project's to write.
	return cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(cmp.Or(home, string(filepath.Separator)), ".docker"))
}

func tlsFiles(dir string, verify bool) *tlsconfig.Options {
	ifPresent := func(name string) string { return lists.Find([]string{filepath.Join(dir, name)}, hostpath.Exists) }
	return &tlsconfig.Options{
		CAFile: ifPresent("ca.pem"), CertFile: ifPresent("cert.pem"), KeyFile: ifPresent("key.pem"),
		InsecureSkipVerify: !verify, ExclusiveRootPools: true,
	}
}

func readJSON(file string, value any) error {
	data, err := os.ReadFile(file)
	if err != nil || len(data) == 0 {
		return err
	}
	return json.Unmarshal(textfile.Decode(data), value)
}
