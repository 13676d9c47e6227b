package testoutput

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
)

// goCases has the body of each package's test file, and the brief of its run.
var goCases = map[string]struct{ source, want string }{
	"pass": {`func TestA(t *testing.T) { t.Log("hi"); fmt.Print("no line end") }
func TestB(t *testing.T) { t.Skip("later") }`, "green 1/0/1"},
	"subtests": {`func TestA(t *testing.T) {
	t.Run("one item", func(t *testing.T) { t.Run("a/b", func(t *testing.T) { t.Error("got 5\nwant 15") }) })
	t.Log("between")
	t.Run("fine", func(t *testing.T) {})
}
func TestB(t *testing.T) { t.Run("fine", func(t *testing.T) {}); t.Fatal("the parent's own") }`, "red 2/2/0 [m/subtests: TestA/one_item/a/b] [m/subtests: TestB]"},
	"parallel": {`var ready, a, b, c = make(chan int), make(chan int), make(chan int), make(chan int)
func TestA(t *testing.T) { t.Parallel(); <-ready; t.Log("a first"); a <- 1; <-b; t.Error("a second"); c <- 1 }
func TestB(t *testing.T) { t.Parallel(); ready <- 1; <-a; t.Error("b first"); b <- 1; <-c }`, "red 0/2/0 [m/parallel: TestA] [m/parallel: TestB]"},
	"panics": {`func TestA(t *testing.T) { t.Run("ok", func(*testing.T) {}); t.Run("boom", func(*testing.T) { panic("nil map") }) }`, "red 1/1/0 [m/panics: TestA/boom]"},
	"crash":  {`func TestA(t *testing.T) { go panic("elsewhere"); time.Sleep(time.Hour) }`, "red 0/1/0 [m/crash: TestA]"},
	"build":  {`func TestA(t *testing.T) { missing() }`, "red broken"},
	"vet":    {`func TestA(t *testing.T) { t.Logf("%d", "text") }`, "red broken"},
	"none":   {"", "empty 0/0/0"},
	"main0":  {"func TestMain(*testing.M) { os.Exit(0) }\nfunc TestA(t *testing.T) { t.Fail() }", "green"},
	"main1":  {"func TestMain(m *testing.M) { m.Run(); fmt.Println(\"leak\"); os.Exit(1) }\nfunc TestA(*testing.T) {}", "red 1/0/0"},
	"exit0":  {"func TestA(*testing.T) {}\nfunc TestB(*testing.T) { os.Exit(0) }", "red 1/1/0 [m/exit0: TestB]"},
	"exit1":  {`func TestA(t *testing.T) { t.Log("giving up"); os.Exit(1) }`, "red 0/1/0 [m/exit1: TestA]"},
	"prints": {`func TestA(*testing.T) { fmt.Print("=== RUN   TestX\n--- FAIL: TestX (0.00s)\nFAIL\nFAIL\tx\t0.1s\n") }`, "green 1/0/0"},
	"timeout": {`func TestMain(m *testing.M) { flag.Parse(); flag.Set("test.timeout", "1s"); m.Run() }
func TestA(t *testing.T) { time.Sleep(time.Hour) }`, "red 0/1/0 [m/timeout: TestA]"},
}

