package toolchain

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const makeName = "make"

func makeKind() kind {
	return kind{
		name:  makeName,
		find:  findMake,
		image: func(*checkout, string) string { return "buildpack-deps:trixie" },
		host: func(context.Context, *checkout, string) (images.HostToolchain, error) {
			return images.HostToolchain{Version: "system"}, nil
		},
	}
}

type makeProject struct {
	site
	rules makefile
}

func findMake(c *checkout, dir string) []project {
	p := makeProject{site{c, dir}, c.makefile(dir)}
	if slices.ContainsFunc(allChecks(), func(check Check) bool { return p.target(check) != "" }) {
		return []project{p}
	}
	return nil
}

func allChecks() []Check { return []Check{Test, Build, Lint, Typecheck} }

func (makeProject) Toolchain() string { return makeName }

func (p makeProject) hasSuite() bool { return p.target(Test) != "" }

func (p makeProject) target(check Check) string {
	if _, defined := p.rules[string(check)]; defined {
		return string(check)
	}
	return ""
}

func (p makeProject) scripts(checks ...Check) *scriptReader {
	r := &scriptReader{c: p.c}
	for _, check := range checks {
		r.makeTarget(p.dir, p.rules, string(check))
	}
	return r
}

func (p makeProject) Command(_ context.Context, check Check, sandboxed bool) (Command, error) {
	target := p.target(check)
	if target == "" {
		return Command{}, verdict.NoCommand.Because("%s has no %s target", p.file("Makefile"), check)
	}
	args := []string{"make", target}
	// Unless it is phony, a file or folder of the target's name makes it "up to date", and nothing runs.
	if !slices.Contains(p.rules[".PHONY"].needs, target) && p.c.onDisk(p.file(target)) {
		args = []string{"make", "--always-make", target}
	}
	return p.scripted(p.scripts(check), sandboxed, strings.Join(args, " "), args...), nil
}

// Environment uses the image of a toolchain that the recipes run, if they run one.
func (p makeProject) Environment(context.Context, []Check, Trust) (Environment, error) {
	scripts := p.scripts(allChecks()...)
	spec := p.spec(makeKind(), scripts)
	// The JDK's image has no make.
	if i := slices.IndexFunc(p.c.kinds, func(k kind) bool { return k.name != gradleName && scripts.uses(k) }); i >= 0 {
		spec.Reference = p.c.kinds[i].image(p.c, p.dir)
	}
	return Environment{Image: spec}, nil
}

func (p makeProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.redRun(output, exitCode, sandboxed)
	return firstOf(func() *verdict.Cause { return r.missingProgram(p.scripts(allChecks()...)) }, r.missingSystemLibrary, r.missingPythonTool)
}

// missingSystemLibrary explains a C compiler's or linker's want of something that is not the project's own.
func (r redRun) missingSystemLibrary() *verdict.Cause {
	for _, match := range r.matches(`fatal error: (\S+): No such file or directory\n.*#\s*include <|cannot find -l(\S+?):?\s|Package '?(\S+?)'?,? (?:was not found in the pkg-config|required by .* not found)`) {
		name := strings.Join(match[1:], "")
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		top, _, nested := strings.Cut(name, "/")
		if !slices.ContainsFunc(r.c.Files, func(file string) bool {
			return strings.Contains(path.Base(file), stem) || nested && strings.Contains("/"+file, "/"+top+"/")
		}) {
			return r.wantOf(name)
		}
	}
	return nil
}

// makefile maps targets to their rules, as far as they can be read without running make.
type makefile map[string]makeRule

type makeRule struct{ needs, recipe []string }

func (c *checkout) makefile(dir string) makefile {
	name := c.first(dir, "GNUmakefile", "makefile", "Makefile")
	if name == "" {
		return nil
	}
	variables := map[string]string{"MAKE": "make", "CC": "cc", "CXX": "c++"}
	reference := regexp.MustCompile(`\$[({](\w+)[)}]`)
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(use string) string { return variables[use[2:len(use)-1]] })
	}
	assignment := regexp.MustCompile(`^(?:export |override )?\s*(\w+)\s*[:?!+]*=\s*(.*)`)
	rules := makefile{}
	var targets []string
	for queue, next := []string{name}, 0; next < len(queue); next++ {
		for line := range strings.Lines(strings.ReplaceAll(c.text(queue[next]), "\\\n", " ")) {
			if recipe, indented := strings.CutPrefix(line, "\t"); indented {
				rules.add(targets, nil, recipe)
				continue
			}
			line, _, _ = strings.Cut(line, "#")
			fields := strings.Fields(line)
			if match := assignment.FindStringSubmatch(line); match != nil {
				variables[match[1]] = expand(match[2])
			} else if len(fields) > 1 && strings.TrimLeft(fields[0], "-s") == "include" {
				queue = appendNew(queue, filter(c.Files, func(file string) bool {
					return slices.ContainsFunc(fields[1:], func(glob string) bool { return matchesGlobs([]string{path.Join(dir, expand(glob))}, file) })
				})...)
			} else if left, right, isRule := strings.Cut(expand(line), ":"); isRule {
				if needs, recipe, _ := strings.Cut(strings.TrimPrefix(right, ":"), ";"); !strings.Contains(needs, "=") {
					targets = strings.Fields(left)
					rules.add(targets, strings.Fields(needs), recipe)
				}
			}
		}
	}
	for _, rule := range rules {
		for i, line := range rule.recipe {
			rule.recipe[i] = strings.ReplaceAll(strings.TrimLeft(expand(line), "@-+ "), "$$", "$")
		}
	}
	return rules
}

func (m makefile) add(targets, needs []string, recipe string) {
	for _, target := range targets {
		m[target] = makeRule{append(m[target].needs, needs...), append(m[target].recipe, recipe)}
	}
}

func (r *scriptReader) makeCall(dir string, args []string) {
	if i := slices.Index(args, "-C"); i >= 0 && i+1 < len(args) {
		dir = path.Join(dir, args[i+1])
	}
	if r.c == nil {
		return
	}
	rules := r.c.makefile(dir)
	for _, target := range operands(args) {
		r.makeTarget(dir, rules, target)
	}
}

func (r *scriptReader) makeTarget(dir string, rules makefile, target string) {
	if !r.once("make " + dir + " " + target) {
		return
	}
	for _, need := range rules[target].needs {
		r.makeTarget(dir, rules, need)
	}
	for _, line := range rules[target].recipe {
		r.read(dir, line)
	}
}
