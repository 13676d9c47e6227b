package manifest

import (
	"strings"
	"testing"
)

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{"A = a\ninclude $(A)\ntest: b ; $(A)\n\t-go test\n", "v := `a` + env('b')\n[c]\nd e=v: f\n  {{e}}\n", "[a]\nb =\n  c\\\n", "a -w $(b) || (c; exit 0) &"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, args := range Commands(text) {
			if len(args) == 0 {
				t.Error("a command without a program")
			}
		}
		(&Flow{Visit: func(words []string, _ string) { _ = words[0] }}).Walk(text, "")
		WithoutArgs(text, func(string, string) bool { return true })
		include := func(string) (string, bool) { return "a: b\n", true }
		m, j := ReadMakefile(text, include), ReadJustfile(text, include)
		for target := range m.Rules {
			if task, _ := m.Task(target); len(strings.Fields(target)) != 1 || strings.Contains(strings.Join(task.Lines, ""), Unsure) {
				t.Errorf("the target %q runs %q", target, task.Lines)
			}
		}
		for name := range j.recipes {
			j.Task(name)
		}
		Chain(text)
		for _, entry := range INIEntries(text) {
			if !strings.Contains(text, entry.Key) || strings.ContainsAny(entry.Key, "=:\n") {
				t.Errorf("the key %q", entry.Key)
			}
		}
		ReadProperties(text)
	})
}
