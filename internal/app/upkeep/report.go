// Package upkeep looks after the set-up around a check: doctor, prepare and prune.
package upkeep

import (
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// Report is a list of findings.
type Report struct {
	Items []Item `json:"items"`
}

// Item is one finding. One that is not OK says what to do.
type Item struct {
	Topic string `json:"topic"`
	OK    bool   `json:"ok"`
	Text  string `json:"text"`
}

func (r *Report) add(topic string, ok bool, format string, args ...any) {
	redactor := redact.New()
	r.Items = append(r.Items, Item{Topic: redactor.Line(topic, 200), OK: ok, Text: redactor.Line(fmt.Sprintf(format, args...), 1000)})
}

// Text is the report for a terminal, with each topic's findings under its name.
func (r Report) Text() string {
	var text strings.Builder
	for i, item := range r.Items {
		if i == 0 || item.Topic != r.Items[i-1].Topic {
			text.WriteString(item.Topic + "\n")
		}
		mark := "✓"
		if !item.OK {
			mark = "!"
		}
		fmt.Fprintf(&text, "  %s %s\n", mark, item.Text)
	}
	return text.String()
}
