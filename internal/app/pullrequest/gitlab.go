package pullrequest

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
)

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
