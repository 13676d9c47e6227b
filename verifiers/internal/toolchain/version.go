package toolchain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// version is a dotted number of any length. An empty one is unknown.
type version []int

// parseVersion reads the first dotted number in text.
func parseVersion(text string) version {
	start := strings.IndexAny(text, "0123456789")
	if start < 0 {
		return nil
	}
	var v version
	for part := range strings.SplitSeq(text[start:], ".") {
		digits := part[:len(part)-len(strings.TrimLeft(part, "0123456789"))]
		n, err := strconv.Atoi(digits)
		if err != nil {
			break
		}
		if v = append(v, n); digits != part {
			break
		}
	}
	return v
}

func (v version) String() string {
	parts := make([]string, len(v))
	for i, n := range v {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, ".")
}

// cut keeps the first n parts.
func (v version) cut(n int) version { return v[:min(n, len(v))] }

// compare looks only at the parts that both have, so 22 equals 22.4.
func (v version) compare(w version) int { return slices.Compare(v.cut(len(w)), w.cut(len(v))) }

func (v version) atLeast(w ...int) bool { return len(v) > 0 && v.compare(w) >= 0 }

// satisfies reads npm's and Python's ranges. A short version, such as 22, stands for its latest release.
func (v version) satisfies(constraint string) bool {
	latest := append(slices.Clone(v), 9999, 9999).cut(max(3, len(v)))
	for choice := range strings.SplitSeq(constraint, "||") {
		if low, high, ranged := strings.Cut(choice, " - "); ranged {
			choice = ">=" + low + " <=" + high
		}
		holds, operator := true, ""
		for term := range strings.FieldsSeq(strings.ReplaceAll(choice, ",", " ")) {
			number := strings.TrimLeft(term, "<>=!~^")
			if operator += term[:len(term)-len(number)]; number != "" {
				holds, operator = holds && latest.meets(operator, parseVersion(number)), ""
			}
		}
		if holds {
			return true
		}
	}
	return false
}

func (v version) isKnownToSatisfy(constraint string) bool {
	return len(v) > 0 && v.satisfies(constraint)
}

// mismatch words images.HostToolchain.Mismatch. An unknown version is taken to fit.
func mismatch(toolchain, constraint string, installed version) string {
	if len(installed) == 0 || installed.satisfies(constraint) {
		return ""
	}
	return fmt.Sprintf("%s %s, where the project declares %s", toolchain, installed, constraint)
}

func (v version) meets(operator string, bound version) bool {
	if len(bound) == 0 {
		return true
	}
	order := v.compare(bound)
	switch operator {
	case ">=":
		return order >= 0
	case ">":
		return order > 0
	case "<=":
		return order <= 0
	case "<":
		return order < 0
	case "!=":
		return order != 0
	case "^":
		return order >= 0 && v.compare(bound.cut(1)) == 0
	case "~":
		return order >= 0 && v.compare(bound.cut(2)) == 0
	case "~=":
		return order >= 0 && v.compare(bound.cut(len(bound)-1)) == 0
	}
	return order == 0
}

// firstSatisfying returns the first of candidates that is known and in range, or else the last.
func firstSatisfying(constraint string, candidates ...version) version {
	for _, v := range candidates {
		if v.isKnownToSatisfy(constraint) {
			return v
		}
	}
	return candidates[len(candidates)-1]
}

// pinned returns what a version manager's file at or above dir names: one of
// files, which hold only a version, or the entry for one of tools in asdf's or mise's.
func (c *checkout) pinned(dir string, files []string, tools ...string) string {
	for above := range upward(dir) {
		if file := c.first(above, files...); file != "" {
			for line := range strings.Lines(c.text(file)) {
				if fields := strings.Fields(line); len(fields) > 0 && fields[0][0] != '#' {
					return fields[0]
				}
			}
		}
		if file := c.first(above, ".tool-versions"); file != "" {
			for line := range strings.Lines(c.text(file)) {
				if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(tools, fields[0]) {
					return fields[1]
				}
			}
		}
		var mise table
		if file := c.first(above, "mise.toml", ".mise.toml"); file != "" && c.readTOML(file, &mise) == nil {
			for _, tool := range tools {
				if versions := mise.texts("tools." + tool); len(versions) > 0 {
					return versions[0]
				}
			}
		}
	}
	return ""
}
