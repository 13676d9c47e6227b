package inspect

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

func TestAUnitTestOfACrateIsFoundInItsOwnModule(t *testing.T) {
	files := map[string]string{"src/main.rs": "mod search;", "src/search.rs": "#[test] fn finds() {}"}
	tree := &work.Snapshot{}
	tree.Files = []string{"src/main.rs", "src/search.rs"}
	found := sources{tree, ".", func(name string) string { return files[name] }}.of(testoutput.Test{Name: "search::finds", File: "src/main.rs"})
	if found != files["src/search.rs"] {
		t.Errorf("got %q", found)
	}
}
