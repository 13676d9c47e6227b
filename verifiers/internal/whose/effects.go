package whose

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// effects is what some acts did to files, as far as their words tell. Paths are absolute.
type effects struct {
	// wrote are files that were surely written. mayHave are the folders in which
	// a program ran that can write, and whatever it was given.
	wrote, mayHave []string
	// testedIn are the folders in which tests ran.
	testedIn []string
	// added and removed are worktrees. addedUnnamed is set for one whose path only a shell could spell.
	added, removed []string
	addedUnnamed   bool
	// branches are those that were made for a worktree.
	branches []string
}

// The programs, and git's commands, that change no file in a tree.
const (
	looks    = " : [ awk basename cat cd cmp cut date diff dirname du echo exit false fd file find gh grep head jq less ls mkdir nl popd printf pushd pwd readlink realpath rg sed set sleep sort stat tail test tr tree true uniq wc which "
	gitLooks = " blame branch cat-file checkout config describe diff fetch grep log ls-files ls-remote ls-tree merge-base push reflog remote rev-list rev-parse shortlog show status switch tag worktree "
)

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

func (e *effects) add(act activity.Act) {
	if act.Edited != "" {
		e.wrote = append(e.wrote, act.Edited)
	}
	home, _ := os.UserHomeDir()
	for _, step := range manifest.Steps(act.Line, act.Dir, home) {
		e.wrote = append(e.wrote, paths(step, step.Outputs)...)
		if len(step.Args) == 0 {
			continue
		}
		program, args := filepath.Base(step.Args[0]), step.Args[1:]
		inPlace := slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "-i") || among(" -Ei -pi -0pi --in-place ", arg)
		})
		switch {
		case program == "git":
			e.git(step, args, strings.ContainsAny(act.Line, "$`"))
		case among(" sed perl ", program) && inPlace, among(" mv rm tee touch ", program):
			e.wrote = append(e.wrote, paths(step, args)...)
		case program == "cp" && len(args) > 0:
			e.wrote = append(e.wrote, step.Path(args[len(args)-1]))
		case among(looks, program) && !slices.Contains(args, "-exec") && !slices.Contains(args, "-delete"):
		case toolchain.StartsTests(strings.Join(step.Args, " ")):
			e.testedIn = append(e.testedIn, step.Dir)
		default:
			e.mayHave = append(append(e.mayHave, step.Dir), paths(step, args)...)
		}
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
	switch {
	case args[0] == "worktree" && len(args) > 2:
		folders := paths(step, args[2:])
		switch args[1] {
		case "remove":
			e.removed = append(e.removed, folders...)
		case "add":
			e.added, e.addedUnnamed = append(e.added, folders[:min(1, len(folders))]...), e.addedUnnamed || expands
		}
	case !among(gitLooks, args[0]), args[0] == "checkout" && slices.Contains(args, "--"):
		e.mayHave = append(append(e.mayHave, step.Dir), paths(step, args[1:])...)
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
