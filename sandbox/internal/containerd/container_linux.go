package containerd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/containerd/containerd/api/services/tasks/v1"
	"github.com/containerd/containerd/v2/client"
	"github.com/containerd/containerd/v2/core/containers"
	"github.com/containerd/containerd/v2/defaults"
	"github.com/containerd/containerd/v2/pkg/cio"
	"github.com/containerd/containerd/v2/pkg/oci"
	"github.com/containerd/errdefs"
	"github.com/containerd/errdefs/pkg/errgrpc"
	"github.com/opencontainers/runtime-spec/specs-go"
	"golang.org/x/sync/errgroup"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

func (e *engine) Run(ctx context.Context, c backend.Container) error {
	ctx = e.scope(ctx)
	// containerd would finish a creation that was cancelled, after the removal had found nothing.
	steady, cancel := backend.Cleanup(ctx)
	defer cancel()
	task, streams, err := e.create(steady, c)
	if err != nil {
		return fmt.Errorf("creating the container: %w", err)
	}
	defer streams.Close()
	if err := task.Start(steady); err != nil {
		return fmt.Errorf("starting the container: %w", err)
	}
	if c.Started != nil {
		c.Started(c.Name)
	}
	if err := converse(ctx, c, task, streams); err != nil {
		return err
	}
	if c.Keep == nil || !c.Keep() {
		return nil
	}
	// Deleting the task unmounts the snapshot.
	if _, err := task.Delete(ctx); err != nil {
		return err
	}
	if err := e.commit(ctx, c.Labels[backend.LayerLabel], c.Name, c.Labels); err != nil {
		return fmt.Errorf("saving the layer: %w", err)
	}
	return nil
}

func (e *engine) create(ctx context.Context, c backend.Container) (client.Task, *cio.DirectIO, error) {
	dir := pipesDir(c.Name)
	hosts := filepath.Join(dir, "hosts")
	if !c.Network {
		c.Mounts = append(slices.Clip(c.Mounts), images.Mount{Source: hosts, Target: "/etc/hosts"})
	}
	// The record comes before its snapshot, so that there is never a snapshot that no label leads to.
	container, err := e.client.NewContainer(ctx, c.Name,
		client.WithRuntime(defaults.DefaultRuntime, nil),
		client.WithContainerLabels(c.Labels),
		client.WithNewSpec(append(specOptions(c), e.joining(c.Joins))...),
		func(_ context.Context, _ *client.Client, record *containers.Container) error {
			record.Snapshotter, record.SnapshotKey = e.snapshotter, c.Name
			return nil
		})
	if err != nil {
		return nil, nil, err
	}
	if _, err := e.snapshots.Prepare(ctx, c.Name, c.Root); err != nil {
		return nil, nil, err
	}

	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, nil, err
	}
	// The mode is set apart, as the umask may be strict.
	if err := errors.Join(os.WriteFile(hosts, []byte(backend.HostsFile(c.Hosts)), 0o600), os.Chmod(hosts, 0o644)); err != nil {
		return nil, nil, err
	}
	pipes := cio.Config{Stdin: filepath.Join(dir, "in"), Stdout: filepath.Join(dir, "out"), Stderr: filepath.Join(dir, "err")}
	streams, err := cio.NewDirectIO(context.WithoutCancel(ctx), cio.NewFIFOSet(pipes, nil))
	if err != nil {
		return nil, nil, err
	}
	task, err := container.NewTask(ctx, func(string) (cio.IO, error) { return streams, nil })
	return task, streams, err
}

// joining puts a container into the network of the one named, if any.
func (e *engine) joining(name string) oci.SpecOpts {
	return func(ctx context.Context, api oci.Client, record *containers.Container, spec *oci.Spec) error {
		if name == "" {
			return nil
		}
		other, err := e.client.TaskService().Get(ctx, &tasks.GetRequest{ContainerID: name})
		if err != nil {
			return errgrpc.ToNative(err)
		}
		// The other has made its settings for both.
		spec.Linux.Sysctl = nil
		return oci.WithLinuxNamespace(specs.LinuxNamespace{Type: specs.NetworkNamespace, Path: fmt.Sprintf("/proc/%d/ns/net", other.Process.Pid)})(ctx, api, record, spec)
	}
}

func pipesDir(name string) string { return filepath.Join(os.TempDir(), filepath.Base(name)) }

// converse carries a started task's streams until it has ended and all its output is read.
func converse(ctx context.Context, c backend.Container, task client.Task, streams *cio.DirectIO) error {
	go func() {
		// A container that stops reading says why in its output.
		_, _ = io.Copy(streams.Stdin, c.Stdin)
		_ = streams.Stdin.Close()
		_ = task.CloseIO(ctx, client.WithStdinCloser)
	}()
	group, running := errgroup.WithContext(ctx)
	defer context.AfterFunc(running, func() { _ = streams.Close() })()
	group.Go(func() error {
		_, err := io.Copy(c.Stdout, streams.Stdout)
		return err
	})
	group.Go(func() error {
		_, err := io.Copy(c.Stderr, streams.Stderr)
		return err
	})
	group.Go(func() error {
		exit, err := task.Wait(running)
		if err != nil {
			return err
		}
		status := <-exit
		return status.Error()
	})
	return group.Wait()
}

func (e *engine) RemoveContainer(ctx context.Context, name string) error {
	ctx = e.scope(ctx)
	_ = os.RemoveAll(pipesDir(name))
	for _, step := range []func() error{
		func() error { return e.removeTask(ctx, name) },
		func() error { return e.snapshots.Remove(ctx, name) },
		func() error { return e.client.ContainerService().Delete(ctx, name) },
	} {
		if err := step(); err != nil && !errdefs.IsNotFound(err) {
			return fmt.Errorf("removing the container: %w", err)
		}
	}
	return nil
}

// removeTask tries a few times, because another run's sweep may be at the same task.
func (e *engine) removeTask(ctx context.Context, name string) error {
	service := e.client.TaskService()
	for try := 0; ; try++ {
		_, err := service.Delete(ctx, &tasks.DeleteTaskRequest{ContainerID: name})
		err = errgrpc.ToNative(err)
		if err == nil || errdefs.IsNotFound(err) || errdefs.IsUnavailable(err) || try == 5 {
			return err
		}
		if _, err := service.Kill(ctx, &tasks.KillRequest{ContainerID: name, Signal: uint32(syscall.SIGKILL), All: true}); err == nil {
			_, _ = service.Wait(ctx, &tasks.WaitRequest{ContainerID: name})
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		case <-time.After(time.Duration(try) * 100 * time.Millisecond):
		}
	}
}

func (e *engine) Containers(ctx context.Context, owner string) (map[string]map[string]string, error) {
	list, err := e.client.ContainerService().List(e.scope(ctx), ownedBy(owner))
	found := map[string]map[string]string{}
	for _, record := range list {
		found[record.ID] = record.Labels
	}
	return found, err
}

func ownedBy(owner string) string { return fmt.Sprintf("labels.%q==%q", backend.OwnerLabel, owner) }
