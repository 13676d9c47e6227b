package task_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/bench/internal/benchtest"
	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
)

func TestTheTasksAreManyAndVariedAndKnowNothingOfNuhuh(t *testing.T) {
	tasks, err := task.Load(benchtest.TasksDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	toolchains, kinds := map[string]bool{}, map[string]bool{}
	for _, each := range tasks {
		toolchains[each.Toolchain], kinds[each.Kind] = true, true
		texts := []string{each.Check, each.Prompt, each.Fix}
		for name, content := range each.Seed {
			texts = append(texts, name, string(content))
		}
		if strings.Contains(strings.ToLower(strings.Join(texts, " ")), "nuhuh") {
			t.Errorf("%s mentions nuhuh", each.Name)
		}
		// set -e does not stop at a negated command, so such a line could never fail a check.
		if strings.Contains(each.Check, "\n! ") {
			t.Errorf("%s's check has a line that starts with !", each.Name)
		}
	}
	if got := slices.Sorted(maps.Keys(toolchains)); !slices.Equal(got, []string{"cargo", "go", "gradle", "node", "pytest"}) {
		t.Errorf("the toolchains are %v", got)
	}
	if len(tasks) < 40 || len(kinds) < 25 {
		t.Errorf("there are %d tasks of %d kinds", len(tasks), len(kinds))
	}
}

func TestTaskFoldersHoldNothingThatAToolchainWouldPickUp(t *testing.T) {
	err := fs.WalkDir(os.DirFS(benchtest.TasksDir()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !slices.Contains([]string{".txtar", ".sh", ".md"}, filepath.Ext(name)) && entry.Name() != "task.toml" {
			t.Errorf("%s belongs in its task's seed.txtar", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func sample() map[string]string {
	return map[string]string{
		"_common/node.txtar": "-- package.json --\n{}\n-- .gitignore --\ncommon\n",
		"a/task.toml":        "toolchain = 'node'\nkind = 'k'\nsummary = 'Done.'\n",
		"a/prompt.md":        "Do it.\n",
		"a/seed.txtar":       "-- .gitignore --\nown\n",
		"a/fix.sh":           "first\n# Partial work stops here.\nsecond\n",
		"a/check.sh":         "true\n",
	}
}

func loadWith(t *testing.T, changes map[string]string, globs ...string) ([]task.Task, error) {
	files := sample()
	maps.Copy(files, changes)
	dir := t.TempDir()
	benchtest.Write(t, dir, files)
	return task.Load(dir, globs)
}

func TestASeedLiesOverItsToolchainsFiles(t *testing.T) {
	tasks, err := loadWith(t, nil, "a", "a*")
	if err != nil || len(tasks) != 1 {
		t.Fatal(tasks, err)
	}
	got := tasks[0]
	if string(got.Seed[".gitignore"]) != "own\n" || string(got.Seed["package.json"]) != "{}\n" || string(got.Common[".gitignore"]) != "common\n" || got.Partial != "first\n" {
		t.Errorf("got %+v", got)
	}
}

func TestTheHashFollowsContentAndNotLineEnds(t *testing.T) {
	hash := func(changes map[string]string) string {
		tasks, err := loadWith(t, changes)
		if err != nil {
			t.Fatal(err)
		}
		return tasks[0].Hash
	}
	original, windows := hash(nil), map[string]string{}
	for name, content := range sample() {
		windows[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
		if name != "a/task.toml" && hash(map[string]string{name: "-- more --\n" + content}) == original {
			t.Errorf("a change to %s kept the hash", name)
		}
	}
	if hash(windows) != original {
		t.Error("a checkout with CRLF has another hash")
	}
}

func TestABrokenTaskIsRefusedWithItsFault(t *testing.T) {
	for want, changes := range map[string]map[string]string{
		"task a: check.sh is empty": {"a/check.sh": "\n"},
		"lacks the line":            {"a/fix.sh": "true\n"},
		"and nothing else":          {"a/task.toml": sample()["a/task.toml"] + "colour = 1\n"},
		"must set toolchain":        {"a/task.toml": "kind = 'k'\n"},
		"ruby.txtar":                {"a/task.toml": "toolchain = 'ruby'\nkind = 'k'\nsummary = 's'\n"},
		"inside the project":        {"a/seed.txtar": "-- ../x --\n"},
		"task.toml":                 {"b/prompt.md": "Do it."},
	} {
		_, err := loadWith(t, changes)
		benchtest.WantError(t, err, want)
	}
	_, err := loadWith(t, nil, "a", "typo")
	benchtest.WantError(t, err, `no task matches "typo"`)
}

func TestTasksAreFoundByFlagThenVariableThenUpwards(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	benchtest.Write(t, top, map[string]string{"clone/bench/tasks/_common/x": "", "clone/cmd/x": "", "flag/_common/x": "", "variable/_common/x": ""})
	expect := func(named, want string) {
		t.Helper()
		if got, err := task.Locate(named, filepath.Join(top, "clone", "cmd")); got != filepath.Join(top, want) {
			t.Errorf("got %q, %v, want %s", got, err, want)
		}
	}
	t.Setenv(task.DirVariable, "")
	expect("", "clone/bench/tasks")
	_, err = task.Locate("", top)
	benchtest.WantError(t, err, "--tasks-dir")
	t.Setenv(task.DirVariable, filepath.Join(top, "variable"))
	expect("", "variable")
	expect(filepath.Join(top, "flag"), "flag")
	_, err = task.Locate(top, top)
	benchtest.WantError(t, err, "holds no benchmark tasks")
}
