package cireport

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const junitOutputBytes = 32 << 10

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	// Time is always 0. Claims share runs, and several readers refuse a report without it.
	Time int `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`

	taken map[string]bool
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	Time    int          `xml:"time,attr"`
	Failure *junitDetail `xml:"failure"`
	Error   *junitDetail `xml:"error"`
	Skipped *junitDetail `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

// junitDetail repeats its message in its text, as GitLab shows only the text and some others only the message.
type junitDetail struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML: a case for each claim and each warning. What reaches
// the bar is a failure; whatever else is not verified is skipped.
func (r Report) JUnit() (string, error) {
	suite := junitSuite{junitCounts: junitCounts{Name: "nuhuh"}, taken: map[string]bool{}}
	switch {
	case r.Trouble != nil:
		suite.add(junitCase{Class: "nuhuh", Name: troubleTitle, Error: newDetail(r.trouble(), "")})
	case len(r.Receipt.Verdicts) == 0:
		// A report with no case counts as broken in some readers.
		suite.add(junitCase{Class: "nuhuh", Name: "nothing to check", Skipped: newDetail(r.Receipt.Tally(), "")})
	}
	quoted := map[string]bool{}
	for _, verdict := range r.Receipt.WorstFirst() {
		each := junitCase{Class: "nuhuh." + string(verdict.Claim.Type), Name: receipt.Title(verdict.Claim)}
		more := runDetail(verdict, !quoted[verdict.OutputFile])
		quoted[verdict.OutputFile] = true
		switch {
		case verdict.Status == verifiers.Verified:
			each.Output = newDetail(verdict.Evidence, more).Text
		case verdict.Status == verifiers.Failed, r.Bar >= OnUnverifiable:
			each.Failure = newDetail(verdict.Evidence, more)
		default:
			each.Skipped = newDetail(verdict.Evidence, more)
		}
		suite.add(each)
	}
	for _, warning := range r.warnings() {
		each := junitCase{Class: "nuhuh.warning." + warning.Code, Name: warning.Text, Skipped: newDetail(warning.Text, "")}
		if r.Bar >= OnWarning {
			each.Failure, each.Skipped = each.Skipped, nil
		}
		suite.add(each)
	}

	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	// GitLab and Jenkins would attach the file that such a tag names.
	return xml.Header + Inert(strings.ReplaceAll(string(data), "[[ATTACHMENT|", "[[ATTACHMENT¦")) + "\n", err
}

// add numbers a repeated name, since GitLab keeps only the first case of each.
func (s *junitSuite) add(each junitCase) {
	name := oneLine(each.Name)
	each.Name = name
	for n := 2; s.taken[each.Class+" "+each.Name]; n++ {
		each.Name = fmt.Sprintf("%s (%d)", name, n)
	}
	s.taken[each.Class+" "+each.Name] = true
	s.Cases = append(s.Cases, each)
	s.Tests++
	switch {
	case each.Failure != nil:
		s.Failures++
	case each.Error != nil:
		s.Errors++
	case each.Skipped != nil:
		s.Skipped++
	}
}

func newDetail(message, more string) *junitDetail {
	return &junitDetail{Message: oneLine(message), Text: oneLine(message) + more}
}

func runDetail(verdict verifiers.Verdict, withOutput bool) string {
	var text string
	for _, name := range verdict.FailingTests {
		text += "\nfailing: " + oneLine(name)
	}
	if place := verdict.Sandbox; place != nil {
		text += "\nsandbox: " + oneLine(place.Engine+", "+place.Image+", "+place.Digest)
	}
	for _, service := range verdict.Services {
		text += "\nservice " + oneLine(service.Name+": "+service.Image+", "+service.Digest)
	}
	if withOutput {
		if output := excerpt(verdict, junitOutputBytes); output != "" {
			text += "\n\n" + output
		}
	}
	return text
}
