package workflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

func githubJobs(root *node) (jobs []Job) {
	if !checksChanges(root.get("on")) {
		return nil
	}
	for name, job := range root.get("jobs").pairs() {
		for _, combination := range releasedFirst(matrixOf(job.get("strategy", "matrix"))) {
			s := scope{matrix: combination}.withEnv(root.get("env")).withEnv(job.get("env"))
			isElsewhere := func(label *node) bool { return words.Any(strings.ToLower(s.expand(label.text())), "windows", "macos") }
			if s.rulesOut(job.text("if")) || slices.ContainsFunc(job.get("runs-on").items(), isElsewhere) {
				continue
			}
			read := Job{Name: name}
			for name, service := range job.get("services").pairs() {
				read.Services = append(read.Services, service.service(name, "image", s.expand))
			}
			s = s.withEnv(job.get("container", "env"))
			dir := cmp.Or(job.text("defaults", "run", "working-directory"), root.text("defaults", "run", "working-directory"))
			for _, step := range job.get("steps").items() {
				if own := s.withEnv(step.get("env")); !own.rulesOut(step.text("if")) {
					next := own.step(step, dir)
					next.MayFail = next.MayFail || s.expand(job.text("continue-on-error")) == "true"
					read.Steps = append(read.Steps, next)
					maps.Copy(s.env, next.handedOn())
				}
			}
			jobs = append(jobs, read)
		}
	}
	return jobs
}

// checksChanges is false for a workflow that runs only by the clock, by hand or for a release.
func checksChanges(on *node) bool {
	isOn := func(event string) bool {
		return on.has(event) || slices.ContainsFunc(on.items(), func(item *node) bool { return item.text() == event })
	}
	push := on.get("push")
	return on == nil || slices.ContainsFunc([]string{"pull_request", "pull_request_target", "merge_group", "workflow_call"}, isOn) ||
		isOn("push") && (!push.has("tags") || push.has("branches") || push.has("branches-ignore"))
}

// releasedFirst puts last the combinations that try a coming toolchain, whose options today's may refuse.
func releasedFirst(all []*node) []*node {
	var released, coming []*node
	for _, combination := range all {
		if slices.ContainsFunc(combination.keys, func(key string) bool {
			value := combination.text(key)
			return words.HasPrefix(value, "nightly", "beta", "canary") || words.HasSuffix(value, "tip", "-dev") || key == "experimental" && value == "true"
		}) {
			coming = append(coming, combination)
		} else {
			released = append(released, combination)
		}
	}
	return append(released, coming...)
}

// matrixOf applies "exclude" and "include" as GitHub does.
func matrixOf(matrix *node) []*node {
	axes := &node{}
	for key, values := range matrix.pairs() {
		if key != "include" && key != "exclude" {
			axes = axes.with(key, values)
		}
	}
	fits := func(entry, combination *node) bool {
		return entry != nil && !slices.ContainsFunc(entry.keys, func(key string) bool { return axes.has(key) && entry.text(key) != combination.text(key) })
	}
	all := slices.DeleteFunc(combinations(axes), func(combination *node) bool {
		return axes.keys == nil && len(matrix.get("include").items()) > 0 ||
			slices.ContainsFunc(matrix.get("exclude").items(), func(entry *node) bool { return fits(entry, combination) })
	})
	own := len(all)
	for _, entry := range matrix.get("include").items() {
		isNew := true
		for i := range own {
			if fits(entry, all[i]) {
				isNew = false
				for key, value := range entry.pairs() {
					all[i] = all[i].with(key, value)
				}
			}
		}
		if isNew {
			all = append(all, entry)
		}
	}
	return all
}

func (s scope) step(step *node, defaultDir string) Step {
	read := Step{Run: s.expand(step.text("run")), Env: known(s.env), Secrets: unknown(s.env), MayFail: s.expand(step.text("continue-on-error")) == "true"}
	dir := s.expand(cmp.Or(step.text("working-directory"), defaultDir))
	if read.Uses, _, _ = strings.Cut(strings.ToLower(step.text("uses")), "@"); read.Uses != "" {
		read.With = map[string]string{}
		for name, value := range step.get("with").pairs() {
			read.With[name] = s.expand(value.text())
		}
		read.Run, dir = strings.Join(strings.Fields(lineOf(read.Uses, read.With)), " "), read.With["working-directory"]
	}
	read.Dir = folder(".", dir)
	return read
}

// lineOf returns what a known action runs, or "".
func lineOf(action string, with map[string]string) string {
	switch action {
	case "golangci/golangci-lint-action":
		if with["install-only"] == "true" {
			return ""
		} else if with["only-new-issues"] == "true" {
			return "golangci-lint run --new " + with["args"]
		}
		return "golangci-lint run " + with["args"]
	case "dominikh/staticcheck-action":
		return "staticcheck ./..."
	case "actions-rs/cargo":
		return "cargo " + with["command"] + " " + with["args"]
	case "actions-rs/clippy-check":
		return "cargo clippy " + with["args"]
	case "actions-rust-lang/rustfmt":
		return "cargo fmt --all --check"
	case "astral-sh/ruff-action", "chartboost/ruff-action":
		return "ruff " + cmp.Or(with["args"], "check") + " " + with["src"]
	case "psf/black":
		return "black " + cmp.Or(with["options"], "--check") + " " + cmp.Or(with["src"], ".")
	case "pre-commit/action":
		return "pre-commit run --all-files"
	}
	return ""
}
