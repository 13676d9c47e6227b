package pullrequest

import "os"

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
