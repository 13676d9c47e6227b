package toolchain

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// effect is what an option does to a check.
type effect int

const (
	// matters is any option that is not listed. It is never passed on.
	matters effect = iota
	widens
	loosens
	// selects picks a part, or makes the call no check.
	selects
	harmless
)

// toolOptions lists a tool's options by their effect. One that ends in "=" takes a value.
func toolOptions(tool string) map[effect]string {
	const (
		goQuiet    = "-v -x -a -json -trimpath -mod= -buildvcs -o= -ldflags= "
		features   = "--all-features --features= -F= "
		cargoParts = "-p= --package= --lib --bin= --bins --target= --manifest-path= --version "
		cargoQuiet = "-v -vv --verbose -q --quiet --workspace --all --locked --frozen --offline --color= --message-format= -j= --jobs= --no-deps "
	)
	switch tool {
	case "go test":
		return map[effect]string{widens: "-race -tags=", loosens: "-short -skip= -timeout= -p= -parallel= -vet=", selects: "-run= -bench= -fuzz= -c -list=",
			harmless: goQuiet + "-count= -cover -coverprofile= -covermode= -coverpkg= -failfast -shuffle= -benchmem -cpu= -fullpath"}
	case "go vet", "go build":
		return map[effect]string{widens: "-race -tags=", harmless: goQuiet}
	case "golangci-lint":
		return map[effect]string{widens: "--build-tags= -E= --enable=", loosens: "-c= --config= -D= --disable= --tests", selects: "--new -n --new-from-rev= --version",
			harmless: "-v --verbose --timeout= --fix --out-format= --color= -j= --allow-parallel-runners --max-same-issues= --max-issues-per-linter="}
	case "gofmt":
		return map[effect]string{widens: "-s", harmless: "-l -d -e -w"}
	case "cargo test":
		return map[effect]string{widens: features + "--include-ignored", loosens: "--no-default-features --exclude= --skip= --test-threads=",
			selects: cargoParts + "--test= --doc --no-run --exact", harmless: cargoQuiet + "--no-fail-fast --nocapture --no-capture --show-output --all-targets --tests"}
	case "cargo build", "cargo check", "clippy":
		return map[effect]string{widens: features + "--all-targets --tests --examples --benches -D= --deny= -W= --warn=", loosens: "--no-default-features --exclude= -A= --allow=",
			selects: cargoParts, harmless: cargoQuiet + "--release --fix --allow-dirty"}
	case "pytest":
		return map[effect]string{widens: "-W= --doctest-modules --strict-markers --strict-config", loosens: "-m= --ignore= --ignore-glob= --deselect= --import-mode= --asyncio-mode= --ds= -c=",
			selects: "-k= --collect-only --co --lf --version",
			harmless: "-v -vv -vvv -q -qq -x -s -xvs -xq -sv -svv -l -r= --verbose --quiet --tb= --maxfail= --color= --durations= --no-header --disable-warnings --showlocals -n= --dist= " +
				"--timeout= -p= -o= --cov --cov-report= --cov-config= --cov-branch --cov-append --no-cov --junitxml= --junit-xml= --reuse-db --create-db --ff"}
	case "ruff", "flake8", "black":
		return map[effect]string{widens: "--extend-select= --preview", selects: "--exit-zero --version",
			loosens:  "--select= --ignore= --extend-ignore= --exclude= --extend-exclude= --config= --line-length= -l= --max-line-length= --target-version= -S --skip-string-normalization",
			harmless: "--check --diff --fix --no-fix --no-cache -q --quiet -v --verbose --color --output-format= --statistics --count --show-source"}
	case "mypy":
		return map[effect]string{widens: "--strict --check-untyped-defs --disallow-untyped-defs", loosens: "--ignore-missing-imports --config-file= --exclude= --explicit-package-bases --python-version=",
			selects: "-p= -m= --version", harmless: "--pretty --show-error-codes --no-error-summary --no-incremental --cache-dir= --install-types --non-interactive"}
	case "tsc":
		return map[effect]string{selects: "-p= --project=", harmless: "--noEmit -b --build --force --pretty --incremental --skipLibCheck --verbose"}
	}
	return nil
}

// option is one of a call's, spelled so that equal ones compare equal.
type option struct {
	name, value string
	effect      effect
	// isLast is set for one that stands after "--".
	isLast bool
}

func (o option) args() []string {
	switch {
	case o.value == "":
		return []string{o.name}
	case len(o.name) == 2 && o.name != "-p":
		return []string{o.name, o.value}
	}
	return []string{o.name + "=" + o.value}
}

func lineOf(options []option) string {
	return project.ShellLine(slices.Concat(lists.Map(options, option.args)...)...)
}

var plainNames = words.Pattern(`^\w[\w.]*(?:,\w[\w.]*)*$`)

