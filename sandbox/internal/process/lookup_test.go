package process

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWindowsFindsTheShimAndNotTheScriptBesideIt(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "bin"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"bin/npm", "bin/npm.cmd", "bin/go.exe", "bin/go.bat", "gradlew", "gradlew.bat", "npm.exe"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for program, want := range map[string]string{
		"npm": "bin/npm.cmd", "npm.cmd": "bin/npm.cmd", "go": "bin/go.exe", "./gradlew": "gradlew.bat",
		// Windows itself would look in the project first.
		"gradlew": "",
	} {
		if want != "" {
			want = filepath.Join(dir, want)
		}
		got, _ := find(Command{Args: []string{program}, Dir: dir, Env: []string{"PATH=" + filepath.Join(dir, "bin")}}, parseExtensions(".COM;.EXE;.BAT;.CMD"))
		if got != want {
			t.Errorf("%s: got %q, want %q", program, got, want)
		}
	}
}

func TestALineForCmdIsPassedAsWritten(t *testing.T) {
	got, err := batchLine(filepath.Join("System32", "CMD.exe"), []string{"/d", "/s", "/c", `cd "a b" && pytest -k "not slow"`})
	if want := `cmd.exe /d /s /c "cd "a b" && pytest -k "not slow""`; got != want || err != nil {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func TestABatchFileGetsItsArgumentsQuotedForCmd(t *testing.T) {
	for argument, want := range map[string]string{
		"test":      `test`,
		"":          `""`,
		"a b":       `"a b"`,
		"a&calc":    `"a&calc"`,
		`say "hi"`:  `"say ""hi"""`,
		`a\"&calc`:  `"a\\""&calc"`,
		`C:\a b\`:   `"C:\a b\\"`,
		"%SECRET%":  `"%%cd:~,%SECRET%%cd:~,%"`,
		"-Dkey=1,2": `"-Dkey=1,2"`,
	} {
		got, err := batchLine(`C:\Program Files\npm.CMD`, []string{argument})
		if want = `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\npm.CMD" ` + want + `"`; got != want || err != nil {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
	if _, err := batchLine("gradlew.bat", []string{"a\nb"}); err == nil {
		t.Error("a line break was let through")
	}
	if line, _ := batchLine("node.exe", []string{"a b"}); line != "" {
		t.Errorf("an ordinary program got %s", line)
	}
}