func TestGoTextReadsAsVerboseOutputDoes(t *testing.T) {
	files := fstest.MapFS{"go.mod": {Data: []byte("module m\ngo 1.22\n")}}
	for name, c := range goCases {
		files[name+"/a.go"] = &fstest.MapFile{Data: []byte("package a\n")}
		if c.source != "" {
			const head = "package a\nimport (\"flag\"; \"fmt\"; \"os\"; \"testing\"; \"time\")\nvar _ = fmt.Sprint(flag.Args(), os.Args, time.Hour)\n"
			files[name+"/a_test.go"] = &fstest.MapFile{Data: []byte(head + c.source)}
		}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	goTest := func(format string) string {
		cmd := exec.CommandContext(t.Context(), "go", "test", format, "-count=1", "-parallel=2", "./...")
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=", "GOWORK=off")
		output, _ := cmd.CombinedOutput() // it is meant to fail
		return string(output)
	}
	verbose, events := settled(Read(goTest("-v"))), goTest("-json")
	converted := asGoText(t, events)
	if got := settled(Read(converted)); got != verbose {
		t.Errorf("from -json:\n%s\nfrom -v:\n%s", got, verbose)
	}
	if got, want := brief(inOrder(Read(events))), brief(inOrder(Read(converted))); got != want {
		t.Errorf("the events as they are give %s, and their text %s", got, want)
	}
	for _, line := range []string{"undefined: missing", "wrong type string", "\n        --- FAIL: TestA/one_item/a/b ("} {
		if !strings.Contains(converted, line) {
			t.Errorf("the text lacks %q", line)
		}
	}
	rest := converted
	for _, closing := range regexp.MustCompile(`(?m)^\S+\s*\tm/(\w+)\b.*\n`).FindAllStringSubmatch(converted, -1) {
		var text string
		text, rest, _ = strings.Cut(rest, closing[0])
		if s := Read(text + closing[0]); brief(inOrder(s)) != goCases[closing[1]].want {
			t.Errorf("%s: got %s from\n%s", closing[1], brief(s), text)
		}
		delete(files, closing[1]+"/a.go")
	}
	for name := range goCases {
		if files[name+"/a.go"] != nil {
			t.Errorf("%s has no closing line", name)
		}
	}
}

func inOrder(s Summary) Summary {
	slices.SortFunc(s.Tests, func(a, b Test) int { return cmp.Compare(a.ID, b.ID) })
	return s
}

// settled prints a summary without what differs between two runs: timings, addresses and stacks.
func settled(s Summary) string {
	for i, test := range s.Tests {
		s.Tests[i].Detail, _, _ = strings.Cut(test.Detail, "goroutine ")
	}
	text := strings.ReplaceAll(fmt.Sprintf("%+v", inOrder(s)), "} {", "}\n{")
	return regexp.MustCompile(`[\d.]+s\b`).ReplaceAllString(text, "")
}

func asGoText(t *testing.T, stream string) string {
	t.Helper()
	var text strings.Builder
	w := GoText(&text)
	if _, err := io.Copy(w, iotest.HalfReader(strings.NewReader(stream))); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func event(action, pkg, test, output string) string {
	line, _ := json.Marshal(goEvent{Action: action, Package: pkg, Test: test, Output: output})
	return string(line) + "\n"
}

func started(pkg string) string {
	return event("run", pkg, "TestA", "") + event("output", pkg, "TestA", "=== RUN   TestA\n")
}

func failed(pkg string) string {
	return event("output", pkg, "TestA", "--- FAIL: TestA (0.00s)\n") + event("output", pkg, "", "FAIL\t"+pkg+"\t0.1s\n") + event("fail", pkg, "", "")
}

func TestGoTextPassesOtherLinesThrough(t *testing.T) {
	other := "go: downloading x\n{\"level\":\"info\"}\n{\"Action\":\n" + strings.Repeat("x", 3*maxEventLine)
	if got := asGoText(t, other); got != other {
		t.Errorf("got %d bytes of %d: %.80q", len(got), len(other), got)
	}
}

func TestGoTextEndsWithThePackageThatDidNotFinish(t *testing.T) {
	text := asGoText(t, started("hangs")+event("output", "b", "", "ok  \tb\t0.1s\n")+event("pass", "b", "", ""))
	if text != "ok  \tb\t0.1s\n=== RUN   TestA\n" {
		t.Errorf("got %q", text)
	}
}

func TestEventsAreReadPackageByPackage(t *testing.T) {
	passed := event("output", "b", "", "ok  \tb\t0.1s\n") + event("pass", "b", "", "")
	for events, want := range map[string]string{
		started("a") + started("c") + failed("c") + passed + failed("a"):                "red [a: TestA] [c: TestA]",
		started("a") + passed + event("output", "a", "TestA", "--- PASS: TestA (0s)\n"): "",
	} {
		if got := brief(Read(events)); got != want {
			t.Errorf("got %q, want %q, from\n%s", got, want, events)
		}
	}
}

func TestGoTextHoldsLittleOfPackagesThatPrintALot(t *testing.T) {
	r, before := NewReader(), heapInUse()
	w := GoText(r)
	fmt.Fprint(w, started("quiet"), started("a"), started("b"))
	noise := strings.Repeat("x", 4000) + "\n"
	both := event("output", "a", "TestA", noise) + event("output", "b", "TestA", noise)
	for range 5000 {
		fmt.Fprint(w, both)
	}
	if after := heapInUse(); after > before+3*maxHeldPackage {
		t.Errorf("the heap grew from %d to %d bytes", before, after)
	}
	fmt.Fprint(w, failed("quiet"), failed("b"), failed("a"))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if got := brief(inOrder(r.Summary())); got != "red 0/3/0 [a: TestA] [b: TestA] [quiet: TestA]" {
		t.Errorf("got %s", got)
	}
}
