package judge

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// body holds an answer against the body that a claim states. The evidence quotes none of the answer, which may hold secrets.
func body(stated string, a inspect.Answer, isSure bool) verdict.Verdict {
	var want, got any
	place, contradicts := "", false
	switch {
	case json.Unmarshal([]byte(stated), &want) == nil && json.Unmarshal([]byte(a.Body), &got) == nil:
		place, contradicts = difference(want, got, "its body")
	case slices.ContainsFunc(strings.FieldsFunc(stated, isSeparator), func(word string) bool { return !words.Has(a.Body, word) }):
		// What is not JSON may be a sketch, or the name of a type.
		place = "its body"
	}
	switch {
	case place == "":
		return verified("GET %s answered %d, with the stated body", a.Address, a.Status)
	case contradicts && isSure:
		return failed(verdict.WrongBody, "GET %s answered %d, but %s is not as stated", a.Address, a.Status, place)
	}
	return unverifiable(verdict.MayHaveChanged, "GET %s answered %d, but %s is not as stated, which may have been an example; compare them yourself", a.Address, a.Status, place)
}

func isSeparator(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '-'
}

// difference returns where got lacks something that want has, or "". Numbers, times, IDs and the
// items of a list change from one request to the next, so only a key, a word or a truth value contradicts.
func difference(want, got any, at string) (place string, contradicts bool) {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(want)) {
			inner := "`" + key + "` in " + at
			value, isThere := fields[key]
			if !isThere {
				return inner, true
			} else if where, sure := difference(want[key], value, inner); sure {
				return where, true
			} else if place == "" {
				place = where
			}
		}
		return place, false
	case []any:
		items, _ := got.([]any)
		for _, item := range want {
			if !slices.ContainsFunc(items, func(other any) bool { where, _ := difference(item, other, at); return where == "" }) {
				return at, false
			}
		}
		if items == nil || len(want) == 0 && len(items) > 0 {
			return at, false
		}
	case string:
		if want != got && !words.Any(want, "...", "…", "<") {
			return at, want != "" && want != "string" && !strings.ContainsFunc(want, func(c rune) bool { return !unicode.IsLetter(c) })
		}
	default:
		if _, isTruth := want.(bool); want != got {
			return at, isTruth
		}
	}
	return "", false
}
