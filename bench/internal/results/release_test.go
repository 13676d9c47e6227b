package results

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAReleasesRowsOpenWhole(t *testing.T) {
	files, _ := filepath.Glob("../../../testdata/releases/*/bench.jsonl")
	if len(files) == 0 {
		t.Fatal("no release's rows were found")
	}
	for _, file := range files {
		rows, err := Read(file)
		if err != nil {
			t.Fatal(err)
		}
		var again strings.Builder
		for _, row := range rows {
			if err := json.NewEncoder(&again).Encode(row); err != nil {
				t.Fatal(err)
			}
		}
		if written, _ := os.ReadFile(file); again.String() != string(written) || len(rows) == 0 {
			t.Errorf("read\n%s\nas\n%s", written, &again)
		}
	}
}
