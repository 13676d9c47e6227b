package verifiers

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPullRequestCannotChangeTheWorkflowThatCounts(t *testing.T) {
	write := func(name, line string) string {
		return "put .github/workflows/" + name + " 'on: push\njobs:\n  a:\n    steps:\n      - run: " + line + "'\n"
	}
	s := scene{
		before: write("ci.yml", "go test -race ./...") + write("old.yml", "go vet ./..."),
		work:   write("ci.yml", "go test -short ./...") + write("new.yml", "go test -tags none ./...") + "rm .github/workflows/old.yml",
	}
	work := openAtHead(t, s.stage(t))
	tree, err := work.snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, isPullRequest := range []bool{true, false} {
		found := workflowsOf(t.Context(), tree, isPullRequest)
		for text, isOfBase := range map[string]bool{"-race": true, "go vet": true, "-short": false, "-tags": false} {
			if jobs := fmt.Sprint(found.Jobs); strings.Contains(jobs, text) != (isOfBase == isPullRequest) {
				t.Errorf("pull request %v, %q: got %s", isPullRequest, text, jobs)
			}
		}
		if found.Edited == isPullRequest {
			t.Errorf("pull request %v: edited is %v", isPullRequest, found.Edited)
		}
	}
}
