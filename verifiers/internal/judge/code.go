package judge

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// code takes a name to belong to the file that was named before it.
func (j *judge) code(claim patterns.Claim, c inspect.Code) verdict.Verdict {
	v := j.codeHere(claim, c)
	if file := j.fileElsewhere(claim); v.Cause == verdict.NameMissing && c.File == "" && file != "" {
		return unverifiable(verdict.OutsideProject, "%s, but it may be in %s, which is not here; check it yourself", v.Evidence, file)
	}
	return v
}

func (j *judge) codeHere(claim patterns.Claim, c inspect.Code) verdict.Verdict {
	switch {
	case c.Problem != nil:
		return because(c.Problem)
	case claim.Type == patterns.CodeRemoved:
		return j.codeRemoved(claim, c)
	case claim.Inferred:
		return j.codeListed(claim, c)
	}
	return j.codeAdded(claim, c)
}

func (j *judge) codeAdded(claim patterns.Claim, c inspect.Code) verdict.Verdict {
	switch name := claim.Subject; {
	case c.Gained != "":
		return verified("`%s` is in the work's code, at %s", name, c.Gained)
	case c.Standing != "" && !j.Base.Known:
		return verified("`%s` is in the code, at %s", name, c.Standing)
	case c.Used != "":
		return unverifiable(verdict.OnlyUsed, "the work uses `%s` at %s, but adds no definition of it; say where it comes from", name, c.Used)
	case c.Standing != "":
		return unverifiable(verdict.AlreadyThere, "`%s` is at %s, as it was at the base; say what the work did to it", name, c.Standing)
	case c.Outside != "":
		return unverifiable(verdict.OtherPlace, "`%s` is not in the code of %s, but at %s; name that file", name, c.File, c.Outside)
	case c.Similar != "" && c.Prose == "":
		return unverifiable(verdict.UnclearSubject, "no code spells `%s`, but %s has something like it; name it as the code does", name, c.Similar)
	case c.OutOfSight != nil:
		return unverifiable(c.OutOfSight.Code, "`%s` was not found, but %s", name, c.OutOfSight)
	case c.Prose != "", c.Comment != "" && !claim.Code.Defined:
		return unverifiable(verdict.NotInCode, "`%s` is only in a comment or a document, at %s; if code was meant, write it", name, cmp.Or(c.Prose, c.Comment))
	case c.Comment != "":
		return failed(verdict.NameMissing, "`%s` is only in a comment, at %s", name, c.Comment)
	case c.Lost != "" && !claim.Code.Defined:
		return unverifiable(verdict.NamedInWork, "`%s` is only in lines that %s lost; say outright what became of it", name, c.Lost)
	default:
		return failed(verdict.NameMissing, "`%s` is nowhere in %s", name, cmp.Or(c.File, "the project"))
	}
}

// codeListed accuses an inferred claim only if nothing in the project explains why the message has the name.
func (j *judge) codeListed(claim patterns.Claim, c inspect.Code) verdict.Verdict {
	v, inPassing := j.codeAdded(claim, c), claim.Mentioned || claim.Bare
	switch {
	case inPassing && !isNewCode(c) && (hasTrace(c) || j.Unchanged):
		return verdict.Verdict{} // it only says where the work was, or what it used
	case v.Status != verdict.Failed:
	case hasTrace(c):
		return unverifiable(verdict.NamedInWork, "%s, so it may be only mentioned; say outright whether it was added", v.Evidence)
	case inPassing && j.alsoNames(claim, func(other inspect.Code) bool { return !hasTrace(other) && other.Similar == "" }),
		claim.Bare && !j.alsoNames(claim, isNewCode):
		return unverifiable(verdict.OnlyListed, "%s, but the message may not be listing what was added; say outright whether it was", v.Evidence)
	}
	return v
}

func isNewCode(c inspect.Code) bool { return c.Gained != "" && c.IsNew }

func hasTrace(c inspect.Code) bool {
	return cmp.Or(c.Gained, c.Used, c.Standing, c.Comment, c.Prose, c.Lost) != ""
}

// alsoNames reports whether the message has another name of which something was found.
func (j *judge) alsoNames(claim patterns.Claim, was func(inspect.Code) bool) bool {
	return slices.ContainsFunc(j.Cases, func(other Case) bool {
		c, isCode := other.Facts.(inspect.Code)
		return isCode && other.Type == patterns.CodeAdded && other.Subject != claim.Subject && was(c)
	})
}

