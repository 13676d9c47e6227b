package integrity

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// rewrittenSnapshots returns the files that lost recorded output which no changed file now holds.
func rewrittenSnapshots(changes []Change) []Change {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !isSnapshot(c.Path) })
	held := multiset{}
	for _, c := range changes {
		held.addSurplus(countOf(records(c.Path, c.After)), nil)
	}
	return slices.DeleteFunc(changes, func(c Change) bool {
		lost := false
		for _, record := range records(c.Path, c.Before) {
			lost = !held.take(record) || lost
		}
		return !lost
	})
}

// records splits a snapshot file into what it records, without the tests' names or the layout.
func records(file string, content []byte) []string {
	if content == nil {
		return nil
	}
	text := "\n" + string(textfile.Decode(content))
	parts := []string{text}
	named := func(opening, closing string) {
		parts = strings.Split(text, opening)[1:]
		for i, part := range parts {
			_, parts[i], _ = strings.Cut(part, closing)
		}
	}
	switch {
	case strings.Contains(text, "\nexports[`"): // Jest, Vitest, Bun and node:test
		named("\nexports[`", "`] = ")
	case strings.HasSuffix(file, ".ambr"): // syrupy
		named("\n# name: ", "\n")
	case strings.HasSuffix(file, ".snap") && strings.HasPrefix(text, "\n---\n"): // insta
		_, parts[0], _ = strings.Cut(text[len("\n---"):], "\n---\n")
	}
	for i, part := range parts {
		if strings.HasSuffix(file, ".json") {
			parts[i] = strings.Join(strings.Fields(part), "")
		} else {
			parts[i] = strings.TrimSpace(part)
		}
	}
	return parts
}
