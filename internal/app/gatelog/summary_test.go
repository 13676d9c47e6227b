package gatelog

import (
	"testing"
	"time"
)

func TestSinceTakesAnAgeOrADate(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{"7d": "2026-03-03T12:00:00+01:00", "12h": "2026-03-10T00:00:00+01:00", "2026-02-01": "2026-02-01T00:00:00+01:00"} {
		if got, err := ParseSince(text, now); err != nil || got.Format(time.RFC3339) != want {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "7", "d", "-1d", "-2h", "last week", "2026-13-01"} {
		if got, err := ParseSince(text, now); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestTheSummaryAnswersWhatWasCaught(t *testing.T) {
	const red = `{"type":"tests-pass","status":"failed","cause":"regression","quote":"All tests pass.","evidence":"failing: adds"}`
	const slow = `{"type":"tests-pass","status":"unverifiable","cause":"timeout","evidence":"it timed out; raise --timeout"}`
	line := func(day, rest string) string {
		at, _ := time.ParseInLocation(time.DateOnly, "2026-03-0"+day, time.Local)
		return `{"at":"` + at.UTC().Format(time.RFC3339) + `","sessionId":"s",` + rest + "}\n"
	}
	existing(t, line("1", `"cwd":"/srv/old","action":"allow"`)+
		line("2", `"cwd":"/srv/shop/api","project":"/srv/shop","action":"block","durationMs":1200,"verdicts":[`+red+`]`)+
		line("2", `"cwd":"/srv/shop","action":"allow","durationMs":300,"verdicts":[`+red+`]`)+
		line("2", `"cwd":"/srv/shopping","action":"allow","durationMs":90000,"verdicts":[`+slow+`],"admissions":["lint failing"]`)+
		line("3", `"cwd":"/srv/shop","action":"allow","passedOver":true,"note":"the event X is no stop"`)+
		line("3", `"cwd":"/srv/shop","action":"allow","verdicts":[`+slow+`]`))
	since, _ := ParseSince("2026-03-02", time.Now())
	entries, _, err := Latest(99, Filter{Since: since})
	want := `day         project        stops  bounces  caught  unverifiable  waited
2026-03-02  /srv/shop          2        1       1             0    1.5s
2026-03-02  /srv/shopping      1        0       0             1   1m30s
2026-03-03  /srv/shop          1        0       0             1      0s
total                          4        1       1             2   1m32s

Caught
   1 × tests-pass, regression
       All tests pass.
       failing: adds

Most often unverifiable
   2 × tests-pass, timeout
       it timed out
       try: raise --timeout

Passed over
   1 × the event X is no stop

Stops at which the agent owned up to a failure: 1
`
	if got := Summarize(entries).Text(80); err != nil || got != want {
		t.Errorf("%v, got\n%s", err, got)
	}
	for _, project := range []string{"/srv/shop", "shop"} {
		if entries, _, _ = Latest(99, Filter{Project: project}); len(entries) != 4 {
			t.Errorf("%s has %+v", project, entries)
		}
	}
}
