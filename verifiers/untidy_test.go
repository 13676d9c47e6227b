package verifiers

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestANameMatchesHoweverItIsSpelled(t *testing.T) {
	if runtime.GOOS != "linux" {
		enginetest.Missing(t, "other systems' file names have one spelling")
	}
	const whole, inParts = "caf\u00e9", "cafe\u0301"
	play(t, map[string]scene{
		"created in parts":   {work: "put " + inParts + "/a.js 1", claim: about(patterns.FileCreated, whole+"/a.js"), want: Verified},
		"claimed in parts":   {work: "put src/" + whole + ".js 1", claim: about(patterns.FileCreated, inParts+".js"), want: Verified},
		"created in Latin-1": {work: `put "$(printf 'caf\351.js')" 1`, claim: about(patterns.FileCreated, whole+".js"), want: Verified},
		"another accent":     {work: "put cafe\u0300.js 1", claim: about(patterns.FileCreated, whole+".js"), want: Failed},
		"not deleted":        {before: "put " + inParts + ".js 1", claim: about(patterns.FileGone, whole+".js"), want: Failed},
		"a word in parts":    {before: "put a.js " + inParts, claim: about(patterns.TextAbsent, whole), want: Failed},
		"a word in Latin-1":  {before: `printf 'caf\351' > a.js`, claim: about(patterns.TextAbsent, whole), want: Failed},
		"unmarked UTF-16":    {before: `printf 'o\0l\0d\0X\0' > a.js`, claim: about(patterns.TextAbsent, "oldX"), want: Failed},
	})
}

func TestOneReadOfAFileAnswersEveryWord(t *testing.T) {
	s := scene{before: `put a.js 'oldA oldCs'; put b.js oldB`, others: []patterns.Claim{
		about(patterns.TextAbsent, "oldA"), about(patterns.TextAbsent, "oldB"), about(patterns.TextAbsent, "oldC"),
	}}
	verdicts := s.verify(t, s.stage(t))
	for i, want := range []scene{{want: Failed, says: "in a.js:1"}, {want: Failed, says: "in b.js:1"}, {want: Verified, says: "none of 2 files"}} {
		want.expect(t, verdicts[i])
	}
}

func TestAnEnvFileThatIsPartlyUTF16AccusesNobody(t *testing.T) {
	const appended = `printf 'A=1\nB\0=\0x\0' > .env`
	play(t, map[string]scene{
		"the part that is":     {work: appended, claim: about(patterns.EnvSet, "B"), want: Unverifiable, says: "partly UTF-16"},
		"the part that is not": {work: appended, claim: about(patterns.EnvSet, "A"), want: Verified},
	})
}

func TestWhatIsNotCheckedOutProvesNothing(t *testing.T) {
	const (
		tree      = `put src/a.js 1; put data/rates.js oldName; put data/rates.test.js 1`
		sparse    = `git status -s; git sparse-checkout set src`
		submodule = `git init -q lib; git -C lib commit -q --allow-empty -m lib`
		unfetched = `rm -rf lib; mkdir lib`
	)
	tests := about(patterns.TestsPass, "")
	green := Options{Commands: map[string]string{"test": "echo 1 passed in 0.1s"}, CommandDir: "."}
	play(t, map[string]scene{
		"deleted, outside":       {before: tree, work: sparse, claim: about(patterns.FileGone, "data/rates.js"), want: Unverifiable, says: "sparse"},
		"deleted, inside":        {before: tree, work: sparse + "; rm src/a.js", claim: about(patterns.FileGone, "src/a.js"), want: Verified},
		"a word, outside":        {before: tree, work: sparse, claim: about(patterns.TextAbsent, "oldName"), want: Unverifiable, says: "sparse"},
		"half a suite":           {before: tree, work: sparse, claim: tests, options: green, want: Verified, warns: []string{"tests-not-checked-out"}},
		"deleted in a submodule": {before: submodule, work: unfetched, claim: about(patterns.FileGone, "lib/a.js"), want: Unverifiable, says: "submodule update"},
	})
}

func TestAManifestThatTheToolRefusesIsNamed(t *testing.T) {
	enginetest.Need(t, "go", "make")
	const marked = `printf '\357\273\277module m\n' > go.mod; put m.go 'package m'`
	builds := about(patterns.BuildPass, "")
	play(t, map[string]scene{
		"a byte-order mark": {before: marked, claim: builds, want: Unverifiable, says: "go.mod is saved with a byte-order mark"},
		"UTF-16":            {before: `printf '\377\376b\0u\0i\0l\0d\0:\0\n\0' > Makefile`, claim: builds, want: Unverifiable, says: "Makefile is saved as UTF-16"},
		"a recipe that make does not see": {
			before: `printf '\0t\0e\0s\0t\0:\0\n\0\t\0:' > Makefile; put test/a 1`, claim: about(patterns.TestsPass, ""), want: Unverifiable, says: "no test ran"},
		"a script with CRLF": {
			before: `printf '#!/bin/sh\r\n' > b.sh; chmod +x b.sh; printf 'build:\n\t./b.sh' > Makefile`, claim: builds, want: Unverifiable, says: "b.sh has CRLF"},
		"CRLF after env": {
			before: `printf '#!/usr/bin/env sh\r\n' > b.sh; chmod +x b.sh; printf 'build:\n\t./b.sh' > Makefile`, claim: builds, want: Unverifiable, says: "CRLF"},
		"a wrapper with CRLF": {before: `printf '#!/bin/sh\r\n' > gradlew; chmod +x gradlew`, claim: builds, want: Unverifiable, says: "gradlew has CRLF"},
		"a mere mistake":      {before: `printf '\357\273\277build:\n  true\n' > Makefile`, claim: builds, want: Failed, says: "missing separator"},
		"a line break in a folder's name": {
			before: `d='a
b'; put "$d/go.mod" 'module m'; put "$d/m.go" 'package m'`, dir: "a\nb", claim: builds, want: Unverifiable, says: "line break"},
	})
}

func TestWithNoGitProgramTheVerdictsSaySo(t *testing.T) {
	s := scene{before: `put .gitignore out; put out/a.js oldName; put a.js 1`, others: []patterns.Claim{
		about(patterns.GitCommitted, ""), about(patterns.GitPushed, ""), about(patterns.FileModified, "a.js"), about(patterns.TextAbsent, "oldName"),
	}, want: Unverifiable, says: "no git program"}
	root := s.stage(t)
	t.Setenv("PATH", os.DevNull)
	verdicts := s.verify(t, root)
	if len(verdicts) != len(s.others) {
		t.Fatalf("got %+v", verdicts)
	}
	for _, verdict := range verdicts {
		s.expect(t, verdict)
	}
	if _, err := OpenWork(t.Context(), root, Start{Revision: "main"}); err == nil || !strings.Contains(err.Error(), s.says) {
		t.Errorf("with a base: %v", err)
	}
}
