package testoutput

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Covered is one row of a coverage report: a file, a folder, or the total, which has no Name.
type Covered struct {
	Name string
	// Percent goes by "statement", "line", "branch" and "function".
	Percent map[string]float64
	// Missed has the first and last line of each stretch that no test reached, as far as the report lists them.
	Missed [][2]int
}

// CoverageTable reads the last table that Istanbul's text reporter, node's runner or coverage.py printed.
func CoverageTable(output string) (rows []Covered) {
	var columns []string
	for text := range strings.Lines(output) {
		text = strings.TrimLeft(visible(strings.TrimRight(text, "\r\n")), "#ℹ ")
		cells := strings.Split(text, "|")
		if len(cells) == 1 {
			cells = strings.Fields(strings.ReplaceAll(text, ", ", ","))
		}
		if len(cells) < 4 {
			continue
		}
		row := Covered{Name: strings.TrimSpace(cells[0]), Percent: map[string]float64{}}
		if strings.EqualFold(row.Name, "file") && strings.Contains(text, "%") || row.Name == "Name" && cells[1] == "Stmts" {
			columns, rows = cells, nil
			continue
		}
		for i := 1; i < min(len(cells), len(columns)); i++ {
			row.read(strings.ToLower(strings.TrimSpace(columns[i])), strings.TrimSpace(cells[i]), slices.Contains(columns, "BrPart"))
		}
		if row.Name == "TOTAL" || strings.EqualFold(row.Name, "all files") {
			row.Name = ""
		}
		if len(row.Percent) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// read takes one cell. With blended set, coverage.py's figure is of statements and branches together.
func (c *Covered) read(column, cell string, blended bool) {
	metrics := map[string]string{"stmts": "statement", "lines": "line", "line": "line", "branch": "branch", "funcs": "function"}
	percent, err := strconv.ParseFloat(strings.TrimSuffix(cell, "%"), 64)
	switch {
	case column == "missing" || strings.HasPrefix(column, "uncovered"):
		for _, stretch := range strings.FieldsFunc(cell, func(c rune) bool { return c == ',' || c == ' ' }) {
			from, to, _ := strings.Cut(stretch, "-")
			first, _ := strconv.Atoi(from)
			last, _ := strconv.Atoi(to)
			c.Missed = append(c.Missed, [2]int{first, max(first, last)})
		}
	case err != nil:
	case column == "cover" && strings.HasSuffix(cell, "%") && blended:
		c.Percent["statement and branch"] = percent
	case column == "cover" && strings.HasSuffix(cell, "%"):
		c.Percent["statement"] = percent
	case strings.Contains(column, "%") && metrics[strings.Trim(column, "% ")] != "":
		c.Percent[metrics[strings.Trim(column, "% ")]] = percent
	}
}

// GoProfile reads a cover profile as rows for each file and package, and the total.
func GoProfile(profile string) (rows []Covered) {
	// Each package's test binary reports every block again.
	reached := map[string]bool{}
	for text := range strings.Lines(profile) {
		if at := strings.LastIndexByte(text, ' '); at > 0 && !strings.HasPrefix(text, "mode:") {
			reached[text[:at]] = reached[text[:at]] || strings.TrimSpace(text[at:]) != "0"
		}
	}
	all, hit, missed := map[string]float64{}, map[string]float64{}, map[string][][2]int{}
	for block, isReached := range reached {
		file, place, _ := strings.Cut(block, ".go:")
		var n [5]int // line.column,line.column statements
		for i, field := range strings.FieldsFunc(place, func(c rune) bool { return c < '0' || c > '9' }) {
			n[min(i, 4)], _ = strconv.Atoi(field)
		}
		for _, name := range []string{file + ".go", path.Dir(file), ""} {
			if all[name] += float64(n[4]); isReached {
				hit[name] += float64(n[4])
			}
		}
		if !isReached && n[4] > 0 {
			missed[file+".go"] = append(missed[file+".go"], [2]int{n[0], n[2]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name] > 0 {
			rows = append(rows, Covered{name, map[string]float64{"statement": 100 * hit[name] / all[name]}, missed[name]})
		}
	}
	return rows
}
