package verifiers

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/envfile"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

const (
	maxQuoteLength    = 300
	maxEvidenceLength = 900
	maxWarnings       = 20
	maxFailingTests   = 50
)

// Redactor returns text without secrets or control characters.
type Redactor interface {
	// Text keeps line breaks and tabs.
	Text(text string) string
	// Line gives one line of at most limit characters.
	Line(text string, limit int) string
}

// redactor knows the values in envFiles and those that the claims spell out.
func (w *Work) redactor(claims []patterns.Claim, envFiles []string) redact.Redactor {
	var settings []redact.Setting
	for _, claim := range claims {
		if claim.Env.Value != "" {
			settings = append(settings, redact.Setting{Key: claim.Subject, Value: claim.Env.Value})
		}
	}
	for _, name := range slices.Concat(envFiles, w.envFilesInIgnoredFolders()) {
		if envfile.IsTemplate(name) {
			continue
		}
		entries, _ := w.readEnv(name) // what could be made out is hidden
		for _, entry := range entries {
			settings = append(settings, redact.Setting{Key: entry.Key, Value: entry.Value})
		}
	}
	return redact.New(settings...)
}

// envFilesInIgnoredFolders finds such files as secrets/prod.env. It looks one level deep, as every check pays for it.
func (w *Work) envFilesInIgnoredFolders() []string {
	var files []string
	for _, ignored := range w.listing.Ignored {
		folder, isFolder := strings.CutSuffix(ignored, "/")
		if !isFolder || isInstalled(folder) || isOutput(folder) {
			continue
		}
		entries, _ := fs.ReadDir(w.disk.FS(), folder)
		for _, entry := range entries {
			if envfile.IsEnvFile(entry.Name()) {
				files = append(files, ignored+entry.Name())
			}
		}
	}
	return files
}

// Redactor hides the values in the project's env files and those that the claims spell out, where no claim is verified.
func (w *Work) Redactor(ctx context.Context, claims []patterns.Claim) Redactor {
	// Outside git the folder may be anything, such as a home, and showing a claim is no reason to walk it.
	if w.repo == nil || w.survey(ctx) != nil {
		top, _ := fs.Glob(w.disk.FS(), "*")
		return w.redactor(claims, slices.Concat(w.envFiles(), filter(top, envfile.IsEnvFile)))
	}
	return w.redactor(claims, w.envFiles())
}

// Redacted returns claims as they may be shown: with only their JSON fields, and no secret in them.
func Redacted(ctx context.Context, work *Work, claims []patterns.Claim) []patterns.Claim {
	redactor := work.Redactor(ctx, claims)
	shown := make([]patterns.Claim, len(claims))
	for i, claim := range claims {
		shown[i] = scrubClaim(redactor, claim)
	}
	return shown
}

// scrubClaim keeps only the fields that are shown.
func scrubClaim(redactor Redactor, claim patterns.Claim) patterns.Claim {
	return patterns.Claim{
		Type:    claim.Type,
		Quote:   redactor.Line(claim.Quote, maxQuoteLength),
		Subject: redactor.Line(claim.Subject, maxQuoteLength),
	}
}

// scrub is the one door through which a verdict leaves the package.
func (v *verifier) scrub(verdict *Verdict) {
	verdict.Claim = scrubClaim(v.redactor, verdict.Claim)
	verdict.Evidence = v.redactor.Line(verdict.Evidence, maxEvidenceLength)
	verdict.Command = v.redactor.Line(verdict.Command, maxQuoteLength)

	if extra := len(verdict.Warnings) - maxWarnings; extra > 0 {
		verdict.Warnings = verdict.Warnings[:maxWarnings]
		*verdict = verdict.warn("more-warnings", "%d more warnings are not shown", extra)
	}
	verdict.Warnings = slices.Clone(verdict.Warnings)
	for i, warning := range verdict.Warnings {
		verdict.Warnings[i].Text = v.redactor.Line(warning.Text, maxEvidenceLength)
	}
	verdict.FailingTests = slices.Clone(verdict.FailingTests[:min(len(verdict.FailingTests), maxFailingTests)])
	for i, name := range verdict.FailingTests {
		verdict.FailingTests[i] = v.redactor.Line(name, maxQuoteLength)
	}
}
