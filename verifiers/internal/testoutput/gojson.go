package testoutput

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const maxPackagesAtOnce = 64

// goJSON reads go test -json, whose packages interleave.
type goJSON struct {
	section
	packages map[string]*goJSONPackage
}

type goJSONPackage struct {
	goPackage
	closing string
}

type goEvent struct{ Action, Package, Test, Output, FailedBuild string }

func (g *goJSON) read(l line) {
	if !l.starts(`{"Time":"`) && !l.starts(`{"Action":"`) {
		return
	}
	var e goEvent
	if json.Unmarshal([]byte(l.text), &e) != nil || e.Package == "" {
		return
	}
	p := g.packages[e.Package]
	if p == nil {
		if len(g.packages) == maxPackagesAtOnce {
			return
		}
		if g.packages == nil {
			g.packages = map[string]*goJSONPackage{}
		}
		p = &goJSONPackage{goPackage: goPackage{run: g.newRun(), running: map[string]*goRunning{}}}
		g.packages[e.Package] = p
	}
	outcome, ended := goOutcome(e.Action)
	switch {
	case e.Test != "":
		p.readTestEvent(e)
	case e.Action == "output":
		p.closing = strings.TrimSpace(e.Output)
	case ended:
		note := p.closing
		if e.FailedBuild != "" {
			note = "[build failed]"
		}
		p.conclude(e.Package, outcome == Failed, note)
		delete(g.packages, e.Package)
		p.run.start, p.run.line, p.run.trust = g.now(), p.closing, whole
		g.stream.close(p.run)
	}
}

func (p *goJSONPackage) readTestEvent(e goEvent) {
	running := p.running[e.Test]
	if outcome, ended := goOutcome(e.Action); ended {
		p.run.counted = true
		delete(p.running, e.Test)
		if t := p.record(e.Test, outcome); running != nil {
			t.explain(running.output)
		}
		return
	}
	if running == nil && e.Action == "run" && len(p.running) < maxRunning/16 {
		running = &goRunning{}
		p.running[e.Test] = running
	}
	p.speaker = running
	if text := strings.TrimSpace(e.Output); running != nil && !strings.HasPrefix(text, "=== ") && !strings.HasPrefix(text, "--- ") {
		running.output = extend(running.output, text)
	}
}

func (g *goJSON) abandon(int) {}

func (g *goJSON) finish() {
	for _, name := range slices.Sorted(maps.Keys(g.packages)) {
		g.open = g.packages[name].run
		g.open.touched, g.open.counted = g.now()+1, false
		g.section.finish()
	}
}
