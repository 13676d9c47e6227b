//go:build linux

package packaging

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

func TestTheWorkflowsTheActionAndTheManualsExamplePassActionlint(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "actionlint", "shellcheck")
	type table = map[string]any
	var metadata struct {
		Inputs map[string]table
		Runs   struct{ Steps []table }
	}
	readYAML(t, "../action.yml", &metadata)
	for _, input := range metadata.Inputs {
		input["type"] = "string"
	}
	// actionlint reads steps only in a workflow.
	steps, err := yaml.Marshal(table{
		"on":   table{"workflow_call": table{"inputs": metadata.Inputs}},
		"jobs": table{"steps": table{"runs-on": "ubuntu-latest", "steps": metadata.Runs.Steps}},
	})
	must(t, err)
	example := regexp.MustCompile("(?s)```yaml\n(on:.*?)```").FindStringSubmatch(read(t, "../docs/guides/pull-requests.md"))[1]

	project := t.TempDir()
	must(t, os.CopyFS(filepath.Join(project, ".github"), os.DirFS("../.github")))
	must(t, os.Mkdir(filepath.Join(project, ".git"), 0o755))
	for name, content := range map[string]string{
		"action.yml":                    read(t, "../action.yml"),
		".github/workflows/steps.yml":   string(steps),
		".github/workflows/example.yml": strings.Replace(example, "OWNER/nuhuh@COMMIT", "./", 1),
	} {
		must(t, os.WriteFile(filepath.Join(project, name), []byte(content), 0o644))
	}
	succeed(t, project, nil, "actionlint")
}

func TestTheScriptsPassShellcheck(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "shellcheck")
	job := filepath.Join(t.TempDir(), "gitlab-job")
	must(t, os.WriteFile(job, []byte("#!/bin/sh\nset -e\n"+strings.Join(gitLabTemplate(t).Script, "\n")), 0o644))
	succeed(t, "", nil, "shellcheck", "action", "api", "dist", "../testdata/releases/record", job)
}

func TestTheActionAndTheTemplateFitTheServicesSchemas(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "check-jsonschema")
	succeed(t, "", nil, "check-jsonschema", "--builtin-schema", "vendor.github-actions", "../action.yml")
	succeed(t, "", nil, "check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", "gitlab-ci.yml")
}
