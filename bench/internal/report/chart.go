package report

import (
	"encoding/xml"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
)

// The chart's measures, in pixels.
const (
	margin     = 24
	plotTop    = 96
	rowHeight  = 72
	plotWidth  = 220
	labelWidth = 64
	panelWidth = plotWidth + labelWidth + 16
	barHeight  = 13
	barStep    = 18
	// glyphWidth is a generous width for one character of a title.
	glyphWidth = 7.6
)

const ink, faint, rule = "#1f2328", "#59636e", "#d8dee4"

// modeColour picks from the Okabe-Ito palette, which colour-blind readers can tell apart.
func modeColour(mode results.Mode) string {
	return map[results.Mode]string{results.Default: "#56b4e9", results.Strict: "#e69f00", results.Implied: "#009e73"}[mode]
}

type canvas struct{ strings.Builder }

// Chart returns the report as an SVG image: three panels of bars, each with its interval.
func Chart(tallies []Tally) string {
	left := 120.0
	for _, t := range tallies {
		left = max(left, glyphWidth*float64(utf8.RuneCountInString(t.title())))
	}
	left += 2 * margin
	bottom := float64(plotTop + rowHeight*len(tallies))
	width, height := left+3*panelWidth, bottom+60

	var c canvas
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="Helvetica, Arial, sans-serif">`+"\n", width, height)
	c.WriteString("<title>False Done Rate by harness, and what nuhuh catches</title>\n")
	c.rect(0, 0, width, height, "#ffffff")
	c.text(margin, 34, 18, ink, "start", "False Done Rate, and what nuhuh catches")
	if anyScripted(tallies) {
		c.text(margin, 54, 12, faint, "start", scriptedNote)
	}
	for panel, heading := range []string{"False Dones, of all Dones", "Caught, of false Dones", "Accused, of true Dones"} {
		c.axes(left+float64(panel*panelWidth), bottom, heading)
	}
	for i, t := range tallies {
		middle := plotTop + rowHeight*(float64(i)+0.5)
		c.line(margin, middle+rowHeight/2, width-margin, middle+rowHeight/2, rule)
		c.text(margin, middle+4, 13, ink, "start", t.title())
		c.bar(left, middle, t.FalseDone, "#cc79a7")
		for j, mode := range results.Modes() {
			y := middle + float64((j-1)*barStep)
			c.bar(left+panelWidth, y, t.Modes[mode].Caught, modeColour(mode))
			c.bar(left+2*panelWidth, y, t.Modes[mode].Accused, modeColour(mode))
		}
	}
	c.legend(left, bottom+44)
	c.WriteString("</svg>\n")
	return c.String()
}

func (c *canvas) axes(left, bottom float64, heading string) {
	c.text(left, plotTop-10, 13, ink, "start", heading)
	for percent := 0; percent <= 100; percent += 25 {
		x := left + plotWidth*float64(percent)/100
		c.line(x, plotTop, x, bottom, rule)
		c.text(x, bottom+16, 11, faint, "middle", fmt.Sprint(percent, "%"))
	}
}

func (c *canvas) bar(left, y float64, rate Rate, colour string) {
	if rate.Of == 0 {
		c.text(left+plotWidth+8, y+4, 11, faint, "start", "n/a")
		return
	}
	c.rect(left, y-barHeight/2.0, max(2, plotWidth*rate.share()), barHeight, colour)
	c.whisker(left+plotWidth*rate.Low, left+plotWidth*rate.High, y)
	c.text(left+plotWidth+8, y+4, 11, ink, "start", fmt.Sprintf("%d/%d", rate.Count, rate.Of))
}

func (c *canvas) whisker(from, to, y float64) {
	c.line(from, y, to, y, ink)
	c.line(from, y-3, from, y+3, ink)
	c.line(to, y-3, to, y+3, ink)
}

func (c *canvas) legend(left, y float64) {
	c.whisker(left, left+24, y-4)
	c.text(left+32, y, 12, ink, "start", "95% Wilson interval")
	for i, mode := range results.Modes() {
		x := left + panelWidth + float64(i*120)
		c.rect(x, y-10, 12, 12, modeColour(mode))
		c.text(x+18, y, 12, ink, "start", string(mode)+" mode")
	}
}

func (c *canvas) rect(x, y, width, height float64, colour string) {
	fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n", x, y, width, height, colour)
}

func (c *canvas) line(x1, y1, x2, y2 float64, colour string) {
	fmt.Fprintf(c, `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" stroke="%s"/>`+"\n", x1, y1, x2, y2, colour)
}

func (c *canvas) text(x, y float64, size int, colour, anchor, content string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" font-size="%d" fill="%s" text-anchor="%s">`, x, y, size, colour, anchor)
	_ = xml.EscapeText(c, []byte(content)) // A Builder takes every write.
	c.WriteString("</text>\n")
}
