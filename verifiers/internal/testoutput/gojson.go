package testoutput

import "bytes"

// goJSON reads go test -json by way of the text that -v would have printed.
type goJSON struct {
	goTest
	events goText
}

func newGoJSON(in section) *goJSON {
	g := &goJSON{goTest: goTest{section: in}}
	g.events.w = g
	return g
}

func (g *goJSON) read(l line) {
	if l.starts(`{"Time":"`) || l.starts(`{"Action":"`) {
		_, _ = g.events.Write([]byte(l.text + "\n")) // g takes every write
	}
}

// Write takes the text of the events.
func (g *goJSON) Write(text []byte) (int, error) {
	for printed := range bytes.Lines(text) {
		g.stream.ledger.now++
		printed = bytes.TrimSuffix(printed, []byte("\n"))
		g.goTest.read(newLine(visible(string(printed[:min(len(printed), maxLine)]))))
	}
	return len(text), nil
}

func (g *goJSON) finish() {
	_ = g.events.Close()
	g.goTest.finish()
}