// isQuotable is the fixed list from which a message may pick.
func (o option) isQuotable() bool {
	switch o.name {
	case "-race", "-short", "--all-features", "--all-targets", "-s":
		return o.value == "" && (o.effect == widens || o.effect == loosens)
	case "-tags", "--build-tags":
		return o.effect == widens && plainNames().MatchString(o.value)
	}
	return o.deniesWarnings()
}

func (o option) deniesWarnings() bool {
	return o.name == "-D" && o.value == "warnings" && o.effect == widens
}

// optionsOf reads a call of a tool. isWhole is false where an option or an operand picks a part.
func optionsOf(call project.Call) (options []option, isWhole bool) {
	isLast := false
	isWhole = true
	for args := call.Args[min(1, len(call.Args)):]; len(args) > 0; args = args[1:] {
		if arg := args[0]; arg == "--" {
			isLast = true
		} else if !strings.HasPrefix(arg, "-") {
			isWhole = isWhole && (words.HasPrefix(arg, "+") || slices.Contains(strings.Fields("test vet build run check clippy format . ./ ./... … tests tests/ src src/"), arg))
		} else {
			o, takesValue := readOption(call.Tool, arg)
			if takesValue && o.value == "" && len(args) > 1 {
				args, o.value = args[1:], args[1]
			}
			switch o.isLast = isLast || call.Tool == "clippy" && o.name == "-D"; {
			case o.name == "-tags" || o.name == "--build-tags":
				o.value = strings.Join(strings.Fields(o.value), ",")
			case o.name == "-m" && !strings.HasPrefix(o.value, "not "):
				o.effect = selects
			case o.name == "--deny":
				o.name = "-D"
			}
			options, isWhole = append(options, o), isWhole && o.effect != selects
		}
	}
	return options, isWhole
}

func readOption(tool, arg string) (o option, takesValue bool) {
	name, value, _ := strings.Cut(arg, "=")
	// A short option's value may be joined to it. Go's flags may have two dashes instead.
	other := option{name: arg[:min(2, len(arg))], value: arg[min(2, len(arg)):]}
	if strings.HasPrefix(tool, "go ") {
		other = option{name: name[1:], value: value}
	}
	table := toolOptions(tool)
	for _, o := range []option{{name: name, value: value}, other} {
		for o.effect = widens; o.effect <= harmless; o.effect++ {
			if known := strings.Fields(table[o.effect]); slices.Contains(known, o.name+"=") {
				return o, true
			} else if slices.Contains(known, o.name) && strings.HasSuffix(name, o.name) {
				return o, false
			}
		}
	}
	return option{name: name, value: value}, false
}

func with(options []option, effects ...effect) []option {
	return lists.Filter(options, func(o option) bool { return slices.Contains(effects, o.effect) })
}

func lacking(options, others []option) []option {
	return lists.Filter(options, func(o option) bool { return !slices.Contains(others, o) })
}

// withOptions gives options to a direct command.
func withOptions(command Command, options []option) Command {
	first := slices.Concat(lists.Map(lists.Filter(options, func(o option) bool { return !o.isLast }), option.args)...)
	last := slices.Concat(lists.Map(lists.Filter(options, func(o option) bool { return o.isLast }), option.args)...)
	add := func(args, first, last []string) []string {
		at := slices.Index(args, "--")
		switch {
		case args[0] == "go" && args[1] != "tool":
			at = 2
		case args[0] == "gofmt":
			at = 1
		case at < 0 && len(last) > 0:
			at, last = len(args), append([]string{"--"}, last...)
		case at < 0:
			at = len(args)
		}
		return slices.Concat(args[:at], first, args[at:], last)
	}
	quote := func(args []string) []string {
		return lists.Map(args, func(arg string) string { return project.ShellLine(arg) })
	}
	return changed(command, func(c *Command) {
		c.Step.Args, c.Line = add(c.Step.Args, first, last), strings.Join(add(strings.Split(c.Line, " "), quote(first), quote(last)), " ")
		c.Calls = lists.Map(c.Calls, func(call project.Call) project.Call {
			call.Args = add(call.Args, first, last)
			return call
		})
	})
}

// changed makes the same change to a command and to those that are derived from it.
func changed(command Command, change func(*Command)) Command {
	original := command
	change(&command)
	if original.Select != nil {
		command.Select = func(tests []testoutput.Test) (Command, bool) {
			narrowed, ok := original.Select(tests)
			if ok {
				narrowed = changed(narrowed, change)
			}
			return narrowed, ok
		}
	}
	if original.Cover != nil {
		command.Cover = func(report string) (Command, bool) {
			covered, ok := original.Cover(report)
			if ok {
				covered = changed(covered, change)
			}
			return covered, ok
		}
	}
	return command
}
