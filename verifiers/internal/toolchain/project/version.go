package project

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
)

// Version is a dotted number of any length. An empty one is unknown.
type Version []int

var dottedNumber = words.Pattern(`\d+(\.\d+)*`)

// ParseVersion reads the first dotted number in text.
func ParseVersion(text string) (v Version) {
	for part := range strings.SplitSeq(dottedNumber().FindString(text), ".") {
		if n, err := strconv.Atoi(part); err == nil {
			v = append(v, n)
		}
	}
	return v
}

func (v Version) String() string { return strings.Join(lists.Map(v, strconv.Itoa), ".") }

// Cut keeps the first n parts.
func (v Version) Cut(n int) Version { return v[:min(n, len(v))] }

// Major is 0 for an unknown version.
func (v Version) Major() int { return cmp.Or(v.Cut(1)...) }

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
	// These allow any later version that starts with so many of the bound's parts.
	fixed, isRange := map[string]int{"^": 1, "~": 2, "~=": len(bound) - 1}[operator]
	switch order := v.Compare(bound); {
	case len(bound) == 0:
		return true
	case order == 0:
		return !slices.Contains([]string{"<", ">", "!="}, operator)
	case order < 0:
		return words.HasPrefix(operator, "<", "!")
	}
	return words.HasPrefix(operator, ">", "!") || isRange && v.Compare(bound.Cut(fixed)) == 0
}

// Image names the official image of this version, on Debian 13 or 12 where it is in the range that was built on them.
func (v Version) Image(name, trixie, bookworm string) string {
	tag := name + ":" + v.String()
	if v.Satisfies(trixie) {
		return tag + "-trixie"
	} else if v.Satisfies(bookworm) {
		return tag + "-bookworm"
	}
	return tag
}

// FirstSatisfying returns the first of candidates that is known and in range, or else the last.
func FirstSatisfying(constraint string, candidates ...Version) Version {
	if i := slices.IndexFunc(candidates, func(v Version) bool { return v.IsKnownToSatisfy(constraint) }); i >= 0 {
		return candidates[i]
	}
	return candidates[len(candidates)-1]
}

// Pinned returns what a version manager's file at or above dir names: one of
// files, which hold only a version, or the entry for one of tools in asdf's or mise's.
func (c *Checkout) Pinned(dir string, files []string, tools ...string) string {
	for _, above := range Upward(dir) {
		pins := lists.Filter(strings.Split(c.Text(c.First(above, files...)), "\n"), func(line string) bool { return !words.HasPrefix(strings.TrimSpace(line), "#") })
		asdf, mise := manifest.ReadProperties(c.Text(c.First(above, ".tool-versions"))), c.Settings("", c.First(above, "mise.toml", ".mise.toml"))
		pins = slices.Concat(pins, lists.Map(tools, func(tool string) string { return asdf[tool] }), mise.Sub("tools").Texts(tools...))
		if words := strings.Fields(strings.Join(pins, " ")); len(words) > 0 {
			return words[0]
		}
	}
	return ""
}
