package images

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/distribution/reference"
)

// Store is an engine's collection of images.
type Store interface {
	// Inspect fills in ID, Digest, Env and Program. It returns nil for an image that is not there.
	Inspect(ctx context.Context, reference string) (*Image, error)
	// Pull fetches the image for the engine's own platform. It calls progress, one call at a time, whenever it gets further.
	Pull(ctx context.Context, reference string, login Login, progress func(done, total int64)) error
}

// Image is what a Spec came to.
type Image struct {
	// Name is the reference that was used, or HostToolchainName.
	Name string
	// ID changes whenever the content does. For an image in a Store it is what the engine calls it.
	ID string
	// Digest is the registry's, if the image came from one.
	Digest string
	// Env holds the image's NAME=value pairs.
	Env []string
	// Program is set for an image in a Store.
	Program Program
	// Mounts complete the host-toolchain image, parents first. Other images have none.
	Mounts []Mount
}

// Mount shows a file or folder of this machine, read-only.
type Mount struct {
	// Source is empty for an empty folder that hides Target.
	Source string
	Target string
}

// Resolver chooses and fetches images. It reads NUHUH_PULL and NUHUH_REGISTRY.
type Resolver struct {
	Store Store
	// SharesDisk allows the host-toolchain image.
	SharesDisk bool
	Offline    bool
	// StateDir is where pulls are remembered.
	StateDir string
	// Insist tries a pull even though it failed a short while ago, or the engine has an image of that tag.
	Insist bool
	// Progress must be set.
	Progress func(line string)
}

// Resolve returns the first that can be had of: the image if the engine has it,
// the image pulled, and the host-toolchain image.
func (r Resolver) Resolve(ctx context.Context, spec Spec) (*Image, error) {
	return r.resolve(ctx, spec, r.pull)
}

// Locate is Resolve without the pull. An image that would be pulled has only a Name.
func (r Resolver) Locate(ctx context.Context, spec Spec) (*Image, error) {
	r.Insist = false
	return r.resolve(ctx, spec, func(_ context.Context, name string) (*Image, error) {
		return &Image{Name: name}, nil
	})
}

func (r Resolver) resolve(ctx context.Context, spec Spec, pull func(context.Context, string) (*Image, error)) (*Image, error) {
	names, err := candidates(spec)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if image, err := r.inspect(ctx, name); err != nil {
			return nil, err
		} else if image != nil {
			return r.refresh(ctx, spec, names[0], image)
		}
	}
	hasFallback := !spec.Configured && spec.Host != nil && r.SharesDisk

	var cause error
	switch policy := os.Getenv("NUHUH_PULL"); {
	case policy != "" && policy != "missing" && policy != "never":
		return nil, fmt.Errorf("NUHUH_PULL is %q; set it to missing or never", policy)
	case len(names) == 0:
		cause = errors.New("no image is named; set one in .nuhuh.toml")
	case r.Offline:
		cause = errors.New("the engine does not have the image and nuhuh is offline; run `nuhuh prepare` with a network")
	case policy == "never":
		cause = errors.New("the engine does not have the image and NUHUH_PULL is never; pull it yourself or unset NUHUH_PULL")
	default:
		if hasFallback && !r.Insist && r.failedLately(names[0]) {
			if image, err := hostImage(ctx, spec); err == nil {
				return image, nil
			}
		}
		image, err := pull(ctx, names[0])
		if err == nil || ctx.Err() != nil {
			return image, err
		}
		cause = fmt.Errorf("%w; check the network and `docker login`, or name a mirror in NUHUH_REGISTRY or an image in .nuhuh.toml", err)
	}
	if !hasFallback {
		return nil, cause
	}
	image, err := hostImage(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("%w (this machine's toolchain cannot stand in: %w)", cause, err)
	}
	return image, nil
}

func (r Resolver) inspect(ctx context.Context, name string) (*Image, error) {
	image, err := r.Store.Inspect(ctx, name)
	if image != nil {
		image.Name = name
	}
	return image, err
}

// candidates lists the names under which the engine may have the image. The first is the one to pull.
func candidates(spec Spec) ([]string, error) {
	if spec.Reference == "" {
		return nil, nil
	}
	named, err := reference.ParseNormalizedNamed(spec.Reference)
	if err != nil {
		return nil, fmt.Errorf("%q is not an image name (%w); write it as name:tag", spec.Reference, err)
	}
	mirror := os.Getenv("NUHUH_REGISTRY")
	if spec.Configured || mirror == "" {
		return []string{spec.Reference}, nil
	}
	mirror = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(mirror, "https://"), "http://"), "/")
	mirrored := mirror + strings.TrimPrefix(named.String(), reference.Domain(named))
	// ParseNamed refuses a name that Docker would take for an account on Docker Hub.
	if _, err := reference.ParseNamed(mirrored); err != nil {
		return nil, errors.New("NUHUH_REGISTRY does not name a registry; write it as host[:port][/path]")
	}
	return []string{mirrored, spec.Reference}, nil
}
