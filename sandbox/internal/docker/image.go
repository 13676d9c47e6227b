package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// Inspect returns an image that the engine has, or nil.
func (e *Engine) Inspect(ctx context.Context, name string) (*images.Image, error) {
	named, err := reference.ParseDockerRef(name)
	if err != nil {
		return nil, err
	}
	// In full, because Podman matches a short name against the images of every registry.
	found, err := e.client.ImageInspect(ctx, named.String())
	if errdefs.IsNotFound(err) && e.info.Kind == "podman" && reference.Domain(named) == "docker.io" {
		// That is where it files an image that was built here.
		found, err = e.client.ImageInspect(ctx, "localhost/"+reference.FamiliarString(named))
	}
	if errdefs.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	result := &images.Image{ID: found.ID, Digest: found.ID}
	if found.Config != nil {
		result.Env, result.Program = found.Config.Env, backend.ProgramOf(found.Config.ImageConfig)
	}
	for _, pinned := range found.RepoDigests {
		if repository, digest, _ := strings.Cut(pinned, "@"); repository == named.Name() || repository == reference.FamiliarName(named) {
			result.Digest = digest
			break
		}
	}
	if pinned, ok := named.(reference.Digested); ok {
		result.Digest = pinned.Digest().String()
	}
	return result, nil
}

// Pull has the engine fetch an image.
func (e *Engine) Pull(ctx context.Context, name string, login images.Login, progress func(done, total int64)) error {
	named, err := reference.ParseDockerRef(name)
	if err != nil {
		return err
	}
	var options image.PullOptions
	if login != (images.Login{}) {
		auth := registry.AuthConfig{Username: login.Username, Password: login.Secret}
		if login.Username == "" {
			auth = registry.AuthConfig{IdentityToken: login.Secret}
		}
		auth.ServerAddress = reference.Domain(named)
		if options.RegistryAuth, err = registry.EncodeAuthConfig(auth); err != nil {
			return err
		}
	}
	stream, err := e.client.ImagePull(ctx, named.String(), options)
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "Error response from daemon: "))
	}
	defer stream.Close()

	blobs := map[string]amount{}
	return readEvents(stream, func(e event) {
		switch e.Status {
		case "Downloading":
			blobs[e.ID] = e.ProgressDetail
		case "Download complete":
			blobs[e.ID] = amount{blobs[e.ID].Total, blobs[e.ID].Total}
		}
		var sum amount
		for _, blob := range blobs {
			sum.Current += blob.Current
			sum.Total += blob.Total
		}
		progress(sum.Current, sum.Total)
	})
}

type amount struct{ Current, Total int64 }

type event struct {
	ID, Status, Error string
	ErrorDetail       struct{ Message string }
	ProgressDetail    amount
}

// readEvents reads the answer to a pull or a load, where a failure comes after the status 200.
func readEvents(stream io.Reader, each func(event)) error {
	for decoder := json.NewDecoder(stream); ; {
		var e event
		switch err := decoder.Decode(&e); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case e.ErrorDetail.Message != "", e.Error != "":
			return errors.New(cmp.Or(e.ErrorDetail.Message, e.Error))
		}
		each(e)
	}
}
