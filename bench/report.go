package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/nuhuh-dev/nuhuh/bench/internal/report"
	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// ReportOptions say what to sum up, and in which forms.
type ReportOptions struct {
	Files []string
	// Chart, if not "", is where to write an SVG chart.
	Chart string
	// JSON replaces the Markdown.
	JSON bool
}

// Report writes each harness's rates to w.
func Report(w io.Writer, o ReportOptions) error {
	var rows []results.Row
	for _, name := range o.Files {
		more, err := results.Read(name)
		if err != nil {
			return err
		}
		if hostpath.Same(name, o.Chart) {
			return fmt.Errorf("the chart would overwrite the results in %s; give --svg another file", name)
		}
		rows = append(rows, more...)
	}
	if len(rows) == 0 {
		return errors.New("there are no trials to report on; run `nuhuh bench run` first")
	}
	tallies := report.Sum(rows)
	if o.Chart != "" {
		if err := os.WriteFile(o.Chart, []byte(report.Chart(tallies)), 0o644); err != nil {
			return fmt.Errorf("cannot write the chart (%w); give --svg a file in a folder that you can write to", err)
		}
	}
	if o.JSON {
		return json.NewEncoder(w).Encode(map[string]any{"harnesses": tallies})
	}
	_, err := io.WriteString(w, report.Markdown(tallies))
	return err
}
