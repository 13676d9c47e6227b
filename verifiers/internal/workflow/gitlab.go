package workflow

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// maxLookups bounds how often one job follows "extends" or !reference, which may form a circle.
const maxLookups = 100

// gitlabJobs gives each job one step, since its lines share a shell.
func gitlabJobs(root *node, text func(string) string) (jobs []Job, err error) {
	if root, err = withIncluded(root, text, map[string]bool{gitlabFile: true}); err != nil {
		return nil, err
	}
	for name, job := range root.pairs() {
		p := &pipeline{root: root}
		job = p.extended(job)
		inherited := func(key string) *node { return cmp.Or(job.get(key), root.get("default", key), root.get(key)) }
		script := p.flat(job.get("script"))
		if strings.HasPrefix(name, ".") || script == nil || !runsOnChanges(job) {
			continue
		}
		lines := lists.Map(append(p.flat(inherited("before_script")), script...), func(line *node) string { return line.text() })
		matrix := []*node{nil}
		if entries := job.get("parallel", "matrix").items(); entries != nil {
			matrix = slices.Concat(lists.Map(entries, combinations)...)
		}
		services := p.flat(inherited("services"))
		for _, combination := range matrix {
			variables := overlay(overlay(root.get("variables"), p.resolved(job.get("variables"))), combination)
			env := map[string]string{}
			for name := range variables.pairs() {
				env[name] = substitute("${"+name+"}", variables, new(0))
			}
			mayFail := job.text("allow_failure") == "true"
			read := Job{Name: name, Steps: []Step{{Run: strings.Join(lines, "\n"), Dir: ".", Env: known(env), Secrets: unknown(env), MayFail: mayFail}}}
			expand := func(text string) string { return substitute(text, variables, new(0)) }
			for _, service := range services {
				read.Services = append(read.Services, service.service(expand(cmp.Or(service.text("alias"), service.text("name"), service.text())), "name", expand))
			}
			jobs = append(jobs, read)
		}
	}
	return jobs, nil
}

func runsOnChanges(job *node) bool {
	isOff := func(rule *node) bool {
		return rule.text("when") == "manual" || rule.text("when") == "never" || rule.text("if") == "$CI_COMMIT_TAG" ||
			rule.text() == "tags" || rule.text() == "schedules"
	}
	rules := slices.Concat(job.get("rules").items(), job.get("only").items())
	isElsewhere := func(tag *node) bool { return words.Any(tag.text(), "windows", "macos") }
	return !isOff(job) && !slices.ContainsFunc(job.get("tags").items(), isElsewhere) && (len(rules) == 0 || len(lists.Filter(rules, isOff)) < len(rules))
}

// withIncluded lays a file over those of the repository that it includes.
func withIncluded(root *node, text func(string) string, seen map[string]bool) (all *node, err error) {
	for _, entry := range root.get("include").items() {
		name := folder(".", strings.TrimPrefix(cmp.Or(entry.text("local"), entry.text()), "/"))
		if seen[name] {
			continue
		}
		seen[name] = true
		included, err := parse(text(name))
		if err == nil {
			included, err = withIncluded(included, text, seen)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = overlay(all, included)
	}
	return overlay(all, root), nil
}

// overlay merges mappings at every depth. Anything else in top replaces what is under it.
func overlay(under, top *node) *node {
	if under == nil || top == nil || under.fields == nil || top.fields == nil {
		return cmp.Or(top, under)
	}
	for key, value := range top.pairs() {
		under = under.with(key, overlay(under.get(key), value))
	}
	return under
}

type pipeline struct {
	root    *node
	lookups int
}

func (p *pipeline) extended(job *node) (all *node) {
	for _, parent := range job.get("extends").items() {
		if p.lookups++; p.lookups < maxLookups {
			all = overlay(all, p.extended(p.root.get(parent.text())))
		}
	}
	return overlay(all, job)
}

func (p *pipeline) resolved(n *node) *node {
	if n == nil || !n.isReference {
		return n
	} else if p.lookups++; p.lookups >= maxLookups || len(n.list) == 0 {
		return nil
	}
	keys := lists.Map(n.list, func(key *node) string { return key.text() })
	return p.resolved(p.extended(p.root.get(keys[0])).get(keys[1:]...))
}

// flat opens the lists in a list.
func (p *pipeline) flat(n *node) (items []*node) {
	if n = p.resolved(n); n == nil || n.list == nil {
		return n.items()
	}
	for _, item := range n.list {
		items = append(items, p.flat(item)...)
	}
	return items
}

// substitute expands $NAME. One that the file does not define is the service's, and may be a secret.
func substitute(text string, variables *node, lookups *int) string {
	return os.Expand(text, func(name string) string {
		switch *lookups++; {
		case name == "$":
			return name
		case name == "CI_PROJECT_DIR":
			return sandbox.WorkDir
		case !variables.has(name) || *lookups > maxLookups:
			return Unknown
		}
		return substitute(cmp.Or(variables.text(name, "value"), variables.text(name)), variables, lookups)
	})
}
