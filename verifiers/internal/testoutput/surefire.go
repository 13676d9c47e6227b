package testoutput

import (
	"bytes"
	"encoding/xml"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

type surefireReport struct {
	XMLName xml.Name `xml:"testsuite"`
	Cases   []struct {
		Name     string    `xml:"name,attr"`
		Class    string    `xml:"classname,attr"`
		Failures []string  `xml:"failure"`
		Errors   []string  `xml:"error"`
		Skipped  *struct{} `xml:"skipped"`
	} `xml:"testcase"`
}

// WithReports adds the tests in the XML reports that Surefire wrote during the run, by their paths.
// The counts stay those of the output, unless it gave none, as with `mvn --quiet`.
func (s Summary) WithReports(files map[string][]byte) Summary {
	var counts [3]int
	s.Tests = slices.Clone(s.Tests)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		var report surefireReport
		decoder := xml.NewDecoder(bytes.NewReader(files[name]))
		decoder.Strict, decoder.CharsetReader = false, func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
		// A build also copies reports, when they are a test's data.
		if !strings.HasPrefix(path.Base(name), "TEST-") || strings.Contains(name, "classes/") || decoder.Decode(&report) != nil {
			continue
		}
		for _, each := range report.Cases {
			test := Test{Name: valid(each.Name), File: valid(each.Class), ID: surefireID(each.Class, each.Name)}
			if test.Name == "" { // the class's own set-up
				test.Name = test.File
			}
			if traces := slices.Concat(each.Failures, each.Errors); len(traces) > 0 {
				test.Outcome, test.Detail = Failed, valid(causes(traces[0]))
			} else if each.Skipped != nil {
				test.Outcome = Skipped
			}
			counts[test.Outcome]++
			// Where Maven itself ended green, a failure passed on retry or was a nested build's.
			if test.Outcome != Failed || !s.Green {
				s.Tests = append(s.Tests, test)
			}
		}
	}
	if !s.Finished && counts != [3]int{} {
		s.Counted, s.Finished, s.Passed, s.Failed, s.Skipped = true, true, counts[Passed], counts[Failed], counts[Skipped]
		s.Red, s.Empty = s.Failed > 0, s.Passed+s.Failed == 0
	}
	return s
}

// causes keeps the messages of a stack trace, the root cause right after the first: frameworks bury it under pages of frames.
func causes(trace string) (detail string) {
	first, rest, _ := strings.Cut(strings.TrimSpace(trace), "\n")
	detail = extend("", first[:min(len(first), maxDetail/3)])
	if at := strings.LastIndex(rest, "\nCaused by: "); at >= 0 {
		rest = rest[at:]
	}
	for line := range strings.Lines(rest) {
		if !strings.HasPrefix(line, "\t") {
			detail = extend(detail, line)
		}
	}
	return detail
}

// surefireID reads "rate", JUnit 5's "rate(int)[1]" and JUnit 4's "rate[1]", whose filter is held against the whole name.
func surefireID(class, name string) string {
	method := name
	if end := strings.IndexAny(name, "([{"); end >= 0 {
		method = name[:end]
	}
	if !isJavaName(class) || !isJavaName(method) || method == class {
		return ""
	} else if strings.HasPrefix(name, method+"[") {
		method += "*"
	}
	return class + "#" + method
}