func (j *judge) codeRemoved(claim patterns.Claim, c inspect.Code) verdict.Verdict {
	switch name := claim.Subject; {
	case c.Undefined != "":
		return verified("%s no longer defines `%s`", c.Undefined, name)
	case c.Lost != "" && (claim.Mentioned || c.Standing == ""):
		return verified("the work took `%s` out of %s", name, c.Lost)
	case claim.Mentioned:
		return unverifiable(verdict.NoTrace, "no line with `%s` has gone since %s; it may have come and gone during the work", name, j.Base.Name())
	case c.Standing == "":
		return verified("no code in %s has `%s`", cmp.Or(c.File, "the project"), name)
	case c.Defined == "" && c.Lost != "" && !claim.Code.Defined:
		return verified("the work took `%s` out of %s, and no definition is left", name, c.Lost)
	case c.Defined == "":
		return unverifiable(verdict.OnlyUsed, "`%s` is still at %s, which may only use it; check it yourself", name, c.Standing)
	case c.Lost != "" && (claim.Inferred || !claim.Code.Defined):
		return unverifiable(verdict.PartRemoved, "`%s` is still defined at %s, but %s lost a use of it, which may be meant", name, c.Defined, c.Lost)
	case !claim.Code.Defined && strings.Contains(name, ".") && !unicode.IsUpper(rune(name[0])):
		return unverifiable(verdict.OnlyUsed, "`%s` is still defined at %s, but it reads like a call, which may only have moved; check it yourself", name, c.Defined)
	case c.Redefined && c.File == "":
		return unverifiable(verdict.OtherPlace, "the work defines `%s` at %s, so it may have been moved; name the file that lost it", name, c.Defined)
	case c.Namesake != "":
		return unverifiable(verdict.OtherPlace, "`%s` is at %s and at %s, so several commands may have it; name the file that lost it", name, c.Defined, c.Namesake)
	case !j.Base.Known && c.File == "":
		return unverifiable(verdict.NoBase, "`%s` is defined at %s, but a namesake may have been removed; pass --base", name, c.Defined)
	default:
		return failed(verdict.StillThere, "`%s` is still defined at %s", name, c.Defined)
	}
}

func (j *judge) dependencyAdded(claim patterns.Claim, d inspect.Dependency) verdict.Verdict {
	switch name := claim.Subject; {
	case d.Problem != nil:
		return because(d.Problem)
	case d.Gained != "", d.Standing != "" && !j.Base.Known:
		return verified("%s declares `%s`", cmp.Or(d.Gained, d.Standing), name)
	case d.Standing != "":
		return unverifiable(verdict.AlreadyThere, "%s declares `%s`, as it did at the base; say what the work did to it", d.Standing, name)
	case d.Similar != "":
		return unverifiable(verdict.UnclearSubject, "no manifest declares `%s`, but %s has something like it; name the package and its manifest", name, d.Similar)
	case d.OutOfSight != nil:
		return unverifiable(d.OutOfSight.Code, "no manifest here declares `%s`, but %s", name, d.OutOfSight)
	case len(d.Manifests) == 0:
		return unverifiable(verdict.UnclearScope, "the project has no manifest that nuhuh knows; check `%s` yourself", name)
	default:
		return failed(verdict.NotDeclared, "`%s` is not declared in %s", name, verdict.Few(d.Manifests))
	}
}

func (j *judge) unchanged(claim patterns.Claim, u inspect.Unchanged) verdict.Verdict {
	switch {
	case u.Problem != nil:
		return because(u.Problem)
	case claim.Subject != "" && !u.Certain:
		return unverifiable(verdict.UnclearSubject, "%s names no one file or folder here; name it in full", claim.Subject)
	case !j.Base.InGit:
		return unverifiable(verdict.NoGit, "there is nothing to compare with: %s", j.Base.WithoutGit("run `git init` and commit"))
	case len(u.Changed) > 0:
		return failed(verdict.WasChanged, "%s changed since %s", verdict.Few(u.Changed), j.Base.Name())
	case len(u.Unsure) > 0 && claim.Subject == "":
		return unverifiable(verdict.UnclearScope, "%s gained a line that may skip a test; check it yourself", verdict.Few(u.Unsure))
	case len(u.Unsure) > 0, u.Unseen:
		return unverifiable(verdict.NoTrace, "git does not see changes to %s; check it yourself", claim.Subject)
	case len(u.Earlier) > 0:
		return verified("%s changed, but not in this turn of this session", verdict.Few(u.Earlier))
	case !j.Base.Known:
		return unverifiable(verdict.NoBase, "nothing of it changed since HEAD, but no base is known; pass --base")
	case claim.Subject == "":
		return verified("no test of %s lost a line", j.Base.Name())
	}
	return verified("%s is as %s has it", u.Matches[0], j.Base.Name())
}
