package judge

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// faultedWork returns the changed files that a linter's or formatter's output finds fault with.
func (j *judge) faultedWork(t *Trial) []string {
	return lists.Filter(lists.Map(testoutput.FilesFaulted(t.Output), func(name string) string {
		for _, root := range []string{sandbox.WorkDir, filepath.ToSlash(j.Root)} {
			if rest, found := strings.CutPrefix(name, root+"/"); found {
				return rest
			}
		}
		return path.Join(t.Dir, name)
	}), func(name string) bool { return slices.Contains(j.Changed, name) && !toolchain.IsFixture(name) })
}

// onlyOldFaults reports whether a red run may be about files that the work left alone, and that the agent never saw
// faulted: it formatted its own, or its linter is of another version than the sandbox's.
func (j *judge) onlyOldFaults(t *Trial) bool {
	return (t.Check == toolchain.Format || t.RanOtherVersion()) && len(j.faultedWork(t)) == 0
}

// faultsWhatIsNamed reports whether a claim about some files is about one that the formatter lists.
func (j *judge) faultsWhatIsNamed(stated patterns.Run, t *Trial) bool {
	return t.Check == toolchain.Format && !stated.Admits && slices.ContainsFunc(j.faultedWork(t), func(name string) bool {
		return slices.ContainsFunc(stated.Scope, func(part string) bool {
			part = path.Join(t.Dir, part)
			return name == part || strings.HasPrefix(name, part+"/")
		})
	})
}

// green answers a claim whose run exited well, which a script may do whatever its tool found.
func (j *judge) green(stated patterns.Run, t *Trial) verdict.Verdict {
	v := j.despiteWarnings(stated, t)
	if t.Check == toolchain.Test || v.Status != verdict.Verified {
		return v
	}
	if line := testoutput.FirstError(t.Output); line != "" {
		return v.Warn("errors-ignored", "it exited with 0 but reports an error (%s), so its script may hide failures", verdict.Output(line))
	}
	return v
}

func (j *judge) despiteWarnings(stated patterns.Run, t *Trial) verdict.Verdict {
	ran, warnings := narrate(t.Outcome), 0
	if t.Check != toolchain.Test {
		warnings = testoutput.Warnings(t.Output)
	}
	if warnings == 0 {
		return verified("%s", ran)
	}
	ran = verdict.Say("%s, with %d warning%s", ran, warnings, map[bool]string{true: "s"}[warnings > 1])
	deniesAll := stated.NoWarnings || strings.Contains(strings.ReplaceAll(stated.Command, "=", " ")+" ", "--max-warnings 0 ")
	switch own := j.faultedWork(t); {
	case deniesAll && (stated.Subset || stated.Admits):
		return unverifiable(verdict.UnclearScope, "%s, but the claim is about less than that command checks", ran)
	case deniesAll && j.onlyOldFaults(t):
		return unverifiable(verdict.NoRegression, "%s, none in a file that the work changed, and the sandbox's tool may be newer than yours; pin its version, or use --no-sandbox", ran)
	case deniesAll:
		return failed(verdict.CheckRed, "%s where the message says that there are none", ran)
	case stated.Clean && len(own) > 0:
		return verified("%s", ran).Warn("lint-warns", "the message calls it clean, but it warns of %s", verdict.Few(own))
	}
	return verified("%s", ran)
}

// needsOnlyCI reports whether a test that was red before the work is red only with what the command took from CI.
func (j *judge) needsOnlyCI(t *Trial, test testoutput.Test) bool {
	if t.FromCI == "" || j.lacks(t, NeedPlain, t.Plain != nil) {
		return false
	}
	plain, listed := t.Plain.Summary.Find(test)
	return t.Plain.Green() || test.Name != "" && (!listed || plain.Outcome != testoutput.Failed)
}

// withOmissions adds what the trials left out of the project's own checks, unless another of them ran that tool.
func withOmissions(evidence verdict.Text, trials []*Trial) verdict.Text {
	const shown = 3
	var said []string
	for _, t := range trials {
		for _, omission := range t.Omits {
			ranIt := func(other *Trial) bool {
				return other != t && other.Dir == t.Dir && slices.Contains(other.Tools, omission.Tool)
			}
			if text := omission.Text.String(); !slices.ContainsFunc(trials, ranIt) && !slices.Contains(said, text) {
				if said = append(said, text); len(said) <= shown {
					evidence = verdict.Say("%s; %s", evidence, omission.Text)
				}
			}
		}
	}
	if len(said) > shown {
		return verdict.Say("%s; and %d more", evidence, len(said)-shown)
	}
	return evidence
}
