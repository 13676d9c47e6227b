package judge

import (
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func (j *judge) textAbsent(claim patterns.Claim, t inspect.Text) verdict.Verdict {
	switch {
	case t.Problem != nil:
		return because(t.Problem)
	case len(t.Hits) > 0 && j.Base.LacksGit && len(claim.Within) == 0:
		return unverifiable(verdict.NoGit, "`%s` is in %s, which git may ignore, but %s", t.Word, verdict.Few(t.Hits), j.Base.WithoutGit(""))
	case len(t.Hits) > 0:
		return failed(verdict.StillThere, "`%s` is still in %s", t.Word, verdict.Few(t.Hits))
	case len(t.Doubtful) > 0:
		return unverifiable(verdict.UnclearScope, "`%s` remains only where it may belong: %s", t.Word, verdict.Few(t.Doubtful))
	case len(t.Absent) > 0:
		return unverifiable(verdict.NotCheckedOut, "`%s` is in none of %d files, but this sparse checkout lacks %s; run `git sparse-checkout disable`", t.Word, t.Searched, verdict.Few(t.Absent))
	case len(t.Forbidden) > 0:
		return unverifiable(verdict.UnreadableFile, "`%s` is in no file that nuhuh may read, which leaves %s; change their permissions", t.Word, verdict.Few(t.Forbidden))
	case t.Searched == 0:
		return unverifiable(verdict.UnclearScope, "there are no files to search for `%s`", t.Word)
	}
	return verified("`%s` is in none of %d files", t.Word, t.Searched)
}
