package pullrequest

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// event is what a CI service says of the pull request. It is zero on any other runner.
type event struct {
	description string
	// truncated is set when the service gave only the start of the description.
	truncated bool
	// cutOff is then the last block of that start, which is not read.
	cutOff string
	closed bool

	// head is the pull request's last commit.
	head string
	// merge is the commit that the service made by merging head into the target.
	merge string
	// targets are commits of the target branch. They may be out of date.
	targets []string
	// branch is the target branch in repository, which is written as "owner/name".
	branch, repository string

	// deepen says how to get the whole history on this service.
	deepen string
	// printDescription is a shell command that prints the description on a reviewer's machine.
	printDescription string
}

// readEvent returns nil where no service names a pull request.
func readEvent() (*event, error) {
	if os.Getenv("CI_MERGE_REQUEST_IID") != "" || os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA") != "" {
		return gitLabEvent(), nil
	}
	if name := os.Getenv("GITHUB_EVENT_PATH"); name != "" {
		return gitHubEvent(name)
	}
	return nil, nil
}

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

func gitLabEvent() *event {
	e := &event{
		description: os.Getenv("CI_MERGE_REQUEST_DESCRIPTION"),
		truncated:   os.Getenv("CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED") == "true",
		head:        os.Getenv("CI_COMMIT_SHA"),
		// The first is set for merged results and merge trains only, where the second is too old.
		targets: []string{os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")},
		branch:  os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), repository: os.Getenv("CI_MERGE_REQUEST_PROJECT_PATH"),
		deepen: "set `GIT_DEPTH: 0` in the job's variables",
	}
	if kind := os.Getenv("CI_MERGE_REQUEST_EVENT_TYPE"); kind == "merged_result" || kind == "merge_train" {
		e.merge = e.head
	}
	if number, err := strconv.Atoi(os.Getenv("CI_MERGE_REQUEST_IID")); err == nil {
		e.printDescription = fmt.Sprintf("glab mr view %d --output json | jq -r .description", number)
	}
	if e.truncated {
		read := wholeBlocks(e.description)
		e.description, e.cutOff = read, e.description[len(read):]
	}
	return e
}

// wholeBlocks drops the paragraph or list item that was cut, since "All tests pass" may have gone on with "except".
func wholeBlocks(text string) string {
	starts := regexp.MustCompile(`\n[ \t\r]*\n|\n(?:[-*+]|\d+[.)]|#+) `).FindAllStringIndex(text, -1)
	if len(starts) == 0 {
		return ""
	}
	return text[:starts[len(starts)-1][0]]
}
