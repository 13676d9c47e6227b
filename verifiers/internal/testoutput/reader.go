package testoutput

import (
	"io"
	"strings"
)

const (
	maxLine    = 8 << 10  // the rest of a longer line is dropped
	chunkSize  = 64 << 10 // lines are slices of one copy of this size
	maxStreams = 1024     // lines with further prefixes are read as they are
)

// Reader reads test output as it is written, in bounded memory. It tells the
// runner from the output itself. It is not safe for concurrent use.
type Reader struct {
	ledger  ledger
	streams []*stream // the first takes the lines that have no workspace prefix
	labels  map[string]*stream
	lerna   bool // lerna has announced itself, so "name: " is a prefix
	partial []byte
	summary *Summary
}

// NewReader returns a Reader that has seen nothing.
func NewReader() *Reader {
	r := &Reader{labels: map[string]*stream{}}
	r.streams = []*stream{newStream(&r.ledger, "")}
	return r
}

// Read summarises output that is already in memory.
func Read(output string) Summary {
	r := NewReader()
	r.feed(output)
	return r.Summary()
}

// Write takes the next piece of output, cut anywhere. It fails only after Summary.
func (r *Reader) Write(p []byte) (int, error) {
	if r.summary != nil {
		return 0, io.ErrClosedPipe
	}
	for rest := p; len(rest) > 0; {
		n := min(len(rest), chunkSize)
		r.feed(string(rest[:n]))
		rest = rest[n:]
	}
	return len(p), nil
}

// Summary ends the output and returns what it reported. Later calls return the same.
func (r *Reader) Summary() Summary {
	if r.summary == nil {
		if len(r.partial) > 0 {
			r.read(string(r.partial))
		}
		for _, s := range r.streams {
			for _, p := range s.parsers {
				p.finish()
			}
		}
		r.summary = new(r.ledger.summarise())
	}
	return *r.summary
}

func (r *Reader) feed(text string) {
	for text != "" {
		head, rest, ended := strings.Cut(text, "\n")
		head = head[:min(len(head), maxLine-len(r.partial))]
		switch {
		case !ended:
			r.partial = append(r.partial, head...)
		case len(r.partial) > 0:
			r.read(string(r.partial) + head)
			r.partial = r.partial[:0]
		default:
			r.read(head)
		}
		text = rest
	}
}

func (r *Reader) read(text string) {
	r.ledger.now++
	text = visible(text)
	r.lerna = r.lerna || strings.HasPrefix(text, "lerna notice") || strings.HasPrefix(text, "lerna info")
	label, rest := cutWorkspacePrefix(text, r.lerna)
	s := r.streams[0]
	if label != "" && r.labels[label] == nil && len(r.streams) < maxStreams {
		own := newStream(&r.ledger, strings.Clone(label))
		r.labels[own.label], r.streams = own, append(r.streams, own)
	}
	if own := r.labels[label]; own != nil {
		s, text = own, rest
	}
	s.read(newLine(text))
}
