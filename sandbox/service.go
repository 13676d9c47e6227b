package sandbox

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/supervisor"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/treetar"
)

// Service is a server, such as a database, that runs beside a job's steps and is thrown away with them.
// It has a container of its own, and shares only the steps' loopback.
type Service struct {
	// Name and Aliases are its host names.
	Name    string
	Aliases []string
	Image   images.Spec
	// Entrypoint and Command replace the image's, as they do for Docker.
	Entrypoint, Command []string
	// StandIn is the entrypoint where Image.Host stands in for the image. Only CacheDir and /tmp are writable there.
	StandIn []string
	// Env holds NAME=value pairs.
	Env   []string
	Ports []Port

	// It is ready once it listens on one of Awaited, or else of the image's ports, and the command Health succeeds.
	Awaited []int
	Health  []string

	// Initialises marks a server whose first start is slow. What that start leaves is kept as a layer, from which each run begins.
	Initialises bool
	// Files are there for that first start. Their paths are relative to the root, or for a stand-in to CacheDir.
	Files map[string][]byte
}

// Port says where steps reach a service: at its names and Own, and at localhost and Published, if that is set.
type Port struct {
	Own, Published int
	// Actual is set where the server was made to listen there instead, because another has the same Own.
	Actual int
}

// StartedService says what ran for a Service.
type StartedService struct {
	Name   string `json:"name"`
	Image  string `json:"image"`
	Digest string `json:"digest"`
	// Tail is the end of the server's output.
	Tail []byte `json:"-"`
}

// ServiceError is the Err of a SetupError about a service.
type ServiceError struct {
	Name string
	Err  error
}

func (e *ServiceError) Error() string { return e.Err.Error() }

func (e *ServiceError) Unwrap() error { return e.Err }

// serviceStartLimit is how long a service may take to get ready. Tests shorten it.
var serviceStartLimit = 2 * time.Minute

// sidecar is a container that can be started, any number of times, beside a job's.
type sidecar struct {
	name   string
	stack  *stack
	server supervisor.Server
	// container lacks what differs from one start to the next.
	container backend.Container
}

func serviceError(name string, output []byte, err error) error {
	if failed, ok := errors.AsType[*SetupError](err); ok {
		output, err = failed.Tail, failed.Err
	}
	return &SetupError{Purpose: "the service " + name, Tail: output, Err: &ServiceError{name, err}}
}

// prepareService gets a service's image and data. The caller releases the stack.
func (e *Engine) prepareService(ctx context.Context, service Service, limits Limits, insist bool) (_ *sidecar, err error) {
	s := &stack{limits: limits}
	defer func() {
		if s.grew {
			e.trim(ctx)
		}
		if err != nil {
			s.release()
			err = cmp.Or(ctx.Err(), serviceError(service.Name, nil, err))
		}
	}()
	if s.image, err = e.resolver(insist).Resolve(ctx, service.Image); err != nil {
		return nil, fmt.Errorf("%s cannot be had: %w", service.Image.Reference, err)
	}
	side := &sidecar{name: service.Name, stack: s, server: serverOf(service, s.image), container: backend.Container{Root: s.image.ID, Mounts: s.image.Mounts}}
	if len(side.server.Args) == 0 {
		return nil, fmt.Errorf("%s names no program to run; give the service a command", s.image.Name)
	}
	standsIn, filesRoot := s.image.Name == images.HostToolchainName, "/"
	if standsIn {
		side.container.User, filesRoot = e.user, CacheDir
	} else if err := e.takeAccount(ctx, &side.container, s.image.Program.User); err != nil {
		return nil, err
	}
	initialises := service.Initialises && (standsIn || side.container.User == 0)
	if !standsIn && !initialises {
		return side, nil
	}

	// An image that lacks the tools for a base still serves, only more slowly.
	if _, err := e.resume(ctx, s, nil); err != nil && (standsIn || len(service.Files) > 0) {
		return nil, err
	} else if err != nil {
		return side, ctx.Err()
	}
	if side.container.Root = backend.LayerName(s.top); !initialises {
		return side, nil
	}
	key := e.key(hash(s.content, side.server, service.Files))
	if err := e.use(ctx, s, key); err != nil {
		return nil, err
	}
	purpose := "initialising the service " + service.Name
	err = e.ensure(ctx, key, purpose, func() error {
		e.progress(purpose)
		s.grew = true
		return e.initialise(ctx, *side, service.Files, filesRoot, key)
	})
	if err != nil {
		return nil, err
	}
	side.container.Root = backend.LayerName(key)
	return side, nil
}

func serverOf(service Service, image *images.Image) supervisor.Server {
	program := image.Program
	switch {
	case image.Name == images.HostToolchainName:
		program.Entrypoint = service.StandIn
	case service.Entrypoint != nil:
		program.Entrypoint, program.Command = service.Entrypoint, nil
	}
	if service.Command != nil {
		program.Command = service.Command
	}
	if service.Awaited != nil {
		program.Ports = service.Awaited
	}
	return supervisor.Server{
		Args: slices.Concat(program.Entrypoint, program.Command), Dir: cmp.Or(program.Dir, "/"),
		Env:   slices.Concat([]string{"PATH=" + systemPath}, image.Env, service.Env),
		Ports: program.Ports, Health: service.Health, SetsUpOnLoopback: service.Initialises, Volumes: program.Volumes,
	}
}

// takeAccount has a container run as its image asks. Most start as root, to give the data folder to the server's account and then become it.
func (e *Engine) takeAccount(ctx context.Context, container *backend.Container, account string) error {
	name, group, _ := strings.Cut(account, ":")
	if name == "" || name == "root" || name == "0" {
		container.Capabilities = []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID"}
		return nil
	}
	// Only the image knows its names, and containerd does not look them up.
	const script = `find_id() { while IFS=: read -r name _ id group _; do
		case $2 in "$name" | "$id") echo "$id $group" && return ;; esac
	done <"$1"; echo "$2 0"; }
	set -- $(find_id /etc/passwd "$1") "$2"
	[ -z "$3" ] || set -- "$1" $(find_id /etc/group "$3")
	echo "$1 $2"`
	var ids bytes.Buffer
	err := e.runScript(ctx, backend.Container{Root: container.Root, Labels: e.labels(grace, "", ""), User: e.user, Stdout: &ids}, script, name, group)
	if container.Group = new(0); err == nil {
		_, err = fmt.Sscan(ids.String(), &container.User, container.Group)
	}
	if err != nil {
		return fmt.Errorf("its image's user %s cannot be looked up (%w); use an image that has a shell", account, err)
	}
	return nil
}

// initialise starts a server once, stops it, and keeps its container as key.
func (e *Engine) initialise(ctx context.Context, side sidecar, files map[string][]byte, filesRoot, key string) error {
	var input, said bytes.Buffer
	if archive := tar.NewWriter(&input); len(files) == 0 {
		filesRoot = ""
	} else if err := errors.Join(treetar.Write(archive, ".", treetar.Tree{Added: files}), archive.Close()); err != nil {
		return err
	}
	var output tail
	side.server.Lifetime = 2 * serviceStartLimit
	c := side.container
	c.Args, c.Labels, c.Hosts = side.server.Initialise(filesRoot), e.labels(grace, key, side.stack.top), map[string]string{side.name: loopback}
	c.Stdin, c.Stdout, c.Stderr, c.Keep = &input, &said, &output, func() bool { return said.Len() > 0 }
	limited, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	if err := e.runContainer(limited, side.stack.limits, c); err != nil || said.Len() > 0 {
		return err
	}
	return &SetupError{Tail: output.bytes(), Err: errNotStarted}
}
