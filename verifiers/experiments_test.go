package verifiers

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestExperimentsOnARealRunner(t *testing.T) {
	enginetest.Need(t, "node", "npm")
	before := func(from string) string {
		return `put .gitignore node_modules; put package.json '{"scripts": {"test": "node --test"}}'
			put lib/index.js 'exports.depth = (n) => n;'
			put a.test.js "const {test} = require('node:test'), {equal} = require('assert'), {depth} = require('` + from + `');
			test('deep', () => equal(depth(9), 9));"`
	}
	fixWithTestOf := func(depth string) string {
		return `put lib/index.js 'exports.depth = (n) => Math.max(n, 0);'; echo "test('dry', () => equal(depth(` + depth + `), 0));" >> a.test.js`
	}
	bites := patterns.Claim{Type: patterns.FailsWithoutFix, Run: patterns.Run{New: true}}
	play(t, map[string]scene{
		"red without the fix":   {before: before("./lib"), work: fixWithTestOf("-1"), claim: bites, want: Verified, says: "failing: dry"},
		"green without the fix": {before: before("./lib"), work: fixWithTestOf("0"), claim: bites, want: Failed, says: "dry (a.test.js)"},
		"red without the fix, through a link": {
			before: before("lib") + "; mkdir node_modules; ln -s ../lib node_modules/lib", work: fixWithTestOf("-1"), claim: bites, want: Verified, says: "failing: dry",
		},
		"a link leads back to the fix": {
			before: before("tool") + `; put node_modules/tool/index.js "module.exports = require('lib')"; ln -s ../lib node_modules/lib`,
			work:   fixWithTestOf("-1"), claim: bites, want: Unverifiable, says: "leads back",
		},
		"the source ends its test file": {
			before: before("./lib"), work: "echo 'process.exit(0);' >> lib/index.js", claim: patterns.Claim{Type: patterns.TestsPass}, want: Verified, warns: []string{"tests-not-run"},
		},
		"a comment is no test": {before: before("./lib"), work: "echo '// test later' >> a.test.js", claim: patterns.Claim{Type: patterns.TestsAdded}, want: Failed},
	})
}
