package gate

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/patterns"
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

func TestAValueIsStoredUnlessItIsASecret(t *testing.T) {
	limit := patterns.Claim{Type: patterns.ValueSet, Subject: "LIMIT", Code: patterns.Code{Defined: true, Value: "12"}, Within: []string{"a.go"}}
	token := patterns.Claim{Type: patterns.ValueSet, Subject: "TOKEN", Code: patterns.Code{Value: "walnut-tree"}}
	written, err := json.Marshal(withoutSecrets([]storedClaim{store(limit), store(token)}, redact.New(redact.Setting{Key: "TOKEN", Value: "walnut-tree"})))
	var read []storedClaim
	if err = errors.Join(err, json.Unmarshal(written, &read)); err != nil || len(read) != 1 || !reflect.DeepEqual(read[0].claim(), limit) {
		t.Errorf("stored %s: %v", written, err)
	}
}
