package verifiers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/envfile"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

const maxEnvFileBytes = 4 << 20

// envFiles lists the project's env files, ignored ones too, with templates last.
func (w *Work) envFiles() []string {
	isEnvFile := func(name string) bool { return !strings.HasSuffix(name, "/") && envfile.IsEnvFile(name) }
	files := slices.Concat(filter(w.listing.Ignored, isEnvFile), filter(w.listing.Files, isEnvFile))
	return slices.Concat(
		filter(files, func(name string) bool { return !envfile.IsTemplate(name) }),
		filter(files, envfile.IsTemplate))
}

// readEnv can return both the entries that it made out and an error for the rest.
func (w *Work) readEnv(name string) ([]envfile.Entry, error) {
	text, err := w.readText(name, maxEnvFileBytes)
	// As after git-crypt, or PowerShell's >> onto a UTF-8 file.
	if strings.Contains(text, "\x00") {
		err = errors.New("it is encrypted, or only partly UTF-16")
	}
	return envfile.Parse(text), err
}

// readText refuses what could hang or swamp a read, such as a named pipe.
func (w *Work) readText(name string, limit int64) (string, error) {
	info, err := w.disk.Stat(name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is no ordinary text file")
	}
	if info.Size() > limit {
		return "", fmt.Errorf("it is over the limit of %d MiB", limit>>20)
	}
	data, err := textfile.Read(w.disk.FS(), name)
	return string(data), err
}

func (v *verifier) envSet(ctx context.Context, claim patterns.Claim) Verdict {
	key := claim.Subject
	files, verdict := v.envFilesFor(ctx, claim)
	if len(files) == 0 {
		return verdict
	}

	best := failed("%s is not in %s", key, few(files))
	for _, name := range files {
		entries, err := v.work.readEnv(name)
		if err != nil {
			best = unverifiable("%s cannot be read from inside the project (%s); check it yourself", name, err)
		}
		entries = filter(entries, func(entry envfile.Entry) bool { return entry.Key == key })
		live := filter(entries, func(entry envfile.Entry) bool { return !entry.Commented })
		switch {
		case len(live) > 0:
			verdict = verified("%s is set in %s", key, name)
			if live[len(live)-1].Value == "" && !envfile.IsTemplate(name) {
				verdict = verdict.warn("env-empty", "%s has no value in %s", key, name)
			}
			if claim.Env.File == "" && envfile.IsTemplate(name) {
				verdict = verdict.warn("env-template", "%s is only in the template %s", key, name)
			}
			return verdict
		case len(entries) > 0 && envfile.IsTemplate(name) && claim.Env.File != "":
			// That is how a template documents an optional key.
			return verified("%s is in %s", key, name).warn("env-commented", "%s is commented out in %s", key, name)
		case len(entries) > 0 && best.Status == Failed:
			best = failed("%s is commented out in %s", key, name)
		}
	}
	if best.Status == Failed && claim.Env.File == "" {
		return v.setElsewhere(key, best)
	}
	return best
}

// envFilesFor returns the files to look in, or else the verdict.
func (v *verifier) envFilesFor(ctx context.Context, claim patterns.Claim) ([]string, Verdict) {
	w, named := v.work, claim.Env.File
	if named == "" {
		return w.envFiles(), unverifiable("the project has no env file, and nuhuh cannot see where else %s was set", claim.Subject)
	}
	claimed, err := w.parsePath(named)
	if err != nil {
		return nil, unverifiable("%s", err)
	}
	found, err := w.locate(claimed)
	switch files := slices.Concat(found.paths, claimed.among(w.envFiles())); {
	case err != nil:
		return nil, unverifiable("%s", err)
	case len(files) > 0 && !envfile.IsEnvFile(files[0]):
		if w.hasWord(files[0], claim.Subject) {
			return nil, verified("%s is in %s", claim.Subject, files[0])
		}
		return nil, failed("%s is not in %s", claim.Subject, files[0])
	case len(files) > 0:
		slices.Sort(files)
		return slices.Compact(files), Verdict{}
	case v.options.Foreign && (w.repo == nil || !envfile.IsTemplate(named) || w.repo.Ignores(ctx, claimed.direct[0])):
		return nil, unverifiable("%s is not in the repository, so only the author's machine has it", named)
	}
	if reason := w.notCheckedOut(claimed); reason != "" {
		return nil, unverifiable("%s", reason)
	}
	return nil, failed("%s does not exist, so %s is not in it", named, claim.Subject)
}

// setElsewhere softens a miss when the message named no file: a compose file or a workflow sets variables too.
func (v *verifier) setElsewhere(key string, miss Verdict) Verdict {
	if v.options.Foreign {
		return unverifiable("%s, but the author's ignored env files are not here", miss.Evidence)
	}
	for _, name := range v.work.changed {
		isSettings := slices.ContainsFunc([]string{".yml", ".yaml", ".toml", ".json", ".sh", ".ini", ".properties", ".tf", "Dockerfile", "Makefile"},
			func(ending string) bool { return strings.HasSuffix(name, ending) })
		if isSettings && v.work.hasWord(name, key) {
			return unverifiable("%s, though %s mentions it", miss.Evidence, name)
		}
	}
	return miss
}
