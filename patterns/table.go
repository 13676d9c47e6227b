package patterns

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// A column is what a table's header says about the cells below it.
type column struct {
	title string
	holds classSet
	lead  setting
}

// maxTitleBytes bounds what a header adds to each of its cells.
const maxTitleBytes = 60

// maxSpilledLines bounds how far a wrapped row is followed.
const maxSpilledLines = 24

// table reads each row as the line "cell: cell: cell". A number takes its
// column's title ("3 Failed"), a column named after a check is read on its own
// ("Lint: ✅"), and columns of earlier or expected results are left out.
func (o *outline) table(table *gfm.Table, in setting) {
	columns := o.columns(table.FirstChild())
	in.muted, in.marks = in.muted || in.planned, in.marks.with(setOf(cItem))
	for row := table.FirstChild().NextSibling(); row != nil; row = row.NextSibling() {
		var cells []string
		own := in
		cell := row.FirstChild()
		for i := 0; i < len(columns) && cell != nil; i, cell = i+1, cell.NextSibling() {
			text, c := strings.TrimSpace(strings.ReplaceAll(flatten(cell, o.source), "\n", ", ")), columns[i]
			_, _, isNumber := numberIn(text)
			switch {
			case text == "", c.holds.has(cBefore) && i > 0, c.holds.has(cPlan) && i > 0:
			case isNumber && i == 0:
			case isNumber:
				cells = append(cells, text+" "+c.title)
			case c.holds.meets(checkClasses()) && (i > 0 || len(columns) > 1 && columns[1].holds.meets(checkClasses())):
				o.passage(c.title+": "+text, setting{muted: in.muted}, false)
				cells = append(cells, text)
			default:
				cells = append(cells, text)
			}
			if i == 0 && in.lead == nil {
				own.lead, own.languages = c.lead.lead, c.lead.languages
			}
		}
		if i := slices.IndexFunc(columns, func(c column) bool { return c.holds.has(cRecap) }); i > 0 && (in.lead == nil || in.marks.has(cInRecap)) {
			own.lead, own.languages = columns[i].lead.lead, columns[i].lead.languages
		}
		o.passage(strings.Join(cells, ": "), own, false)
	}
}

// joinRows puts a row that was wrapped, as in a squashed commit, back on one line.
func joinRows(message string) string {
	if !strings.Contains(message, "\n|") {
		return message
	}
	var joined []string
	lines := strings.Split(message, "\n")
	for at := 0; at < len(lines); at++ {
		last := at
		for next := at + 1; strings.HasPrefix(lines[at], "|") && next < min(len(lines), at+maxSpilledLines) && !startsBlock(lines[next]); next++ {
			// Prose right under a table has no last pipe.
			if strings.HasSuffix(strings.TrimSpace(lines[next]), "|") {
				last = next
			}
		}
		joined, at = append(joined, strings.Join(lines[at:last+1], " ")), last
	}
	return strings.Join(joined, "\n")
}

// startsBlock reports whether a line is empty or starts a row.
func startsBlock(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '|' && line != "|"
}

func (o *outline) columns(header ast.Node) []column {
	var columns []column
	for cell := header.FirstChild(); cell != nil; cell = cell.NextSibling() {
		var c column
		if title := strings.TrimSpace(flatten(cell, o.source)); len(title) <= maxTitleBytes {
			c.title = title
		}
		titles := *o
		titles.visit = func(s *sentence) bool {
			c.holds = c.holds.with(s.holds)
			return true
		}
		c.lead, _ = titles.passage(c.title, setting{}, true)
		columns = append(columns, c)
	}
	return columns
}
