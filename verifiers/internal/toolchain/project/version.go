package project

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Version is a dotted number of any length. An empty one is unknown.
type Version []int

// ParseVersion reads the first dotted number in text.
func ParseVersion(text string) Version {
	start := strings.IndexAny(text, "0123456789")
	if start < 0 {
		return nil
	}
	var v Version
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

func (v Version) String() string {
	parts := make([]string, len(v))
	for i, n := range v {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, ".")
}

// Cut keeps the first n parts.
func (v Version) Cut(n int) Version { return v[:min(n, len(v))] }

// Compare looks only at the parts that both have, so 22 equals 22.4.
func (v Version) Compare(w Version) int { return slices.Compare(v.Cut(len(w)), w.Cut(len(v))) }

// AtLeast is false for an unknown version.
func (v Version) AtLeast(w ...int) bool { return len(v) > 0 && v.Compare(w) >= 0 }

// Satisfies reads npm's and Python's ranges. A short version, such as 22, stands for its latest release.
func (v Version) Satisfies(constraint string) bool {
	latest := append(slices.Clone(v), 9999, 9999).Cut(max(3, len(v)))
	for choice := range strings.SplitSeq(constraint, "||") {
		if low, high, ranged := strings.Cut(choice, " - "); ranged {
			choice = ">=" + low + " <=" + high
		}
		holds, operator := true, ""
		for term := range strings.FieldsSeq(strings.ReplaceAll(choice, ",", " ")) {
			number := strings.TrimLeft(term, "<>=!~^")
			if operator += term[:len(term)-len(number)]; number != "" {
				holds, operator = holds && latest.meets(operator, ParseVersion(number)), ""
			}
		}
		if holds {
			return true
		}
	}
	return false
}

// IsKnownToSatisfy is Satisfies, but false for an unknown version.
func (v Version) IsKnownToSatisfy(constraint string) bool {
	return len(v) > 0 && v.Satisfies(constraint)
}

// Mismatch words images.HostToolchain.Mismatch. An unknown version is taken to fit.
func Mismatch(toolchain, constraint string, installed Version) string {
	if len(installed) == 0 || installed.Satisfies(constraint) {
		return ""
	}
	return fmt.Sprintf("%s %s, where the project declares %s", toolchain, installed, constraint)
}

func (v Version) meets(operator string, bound Version) bool {
	if len(bound) == 0 {
		return true
	}
	order := v.Compare(bound)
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
		return order >= 0 && v.Compare(bound.Cut(1)) == 0
	case "~":
		return order >= 0 && v.Compare(bound.Cut(2)) == 0
	case "~=":
		return order >= 0 && v.Compare(bound.Cut(len(bound)-1)) == 0
	}
	return order == 0
}

// FirstSatisfying returns the first of candidates that is known and in range, or else the last.
func FirstSatisfying(constraint string, candidates ...Version) Version {
	for _, v := range candidates {
		if v.IsKnownToSatisfy(constraint) {
			return v
		}
	}
	return candidates[len(candidates)-1]
}

// Pinned returns what a version manager's file at or above dir names: one of
// files, which hold only a version, or the entry for one of tools in asdf's or mise's.
func (c *Checkout) Pinned(dir string, files []string, tools ...string) string {
	for above := range Upward(dir) {
		if file := c.First(above, files...); file != "" {
			for line := range strings.Lines(c.Text(file)) {
				if fields := strings.Fields(line); len(fields) > 0 && fields[0][0] != '#' {
					return fields[0]
				}
			}
		}
		if file := c.First(above, ".tool-versions"); file != "" {
			for line := range strings.Lines(c.Text(file)) {
				if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(tools, fields[0]) {
					return fields[1]
				}
			}
		}
		mise := c.Settings("", c.First(above, "mise.toml", ".mise.toml"))
		for _, tool := range tools {
			if versions := mise.Texts("tools." + tool); len(versions) > 0 {
				return versions[0]
			}
		}
	}
	return ""
}
