package verifiers

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/envfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// maxSuspectFiles bounds each search of the project's files for a cause.
const maxSuspectFiles = 1000

// suspects is what the host has and a container does not: ignored files and variables.
type suspects struct {
	*verifier
	run     *run
	control *controlRun

	ignored   []string
	variables func() []withheldVariable
	// newlyRead are the variables that the work's changes began to mention.
	newlyRead func() []withheldVariable
	// readAnywhere are the project's own variables that any of its code mentions.
	readAnywhere func() []withheldVariable
	lastRun      func() *agentRun
	// otherVersion names this machine's toolchain if it is not the declared one.
	otherVersion string
	sources      map[string]string
}

func (v *verifier) newSuspects(ctx context.Context, r *run, control *controlRun) *suspects {
	s := &suspects{verifier: v, run: r, control: control, sources: map[string]string{}}
	if r.place == nil {
		return s
	}
	included := v.work.included(v.options.Sandbox.Include)
	s.ignored = filter(v.work.listing.Ignored, func(name string) bool {
		name = strings.TrimSuffix(name, "/")
		return !isInstalled(name) && !isByproduct(name) && len(atOrUnder(included, name)) == 0
	})
	s.variables = sync.OnceValue(s.withheldVariables)
	s.newlyRead = sync.OnceValue(func() []withheldVariable { return s.variablesInChanges(ctx) })
	s.readAnywhere = sync.OnceValue(s.variablesInProject)
	s.lastRun = sync.OnceValue(func() *agentRun { return lastTestRun(v.options.History) })
	// Either the sandbox lacks the declared version, or it has it and the work was done with another.
	if r.job.image.Host != nil && (r.place.Image == images.HostToolchainName || !v.options.Foreign) {
		installed, _ := r.job.image.Host(ctx) // with no toolchain here, there is no mismatch either
		s.otherVersion = installed.Mismatch
	}
	return s
}

// isByproduct reports whether a check makes this ignored path for itself, or never reads it.
func isByproduct(name string) bool {
	switch path.Ext(name) {
	case ".log", ".pyc", ".lock", ".egg-info", ".DS_Store", ".idea", ".vscode", ".claude", ".coverage":
		return true
	}
	return path.Base(name) == "target" || path.Base(name) == "coverage" || strings.Contains(path.Base(name), "-lock.")
}

// ignoredFileIn returns an ignored path that output says it could not find.
func (s *suspects) ignoredFileIn(output string) string {
	for line := range strings.Lines(output) {
		if !containsAny(strings.ToLower(line), "not found", "no such file", "cannot find", "could not find", "couldn't read", "enoent", "no module named",
			"does not exist", "cannot import", "failed to resolve", "could not resolve", "no matching files", "is not in std", "no required module", "failed to load") {
			continue
		}
		for _, ignored := range s.ignored {
			if name := strings.TrimSuffix(ignored, "/"); refersTo(line, name) && s.holdsWhatIsNamed(line, ignored) {
				return name
			}
		}
	}
	return ""
}

// refersTo reports whether text has the last part of a path, spelled as in a path or an import.
func refersTo(text, name string) bool {
	base := path.Base(name)
	if strings.Contains(base, ".") && containsWord(text, base) {
		return true
	}
	stem := strings.TrimSuffix(base, path.Ext(base))
	return stem != "" && containsWord(text, stem) &&
		containsAny(text, "/"+stem, stem+"/", "."+stem, "'"+stem+"'", "'"+stem+".", `"`+stem+`"`, "`"+stem+"`")
}

// holdsWhatIsNamed rules out an ignored folder when the line names a file in it that the host lacks too.
func (s *suspects) holdsWhatIsNamed(line, ignored string) bool {
	_, rest, isInside := strings.Cut(line, "/"+path.Base(ignored)+"/")
	if !isInside || !strings.HasSuffix(ignored, "/") {
		return true
	}
	if end := strings.IndexAny(rest, "'\"`:) \n"); end >= 0 {
		rest = rest[:end]
	}
	return slices.ContainsFunc(s.work.hidden(), func(name string) bool { return strings.HasPrefix(name, ignored+rest) })
}

// ignoredFileNamedBy returns an ignored path that a test's source mentions.
func (s *suspects) ignoredFileNamedBy(test testoutput.Test) string {
	source := s.sourceOf(test)
	for _, ignored := range s.ignored {
		if name := strings.TrimSuffix(ignored, "/"); !envfile.IsEnvFile(name) && containsAny(source, "/"+path.Base(ignored), `"`+path.Base(ignored), "'"+path.Base(ignored)) && refersTo(source, name) {
			return name
		}
	}
	return ""
}

// sourceOf returns the text of the file that holds a test, or "".
func (s *suspects) sourceOf(test testoutput.Test) string {
	w := s.work
	if source, known := s.sources[test.File]; known && test.File != "" {
		return source
	}
	var source string
	if test.File != "" {
		ending := path.Clean(test.File)
		for _, name := range w.listing.Files {
			if name == ending || strings.HasSuffix(name, "/"+ending) || strings.HasSuffix(ending, "/"+name) {
				source, _ = w.readText(name, maxEditedFileBytes)
				s.sources[test.File] = source
				return source
			}
		}
	}
	// Some runners name a package or nothing, so look for the test by its name.
	name := family(test.Name)
	name = strings.TrimSpace(name[strings.LastIndexAny(name, ":>")+1:])
	candidates := filter(w.listing.Files, func(file string) bool {
		return contains(s.run.job.project.Dir(), file) && (containsAny(strings.ToLower(file), "test", "spec") || path.Ext(file) == ".rs")
	})
	for _, file := range candidates[:min(len(candidates), maxSuspectFiles)] {
		if _, read := s.sources[file]; !read {
			s.sources[file], _ = w.readText(file, maxEditedFileBytes)
		}
		if name != "" && containsWord(s.sources[file], name) {
			return s.sources[file]
		}
	}
	return ""
}

// agentSawPass reports whether the agent's last test run was green, took in this test, and came after its last edit.
func (s *suspects) agentSawPass(test testoutput.Test) bool {
	last, ours := s.lastRun(), s.run.summary
	if last == nil || last.red() {
		return false
	}
	if at := last.At; !at.IsZero() && slices.ContainsFunc(s.work.changed, func(name string) bool { return s.work.touchedSince(name, at.Add(clockSlack)) }) {
		return false
	}
	if last.summary.Counted {
		named := slices.ContainsFunc(last.summary.Tests, func(seen testoutput.Test) bool { return seen.Name == test.Name && seen.Outcome == testoutput.Passed })
		return named || ours.Counted && ours.Failed > 0 && last.summary.Passed >= ours.Passed+ours.Failed
	}
	return runsWholeSuite(last.Line, s.run.command.Line)
}
