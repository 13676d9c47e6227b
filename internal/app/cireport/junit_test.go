package cireport

import (
	"encoding/xml"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

type junitTotals struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

func totalsOf(t *testing.T, document []byte) (junitTotals, map[string]bool) {
	t.Helper()
	var read struct {
		Suite struct {
			junitTotals
			Cases []struct {
				Class string `xml:"classname,attr"`
				Name  string `xml:"name,attr"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal(document, &read); err != nil {
		t.Fatalf("%v:\n%s", err, document)
	}
	names := map[string]bool{}
	for _, each := range read.Suite.Cases {
		names[each.Class+" "+each.Name] = true
	}
	return read.Suite.junitTotals, names
}

func TestAnotherReaderCountsTheSameCases(t *testing.T) {
	enginetest.Need(t, "junitparser")
	dir := t.TempDir()
	hostile := saying(strings.Join(markup, " "), filepath.Join(dir, "output"))
	strict := hostile
	strict.Bar = OnUnverifiable
	for want, report := range map[junitTotals]Report{
		{Tests: 4, Failures: 1, Skipped: 2}: hostile,
		{Tests: 4, Failures: 3}:             strict,
		{Tests: 1, Errors: 1}:               {Trouble: errors.New("no engine")},
		{Tests: 1, Skipped: 1}:              {},
	} {
		text, err := report.JUnit()
		name := filepath.Join(dir, "junit.xml")
		if err := errors.Join(err, os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
		// Merging makes the reader count the cases for itself.
		recounted, err := exec.Command("junitparser", "merge", name, "-").Output()
		if err != nil {
			t.Fatalf("%v:\n%s", err, text)
		}
		ours, names := totalsOf(t, []byte(text))
		if theirs, _ := totalsOf(t, recounted); ours != want || theirs != want || len(names) != want.Tests {
			t.Errorf("we count %+v, the reader %+v, with %d names; want %+v", ours, theirs, len(names), want)
		}
		if strings.Contains(text, "[[ATTACHMENT|") {
			t.Error("the report asks for an attachment")
		}
	}
}
