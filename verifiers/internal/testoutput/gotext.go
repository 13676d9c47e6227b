package testoutput

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
)

const (
	maxEventLine   = 1 << 20 // a longer line is passed on as it is
	maxHeldPackage = 4 << 20
	maxHeld        = 32 << 20
)

// GoText returns a writer that takes the output of go test -json, and writes to w what
// go test -v would have printed. Other lines pass through. Close writes what is still held.
//
// The events of packages interleave, so each package is held until it ends. One that prints over 4 MB is
// written as it comes; what the tests of a second such package print meanwhile is left out, with a note.
func GoText(w io.Writer) io.WriteCloser { return &goText{w: w} }

type goEvent struct{ Action, Package, Test, Output string }

type goText struct {
	w       io.Writer
	err     error
	partial []byte
	queue   []*heldPackage // in the order in which they started, which is that of -v
	held    int            // bytes, over the whole queue
}

type heldPackage struct {
	name               string
	text               []byte
	ended, live, noted bool
	// speaker is the test that the text last named.
	speaker string
	// results has each running test, with its subtests' results, which -v prints under the test's own.
	results map[string][]byte
}

func (g *goText) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if g.partial = append(g.partial, piece...); piece[len(piece)-1] == '\n' || len(g.partial) > maxEventLine {
			g.readLine()
		}
	}
	return len(p), g.err
}

func (g *goText) Close() error {
	g.readLine()
	// Unfinished packages come last, so that the text shows that it was cut short.
	for _, ended := range []bool{true, false} {
		for _, p := range g.queue {
			if p.ended == ended {
				g.flush(p)
			}
		}
	}
	return g.err
}

func (g *goText) readLine() {
	var e goEvent
	switch line := g.partial; {
	case !bytes.HasPrefix(line, []byte(`{"`)) || json.Unmarshal(line, &e) != nil || e.Action == "":
		g.write(line)
	case e.Package == "": // the build's
		g.write([]byte(e.Output))
	default:
		g.readEvent(e)
	}
	g.partial = g.partial[:0]
}

func (g *goText) readEvent(e goEvent) {
	at := slices.IndexFunc(g.queue, func(p *heldPackage) bool { return p.name == e.Package && !p.ended })
	if at < 0 {
		at, g.queue = len(g.queue), append(g.queue, &heldPackage{name: e.Package, results: map[string][]byte{}})
	}
	p := g.queue[at]
	before := len(p.text)
	p.read(e)
	g.held += len(p.text) - before
	if len(p.text) > maxHeldPackage && !g.queue[0].live {
		p.live, g.queue[0], g.queue[at] = true, p, g.queue[0]
	}
	for len(g.queue) > 0 && g.queue[0].ended {
		g.flush(g.queue[0])
		g.queue = g.queue[1:]
	}
	if g.held > maxHeld || p.live {
		g.flush(p)
	}
}

func (g *goText) flush(p *heldPackage) {
	g.write(p.text)
	g.held, p.text = g.held-len(p.text), nil
}

func (g *goText) write(text []byte) {
	if g.err == nil && len(text) > 0 {
		_, g.err = g.w.Write(text)
	}
}

func (p *heldPackage) read(e goEvent) {
	_, running := p.results[e.Test]
	switch {
	case e.Test == "":
		p.ended = e.Action == "pass" || e.Action == "fail" || e.Action == "skip"
	case e.Action == "run" && len(p.results) < maxRunning*16:
		p.results[e.Test] = nil
	case e.Output == "":
	case strings.HasPrefix(e.Output, "--- ") && strings.Contains(e.Output, ": "+e.Test+" ("):
		p.readResult(e)
		return
	case strings.HasPrefix(e.Output, "=== ") && strings.HasSuffix(e.Output, " "+e.Test+"\n"):
		p.speaker = e.Test
	case len(p.text) > maxHeldPackage:
		if !p.noted {
			p.text, p.noted = append(p.text, "\n[nuhuh: some of what this package's tests printed is left out]\n"...), true
		}
		return
	case running && p.speaker != e.Test:
		// The stream has no event for this line: it is how -v tells parallel tests apart.
		p.text, p.speaker = append(p.text, "=== NAME  "+e.Test+"\n"...), e.Test
	}
	p.text = append(p.text, e.Output...)
}

func (p *heldPackage) readResult(e goEvent) {
	result := append([]byte(e.Output), p.results[e.Test]...)
	delete(p.results, e.Test)
	// A subtest's own name may hold a slash, so its parent is the nearest test that is running.
	for parent := e.Test; strings.Contains(parent, "/"); {
		parent = parent[:strings.LastIndexByte(parent, '/')]
		if held, running := p.results[parent]; running && len(held) < maxHeldPackage {
			for line := range bytes.Lines(result) {
				held = append(append(held, "    "...), line...)
			}
			p.results[parent] = held
			return
		}
	}
	p.text, p.speaker = append(p.text, result...), e.Test
}
