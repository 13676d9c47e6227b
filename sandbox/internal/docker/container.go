package docker

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// renounce does the work of no-new-privileges from inside.
const renounce = `command -v setpriv >/dev/null && exec setpriv --no-new-privs "$@"
echo "with Docker's snap the image needs setpriv, which it lacks" >&2; exit 1`

// Run runs a container, and saves it as a layer if it is to be kept.
func (e *Engine) Run(ctx context.Context, c backend.Container) error {
	if err := e.create(ctx, c); err != nil {
		return fmt.Errorf("creating the container: %w", err)
	}
	if err := e.converse(ctx, c); err != nil {
		return err
	}
	if c.Keep == nil || !c.Keep() {
		return nil
	}
	if err := e.await(ctx, c.Name, container.WaitConditionNotRunning); err != nil {
		return err
	}
	// Podman refuses a request with no Config.
	options := container.CommitOptions{Reference: backend.LayerName(c.Labels[backend.LayerLabel]), Config: &container.Config{Labels: c.Labels}}
	if _, err := e.client.ContainerCommit(ctx, c.Name, options); err != nil {
		return fmt.Errorf("saving the layer: %w", err)
	}
	return nil
}

func (e *Engine) create(ctx context.Context, c backend.Container) error {
	config, host := e.configure(c)
	switch {
	case c.Network:
		host.NetworkMode = e.networkFor(ctx, c)
	case c.Joins != "":
		host.NetworkMode = container.NetworkMode("container:" + c.Joins)
	default:
		config.Hostname = backend.Hostname
		// Setting up the "none" network is a third of an empty container's time.
		config.NetworkDisabled = e.info.Kind == "docker"
	}
	// The engine would finish a creation that was cancelled, after the removal had found nothing.
	steady, cancel := backend.Cleanup(ctx)
	defer cancel()
	create := func() error {
		_, err := e.client.ContainerCreate(steady, config, host, nil, nil, c.Name)
		return err
	}
	// Podman gives a container the hosts of the one that it joins.
	if c.Network || c.Joins != "" && e.info.Kind == "podman" {
		return create()
	}
	return e.createWithHosts(steady, c, host, create)
}

func (e *Engine) configure(c backend.Container) (*container.Config, *container.HostConfig) {
	config := &container.Config{
		Image: c.Root, Labels: c.Labels, User: fmt.Sprintf("%d:%d", c.User, c.GroupID()), WorkingDir: "/",
		Entrypoint: c.Args[:1], Cmd: c.Args[1:],
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		OpenStdin:   true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	}
	host := &container.HostConfig{
		// So that the container goes at its deadline even if nuhuh has been killed.
		AutoRemove:  c.Keep == nil,
		NetworkMode: "none",
		IpcMode:     container.IPCModePrivate,
		CapDrop:     []string{"ALL"},
		CapAdd:      c.Capabilities,
		SecurityOpt: []string{"no-new-privileges"},
		LogConfig:   container.LogConfig{Type: "none"},
		Init:        new(false),
		ShmSize:     backend.SharedMemory,
		Tmpfs:       map[string]string{},
		Resources:   container.Resources{Memory: c.MemoryBytes, MemorySwap: c.MemoryBytes, PidsLimit: &c.Processes},
	}
	if e.snap {
		// AppArmor cannot move a process to the container's profile once it has given up new privileges, so it does that afterwards.
		host.SecurityOpt = nil
		config.Entrypoint, config.Cmd = []string{"/bin/sh", "-c", renounce, "nuhuh"}, c.Args
	}
	for _, folder := range c.Memory {
		host.Tmpfs[folder] = "exec,mode=1777"
	}
	for _, m := range c.Mounts {
		if m.Source == "" {
			host.Tmpfs[m.Target] = "mode=755,size=64k"
			if e.info.Kind == "podman" {
				host.Tmpfs[m.Target] += ",notmpcopyup"
			}
			continue
		}
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeBind, Source: m.Source, Target: m.Target, ReadOnly: true})
	}
	if e.selinux && len(host.Mounts) > 0 {
		// The other way to make the mounts readable is to relabel the user's files.
		host.SecurityOpt = append(host.SecurityOpt, "label=disable")
	}
	return config, host
}

// converse starts the container and carries its streams until its output ends.
func (e *Engine) converse(ctx context.Context, c backend.Container) error {
	streams, err := e.client.ContainerAttach(ctx, c.Name, container.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return fmt.Errorf("attaching to the container: %w", err)
	}
	defer streams.Close()
	defer context.AfterFunc(ctx, streams.Close)()
	if err := e.client.ContainerStart(ctx, c.Name, container.StartOptions{}); err != nil {
		return fmt.Errorf("starting the container: %w", err)
	}
	if c.Started != nil {
		c.Started(c.Name)
	}
	go func() {
		// A container that stops reading says why in its output.
		_, _ = io.Copy(streams.Conn, c.Stdin)
		_ = streams.CloseWrite()
	}()
	_, err = stdcopy.StdCopy(c.Stdout, c.Stderr, streams.Reader)
	return err
}

func (e *Engine) await(ctx context.Context, name string, condition container.WaitCondition) error {
	done, failed := e.client.ContainerWait(ctx, name, condition)
	select {
	case response := <-done:
		if response.Error != nil && response.Error.Message != "" {
			return errors.New(response.Error.Message)
		}
		return nil
	case err := <-failed:
		return err
	}
}

// RemoveContainer kills and removes a container, with the volumes that its image declared.
func (e *Engine) RemoveContainer(ctx context.Context, name string) error {
	err := e.client.ContainerRemove(ctx, name, container.RemoveOptions{Force: true, RemoveVolumes: true})
	if errdefs.IsConflict(err) {
		// The engine, or another run's sweep, is already at it.
		err = e.await(ctx, name, container.WaitConditionRemoved)
	}
	if err == nil || errdefs.IsNotFound(err) {
		return nil
	}
	if _, inspectErr := e.client.ContainerInspect(ctx, name); errdefs.IsNotFound(inspectErr) {
		return nil
	}
	return fmt.Errorf("removing the container: %w", err)
}

// Containers lists the owner's containers.
func (e *Engine) Containers(ctx context.Context, owner string) (map[string]map[string]string, error) {
	list, err := e.client.ContainerList(ctx, container.ListOptions{All: true, Filters: labelled(backend.OwnerLabel, owner)})
	containers := map[string]map[string]string{}
	for _, c := range list {
		containers[c.ID] = c.Labels
	}
	return containers, err
}

func labelled(label, value string) filters.Args {
	return filters.NewArgs(filters.Arg("label", label+"="+value))
}
