package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxReport is far more than the supervisor ever says at once.
const maxReport = 256 << 10

var errGarbled = errors.New("the container's report on its steps is garbled")

// Outcome is what the supervisor and the kernel saw of one step.
type Outcome struct {
	ExitCode int
	TimedOut bool
	// MemoryKills counts processes killed for want of memory, and RefusedForks those that the limit kept from starting.
	MemoryKills, RefusedForks int
	BlockedConnections        int
	// FreeBytes is the room left on the disk after a failed step, or -1.
	FreeBytes int64
}

// Write takes the container's standard output, and hands each step's share of it to that step's Output.
func (r *Run) Write(p []byte) (int, error) {
	r.pending = append(r.pending, p...)
	rest := r.pending
	for {
		before, after, found := bytes.Cut(rest, r.mark)
		if !found {
			break
		}
		handle := r.forward
		if r.inReport {
			handle = r.readReport
		}
		if err := handle(before); err != nil {
			return 0, err
		}
		r.inReport, rest = !r.inReport, after
	}
	if !r.inReport {
		sure := len(rest)
		if i := bytes.LastIndexByte(rest, r.mark[0]); i >= 0 && bytes.HasPrefix(r.mark, rest[i:]) {
			sure = i
		}
		if err := r.forward(rest[:sure]); err != nil {
			return 0, err
		}
		rest = rest[sure:]
	}
	if len(rest) > maxReport {
		return 0, errGarbled
	}
	r.pending = append(r.pending[:0], rest...)
	return len(p), nil
}

func (r *Run) forward(output []byte) error {
	if len(output) == 0 || r.sink == nil {
		return nil
	}
	_, err := r.sink.Write(output)
	return err
}

func (r *Run) readReport(report []byte) error {
	first, files, _ := strings.Cut(string(report), "\n")
	allEnded := len(r.Outcomes) == len(r.plan.Steps)
	r.sink = nil
	switch {
	case strings.HasPrefix(first, "file "):
		return r.beginFile(first)
	case first == "sent" && r.Started: // the last file is over
	case first == "started" && !r.Started:
		r.Started = true
	case first == "ready" && r.Started && allEnded && r.plan.More != nil:
		if err := r.askForMore(); err != nil {
			return err
		}
	case first == "finished" && r.Started && allEnded:
		r.Finished = true
		return nil
	default:
		var code, late int
		if _, err := fmt.Sscanf(first, "ended %d %d", &code, &late); err != nil || !r.Started || allEnded {
			return errGarbled
		}
		const killed = 128 + 9
		totals := readCounters(files)
		r.Outcomes = append(r.Outcomes, Outcome{
			ExitCode:           code,
			TimedOut:           late == 1 && code == killed,
			MemoryKills:        totals.memoryKills - r.totals.memoryKills,
			RefusedForks:       totals.refusedForks - r.totals.refusedForks,
			BlockedConnections: totals.blocked - r.totals.blocked,
			FreeBytes:          totals.freeBytes,
		})
		r.totals = totals
	}
	if next := len(r.Outcomes); next < len(r.plan.Steps) {
		r.sink = r.plan.Steps[next].Output
	}
	if r.Advanced != nil {
		r.Advanced(len(r.Outcomes))
	}
	return nil
}

func (r *Run) askForMore() error {
	step := r.plan.More()
	if step == nil {
		r.plan.More = nil
		r.endInput()
		return nil
	}
	r.plan.Steps = append(r.plan.Steps, *step)
	select {
	case r.further <- r.command(*step):
		return nil
	default:
		return errGarbled // the last one was never sent
	}
}

// beginFile reads "file SIZE PATH", which precedes the content of a file of the step that has just ended.
func (r *Run) beginFile(report string) error {
	digits, name, _ := strings.Cut(strings.TrimPrefix(report, "file "), " "+WorkDir+"/")
	size, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || len(r.Outcomes) == 0 {
		return errGarbled
	}
	r.sink = r.plan.Steps[len(r.Outcomes)-1].File(name, size)
	return nil
}
