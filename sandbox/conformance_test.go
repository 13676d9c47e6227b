//go:build unix

package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// suite maps a sentence to the test that it holds.
type suite map[string]func(*testing.T, rig)

func (s suite) run(t *testing.T, r rig) {
	for name, test := range s {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

func TestConformance(t *testing.T) {
	t.Run("host", func(t *testing.T) { everyRunner.run(t, rig{Runner: Host()}) })

	all := maps.Clone(everyRunner)
	maps.Copy(all, everyContainer)
	maps.Copy(all, everyLayer)
	onEachEngine(t, func(t *testing.T, r rig) {
		t.Setenv("NUHUH_TEST_HOST_VARIABLE", "from the host")
		t.Run("host toolchain", func(t *testing.T) { all.run(t, r) })
		t.Run("busybox", func(t *testing.T) { all.run(t, r.withBusybox(t)) })
	})
}

var everyRunner = suite{
	"steps run in order whatever became of the one before": func(t *testing.T, r rig) {
		results := r.run(t, Job{Steps: []Step{
			sh("echo one >note; echo out; echo err >&2; echo again >/dev/stdout; exit 3"),
			sh("kill -TERM $$"),
			sh("kill -TERM 0"),
			sh("no-such-program 2>/dev/null"),
			sh("cat - note"),
		}})
		wantEnding(t, results[0], Exited, 3)
		want(t, string(results[0].Tail), "out\nerr\nagain\n")
		wantEnding(t, results[1], Exited, 143)
		wantEnding(t, results[2], Exited, 143)
		wantEnding(t, results[3], Exited, 127)
		want(t, string(results[4].Tail), "one\n")
	},

	"further steps are chosen by the last result, and find what it left": func(t *testing.T, r rig) {
		const odd = "it's \"$HOME\" `id` \\ *\nあ한글\n"
		var seen []string
		results := r.run(t, Job{
			Tree:  writeTree(t, map[string]string{"large": strings.Repeat("0123456789", 300_000)}),
			Steps: []Step{sh("wc -c <large | tr -d ' '; echo x >tries; sleep 0.2; exit 1")},
			More: func(last Result) *Step {
				if seen = append(seen, string(last.Tail)); last.ExitCode == 0 {
					return nil
				}
				return &Step{Args: []string{"sh", "-c", `cat; printf %s "$0"; echo x >>tries; test $(wc -l <tries) = 3`, odd}}
			},
		})
		want(t, len(results), 3)
		want(t, strings.Join(seen, "|"), "3000000\n|"+odd+"|"+odd)
		want(t, results[0].Duration >= 100*time.Millisecond, true)
	},

	"arguments and variables reach the program untouched": func(t *testing.T, r rig) {
		const odd = "it's \"$HOME\" `id` \\ *\n한글; exit 9"
		results := r.run(t, Job{
			Tree: writeTree(t, map[string]string{"a b/here": "here", "a b/bin/tool": "#!/bin/sh\nprintf '%s|' \"$@\" \"$A\" \"$B\"; cat here", "x=y": "#!/bin/sh\necho ran"}),
			Env:  []string{"A=job", "B=job"},
			Steps: []Step{
				{Args: []string{"tool", odd, "", "-i"}, Dir: "a b", Env: []string{"B=" + odd}, Path: []string{"bin"}},
				{Args: []string{"env"}, Env: []string{"npm_config_@scope:registry=kept"}},
				{Args: []string{"./x=y"}},
			},
		})
		want(t, string(results[0].Tail), odd+"||-i|job|"+odd+"|here")
		want(t, bytes.Contains(results[1].Tail, []byte("npm_config_@scope:registry=kept\n")), true)
		want(t, string(results[2].Tail), "ran\n")
	},

	"a program that cannot start is told from one that fails": func(t *testing.T, r rig) {
		results := r.run(t, Job{
			Tree: writeTree(t, map[string]string{"plain": "text", "orphan": "#!/no/such/shell\n"}),
			Steps: []Step{
				{Args: []string{"no-such-program"}},
				{Args: []string{"./plain"}},
				{Args: []string{"./orphan"}},
				{Args: []string{"true"}, Dir: "missing"},
			},
		})
		for i, result := range results {
			if result.Ending != NotStarted || len(result.Tail) == 0 {
				t.Errorf("step %d: ending %d, output %q", i, result.Ending, result.Tail)
			}
		}
	},

	"output is exact and the tail is bounded": func(t *testing.T, r rig) {
		data := make([]byte, 3<<20)
		_, _ = rand.Read(data)
		data = append(data, 0x1e)
		var output bytes.Buffer
		results := r.run(t, Job{
			Tree:  writeTree(t, map[string]string{"data": string(data)}),
			Steps: []Step{{Args: []string{"cat", "data"}, Output: &output}, sh("printf next")},
		})
		want(t, bytes.Equal(output.Bytes(), data), true)
		want(t, bytes.Equal(results[0].Tail, data[len(data)-64<<10:]), true)
		want(t, string(results[1].Tail), "next")
	},

	"a timeout ends the step with all it started and the next one runs": func(t *testing.T, r rig) {
		stubborn := Step{Args: []string{"sh", "-c", "trap '' TERM INT; sleep 600 & wait"}, Timeout: 300 * time.Millisecond}
		results := r.run(t, Job{Steps: []Step{stubborn, sh("kill -KILL $$")}})
		wantEnding(t, results[0], TimedOut, 137)
		wantEnding(t, results[1], Exited, 137)
	},

	"a background child neither holds up its step nor outlives it": func(t *testing.T, r rig) {
		results := r.run(t, Job{Steps: []Step{
			sh("sleep 600 & echo $! >pid"),
			sh(`while ps -o stat= -p "$(cat pid)" 2>/dev/null | grep -q '^[RS]' || grep -qs ') [RS]' "/proc/$(cat pid)/stat"; do sleep 0.1; done`),
		}})
		wantEnding(t, results[0], Exited, 0)
		wantEnding(t, results[1], Exited, 0)
	},

	"a step can be interrupted": func(t *testing.T, r rig) {
		wantEnding(t, r.run(t, Job{Steps: []Step{sh("trap 'exit 7' INT; kill -INT $$; exit 1")}})[0], Exited, 7)
	},

	"cancelling gives an error and no result": func(t *testing.T, r rig) {
		stop := r.startAndWait(t, Job{Tree: Tree{Root: t.TempDir()}})
		want(t, errors.Is(stop(), context.Canceled), true)
	},

	"output that cannot be written ends the job": func(t *testing.T, r rig) {
		closed, err := os.Create(filepath.Join(t.TempDir(), "log"))
		must(t, errors.Join(err, closed.Close()))
		_, err = r.try(t.Context(), Job{Steps: []Step{{Args: []string{"yes"}, Output: closed}}})
		want(t, errors.Is(err, os.ErrClosed), true)
	},

	"a step brings back the reports that it wrote, and no older ones": func(t *testing.T, r rig) {
		reporting := func(script string) Step {
			step := sh(script)
			step.Dir, step.Reports = "app", []string{"**/reports/*.xml", "app/cover.???", "absent"}
			return step
		}
		results := r.run(t, Job{
			Tree: writeTree(t, map[string]string{"app/reports/stale.xml": "old", "app/reports/again.xml": "old"}),
			Steps: []Step{
				reporting(`printf new >reports/again.xml; printf 'a\036\000\n' >"reports/it's | 한 .xml"; : >cover.out
					mkdir reports/deep; echo no >reports/deep/a.xml; echo no >reports/a.txt; chmod 600 reports/stale.xml; printf out; exit 1`),
				reporting("printf two >reports/again.xml; printf next"),
				reporting("cat reports/stale.xml"),
				sh("echo unasked >reports/again.xml"),
			},
		})
		wantEnding(t, results[0], Exited, 1)
		wantReports(t, results[0], false, map[string]string{"app/reports/again.xml": "new", "app/reports/it's | 한 .xml": "a\x1e\x00\n", "app/cover.out": ""})
		wantReports(t, results[1], false, map[string]string{"app/reports/again.xml": "two"})
		wantReports(t, results[2], false, nil)
		wantReports(t, results[3], false, nil)
		want(t, string(results[0].Tail)+string(results[1].Tail)+string(results[2].Tail), "outnextold")
	},

	"a report is never read through a link or from a pipe": func(t *testing.T, r rig) {
		step := sh(`outside=$(mktemp -d); echo secret >$outside/a.xml; mkdir real; printf kept >real/a.xml
			ln -s $outside out; ln -s $outside/a.xml link.xml; ln -s real alias; mkfifo pipe.xml`)
		step.Reports = []string{"out/a.xml", "out/*", "alias/*", "**/*.xml"}
		job := Job{Steps: []Step{step}}
		if r.engine == nil {
			job.Env = []string{"TMPDIR=" + t.TempDir()}
		}
		result := r.run(t, job)[0]
		wantEnding(t, result, Exited, 0)
		wantReports(t, result, false, map[string]string{"real/a.xml": "kept"})
	},

	"reports over the limit are left out, and the result says so": func(t *testing.T, r rig) {
		sparse := func(name, megabytes string) string {
			return "dd if=/dev/null of=" + name + " bs=1048576 seek=" + megabytes + ";"
		}
		one, two := sh(sparse("huge.xml", "4000")+"printf kept >small.xml"), sh(sparse("a.xml", "33")+sparse("b.xml", "33"))
		one.Reports, two.Reports = []string{"*.xml"}, []string{"*.xml"}
		results := r.run(t, Job{Steps: []Step{one, two}})
		wantReports(t, results[0], true, map[string]string{"small.xml": "kept"})
		want(t, len(results[1].Reports), 1)
		want(t, results[1].ReportsIncomplete, true)
	},

	"a malformed step is refused": func(t *testing.T, r rig) {
		for _, step := range []Step{
			{},
			{Args: []string{"true"}, Dir: "../outside"},
			{Args: []string{"true"}, Reports: []string{"../outside"}},
			{Args: []string{"true"}, Reports: []string{"/etc/*"}},
			{Args: []string{"true"}, Env: []string{"false"}},
			{Args: []string{"echo", "a\x00b"}},
		} {
			if _, err := r.try(t.Context(), Job{Steps: []Step{step}}); err == nil {
				t.Errorf("%q ran", strings.Join(step.Args, " "))
			}
		}
	},
}

func wantReports(t *testing.T, result Result, incomplete bool, files map[string]string) {
	t.Helper()
	if !maps.EqualFunc(result.Reports, files, func(got []byte, want string) bool { return string(got) == want }) || result.ReportsIncomplete != incomplete {
		t.Errorf("got the reports %.80q (incomplete: %v), want %q; the step printed %q", result.Reports, result.ReportsIncomplete, files, result.Tail)
	}
}
