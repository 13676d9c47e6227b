package hooks

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
)

// The settings package tries the editor on every shape of file. This tries the backups and records around it, in every order.
func TestAnyRunOfInitsThenUninitIsTheIdentity(t *testing.T) {
	s := newSite(t)
	t.Setenv("PATH", "") // Starting git would take most of the time.
	originals := []string{"", "{}", "\ufeff{\r\n\t\"model\": \"x\", // mine\r\n}", `{"hooks":{"Stop":[],"AfterAgent":[{"hooks":[{"command":"theirs"}]}]}}`}
	modes := rapid.SampledFrom([]Mode{{}, {Audit: true}, {Sandbox: "auto"}, {Sandbox: "docker", Implied: true}})
	propertytest.Check(t, func(r *rapid.T) {
		place := s.at(rapid.SampledFrom(clients.All()).Draw(r, "client"))
		place.Shared = rapid.Bool().Draw(r, "shared")
		usual := place.inProject()[0]
		s.ok(os.RemoveAll(usual.folder))
		if !strings.HasPrefix(filepath.Base(usual.path), "nuhuh.") && rapid.Bool().Draw(r, "has settings") {
			s.write(usual.path, rapid.SampledFrom(originals).Draw(r, "settings"))
		}
		before := s.tree(s.project)
		for _, mode := range rapid.SliceOfN(modes, 1, 2).Draw(r, "modes") {
			s.install(place, mode)
			if found := installedFor(place.Client, s.project); len(found) != 1 || found[0].Path != usual.path || isShared(found[0].command) != place.Shared {
				r.Fatalf("installed: %+v", found)
			}
		}
		s.uninstall(place)
		if after := s.tree(s.project); !maps.Equal(before, after) {
			r.Fatalf("the project was %q\nand is %q", before, after)
		}
	})
}
