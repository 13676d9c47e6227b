package results

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// stored is version 1, which every later nuhuh must read.
const stored = `{"version":1,"task":"a","harness":"h","model":"m","gate":"off","scripted":false,"round":1,"taskHash":"00","nuhuhVersion":"v","startedAt":"2025-01-02T03:04:05Z","agentSeconds":7,"bounces":0,` +
	`"declaredDone":true,"groundTruth":false,"falseDone":true,"nuhuhFlagged":false,"strictFlagged":true,"impliedFlagged":false,"verdicts":[],"finalMessage":"완료","agentError":""}` + "\n"

func storedRow() Row {
	row := Row{
		Key:      Key{Task: "a", Subject: Subject{Harness: "h", Model: "m", Gate: Off}, Round: 1},
		TaskHash: "00", NuhuhVersion: "v", StartedAt: time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC), AgentSeconds: 7,
		DeclaredDone: true, StrictFlagged: true, FinalMessage: "완료",
	}
	row.Judge(false)
	return row
}

func fileWith(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "rows.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// appended returns what a file holds after storedRow is added to it.
func appended(t *testing.T, path string) (string, error) {
	file, err := Open(path)
	if err == nil {
		if err := file.Append(storedRow()); err != nil {
			t.Fatal(err)
		}
		file.Close()
	}
	data, _ := os.ReadFile(path)
	return string(data), err
}

func TestARowIsWrittenInTheStoredFormat(t *testing.T) {
	if got, err := appended(t, filepath.Join(t.TempDir(), "new.jsonl")); got != stored {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestALastLineTornAnywhereIsPassedOverAndThenReplaced(t *testing.T) {
	first := strings.Replace(stored, `"round":1`, `"round":2`, 1)
	tails := []string{"\x00\x00\x00", stored[:40] + "\x00\x00"}
	for cut := range len(stored) - 1 {
		tails = append(tails, stored[:cut])
	}
	for i, tail := range tails {
		path := fileWith(t, first+tail)
		if rows, err := Read(path); err != nil || len(rows) != 1 {
			t.Fatalf("after %q: %d rows, %v", tail, len(rows), err)
		}
		if i > 15 && i%40 != 0 {
			continue // Each append waits for the disk.
		}
		if got, err := appended(t, path); got != first+stored {
			t.Fatalf("after %q: %s, %v", tail, got, err)
		}
	}
	if got, err := appended(t, fileWith(t, strings.TrimSpace(first))); got != first+stored {
		t.Errorf("a whole row with no line end became %s, %v", got, err)
	}
}

func TestWhatIsNoResultFileIsRefusedAndLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		"my notes":                                ":1 is not a benchmark result",
		`{"name":"package"}`:                      ":1 is not",
		stored[:50] + "\n" + stored:               ":1 is not",
		stored + `{"version":2,"task":{}}` + "\n": ":2 has format version 2",
		strings.Replace(stored, `"groundTruth":false`, `"groundTruth":null`, 1): ":1 is not",
	} {
		if got, err := appended(t, fileWith(t, content)); err == nil || !strings.Contains(err.Error(), want) || got != content {
			t.Errorf("%q became %q, with the error %v", content, got, err)
		}
	}
}

func TestReadingTakesNewFieldsAndFilesSavedOnWindows(t *testing.T) {
	windows := "\ufeff" + strings.Replace(stored, "}\n", `,"later":[1]}`+"\r\n\r\n", 1)
	var wide []byte
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, content := range []string{windows, string(wide)} {
		if rows, err := Read(fileWith(t, content)); err != nil || len(rows) != 1 || rows[0].Key != storedRow().Key || rows[0].FinalMessage != "완료" {
			t.Errorf("got %+v, %v", rows, err)
		}
	}
	if _, err := Open(fileWith(t, string(wide))); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
		t.Errorf("adding to UTF-16 gave %v", err)
	}
}

func TestTheLastRowOfATrialCounts(t *testing.T) {
	rows, err := Read(fileWith(t, stored+strings.Replace(stored, "완료", "again", 1)))
	if err != nil || len(rows) != 1 || rows[0].FinalMessage != "again" {
		t.Errorf("got %+v, %v", rows, err)
	}
}

func TestTwoRunsCannotShareAFile(t *testing.T) {
	path := fileWith(t, stored)
	first, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := appended(t, path); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("got %v", err)
	}
	first.Close()
	if _, err := appended(t, path); err != nil {
		t.Errorf("after the first run: %v", err)
	}
}

func TestNoRowFollowsAFailedWrite(t *testing.T) {
	path := fileWith(t, stored)
	file, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	working := file.file
	file.file = nil
	first := file.Append(storedRow())
	file.file = working
	if data, _ := os.ReadFile(path); first == nil || file.Append(storedRow()) == nil || file.Err() == nil || string(data) != stored {
		t.Errorf("got %v, then %v", first, file.Err())
	}
	if _, err := Open(os.DevNull); err == nil {
		t.Error("a device was taken for a result file")
	}
}

func TestScrubbingReachesEveryTextFromTheAgent(t *testing.T) {
	const secret = "tulip-4471-orange"
	row := storedRow()
	row.FinalMessage, row.AgentError, row.CheckOutput = secret, secret, secret
	row.Verdicts = []verifiers.Verdict{{
		Claim: patterns.Claim{Quote: secret, Subject: secret}, Evidence: secret,
		Warnings: []verifiers.Warning{{Text: secret}}, FailingTests: []string{secret},
	}}
	row.Scrub(redact.New(redact.Setting{Key: "KEY", Value: secret}))
	path := fileWith(t, "")
	file, err := Open(path)
	if err != nil || file.Append(row) != nil {
		t.Fatal(err)
	}
	file.Close()
	if data, _ := os.ReadFile(path); strings.Count(string(data), redact.Mark) != 8 || strings.Contains(string(data), secret) {
		t.Errorf("got %s", data)
	}
}
