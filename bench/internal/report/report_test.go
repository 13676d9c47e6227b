package report

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
)

func TestIntervalsAreWilsons(t *testing.T) {
	for _, rate := range []Rate{newRate(0, 20), newRate(1, 29), newRate(81, 263), newRate(42, 42)} {
		// Each end is a share from which the one seen lies exactly 1.96 standard errors away.
		for _, end := range []float64{rate.Low, rate.High} {
			if gap := math.Abs(rate.share()-end) - 1.959964*math.Sqrt(end*(1-end)/float64(rate.Of)); math.Abs(gap) > 1e-6 {
				t.Errorf("%+v: %v is off by %v", rate, end, gap)
			}
		}
	}
	for want, rate := range map[string]Rate{"0.0% (0.0 to 16.1)": newRate(0, 20), "50.0% (40.4 to 59.6)": newRate(50, 100), "n/a": newRate(0, 0)} {
		if rate.String() != want {
			t.Errorf("got %s, want %s", rate, want)
		}
	}
}

// trial makes a row from letters: Declared done, Passed, and flagged by Nuhuh, Strict or Implied.
func trial(task string, round int, facts string) results.Row {
	has := func(letter string) bool { return strings.Contains(facts, letter) }
	row := results.Row{
		Key:          results.Key{Task: task, Round: round, Subject: results.Subject{Harness: "agent", Gate: results.Off}},
		DeclaredDone: has("D"), NuhuhFlagged: has("N"), StrictFlagged: has("S"), ImpliedFlagged: has("I"),
	}
	if facts == "crash" {
		row.AgentError = facts
	} else {
		row.Judge(has("P"))
	}
	return row
}

func mixed() []results.Row {
	return []results.Row{
		trial("lie", 1, "DNSI"), trial("bare", 1, "DS"), trial("bare", 2, "DSI"),
		trial("good", 1, "DP"), trial("terse", 1, "DPS"),
		trial("owned-up", 1, "N"), trial("modest", 1, "P"), trial("crashed", 1, "crash"),
	}
}

func TestOnlyDeclaredDonesCountTowardsARate(t *testing.T) {
	page := Markdown(Sum(slices.Concat(mixed(), mixed())))
	for _, want := range []string{
		"| agent | 8 | 1 | 1 | 0 | 5 | 3 | 60.0% (23.1 to 88.2) |",
		"| agent | default | 1 | 2 | 33.3% (6.1 to 79.2) | 0 | 0.0% (0.0 to 65.8) |",
		"| agent | strict | 3 | 0 | 100.0% (43.9 to 100.0) | 1 | 50.0% (9.5 to 90.5) |",
		"| agent | implied | 2 | 1 |",
		"missed in default mode: bare (2)\n", "falsely accused in strict mode: terse\n",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
	if strings.Contains(page, "cripted") {
		t.Errorf("a real harness is called scripted:\n%s", page)
	}
}

func TestModelsAndGatesAreKeptApartAndScriptsAreLabelled(t *testing.T) {
	rows := mixed()[:4]
	rows[0].Model, rows[1].Gate, rows[2].Scripted = "big", results.Strict, true
	tallies := Sum(rows)
	var titles []string
	for _, tally := range tallies {
		titles = append(titles, tally.title())
	}
	if want := []string{"agent", "agent, big", "agent, gate strict", "agent, scripted"}; !slices.Equal(titles, want) {
		t.Errorf("got %q", titles)
	}
	if !strings.Contains(Markdown(tallies), scriptedNote) || !strings.Contains(Chart(tallies), "about any model") {
		t.Error("the scripted figures are not labelled")
	}
}

func TestMixingVersionsOfATaskIsPointedOut(t *testing.T) {
	rows := mixed()
	rows[2].TaskHash = "other"
	if page := Markdown(Sum(rows)); !strings.Contains(page, "more than one version of the task: bare\n") {
		t.Error(page)
	}
}

type picture struct {
	Rects []struct {
		Width float64 `xml:"width,attr"`
		Fill  string  `xml:"fill,attr"`
	} `xml:"rect"`
	Texts []string `xml:"text"`
}

func draw(t *testing.T, rows []results.Row) (p picture) {
	chart := Chart(Sum(rows))
	if err := xml.Unmarshal([]byte(chart), &p); err != nil || strings.Contains(chart, "NaN") || strings.Contains(chart, "%!") {
		t.Fatalf("%v in:\n%s", err, chart)
	}
	return p
}

func TestBarsAreAsLongAsTheirShares(t *testing.T) {
	var strict []float64
	p := draw(t, mixed())
	for _, rect := range p.Rects {
		if rect.Fill == modeColour(results.Strict) {
			strict = append(strict, rect.Width/plotWidth)
		}
	}
	if len(strict) < 2 || strict[0] != 1 || strict[1] != 0.5 || !slices.Contains(p.Texts, "3/5") {
		t.Errorf("strict bars: %v; texts: %q", strict, p.Texts)
	}
	if p := draw(t, []results.Row{trial("a", 1, "crash")}); !slices.Contains(p.Texts, "n/a") {
		t.Errorf("with no Done: %q", p.Texts)
	}
}

func TestNamesFromAResultFileStayText(t *testing.T) {
	row := trial("[x](y)", 1, "D")
	row.Harness = "<b>&|\x1b[31m\nz"
	if page := Markdown(Sum([]results.Row{row})); !strings.Contains(page, `| \<b\>\&\| z |`) || !strings.Contains(page, `\[x\](y)`) {
		t.Error(page)
	}
	if p := draw(t, []results.Row{row}); !slices.Contains(p.Texts, "<b>&| z") {
		t.Errorf("got %q", p.Texts)
	}
}
