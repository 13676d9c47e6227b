package toolchain

import (
	"strings"
	"testing"
)

func TestAConfiguredLineIsFollowedIntoTheProjectsScripts(t *testing.T) {
	src := inMemory(t, joined(nodePackage("", `"lint": "eslint ."`), nodePackage("web/", `"lint": "biome ci"`), files{"Makefile": "lint:\n\t./ci.sh\n", "ci.sh": "ruff check"}))
	for _, c := range []struct{ line, dir, tools string }{
		{"npm run lint", ".", "eslint"},
		{"npm run lint", "web", "biome"},
		{"make lint && cd web && yarn lint", ".", "ruff biome"},
	} {
		command := All(src)[0].Configured(Lint, c.line, c.dir, true)
		if got := strings.Join(command.Tools, " "); got != c.tools || command.Line != c.line || command.Step.Dir != c.dir {
			t.Errorf("%+v: got %+v", c, command)
		}
	}
}
