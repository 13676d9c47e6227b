package makefile

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func makeNames() []string { return []string{"GNUmakefile", "makefile", "Makefile"} }

func makeRunner() *project.Runner {
	return &project.Runner{
		Name: "make", Files: makeNames(), Lookup: target,
		InImage: func(k project.Kind) bool { return !k.SlimImage },
		Start: func(c *project.Checkout, t project.Task) (typed, args []string) {
			if typed = []string{"make", t.Name}; isShadowed(c, t.Home, t.Name) {
				typed = slices.Insert(typed, 1, "--always-make")
			}
			// A prerequisite that a stamp file or a folder stands for would be skipped.
			r := c.Read(t.Home)
			r.AddTask(t, nil)
			if slices.ContainsFunc(r.Tasks, func(v project.Visit) bool {
				return v.Runner == t.Runner && isShadowed(c, v.Home, v.Name) && slices.ContainsFunc(c.Read(v.Dir, v.Lines...).Calls, func(call project.Call) bool {
					return !slices.Contains([]project.Check{"", project.Build}, project.JobOf(call)) || call.Task != ""
				})
			}) {
				return typed, []string{"make", "--always-make", t.Name}
			}
			return typed, typed
		},
	}
}

func target(c *project.Checkout, dir, name string) (t project.Task, err error) {
	file := c.First(dir, makeNames()...)
	if file == "" {
		return t, nil
	}
	m, defined := makefileIn(c, dir), false
	if t.Task, defined = m.Task(name); defined {
		t.File, t.Requires = file, project.In(dir, m.Includes...)
	}
	return t, broken(file, m.Err)
}

func makefileIn(c *project.Checkout, dir string) *manifest.Makefile {
	return project.Remember(c, "makefile "+dir, func() *manifest.Makefile {
		return manifest.ReadMakefile(c.Text(c.First(dir, makeNames()...)), included(c, dir))
	})
}

// included reads the files that a task file in dir takes in. One that git ignores is read too, but its
// values may be secrets, so what it says is only used to tell what may run.
func included(c *project.Checkout, dir string) func(pattern string) (string, bool) {
	return func(pattern string) (string, bool) {
		name, inside := project.Resolve(dir, strings.TrimPrefix(pattern, manifest.Here+"/"))
		files := lists.Filter(c.Files, func(file string) bool { return project.MatchesGlobs([]string{name}, file) })
		text := strings.Join(lists.Map(files, c.Text), "\n")
		if files == nil && inside {
			text = strings.ReplaceAll(c.Text(name), "=", "="+manifest.Unsure)
		}
		return text, inside && !strings.Contains(name, "$")
	}
}

// isShadowed reports whether a file or folder of a target's name makes it "up to date", so that nothing runs.
func isShadowed(c *project.Checkout, dir, target string) bool {
	return !slices.Contains(makefileIn(c, dir).Rules[".PHONY"].Needs, target) && c.OnDisk(path.Join(dir, target))
}

// freshen leaves alone the targets that are files by right, such as a binary.
func freshen(d *project.Draft) {
	if !d.ByUser && d.Step.Args[0] == "mise" {
		// It would install tools, put a name before each line, and refuse a copy of the base as a folder that it has not met.
		d.Set("MISE_TASK_RUN_AUTO_INSTALL=false", "MISE_AUTO_INSTALL=false", "MISE_TASK_OUTPUT=interleave", "MISE_TRUSTED_CONFIG_PATHS="+d.Root)
	}
	if d.ByUser && slices.ContainsFunc(d.Scripts.Tasks, func(v project.Visit) bool {
		return v.IsNamed && v.Runner.Name == "make" && (v.Name == string(d.Check) || len(d.Under(path.Join(v.Home, v.Name))) > 0) && isShadowed(d.Checkout, v.Home, v.Name)
	}) {
		// A make that started nuhuh lists its variables after "--", where an option would be lost.
		flags, variables, _ := strings.Cut(" "+os.Getenv("MAKEFLAGS"), " -- ")
		options := "--always-make"
		if variables != "" && !d.Sandboxed {
			options += " -- " + variables
		}
		d.Extend("MAKEFLAGS", flags, options)
	}
}

func idled(output string) bool {
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(strings.TrimPrefix(strings.ToLower(line), "gnu"), "make") {
			return false
		}
	}
	return strings.Contains(output, "Nothing to be done for")
}

func broken(file string, err error) error {
	if err == nil {
		return nil
	}
	return project.BrokenManifest(file, err)
}

// read follows a call of a task runner.
func read(r *project.Scripts, dir, program string, args []string) bool {
	runner := lists.Find(r.All.Runners, func(runner *project.Runner) bool {
		return runner.Name == strings.TrimPrefix(program, "g") && !runner.OfPackage
	})
	if args = args[1:]; runner == nil {
		return false
	} else if program == "mise" && len(args) > 0 && (args[0] == "exec" || args[0] == "x") {
		r.AddCall(dir, args[slices.Index(args, "--")+1:])
		return true
	}
	var names, extra []string
	for i := 0; i < len(args); i++ {
		option, value, joined := strings.Cut(args[i], "=")
		movesDir := slices.Contains([]string{"-C", "--directory", "--cd", "--dir"}, option) || option == "-d" && program == "task"
		takesCount := (option == "-j" || option == "--jobs") && i+1 < len(args) && strings.Trim(args[i+1], "0123456789") == ""
		if (movesDir || takesCount) && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case movesDir:
			dir = r.Enter(dir, value)
		case option == "--":
			extra, i = append(extra, args[i+1:]...), len(args)
		case strings.HasPrefix(option, "-j"), slices.Contains(strings.Fields("--jobs -s --silent -q --quiet -k --keep-going -B --always-make --force --no-print-directory -v --verbose :::"), option):
		case program == "mise" && names == nil && (option == "run" || option == "r"):
		case strings.HasPrefix(option, "-") && (names == nil || runner.Name == "make"), args[i] == "":
			r.Tell("calls %s with `%s`, which nuhuh does not follow", program, cmp.Or(args[i], "$…"))
			return true
		case joined, strings.HasPrefix(option, "-"):
			extra = append(extra, args[i])
		default:
			names = append(names, args[i])
		}
	}
	if names == nil {
		names = []string{""}
	}
	if program == "mise" && slices.Contains(args, ":::") {
		for _, name := range names {
			r.AddTasks(runner, dir, []string{name}, extra...)
		}
	} else {
		r.AddTasks(runner, dir, names, extra...)
	}
	return true
}
