package verdict

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualListsEveryCode(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/causes.md")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob("*.go")
	found := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(?m)^\t\w+ +Code = "([^"]+)"`).FindAllSubmatch(source, -1) {
			if found++; !strings.Contains(string(manual), "`"+string(match[1])+"`") {
				t.Errorf("docs/causes.md lacks %s", match[1])
			}
		}
	}
	if found == 0 {
		t.Error("found no code in the source")
	}
}
