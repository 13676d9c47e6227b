package hooks

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
)

// The settings package tries the editor on every shape of file. This tries the backups and records around it, in every order.
func TestAnyRunOfInitsThenUninitIsTheIdentity(t *testing.T) {
	s := newSite(t)
	originals := []string{"", "{}", "\ufeff{\r\n\t\"model\": \"x\", // mine\r\n}", `{"hooks":{"Stop":[],"AfterAgent":[{"hooks":[{"command":"theirs"}]}]}}`}
	modes := rapid.SampledFrom([]Mode{{}, {Audit: true}, {Sandbox: "auto"}, {Sandbox: "docker", Implied: true}})
	propertytest.Check(t, func(r *rapid.T) {
		place := s.at(rapid.SampledFrom(clients.All()).Draw(r, "client"))
		files, err := place.files()
		s.ok(err)
		s.ok(os.RemoveAll(filepath.Dir(files[0])))
		if rapid.Bool().Draw(r, "has settings") {
			s.write(files[0], rapid.SampledFrom(originals).Draw(r, "settings"))
		}
		before := s.tree(s.project)
		for _, mode := range rapid.SliceOfN(modes, 1, 2).Draw(r, "modes") {
			s.install(place, mode)
			s.hook(files[0])
		}
		s.uninstall(place)
		if after := s.tree(s.project); !maps.Equal(before, after) {
			r.Fatalf("the project was %q\nand is %q", before, after)
		}
	})
}
