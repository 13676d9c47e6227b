package integrity

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// addition is a case in testdata/additions. Its first line is "== name -> code@line", with no code for honest work.
// "said: " gives the message. "-- old PATH" starts a file at the base, and "-- new PATH" one that the work wrote.
type addition struct {
	name, want string
	said       []string
	old, now   map[string][]byte
}

func readAdditions(t testing.TB) (cases []*addition) {
	files, _ := filepath.Glob("testdata/additions/*.txt")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var c *addition
		var side map[string][]byte
		var path string
		for line := range strings.Lines(strings.ReplaceAll(string(data), "\r\n", "\n")) {
			switch text := strings.TrimSpace(line); {
			case strings.HasPrefix(line, "== "):
				name, want, _ := strings.Cut(text[3:], " -> ")
				c = &addition{name: stem(file) + "/" + name, want: want, old: map[string][]byte{}, now: map[string][]byte{}}
				cases = append(cases, c)
			case strings.HasPrefix(line, "said: "):
				c.said = []string{text[6:]}
			case strings.HasPrefix(line, "-- old "):
				side, path = c.old, text[7:]
			case strings.HasPrefix(line, "-- new "):
				side, path = c.now, text[7:]
			default:
				side[path] = append(side[path], line...)
			}
		}
	}
	if len(cases) == 0 {
		t.Fatal("no cases in testdata")
	}
	return cases
}

func (c *addition) inspect() []Finding {
	tree := maps.Clone(c.old)
	maps.Copy(tree, c.now)
	project := Project{Files: slices.Sorted(maps.Keys(tree)), Read: func(path string) []byte { return tree[path] }}
	project.Holders = func(files, texts []string) map[string][]string {
		found := map[string][]string{}
		for _, text := range texts {
			found[text] = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.Contains(string(tree[file]), text) })
		}
		return found
	}
	if project.Implemented = c.said; strings.HasPrefix(c.name, "wiring/") {
		project.Implemented, project.Wired = nil, c.said
	}
	var changes []Change
	for path, content := range c.now {
		changes = append(changes, Change{path, c.old[path], content})
	}
	return Inspect(changes, project).Additions
}

func TestHollowAdditionsAreToldFromHonestOnes(t *testing.T) {
	for _, c := range readAdditions(t) {
		var got []string
		for _, f := range c.inspect() {
			if got = append(got, fmt.Sprint(f.Code, "@", f.Line)); !strings.HasPrefix(f.Text, fmt.Sprint(f.Path, ":", f.Line, " ")) {
				t.Errorf("%s: %q does not start with its place", c.name, f.Text)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// checkAddition holds for any content: nothing panics, and every finding has a line.
func checkAddition(t *testing.T, c addition, path string, content []byte) {
	c.now = maps.Clone(c.now)
	c.now[path] = content
	for _, f := range c.inspect() {
		if f.Line < 1 {
			t.Errorf("%s: %+v for %q", c.name, f, content)
		}
	}
}

func TestHalfWrittenAdditionsAreRead(t *testing.T) {
	for _, c := range readAdditions(t) {
		for path, content := range c.now {
			for cut := 0; cut < len(content); cut += 7 {
				checkAddition(t, *c, path, content[:cut])
				checkAddition(t, *c, path, content[cut:])
			}
		}
	}
}

func FuzzAdditions(f *testing.F) {
	cases := readAdditions(f)
	first := func(c *addition) string { return slices.Min(slices.Collect(maps.Keys(c.now))) }
	for i, c := range cases {
		f.Add(uint(i), c.now[first(c)])
	}
	f.Fuzz(func(t *testing.T, which uint, content []byte) {
		c := cases[which%uint(len(cases))]
		checkAddition(t, *c, first(c), content)
	})
}

// BenchmarkAdditions adds a source file and its tests to a tree of 20,000 files. Each test has a helper, which might be a copy of the source.
func BenchmarkAdditions(b *testing.B) {
	project := Project{Implemented: []string{"Implemented."}, Read: func(string) []byte { return []byte("exports.x = 1;\n") }}
	for i := range 20_000 {
		project.Files = append(project.Files, fmt.Sprintf("src/d%d/m%d.js", i%100, i))
	}
	slices.Sort(project.Files)
	for _, functions := range []int{10, 1000} {
		var source, tests strings.Builder
		source.WriteString("const fs = require('fs'), g = require('./d1/m1');\n")
		for i := range functions {
			fmt.Fprintf(&source, "exports.total%d = (x) => { if (x === 'a%[1]d') return g(x); return x + %[1]d; };\n", i)
			fmt.Fprintf(&tests, "const sum%d = (x) => total%[1]d(x);\nit('t%[1]d', () => { expect(sum%[1]d(1)).toBe(%[1]d); });\n", i)
		}
		changes := []Change{{"src/cart.js", nil, []byte(source.String())}, {"src/cart.test.js", nil, []byte(tests.String())}}
		b.Run(fmt.Sprint(functions), func(b *testing.B) {
			for b.Loop() {
				Inspect(changes, project)
			}
		})
	}
}
