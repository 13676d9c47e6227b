package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/containerd"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/docker"
)

// systemSockets is where the machine's own engines listen. Tests move it.
var systemSockets = "/var/run"

// candidate is a place where an engine may listen.
type candidate struct {
	docker.Endpoint
	isContainerd bool
}

func (c candidate) dial(ctx context.Context) (backend.Backend, error) {
	if c.isContainerd {
		return containerd.Dial(ctx, c.Address)
	}
	return docker.Dial(ctx, c.Endpoint)
}

// candidates returns the user's choice alone, or else every usual place.
func candidates(kind string) ([]candidate, error) {
	if kind != "" && kind != "docker" && kind != "containerd" {
		return nil, fmt.Errorf("there is no engine called %q; choose docker or containerd", kind)
	}
	socket := os.Getenv("CONTAINERD_ADDRESS")
	var usual []candidate
	if kind != "containerd" {
		chosen, err := docker.Chosen()
		if err != nil {
			return nil, err
		}
		if chosen != nil {
			return []candidate{{Endpoint: *chosen}}, nil
		}
		for _, endpoint := range docker.Usual(systemSockets) {
			usual = append(usual, candidate{Endpoint: endpoint})
		}
	}
	if kind != "docker" && socket != "" {
		return []candidate{{Endpoint: docker.Endpoint{Address: socket, Origin: "CONTAINERD_ADDRESS"}, isContainerd: true}}, nil
	}
	if kind == "containerd" || kind == "" && runtime.GOOS == "linux" {
		usual = append(usual, candidate{Endpoint: docker.Endpoint{Address: systemSockets + "/containerd/containerd.sock"}, isContainerd: true})
	}
	return usual, nil
}

// discover returns the first engine that answers.
func discover(ctx context.Context, kind string) (backend.Backend, error) {
	places, err := candidates(kind)
	if err != nil {
		return nil, err
	}
	var tried []string
	absent := 0
	cure := "start Docker, Podman or containerd, or name one in DOCKER_HOST or CONTAINERD_ADDRESS"
	if kind == "containerd" {
		cure = "start containerd, or name its socket in CONTAINERD_ADDRESS"
	}
	for i, place := range places {
		engine, err := place.dial(ctx)
		if err == nil {
			return engine, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if place.Origin != "" {
			cure = "start it, or change " + place.Origin
		}
		if errors.Is(err, fs.ErrPermission) {
			cure = "get access to the socket (for Docker, join the docker group), or use a rootless engine"
		}
		if i > 0 && errors.Is(err, fs.ErrNotExist) {
			absent++
			continue
		}
		tried = append(tried, fmt.Sprintf("%s (%s)", place.Address, whyNot(err)))
	}
	if absent > 0 {
		tried = append(tried, fmt.Sprintf("%d other usual sockets", absent))
	}
	return nil, fmt.Errorf("no container engine answers at %s; %s", strings.Join(tried, " or "), cure)
}

func whyNot(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "no such socket"
	case errors.Is(err, fs.ErrPermission):
		return "permission denied"
	case errors.Is(err, syscall.ECONNREFUSED), strings.Contains(err.Error(), "Is the docker daemon running?"):
		return "nothing is listening"
	case errors.Is(err, context.DeadlineExceeded):
		return "no answer in time"
	}
	return strings.Join(strings.Fields(err.Error()), " ")
}
