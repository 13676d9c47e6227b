package verifiers

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestACheckoutThatIsNotAllThere(t *testing.T) {
	all := testsPass(patterns.Run{})
	const (
		// The test swallows the path, so only the control run can tell.
		readsQuietly = specFunction + `spec test/data.test.js 'weighs' 'let text; try { text = require("fs").readFileSync("data/" + "weights" + ".txt", "utf8"); } catch {} assert.ok(+text === 42);'` + "\n"
		readsLoudly  = specFunction + `spec test/data.test.js 'weighs' 'require("fs").readFileSync("data/weights.txt");'` + "\n"

		gitlink   = "mkdir data; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,data\n"
		submodule = gitlink + "git config -f .gitmodules submodule.weights.path data\n"
		weights   = "put data/weights.txt 42\n"
		sparse    = "git update-index --refresh; git sparse-checkout set test\n"
		pointer   = `put .gitattributes '*.txt filter=lfs'; mkdir data
			printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 3\n' "$(echo 42 | sha256sum | cut -c-64)" > data/weights.txt` + "\n"
	)
	t.Run("on the host", func(t *testing.T) {
		enginetest.Need(t, "node", "npm")
		play(t, map[string]scene{
			"a submodule":       {before: orchard + readsLoudly + submodule, claim: all, want: Unverifiable, says: "git submodule update"},
			"a sparse checkout": {before: orchard + readsLoudly + weights, work: sparse, claim: all, want: Unverifiable, says: "git sparse-checkout add"},
			"an LFS pointer": {
				before: orchard + pointer + specFunction + `spec test/data.test.js 'weighs' 'assert.ok(+require("fs").readFileSync("data/weights.txt"));'`,
				claim:  all, want: Unverifiable, says: "git lfs pull",
			},
			"a repository that was committed by mistake": {before: orchard + readsLoudly + gitlink, claim: all, want: Failed},
			"a gap hides no red test":                    {before: orchard + readsLoudly + submodule, work: breakCrates, claim: all, want: Failed},
		})
	})
	playInDocker(t, map[string]scene{
		"a submodule":               {before: orchard + readsQuietly + submodule, work: harmless, claim: all, want: Unverifiable, says: "git submodule update"},
		"a sparse checkout":         {before: orchard + readsQuietly + weights, work: sparse + harmless, claim: all, want: Unverifiable, says: "git sparse-checkout add"},
		"an LFS pointer":            {before: orchard + readsQuietly + pointer, work: harmless, claim: all, want: Unverifiable, says: "git lfs pull"},
		"a gap hides no regression": {before: orchard + readsQuietly + submodule, work: breakCrates, claim: all, want: Failed, says: "rounds up was green"},
		"the base gets the LFS content too": {
			before: orchard + pointer + specFunction + `spec test/data.test.js 'weighs' 'assert.equal(lib.crates(+require("fs").readFileSync("data/weights.txt")), 5);'`,
			work:   weights + breakCrates, claim: all, want: Failed, says: "they were green at the base",
		},
	})
}
