package upkeep

import (
	"context"
	"fmt"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// Prepare pulls the image and builds the cached layers of every project.
func Prepare(ctx context.Context, request check.Request) (Report, error) {
	var report Report
	request.Sandbox = true
	project, err := check.Open(ctx, request)
	if err != nil {
		return report, err
	}
	defer project.Close()
	engine, err := project.Engine(ctx)
	if err != nil {
		return report, err
	}
	projects, err := verifiers.Projects(ctx, project.Work, project.Options())
	if err != nil {
		return report, err
	}

	unready := 0
	for _, each := range projects {
		if each.Problem == "" && len(each.Commands) == 0 {
			continue
		}
		if each.Problem == "" {
			place, err := engine.Prepare(ctx, each.Setup)
			if err == nil {
				report.add(topicOf(each), true, "ready: %s, %s", place.Image, place.Digest)
				continue
			}
			each.Problem = each.Explain(err)
		}
		unready++
		report.add(topicOf(each), false, "%s", each.Problem)
	}
	if len(report.Items) == 0 {
		report.add("project", true, "nothing here has a command to prepare for")
	}
	if unready > 0 {
		return report, fmt.Errorf("%s could not be prepared; the report says why", receipt.Plural(unready, "project"))
	}
	return report, nil
}

// Prune frees what no running check is using. A missing engine is an error only if the request asks for the sandbox.
func Prune(ctx context.Context, request check.Request) (Report, error) {
	var report Report
	if err := verifiers.Prune(); err != nil {
		return report, fmt.Errorf("cannot remove the saved outputs (%w); check the cache folder's permissions", err)
	}
	report.add("freed", true, "saved outputs and control results")

	engine, err := sandbox.Connect(ctx, sandbox.Options{Engine: request.Engine, Offline: true})
	if err != nil && request.Sandbox {
		return report, err
	} else if err != nil {
		report.add("freed", false, "no layers or containers: %s", err)
		return report, nil
	}
	defer engine.Close()
	freed, err := engine.Prune(ctx)
	report.add("freed", err == nil, "%s", describeUsage(freed))
	return report, err
}
