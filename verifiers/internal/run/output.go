package run

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

const (
	// keptBytes is how much of each end of a run's output is kept.
	keptBytes = 4 << 20
	tailBytes = 64 << 10
)

// output reads what a step prints as it streams by.
type output struct {
	io.Writer
	hash hash.Hash
	ends ends
	// readable is set for a step that prints machine output, and tests for one that runs tests.
	readable io.WriteCloser
	tests    *testoutput.Reader
}

func newOutput(step Step) *output {
	o := &output{hash: sha256.New()}
	writers := []io.Writer{&o.ends, o.hash}
	if step.Readable != nil {
		o.readable = step.Readable(&o.ends)
		writers[0] = o.readable
	}
	if step.Check == toolchain.Test {
		o.tests = testoutput.NewReader()
		writers = append(writers, o.tests)
	}
	o.Writer = io.MultiWriter(writers...)
	return o
}

func (o *output) finish(outcome *Outcome) {
	if o.readable != nil {
		_ = o.readable.Close() // ends takes every write
	}
	outcome.Output, outcome.OutputHash = o.ends.text(), hex.EncodeToString(o.hash.Sum(nil))
	if o.readable != nil {
		outcome.Tail = []byte(outcome.Output[max(0, len(outcome.Output)-tailBytes):])
	}
	if o.tests != nil {
		outcome.Summary = o.tests.Summary().WithReports(outcome.Reports)
	}
}

// ends keeps the start and the end of what is written to it.
type ends struct {
	head, tail []byte
	total      int
}

func (e *ends) Write(p []byte) (int, error) {
	e.total += len(p)
	room := min(len(p), keptBytes-len(e.head))
	e.head = append(e.head, p[:room]...)
	if len(e.tail) >= 2*keptBytes {
		e.tail = e.tail[:copy(e.tail, e.tail[len(e.tail)-keptBytes:])]
	}
	e.tail = append(e.tail, p[room:]...)
	return len(p), nil
}

func (e *ends) text() string {
	if e.total == len(e.head)+len(e.tail) {
		return string(e.head) + string(e.tail)
	}
	// Whole lines only: half of a secret would not be recognised.
	head := e.head[:bytes.LastIndexByte(e.head, '\n')+1]
	_, tail, _ := bytes.Cut(e.tail[len(e.tail)-keptBytes:], []byte("\n"))
	return string(head) + fmt.Sprintf("[nuhuh left out %d bytes]\n", e.total-len(head)-len(tail)) + string(tail)
}

// wholeLines returns the end of some output, less a first line that may have been cut.
func wholeLines(tail []byte) string {
	if len(tail) > tailBytes/2 {
		_, tail, _ = bytes.Cut(tail, []byte("\n"))
	}
	return string(tail)
}
