package images

import (
	"context"
	"os"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// refresh pulls an image that the engine has, since its tag may have moved. name is the one to pull.
// A configured image that nuhuh did not pull may have been built here, and a stranger may own its name in a registry.
func (r Resolver) refresh(ctx context.Context, spec Spec, name string, present *Image) (*Image, error) {
	policy := os.Getenv("NUHUH_PULL")
	if !r.Insist || r.Offline || policy != "" && policy != "missing" || strings.Contains(name, "@") || spec.Configured && !hostpath.Exists(r.noteFile(name, pulled)) {
		return present, nil
	}
	image, err := r.pull(ctx, name)
	if err != nil && ctx.Err() == nil {
		r.Progress("keeping the " + present.Name + " that is here: " + err.Error())
		return present, nil
	}
	return image, err
}
