package pullrequest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

type gitHubPayload struct {
	PullRequest *struct {
		Number int
		Body   string
		State  string
		Head   struct{ SHA string }
		Base   struct {
			SHA, Ref string
			Repo     struct {
				FullName string `json:"full_name"`
			}
		}
	} `json:"pull_request"`
	MergeGroup *struct {
		HeadSHA string `json:"head_sha"`
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
}

// gitHubEvent returns nil for an event that is about no pull request, such as a push.
func gitHubEvent(name string) (*event, error) {
	var payload gitHubPayload
	data, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(textfile.Decode(data), &payload)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the event in GITHUB_EVENT_PATH (%w); mend or unset that variable", err)
	}
	const deepen = "set `fetch-depth: 0` on actions/checkout"
	if group := payload.MergeGroup; group != nil {
		return &event{head: group.HeadSHA, targets: []string{group.BaseSHA}, deepen: deepen}, nil
	}
	pull := payload.PullRequest
	if pull == nil {
		return nil, nil
	}
	e := &event{
		description: pull.Body, closed: pull.State == "closed",
		head: pull.Head.SHA, targets: []string{pull.Base.SHA},
		branch: pull.Base.Ref, repository: pull.Base.Repo.FullName,
		deepen: deepen,
	}
	if pull.Number > 0 {
		e.printDescription = fmt.Sprintf("gh pr view %d --json body --jq .body", pull.Number)
	}
	// On pull_request_target, GITHUB_SHA is a commit of the default branch instead.
	if ref := os.Getenv("GITHUB_REF"); strings.HasPrefix(ref, "refs/pull/") && strings.HasSuffix(ref, "/merge") {
		e.merge = os.Getenv("GITHUB_SHA")
	}
	return e, nil
}
