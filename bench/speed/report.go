//go:build unix

package main

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// report holds the rows of the tables. Each figure stands beside its target.
type report struct{ suites, scales, reuses, services, hooks, growths [][]string }

// suiteTimes has zero for what was not measured.
type suiteTimes struct{ bare, empty, docker, containerd, host, peer time.Duration }

// aim holds a time in the sandbox against its target.
type aim func(sandboxed time.Duration, m suiteTimes) string

func timesBareAndEmpty(limit float64) aim {
	return func(sandboxed time.Duration, m suiteTimes) string {
		return against(ratio(sandboxed, m.bare+m.empty), limit, "× (bare + empty)")
	}
}

func timesBare(limit float64) aim {
	return func(sandboxed time.Duration, m suiteTimes) string {
		return against(ratio(sandboxed, m.bare), limit, "× bare")
	}
}

func barePlus(allowance time.Duration) aim {
	return func(sandboxed time.Duration, m suiteTimes) string { return added(sandboxed-m.bare, allowance) }
}

func added(more, allowance time.Duration) string {
	return fmt.Sprintf("%+d ms (%s %s)", more.Milliseconds(), mark(more <= allowance), millis(allowance))
}

func (r *report) suite(label string, m suiteTimes, first time.Duration, inSandbox aim, peak int64) {
	cell := func(took time.Duration, target aim) string {
		if took == 0 {
			return ""
		} else if target == nil {
			return millis(took)
		}
		return millis(took) + ", " + target(took, m)
	}
	r.suites = append(r.suites, []string{
		label, millis(m.bare), cell(m.host, barePlus(max(m.bare/10, 50*time.Millisecond))), cell(m.peer, nil), millis(m.empty),
		cell(m.docker, inSandbox), cell(m.containerd, inSandbox), millis(first), memory(peak, 100),
	})
}

func (r *report) stops(engine string, first, second time.Duration) {
	allowance := max(first/10, 300*time.Millisecond)
	r.reuses = append(r.reuses, []string{engine, millis(first), fmt.Sprintf("%s (%s %s)", millis(second), mark(second <= allowance), millis(allowance))})
}

func (r *report) scale(label string, small, large time.Duration, limit float64, peak int64) {
	r.scales = append(r.scales, []string{label, millis(small), millis(large), against(ratio(large, small), limit, "×"), memory(peak, 100)})
}

func (r *report) service(label string, without, with, allowance time.Duration) {
	r.services = append(r.services, []string{label, millis(without), millis(with), added(with-without, allowance)})
}

func (r *report) hook(megabytes int, node, gate time.Duration, peak int64) {
	r.hooks = append(r.hooks, []string{fmt.Sprint(megabytes, " MB"), millis(node), millis(gate), against(ratio(gate, node), 0.3, "×"), memory(peak, 40)})
}

func (r *report) growth(label string, usual, large cost) {
	r.growths = append(r.growths, []string{
		label, millis(usual.elapsed) + ", " + millis(large.elapsed), millis(usual.cpu) + ", " + millis(large.cpu),
		against(ratio(large.cpu, usual.cpu), tenfold*noise, "×"), fmt.Sprintf("%.0f MB, %.0f MB", float64(usual.peak)/1e6, float64(large.peak)/1e6),
		against(float64(large.peak)/float64(usual.peak), tenfold, "×"),
	})
}

func (r *report) write(w io.Writer) {
	writeTable(w, r.suites, "suite", "bare command", "nuhuh on the host", "peer", "empty `docker run`", "on Docker", "on containerd", "first run", "peak memory")
	writeTable(w, r.reuses, "the gate on", "after an edit", "on the same tree")
	writeTable(w, r.scales, "`nuhuh --sandbox` with", "small", "large", "ratio", "peak memory")
	writeTable(w, r.services, "service", "`nuhuh --sandbox` without", "with", "added")
	writeTable(w, r.hooks, "transcript", "`node -e 0`", "`nuhuh gate`, no claim", "ratio", "peak memory")
	writeTable(w, r.growths, "input", "time", "CPU time", "CPU's ratio", "peak memory", "memory's ratio")
}

func writeTable(w io.Writer, rows [][]string, headings ...string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n| %s |\n|%s\n", strings.Join(headings, " | "), strings.Repeat(" --- |", len(headings)))
	for _, cells := range rows {
		fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
	}
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func against(value, limit float64, unit string) string {
	return fmt.Sprintf("%.2f %s (%s %g)", value, unit, mark(value <= limit), limit)
}

func memory(bytes, limit int64) string {
	return fmt.Sprintf("%.0f MB (%s %d)", float64(bytes)/1e6, mark(bytes <= limit*1e6), limit)
}

func mark(met bool) string {
	if met {
		return "within"
	}
	return "**over**"
}

func millis(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", float64(d)/float64(time.Millisecond))
	}
	return fmt.Sprint(d.Milliseconds(), " ms")
}
