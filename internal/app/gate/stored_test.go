package gate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func TestAReleasesTurnStateOpensWhole(t *testing.T) {
	files, _ := filepath.Glob("../../../testdata/releases/*/home/.nuhuh/turns/*.json")
	if len(files) == 0 {
		t.Fatal("no release's turn state was found")
	}
	for _, file := range files {
		written, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var read state
		if err := json.Unmarshal(written, &read); err != nil || read.Version != stateVersion {
			t.Fatalf("%s has version %d: %v", file, read.Version, err)
		}
		for i, stored := range read.After.Pending {
			read.After.Pending[i] = store(stored.claim())
		}
		if again := encode(read); again != string(written) {
			t.Errorf("read\n%s\nas\n%s", written, again)
		}
	}
}
