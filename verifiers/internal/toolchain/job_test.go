package toolchain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

func TestTheJobThatRunsTheTestsGivesItsMigrationsAndNoOtherStep(t *testing.T) {
	job := func(name, services string, steps ...string) string {
		return fmt.Sprintf("  %s:\n    services: {%s}\n    steps:\n      - run: %s\n", name, services, strings.Join(steps, "\n      - run: "))
	}
	const db = "db: {image: postgres}"
	for _, c := range []struct{ jobs, want string }{
		{job("a", db, "go install example.com/migrate@latest", "curl -O https://example.com/migrate.tgz", "go vet ./migrations", "./manage.py makemigrations --check",
			"make schema", "uv run alembic upgrade head", "npx prisma db push", "go test ./...", "npx prisma migrate deploy"),
			"a [make schema; uv run alembic upgrade head; npx prisma db push]"},
		{job("a", db, "migrate -database ${{ secrets.URL }} up", "go test ./..."), "a [] leaves out migrate -database '…' up"},
		{job("a", db, "go run ./cmd/seed", "go test ./..."), "a [] leaves out go run ./cmd/seed"},
		{job("a", "", "go test ./unit") + job("b", db, "go test ./store"), "b []"},
		{job("a", "", "go test ./...") + job("b", db, "go test ./..."), "b [] does without"},
		{job("a", "", "go test ./...") + job("b", db, "go test -tags db ./..."), "a [] does without"},
		{job("a", db, "goose up") + job("b", "", "docker compose -f ci/db.yml up -d", "dbmate up", "go test ./..."), "b [dbmate up] does without [ci/db.yml]"},
		{job("a", db, "goose up"), " []"},
	} {
		all := joined(goModule(""), files{".github/workflows/ci.yml": "on: push\njobs:\n" + c.jobs, "Makefile": "schema:\n\tgoose -dir sql up\n"})
		src := inMemory(t, all)
		command, _ := fitted(t, src, Test, "")
		found := TestJobOf(Affected(src, nil, ".")[0], command, ReadWorkflows(src.Files, func(name string) string { return all[name] }).Jobs)
		got := found.Name + " [" + strings.Join(lists.Map(found.Migrations, func(c workflow.Command) string { return strings.Join(c.Args, " ") }), "; ") + "]"
		if found.LeftOut != "" {
			got += " leaves out " + found.LeftOut
		}
		if found.DoesWithout {
			got += " does without"
		}
		if found.ComposeFiles != nil {
			got += fmt.Sprint(" ", found.ComposeFiles)
		}
		if got != c.want {
			t.Errorf("%s\ngot %q, want %q", c.jobs, got, c.want)
		}
	}
}
