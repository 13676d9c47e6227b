// Package docker is the back end for engines that speak Docker's API, Podman
// included. No other package imports the Docker client.
package docker

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/containerd/platforms"
	"github.com/docker/cli/cli/connhelper"
	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"
	"github.com/docker/go-connections/tlsconfig"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

const (
	// oldestAPI is that of Docker 19.03 and of Podman 3.
	oldestAPI   = "1.40"
	answerLimit = 20 * time.Second
)

// Engine is a connection to one engine.
type Engine struct {
	client  *client.Client
	info    backend.Info
	selinux bool
	// nearby is set for an engine on this machine or in a virtual one on it, and snap for Ubuntu's confined package.
	nearby, snap bool
	// hostsDir, if set, is a folder of this machine from which the engine can mount /etc/hosts.
	hostsDir atomic.Pointer[string]
}

// Dial connects to an engine and agrees on an API version.
func Dial(ctx context.Context, endpoint Endpoint) (*Engine, error) {
	options, err := clientOptions(endpoint)
	if err != nil {
		return nil, err
	}
	api, err := client.NewClientWithOpts(append(options, client.WithAPIVersionNegotiation())...)
	if err != nil {
		return nil, err
	}
	engine := &Engine{client: api}
	if err := engine.greet(ctx, endpoint.Address); err != nil {
		api.Close()
		return nil, err
	}
	return engine, nil
}

func clientOptions(endpoint Endpoint) ([]client.Opt, error) {
	switch scheme, socket, _ := strings.Cut(endpoint.Address, "://"); {
	case scheme == "ssh":
		helper, err := connhelper.GetConnectionHelper(endpoint.Address)
		if err != nil {
			return nil, err
		}
		web := &http.Client{Transport: &http.Transport{DialContext: helper.Dialer}}
		// In this order, or WithHost would give web the HTTP_PROXY, which has no place inside an ssh tunnel.
		return []client.Opt{client.WithHost(helper.Host), client.WithHTTPClient(web)}, nil
	case scheme == "unix":
		// The client words every failure alike; a plain dial tells a missing socket from a forbidden one.
		conn, err := net.DialTimeout("unix", socket, answerLimit)
		if err != nil {
			return nil, err
		}
		conn.Close()
	case scheme == "tcp" && endpoint.TLS != nil:
		config, err := tlsconfig.Client(*endpoint.TLS)
		if err != nil {
			return nil, err
		}
		web := &http.Client{Transport: &http.Transport{TLSClientConfig: config}, CheckRedirect: client.CheckRedirect}
		return []client.Opt{client.WithHTTPClient(web), client.WithHost(endpoint.Address)}, nil
	}
	return []client.Opt{client.WithHost(endpoint.Address)}, nil
}

// greet refuses an engine that is too old or not Linux, and notes what it is.
func (e *Engine) greet(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	ping, err := e.client.Ping(ctx)
	if err != nil {
		return err
	}
	if ping.APIVersion == "" || versions.LessThan(ping.APIVersion, oldestAPI) {
		return fmt.Errorf("it does not speak Docker's API %s or later", oldestAPI)
	}
	e.client.NegotiateAPIVersionPing(ping)

	info, err := e.client.Info(ctx)
	if err != nil {
		return err
	}
	if info.OSType != "linux" {
		return fmt.Errorf("it runs %s containers, not Linux ones", info.OSType)
	}
	kind := "docker"
	// Docker always names its init program, which spares it the second question.
	if info.InitBinary == "" && e.isPodman(ctx) {
		kind = "podman"
	}
	has := func(option string) bool {
		return slices.ContainsFunc(info.SecurityOptions, func(o string) bool { return strings.Contains(o, "name="+option) })
	}
	// A socket can lead into a virtual machine, or out of the container that nuhuh runs in.
	hostname, _ := os.Hostname()
	_, err = os.Lstat(info.DockerRootDir)
	local := runtime.GOOS == "linux" && strings.HasPrefix(address, "unix://") && info.Name == hostname && !os.IsNotExist(err)
	e.selinux, e.nearby = has("selinux"), strings.HasPrefix(address, "unix://") || strings.HasPrefix(address, "npipe://")
	// The snap sees a /usr and a /tmp of its own, and no hidden folder in a home.
	e.snap = strings.HasPrefix(info.DockerRootDir, "/var/snap/")
	e.info = backend.Info{
		Kind: kind, Version: info.ServerVersion, Address: address,
		Architecture: platforms.Normalize(platforms.Platform{OS: "linux", Architecture: info.Architecture}).Architecture,
		MemoryBytes:  info.MemTotal, SharesDisk: local && !e.snap, Elsewhere: !local, RemapsUsers: has("rootless") || has("userns"),
	}
	return nil
}

func (e *Engine) isPodman(ctx context.Context) bool {
	version, err := e.client.ServerVersion(ctx)
	return err == nil && slices.ContainsFunc(version.Components, func(c types.ComponentVersion) bool { return strings.Contains(c.Name, "Podman") })
}

// Info describes the engine.
func (e *Engine) Info() backend.Info { return e.info }

// Close drops the connection.
func (e *Engine) Close() error { return e.client.Close() }
