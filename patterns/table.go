package patterns

import (
	"bytes"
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
const maxSpilledLines = 8

// table reads each row as the line "cell: cell: cell". A number takes its
// column's title ("3 Failed"), a column named after a check is read on its own
// ("Lint: ✅"), and columns of earlier or expected results are left out.
func (o *outline) table(table *gfm.Table, in setting) {
	columns := o.columns(table.FirstChild())
	in.muted, in.marks = in.muted || in.planned, in.marks.with(setOf(cItem))
	for row := table.FirstChild().NextSibling(); row != nil; row = row.NextSibling() {
		if o.isSpill(row) {
			continue
		}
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

// isSpill reports whether a row is only the rest of one that was wrapped, as in a squashed commit.
// It has lost the cells that say whose words it holds.
func (o *outline) isSpill(row ast.Node) bool {
	if !o.opensWithPipe(row.Parent().FirstChild()) || o.opensWithPipe(row) {
		return false
	}
	// Prose right under a table parses as rows too, but no true row follows it.
	for range maxSpilledLines {
		if row = row.NextSibling(); row == nil || o.opensWithPipe(row) {
			return row != nil
		}
	}
	return false
}

func (o *outline) opensWithPipe(row ast.Node) bool {
	cell := row.FirstChild()
	return cell == nil || cell.Lines().Len() == 0 || bytes.HasSuffix(bytes.TrimRight(o.source[:cell.Lines().At(0).Start], " \t"), []byte("|"))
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
