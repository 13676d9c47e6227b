package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/opencontainers/go-digest"

	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// Docker hides an image's /etc/hosts. A container whose network is disabled has an empty
// file there, over which ours is copied, or mounted where that can be done, as it is quicker.

// KeepHostsIn names a folder of this machine for the files that are mounted as /etc/hosts.
func (e *Engine) KeepHostsIn(dir string) {
	if e.info.SharesDisk && !e.selinux && !e.info.RemapsUsers {
		e.hostsDir.Store(&dir)
	}
}

// createWithHosts calls create, which reads host, so that the container gets backend.HostsFile.
func (e *Engine) createWithHosts(ctx context.Context, c backend.Container, host *container.HostConfig, create func() error) error {
	if e.info.Kind == "podman" {
		// It always writes the file itself.
		host.ExtraHosts = []string{backend.Hostname + ":127.0.0.1"}
		for name, address := range c.Hosts {
			host.ExtraHosts = append(host.ExtraHosts, name+":"+address)
		}
		return create()
	}
	content := []byte(backend.HostsFile(c.Hosts))
	if file := e.mountable(content); file != "" {
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeBind, Source: file, Target: "/etc/hosts", ReadOnly: true})
		if err := create(); err == nil || !strings.Contains(err.Error(), file) {
			return err
		}
		// The engine is confined, and cannot see the file.
		e.hostsDir.Store(nil)
		host.Mounts = host.Mounts[:len(host.Mounts)-1]
	}
	if err := create(); err != nil {
		return err
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	err := writer.WriteHeader(&tar.Header{Name: "hosts", Mode: 0o644, Size: int64(len(content)), ModTime: time.Now()})
	_, writeErr := writer.Write(content)
	if err := errors.Join(err, writeErr, writer.Close()); err != nil {
		return err
	}
	return e.client.CopyToContainer(ctx, c.Name, "/etc", &archive, container.CopyToContainerOptions{})
}

// mountable returns a file of this machine that holds content, or "".
func (e *Engine) mountable(content []byte) string {
	dir := e.hostsDir.Load()
	if dir == nil {
		return ""
	}
	file := filepath.Join(*dir, "hosts-"+digest.FromBytes(content).Encoded()[:16])
	found, err := os.ReadFile(file)
	if err == nil && bytes.Equal(found, content) {
		err = os.Chmod(file, 0o644)
	} else {
		err = statefile.Write(file, content, 0o644)
	}
	if err != nil {
		return ""
	}
	return file
}
