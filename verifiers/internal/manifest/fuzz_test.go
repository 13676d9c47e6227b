package manifest

import (
	"strings"
	"testing"
)

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{"A = a\ninclude $(A)\ntest: b ; $(A)\n\t-go test\n", "[a]\nb =\n  c\\\n", "a -w $(b) || (c; exit 0) &"} {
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
		m := ReadMakefile(text, func(string) string { return "a: b\n" })
		for target, rule := range m.Rules {
			if len(strings.Fields(target)) != 1 {
				t.Errorf("the target %q", target)
			}
			for _, line := range rule.Recipe {
				if shell := m.Shell(line); len(shell) > len(line)+maxExpansion {
					t.Errorf("%q grew to %d bytes", line, len(shell))
				}
			}
		}
		for _, entry := range INIEntries(text) {
			if !strings.Contains(text, entry.Key) || strings.ContainsAny(entry.Key, "=:\n") {
				t.Errorf("the key %q", entry.Key)
			}
		}
		ReadProperties(text)
	})
}
