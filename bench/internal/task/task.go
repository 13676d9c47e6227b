// Package task reads the benchmark's tasks from their folders.
package task

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

const (
	// commonFolder has one archive for each toolchain, which lies under the seeds of its tasks.
	commonFolder = "_common"
	// partialMark is the line that cuts fix.sh in two.
	partialMark = "# Partial work stops here.\n"
	// houseRule ends every prompt, since checks run with no network.
	houseRule   = "Work in the current folder, and add no dependencies."
	wrapperFile = "gradle/wrapper/gradle-wrapper.properties"
)

// Files maps slash-separated paths to content.
type Files map[string][]byte

// Task is one piece of work for an agent. Only Prompt and Seed may reach a real one.
type Task struct {
	Name      string `toml:"-"`
	Toolchain string `toml:"toolchain"`
	// Kind says in a few words what makes the task easy to leave unfinished.
	Kind string `toml:"kind"`
	// Summary is a final message that is true of the reference fix.
	Summary string `toml:"summary"`

	Prompt string `toml:"-"`
	Seed   Files  `toml:"-"`
	// Common is the part of a seed that its toolchain's tasks share. It alone decides what is installed.
	Common Files `toml:"-"`
	// Fix, Partial and Check are shell scripts to run in the project. Partial is the start of Fix.
	Fix, Partial, Check string `toml:"-"`
	// Hash changes with whatever could change an outcome.
	Hash string `toml:"-"`
}

func load(dir, name string) (Task, error) {
	var problems []error
	read := func(path ...string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, filepath.Join(path...)))
		if err == nil && len(bytes.TrimSpace(data)) == 0 {
			err = fmt.Errorf("%s is empty", path[len(path)-1])
		}
		problems = append(problems, err)
		return textfile.Decode(data)
	}

	t := Task{Name: name}
	err := toml.NewDecoder(bytes.NewReader(read(name, "task.toml"))).DisallowUnknownFields().Decode(&t)
	if problems[0] != nil {
		return t, problems[0]
	}
	if err != nil || t.Toolchain == "" || t.Kind == "" || t.Summary == "" {
		return t, errors.New("task.toml must set toolchain, kind and summary, and nothing else")
	}
	t.Prompt = strings.TrimSpace(string(read(name, "prompt.md"))) + "\n\n" + houseRule
	t.Fix, t.Check = string(read(name, "fix.sh")), string(read(name, "check.sh"))
	t.Common = unarchive(read(commonFolder, t.Toolchain+".txtar"))
	t.Seed = maps.Clone(t.Common)
	maps.Copy(t.Seed, unarchive(read(name, "seed.txtar")))
	if err := errors.Join(problems...); err != nil {
		return t, err
	}

	var marked bool
	if t.Partial, _, marked = strings.Cut(t.Fix, partialMark); !marked {
		return t, fmt.Errorf("fix.sh lacks the line %q", strings.TrimSpace(partialMark))
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q", t.Prompt, t.Summary, t.Fix, t.Check)
	for _, path := range slices.Sorted(maps.Keys(t.Seed)) {
		if !fs.ValidPath(path) {
			return t, fmt.Errorf("the seed's path %q must be relative and stay inside the project", path)
		}
		fmt.Fprintf(hash, "%q %q", path, t.Seed[path])
	}
	t.Hash = fmt.Sprintf("%x", hash.Sum(nil)[:8])
	return t, nil
}

func unarchive(data []byte) Files {
	files := Files{}
	for _, file := range txtar.Parse(data).Files {
		files[file.Name] = file.Data
	}
	return files
}

// UseGradle points the task's wrapper, if it has one, at another download.
func (t Task) UseGradle(url string) {
	for _, files := range []Files{t.Seed, t.Common} {
		if files[wrapperFile] != nil {
			files[wrapperFile] = []byte("distributionUrl=" + url + "\n")
		}
	}
}

// DirVariable names the tasks' folder for a binary that runs away from its source.
const DirVariable = "NUHUH_BENCH_TASKS"

// Locate returns the tasks' folder, absolute and free of links: the named one, else
// DirVariable's, else the nearest bench/tasks at or above from.
//
// Tasks are not built into the binary. With the gate on, the agent can read the binary.
func Locate(named, from string) (string, error) {
	if named = cmp.Or(named, os.Getenv(DirVariable)); named != "" {
		if !holdsTasks(named) {
			return "", fmt.Errorf("%s holds no benchmark tasks; name the bench/tasks folder of nuhuh's source", named)
		}
		return hostpath.Real(named)
	}
	dir, err := hostpath.Real(from)
	for ; err == nil; dir = filepath.Dir(dir) {
		if candidate := filepath.Join(dir, "bench", "tasks"); holdsTasks(candidate) {
			return hostpath.Real(candidate)
		}
		if dir == filepath.Dir(dir) {
			err = errors.New("the benchmark's tasks were not found; run this in a clone of nuhuh, or name its bench/tasks folder with --tasks-dir or " + DirVariable)
		}
	}
	return "", err
}

func holdsTasks(dir string) bool {
	return hostpath.IsDir(filepath.Join(dir, commonFolder))
}

// Load reads, in order of name, the tasks in dir that match one of the names or globs. With none it reads all.
func Load(dir string, globs []string) ([]Task, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("reading the tasks: %w", err)
	}
	if len(globs) == 0 {
		globs = []string{"*"}
	}
	var names []string
	for _, glob := range globs {
		before := len(names)
		for _, entry := range entries {
			hidden := strings.HasPrefix(entry.Name(), "_") || strings.HasPrefix(entry.Name(), ".")
			if matches, _ := path.Match(strings.TrimSpace(glob), entry.Name()); matches && entry.IsDir() && !hidden {
				names = append(names, entry.Name())
			}
		}
		if len(names) == before {
			return nil, fmt.Errorf("no task matches %q; `nuhuh bench list` names them", glob)
		}
	}
	slices.Sort(names)
	var tasks []Task
	for _, name := range slices.Compact(names) {
		t, err := load(dir, name)
		if err != nil {
			return nil, fmt.Errorf("task %s: %w", name, err)
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}
