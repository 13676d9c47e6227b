package whose

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// effects is what some acts did to files, as far as their words tell. Paths are absolute.
type effects struct {
	// wrote are files that were surely written. mayHave are the folders in which a program ran
	// that can write, whatever it was given, and what its script names. byGit is the same for git.
	wrote, mayHave, byGit []string
	// moves are the files and folders that were moved or removed.
	moves []move
	// tests has, for each run of tests, its folder and then its arguments.
	tests [][]string
	// added and removed are worktrees. addedUnnamed is set for one whose path only a shell could spell.
	added, removed []string
	addedUnnamed   bool
	// branches are those that were made for a worktree.
	branches []string
	// carried is set once git was told to bring changes from one commit to another.
	carried bool
	// stashedIn is the folder of a `git stash` that no edit, program or other use of the stash followed.
	stashedIn string
	// busy is set by any of those three.
	busy, pushed bool
}

// move has no to for a removal.
type move struct{ from, to string }

const (
	// The programs, and git's commands, that change no file in a tree.
	looks    = " : [ awk basename cat cd cmp cut date diff dirname du echo exit false fd file find gh grep head jq less ls mkdir nl popd printf pushd pwd readlink realpath rg sed set sleep sort stat tail test tr tree true uniq wc which "
	gitLooks = " blame branch cat-file checkout config describe diff fetch grep log ls-files ls-remote ls-tree merge-base push reflog remote rev-list rev-parse shortlog show status switch tag worktree "
	// The words with which git brings changes from one commit to another.
	gitCarries = " -- --amend am apply cherry-pick merge pull rebase reset restore show stash "
)

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// add takes acts newest first.
func (e *effects) add(act activity.Act) {
	if act.Edited != "" {
		e.wrote, e.busy = append(e.wrote, act.Edited), true
	}
	home, _ := os.UserHomeDir()
	for _, step := range slices.Backward(manifest.Steps(act.Line, act.Dir, home)) {
		if len(step.Args) > 0 && filepath.Base(step.Args[0]) == "git" {
			e.git(step, step.Args[1:], strings.ContainsAny(act.Line, "$`"))
		} else if len(step.Args) > 0 {
			e.program(step, filepath.Base(step.Args[0]), step.Args[1:])
		}
		if outputs := slices.DeleteFunc(step.Outputs, func(name string) bool { return name == "/dev/null" }); len(outputs) > 0 {
			e.wrote, e.busy = append(e.wrote, paths(step, outputs)...), true
		}
	}
}

func (e *effects) program(step manifest.Step, program string, args []string) {
	inPlace := slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-i") || among(" -Ei -pi -0pi --in-place ", arg)
	})
	switch {
	case among(" sed perl ", program) && inPlace, among(" tee touch ", program):
		e.wrote = append(e.wrote, paths(step, args)...)
	case among(" mv rm ", program):
		e.move(program, paths(step, args))
	case program == "cp" && len(args) > 0:
		e.wrote = append(e.wrote, step.Path(args[len(args)-1]))
	case among(looks, program) && !slices.Contains(args, "-exec") && !slices.Contains(args, "-delete"):
		return
	case toolchain.StartsTests(strings.Join(step.Args, " ")):
		values := lists.Map(args, func(arg string) string { return arg[strings.Index(arg, "=")+1:] })
		e.tests = append(e.tests, append([]string{step.Dir}, paths(step, values)...))
	default:
		named := quotedPaths(strings.Join(args, " ") + " " + step.Input)
		e.mayHave = append(append(e.mayHave, step.Dir), paths(step, slices.Concat(args, named))...)
	}
	e.busy = true
}

// quotedPaths returns the strings in a script that may be paths.
func quotedPaths(script string) []string {
	return lists.Filter(strings.FieldsFunc(script, func(c rune) bool { return c == '\'' || c == '"' }), func(text string) bool {
		return strings.ContainsAny(text, "./") && !strings.ContainsAny(text, " \t\n();")
	})
}

// isIdle reports whether the acts only looked.
func (e *effects) isIdle() bool { return !e.busy && !e.pushed && len(e.byGit) == 0 }

// move notes an mv or an rm.
func (e *effects) move(verb string, paths []string) {
	e.wrote, e.busy = append(e.wrote, paths...), true
	to := ""
	if last := len(paths) - 1; verb == "mv" && last > 0 {
		paths, to = paths[:last], paths[last]
	}
	for _, from := range paths {
		e.moves = append(e.moves, move{from, to})
	}
}

func (e *effects) git(step manifest.Step, args []string, expands bool) {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-C" {
			step.Dir = step.Path(args[1])
		}
		if among(" -C -c ", args[0]) {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) < 2 {
		args = append(slices.Clip(args), "", "")
	}
	if i := slices.IndexFunc(args[:len(args)-1], func(arg string) bool { return among(" -b -B ", arg) }); i > 0 && args[0] == "worktree" {
		e.branches = append(e.branches, args[i+1])
		args = slices.Delete(slices.Clone(args), i, i+2)
	}
	e.carried = e.carried || slices.ContainsFunc(args, func(arg string) bool { return among(gitCarries, arg) })
	e.pushed = e.pushed || args[0] == "push"
	if args[0] == "stash" && !among(" list show ", args[1]) {
		if !e.busy && !among(" apply branch clear drop pop ", args[1]) {
			e.stashedIn = step.Dir
		}
		e.busy = true
	}
	switch {
	case among(" mv rm ", args[0]) && !slices.Contains(args, "--cached"):
		e.move(args[0], paths(step, args[1:]))
	case args[0] == "worktree" && len(args) > 2:
		folders := paths(step, args[2:])
		switch args[1] {
		case "remove":
			e.removed = append(e.removed, folders...)
		case "add":
			e.added, e.addedUnnamed = append(e.added, folders[:min(1, len(folders))]...), e.addedUnnamed || expands
		}
	case !among(gitLooks, args[0]), args[0] == "checkout" && slices.Contains(args, "--"):
		e.byGit = append(append(e.byGit, step.Dir), paths(step, args[1:])...)
	}
}

func paths(step manifest.Step, args []string) (paths []string) {
	for _, arg := range args {
		if arg != "" && arg[0] != '-' {
			paths = append(paths, step.Path(arg))
		}
	}
	return paths
}

// resolver takes the links out of paths, which need not exist.
type resolver map[string]string

func (r resolver) of(path string) string {
	if _, known := r[path]; !known {
		target, err := filepath.EvalSymlinks(path)
		if parent := filepath.Dir(path); err != nil && parent != path {
			target = filepath.Join(r.of(parent), filepath.Base(path))
		}
		r[path] = target
	}
	return r[path]
}
