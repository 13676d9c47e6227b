package gatelog

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

const npmLine = `{"at":"2026-01-02T03:04:05.678Z","sessionId":"old","cwd":"/srv/shop","action":"allow","bounces":0,` +
	`"verdicts":[{"type":"tests-pass","status":"unverifiable","evidence":"\u001b[31mno runner\u001b[0m ghp_abcdefghijklmnopqrstuvwxyz0123456789"}]}`

// existing gives the test a home whose log has that content.
func existing(t *testing.T, content string) (path string) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	path = filepath.Join(home, ".nuhuh", currentFile)
	if err := os.Mkdir(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func add(t *testing.T, entry Entry) {
	t.Helper()
	if err := Append(t.Context(), entry); err != nil {
		t.Error(err)
	}
}

func TestTheNpmToolsLinesAreReadSafelyAndUnverifiableIsNotCalledVerified(t *testing.T) {
	existing(t, "\ufeff"+npmLine+"\r\n\r\nnot json\r\n")
	entries, damaged, err := Latest(10, Filter{})
	if err != nil || len(entries) != 1 || damaged != 1 {
		t.Fatalf("%+v, %d damaged, %v", entries, damaged, err)
	}
	_, got, _ := strings.Cut(entries[0].String(), "  ")
	if want := "allow  1 unverifiable  /srv/shop\n    tests-pass unverifiable: no runner [redacted]\n"; got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
}

func TestAppendingClosesAnOpenLogAndSurvivesATornLine(t *testing.T) {
	path := existing(t, npmLine+"\n"+`{"at":"20`)
	add(t, Entry{SessionID: "new\x1b[2J", Action: Allow})
	entries, _, err := Latest(10, Filter{})
	if err != nil || len(entries) != 2 || entries[1].SessionID != "new" {
		t.Fatalf("%+v, %v", entries, err)
	}
	if text, _ := os.ReadFile(path); !strings.HasSuffix(string(text), `"sessionId":"new","cwd":"","action":"allow","bounces":0,"verdicts":[]}`+"\n") {
		t.Errorf("the log ends otherwise: %s", text)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode = %v", info.Mode())
	}
}

func TestALogSavedAsUTF16LosesNoOldLineAndNoNewOne(t *testing.T) {
	existing(t, "\xff\xfe"+strings.Join(strings.Split(npmLine+"\n", ""), "\x00")+"\x00")
	add(t, Entry{SessionID: "new", Action: Allow})
	if entries, damaged, err := Latest(10, Filter{}); err != nil || damaged != 0 || len(entries) != 2 || entries[1].SessionID != "new" {
		t.Fatalf("%+v, %d damaged, %v", entries, damaged, err)
	}
}

func TestTheLogIsBoundedAndLosesNoRecentLineToWritersAtOnce(t *testing.T) {
	path := existing(t, "")
	large := slices.Repeat([]Verdict{{Status: "verified", Evidence: strings.Repeat("x", maxText)}}, 2*maxVerdicts)
	large = append(large, Verdict{Status: "failed"})
	for range 59 {
		add(t, Entry{Action: Block, Verdicts: large})
	}
	var writers sync.WaitGroup
	for i := range 10 {
		writers.Go(func() { add(t, Entry{SessionID: fmt.Sprint(i), Action: Block, Verdicts: large}) })
	}
	writers.Wait()

	entries, damaged, err := Latest(10, Filter{})
	sessions := map[string]bool{}
	for _, entry := range entries {
		sessions[entry.SessionID] = true
	}
	if err != nil || damaged != 0 || len(sessions) != 10 || sessions[""] || entries[0].Verdicts[0].Status != "failed" {
		t.Errorf("sessions %v, %d damaged, %v", sessions, damaged, err)
	}
	files, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*"))
	total := int64(0)
	for _, file := range files {
		info, _ := os.Stat(file)
		total += info.Size()
	}
	if total > 2*maxSize+maxSize/4 {
		t.Errorf("%q hold %d bytes", files, total)
	}
}
