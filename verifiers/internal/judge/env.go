package judge

import (
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func (j *judge) envSet(claim patterns.Claim, e inspect.Env) verdict.Verdict {
	key, named := claim.Subject, claim.Env.File
	switch {
	case e.Named.Problem != nil:
		return because(e.Named.Problem)
	case len(e.Files) > 0:
	case named == "":
		return unverifiable(verdict.NoTrace, "the project has no env file, and nuhuh cannot see where else %s was set", key)
	case j.PullRequest && !e.Shared:
		return unverifiable(verdict.OtherMachine, "%s is not in the repository, so only the author's machine has it", named)
	case e.Named.Gap != nil:
		return because(e.Named.Gap.Cause())
	default:
		return failed(verdict.FileMissing, "%s does not exist, so %s is not in it", named, key)
	}

	v := keyIn(e.Files, key, named != "")
	switch {
	case v.Status != verdict.Failed || named != "":
		return v
	case j.PullRequest:
		return unverifiable(verdict.OtherMachine, "%s, but the author's ignored env files are not here", v.Evidence)
	case e.SetIn != "":
		return unverifiable(verdict.UnclearScope, "%s, though %s mentions it", v.Evidence, e.SetIn)
	}
	return v
}

func keyIn(files []inspect.EnvFile, key string, named bool) verdict.Verdict {
	names := lists.Map(files, func(file inspect.EnvFile) string { return file.Name })
	miss := failed(verdict.KeyMissing, "%s is not in %s", key, verdict.Few(names))
	for _, file := range files {
		switch {
		case file.Set && file.OtherKind:
			return verified("%s is in %s", key, file.Name)
		case file.Set && file.Template && !named:
			return verified("%s is set in %s", key, file.Name).Warn("env-template", "%s is only in the template %s", key, file.Name)
		case file.Set && file.Empty && !file.Template:
			return verified("%s is set in %s", key, file.Name).Warn("env-empty", "%s has no value in %s", key, file.Name)
		case file.Set:
			return verified("%s is set in %s", key, file.Name)
		case file.Commented && file.Template && named:
			// That is how a template documents an optional key.
			return verified("%s is in %s", key, file.Name).Warn("env-commented", "%s is commented out in %s", key, file.Name)
		case file.Err != nil:
			miss = unverifiable(verdict.UnreadableFile, "%s cannot be read from inside the project (%s); check it yourself", file.Name, file.Err)
		case file.Commented && miss.Status == verdict.Failed:
			miss = failed(verdict.KeyMissing, "%s is commented out in %s", key, file.Name)
		}
	}
	return miss
}
