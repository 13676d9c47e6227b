package task

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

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
