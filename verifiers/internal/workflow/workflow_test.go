package workflow

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

const github = ".github/workflows/ci.yml"

// summary has a line for each command: its job, folder, arguments and variables.
func summary(jobs []Job) string {
	var lines []string
	for _, job := range jobs {
		for _, step := range job.Steps {
			for _, c := range step.Commands() {
				line := fmt.Sprintf("%s %s: %s %v", job.Name, c.Dir, strings.Join(c.Args, " "), c.Env)
				if c.MayFail {
					line += " may fail"
				}
				lines = append(lines, strings.NewReplacer(" map[]", "", "map[", "[").Replace(line))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func TestReadGivesEachCommandItsFolderAndVariables(t *testing.T) {
	for _, c := range []struct{ name, file, text, want string }{
		{"a coming toolchain is last", github, `
jobs:
  t:
    strategy: {matrix: {rust: [nightly, stable]}}
    steps:
      - run: echo RUSTFLAGS=-Zunstable >> $GITHUB_ENV
        if: matrix.rust == 'nightly'
      - run: cargo test
`, "\nt .: cargo test\nt .: cargo test [RUSTFLAGS:-Zunstable]"},
		{"every level of env and folder", github, `
on: [push]
env: {A: top, B: top, VERSION: 3.10}
defaults: {run: {working-directory: api}}
jobs:
  one:
    env: {B: job, TOKEN: "${{ secrets.TOKEN }}", URL: "x://${{ secrets.USER }}@h", HERE: "${{ github.workspace }}/a"}
    steps:
      - run: pytest -k ${{ env.B }} $TOKEN
        env: {A: step}
  two:
    defaults: {run: {working-directory: ./web/}}
    steps:
      - run: echo "A=handed" >> "$GITHUB_ENV"
      - run: |
          (cd e2e; export B=inner; b)
          VERSION=1 c || true
      - {run: d, working-directory: ., continue-on-error: true}`, `
one api: pytest -k job … [A:step B:job HERE:/sandbox/work/a VERSION:3.10]
two web/e2e: b [A:handed B:inner VERSION:3.10]
two web: c [A:handed B:top VERSION:1] may fail
two .: d [A:handed B:top VERSION:3.10] may fail`},
		{"a matrix, on Linux", github, `
on: {pull_request: }
jobs:
  t:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [windows-latest, ubuntu-latest]
        dir: [a, b, c]
        exclude: [{dir: c}]
        include: [{dir: b, flags: -race}, {os: ubuntu-22.04, dir: d}]
    steps:
      - {run: "go test ${{ matrix.flags }} ${{ matrix.dir == 'a' && '-short' || '' }}", working-directory: "${{ matrix.dir }}"}
      - {run: windows, if: runner.os == 'Windows'}
      - {run: old, if: "${{ !startsWith(matrix.os, 'ubuntu-l') && github.event_name == 'push' }}"}`, `
t a: go test -short
t b: go test -race
t d: go test
t .: old`},
		{"a matrix that is computed", github, "jobs: {t: {strategy: {matrix: '${{ fromJSON(needs.a.outputs.m) }}'}, steps: [{run: 'a ${{ matrix.x }}'}]}}", "\nt .: a …"},
		{"anchors and actions", github, `
on: push
jobs:
  a: &job
    steps:
      - uses: golangci/golangci-lint-action@v8
        with: {args: --build-tags e2e, working-directory: api}
      - uses: actions/checkout@v4
  b: {<<: *job}`, "\na api: golangci-lint run --build-tags e2e\nb api: golangci-lint run --build-tags e2e"},
		{"a release", github, "on: {push: {tags: [v*]}, schedule: []}\njobs: {a: {steps: [{run: a}]}}", "\n"},
		{"an empty file", github, "# nothing yet\n", "\n"},
		{"GitLab", gitlabFile, `
spec: {inputs: {}}
---
include: [{local: /ci/base.yml}, {template: Security.yml}]
variables: {TAGS: {value: unit}, FLAGS: -tags $TAGS, KEY: $DEPLOY_KEY}
default: {before_script: [cd api]}
.lines: {script: &lines [export B=1]}
test:
  extends: [.base]
  variables: {TAGS: slow}
  script: [*lines, go test $FLAGS, !reference [.base, script]]
lint: {before_script: [], script: vet $X, allow_failure: true, parallel: {matrix: [{X: [a, b], FLAGS: ""}]}}
deploy: {script: deploy, when: manual}
release: {script: release, only: [tags]}
circle: {extends: circle, script: !reference [circle, script]}`, `
test api: go test -tags slow [A:base B:1 FLAGS:-tags slow TAGS:slow]
test api: shared [A:base B:1 FLAGS:-tags slow TAGS:slow]
lint .: vet a [FLAGS: TAGS:unit X:a] may fail
lint .: vet b [FLAGS: TAGS:unit X:b] may fail`},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := map[string]string{c.file: c.text, "ci/base.yml": "include: .gitlab-ci.yml\n.base: {variables: {A: base}, script: [shared]}"}
			jobs, err := Read(c.file, func(name string) string { return files[name] })
			if got := summary(jobs); err != nil || got != c.want[1:] {
				t.Errorf("got %v\n%s\nwant%s", err, got, c.want)
			}
		})
	}
}

func TestReadKeepsServicesAsWritten(t *testing.T) {
	for file, c := range map[string]struct {
		text string
		want []Service
	}{
		github: {"jobs: {a: {strategy: {matrix: {pg: [16]}}, services: {db: {image: 'postgres:${{ matrix.pg }}', ports: [5432], env: {P: '${{ secrets.P }}'}}, cache: redis}}}", []Service{
			{"db", map[string]any{"image": "postgres:16", "ports": []any{"5432"}, "env": map[string]any{"P": Unknown}}}, {"cache", map[string]any{"image": "redis"}}}},
		gitlabFile: {"services: [redis, {name: postgres, alias: db}]\na: {script: a}", []Service{
			{"redis", map[string]any{"name": "redis"}}, {"db", map[string]any{"name": "postgres", "alias": "db"}}}},
	} {
		if jobs, err := Read(file, func(string) string { return c.text }); err != nil || len(jobs) != 1 || !reflect.DeepEqual(jobs[0].Services, c.want) {
			t.Errorf("%s: got %v, %v", file, jobs, err)
		}
	}
}

func TestReadNamesAFileThatDoesNotParse(t *testing.T) {
	for text, want := range map[string]string{"jobs:\n\ta: 1": "line 2", "a: &a [*a, *a]": "aliases", "just words": "no YAML mapping", "a: *b": "unknown anchor"} {
		if _, err := Read(github, func(string) string { return text }); err == nil || !strings.Contains(err.Error(), github) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
