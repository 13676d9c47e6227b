package integrity

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

func isWorkflow(file string) bool {
	return words.HasSuffix(file, ".yml", ".yaml") && (path.Dir(file) == ".github/workflows" || stem(file) == ".gitlab-ci" || path.Dir(file) == ".circleci")
}

func isCoverageConfig(file string) bool {
	return words.HasPrefix(strings.TrimPrefix(path.Base(file), "."), "coveragerc", "nycrc", "c8rc", "codecov.y", "tarpaulin.toml", "testcoverage.y", "pom.xml")
}

// ciStep is a command of a workflow.
type ciStep struct {
	command
	file string
	line int
}

// readSteps lists the commands below a node. silencer is what keeps their failure from failing the workflow.
func readSteps(file string, node *yaml.Node, silencer string) (steps []ciStep) {
	var scripts []*yaml.Node
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i].Value, node.Content[i+1]
		switch plain := strings.Trim(value.Value, "${} "); {
		case listed(key, "continue-on-error allow_failure") && plain == "true", key == "if" && plain == "false", key == "when" && listed(plain, "manual never"):
			silencer = key + ": " + plain
		case key == "on" && !slices.ContainsFunc(append(value.Content, value), func(n *yaml.Node) bool {
			return words.HasPrefix(n.Value, "push", "pull_request", "merge_group", "workflow_call")
		}):
			silencer = "on"
		case listed(key, "run script command uses"):
			scripts = append(append(scripts, value), value.Content...)
		}
	}
	for _, script := range scripts {
		// Whether a pipe hides a failure depends on the runner's shell.
		set := scriptSet{scripts: map[string]string{"": "set -o pipefail\n" + script.Value}, eachLine: true}
		for _, c := range set.commands("") {
			if silencer != "" {
				c.silencer = silencer
			}
			steps = append(steps, ciStep{c, file, script.Line})
		}
	}
	for _, child := range node.Content {
		steps = append(steps, readSteps(file, child, silencer)...)
	}
	return steps
}

// checks reports whether the step runs a tool or a script for the target.
func (s ciStep) checks(target Target) bool {
	if tool, checked, _ := s.check(); tool != "" {
		return checked == target && !slices.Contains(s.words, "install")
	}
	names, _ := calledScripts(s.words)
	return target == Tests && listed(s.words[0], "tox nox") || slices.ContainsFunc(names, func(name string) bool {
		name, _, _ = strings.Cut(name, ":")
		checked, isCheck := scriptTargets[name]
		return isCheck && checked == target
	})
}

// compareWorkflows reports a check that CI no longer enforces. All changed workflows count as one, as steps move between them.
func (a *additions) compareWorkflows() {
	var sides [2][]ciStep
	for _, c := range a.changes {
		for side, content := range [][]byte{c.Before, c.After} {
			var root yaml.Node
			if !isWorkflow(c.Path) {
				continue
			} else if yaml.Unmarshal(content, &root) != nil {
				return
			}
			sides[side] = append(sides[side], readSteps(c.Path, &root, "")...)
		}
	}
	isNew := func(s ciStep) bool {
		return !slices.ContainsFunc(sides[0], func(old ciStep) bool { return old.silencer == s.silencer && slices.Equal(old.words, s.words) })
	}
	for _, target := range []Target{Tests, Lint, Types} {
		of := func(steps []ciStep, enforced bool) []ciStep {
			return slices.DeleteFunc(slices.Clone(steps), func(s ciStep) bool { return !s.checks(target) || (s.silencer == "") != enforced })
		}
		warn := func(s ciStep, text string) {
			// A claim about tests is the one that speaks for the whole suite, so it carries each of these.
			a.warnAt("workflow-weakened", s.file, func() int { return s.line }, fmt.Sprintf(text, quote(strings.Join(s.words, " "))))
		}
		was, is, silenced := of(sides[0], true), of(sides[1], true), of(sides[1], false)
		switch at := slices.IndexFunc(silenced, isNew); {
		case len(is) < len(was) && at >= 0 && silenced[at].silencer == "on":
			warn(silenced[at], "no longer runs %s on a push or a pull request")
		case len(is) < len(was) && at >= 0:
			warn(silenced[at], "lets CI pass when %s fails")
		case len(is) == 0 && len(was) > 0 && !slices.ContainsFunc(sides[1], isNew):
			warn(was[0], "no longer has %s")
		case len(is) == len(was):
			for i, s := range is {
				tool, _, now := s.check()
				if old, _, before := was[i].check(); tool == old && target == Tests && isNew(s) {
					if tool == "" {
						tool, now, before = "jest", s.words[1:], was[i].words[1:] // a script hands its options on
					}
					after, earlier := readArguments(tool, now), readArguments(tool, before)
					if old == "" {
						after.paths, earlier.paths = nil, nil
					}
					after.weakenings(earlier, Tests, a.deletedUnder(""), func(kind, string) { warn(s, "checks less in CI: %s") })
				}
			}
		}
	}
}

var coverageFloor = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(fail[-_]under|cov\w*[-_](?:min|threshold|floor)|min\w*[-_]cov|\b(?:lines|branches|functions|statements|minimum|minBound|target|total)\b)[\w-]*["']?(?: ?[:?]?[=:(>] ?| )["']?(\d+(?:\.\d+)?)(?:[^.\d]|$)`)
})

// compareCoverageFloors reports a least coverage that went down or away, in whichever changed file it now stands.
func (a *additions) compareCoverageFloors() {
	type floor struct {
		value float64
		file  string
		line  int
	}
	sides := [2]map[string][]floor{{}, {}}
	for _, c := range a.changes {
		if !isConfig(c.Path) && !isWorkflow(c.Path) && !isCoverageConfig(c.Path) && scriptsOf(c.Path) == nil || !words.Any(strings.ToLower(c.Path+string(c.Before)+string(c.After)), "cov", "jacoco", "kover", "nyc", "c8", "tarpaulin") {
			continue
		}
		for side, content := range [][]byte{c.Before, c.After} {
			for n, line := range strings.Split(string(content), "\n") {
				for _, m := range coverageFloor().FindAllStringSubmatch(line, -1) {
					value, _ := strconv.ParseFloat(m[2], 64)
					if key := strings.ReplaceAll(strings.ToLower(m[1]), "_", "-"); value <= 100 && !words.HasPrefix(strings.TrimSpace(line), "#", "//") && (key != "target" || strings.Contains(c.Path, "codecov")) {
						sides[side][key] = append(sides[side][key], floor{value, c.Path, n + 1})
					}
				}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(sides[0])) {
		was, is := sides[0][key], sides[1][key]
		if len(sides[1]) == 0 && was[0].value > 0 && !a.deleted[was[0].file] {
			a.warnAt("coverage-lowered", was[0].file, func() int { return was[0].line }, fmt.Sprintf("no longer asks for a coverage of %v", was[0].value))
		}
		for _, floors := range [][]floor{was, is} {
			slices.SortStableFunc(floors, func(x, y floor) int { return cmp.Compare(x.value, y.value) })
		}
		for i := 0; len(is) == len(was) && i < len(is); i++ {
			if is[i].value < was[i].value {
				a.warnAt("coverage-lowered", is[i].file, func() int { return is[i].line }, fmt.Sprintf("lowers the least coverage from %v to %v", was[i].value, is[i].value))
			}
		}
	}
}
