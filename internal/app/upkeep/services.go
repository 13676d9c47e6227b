package upkeep

import (
	"context"
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// addServices says which servers the project's tests get in the sandbox, and where they reach them.
func (r *Report) addServices(ctx context.Context, engine *sandbox.Engine, project verifiers.Project) {
	if project.ServicesProblem != "" {
		r.add(topicOf(project), false, "%s", project.ServicesProblem)
	}
	for _, service := range project.Setup.Services {
		var addresses []string
		for _, port := range service.Ports {
			if port.Published != 0 {
				addresses = append(addresses, fmt.Sprint("localhost:", port.Published))
			}
		}
		what := fmt.Sprintf("service %s, from %s", strings.Join(append([]string{service.Name}, addresses...), ", "), project.ServicesFrom)
		switch place, err := engine.Locate(ctx, service.Image); {
		case err != nil:
			r.add(topicOf(project), false, "%s: %s", what, err)
		case place.Digest == "":
			r.add(topicOf(project), false, "%s: %s is not here yet; run `nuhuh prepare`", what, place.Image)
		case place.Image == images.HostToolchainName:
			r.add(topicOf(project), true, "%s: this machine's own server stands in for %s", what, service.Image.Reference)
		default:
			r.add(topicOf(project), true, "%s: %s, %s", what, place.Image, place.Digest)
		}
	}
}
