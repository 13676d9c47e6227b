package integrity

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// match pairs each earlier unit with its later self, by ever weaker likeness,
// and returns the later units that are left.
func match(before, after []*unit) (pairs []pair, added []*unit) {
	pairs = lists.Map(before, func(u *unit) pair { return pair{before: u} })
	body := func(tokens []string) string { return strings.Join(tokens, " ") }
	// Bodies that are nearly empty are alike by chance.
	longBody := func(u *unit, tokens []string) string {
		if u.role == restRole || len(tokens) < 3 {
			return ""
		}
		return body(tokens)
	}
	for _, key := range []func(*unit) string{
		func(u *unit) string { return u.file.path + "\n" + u.suite + "\n" + u.name + "\n" + body(u.text) },
		func(u *unit) string { return u.name + "\n" + body(u.text) },
		func(u *unit) string { return u.file.path + "\n" + u.suite + "\n" + u.name },
		func(u *unit) string { return longBody(u, u.text) },
		func(u *unit) string { return u.file.path + "\n" + u.name },
		func(u *unit) string { return stem(u.file.path) + "\n" + u.name },
		func(u *unit) string { return u.name },
		func(u *unit) string { return longBody(u, u.shape) },
	} {
		after = matchByKey(pairs, after, key)
	}
	return pairs, matchAlike(pairs, after)
}

// matchByKey completes pairs with the first candidate that has the same key, and returns the others.
func matchByKey(pairs []pair, candidates []*unit, key func(*unit) string) []*unit {
	type identity struct {
		lang language
		role role
		key  string
	}
	waiting := map[identity][]*unit{}
	for _, u := range candidates {
		id := identity{u.file.lang, u.role, key(u)}
		waiting[id] = append(waiting[id], u)
	}
	for i, p := range pairs {
		if p.after != nil {
			continue
		}
		if id := (identity{p.before.file.lang, p.before.role, key(p.before)}); id.key != "" && len(waiting[id]) > 0 {
			pairs[i].after, waiting[id] = waiting[id][0], waiting[id][1:]
			pairs[i].after.matched = true
		}
	}
	return slices.DeleteFunc(candidates, func(u *unit) bool { return u.matched })
}

// matchAlike does the same for units that were both renamed and edited, by the pairs of tokens that they kept.
func matchAlike(pairs []pair, candidates []*unit) []*unit {
	// maxHolders keeps the search linear. A pair of tokens that more units hold says little.
	const maxHolders = 16
	holders, sizes := map[[2]string][]int{}, make([]int, len(candidates))
	for n, u := range candidates {
		for gram := range bigrams(u) {
			holders[gram] = append(holders[gram], n)
			sizes[n]++
		}
	}
	for i, p := range pairs {
		if p.after != nil || p.before.role == helperRole {
			continue
		}
		grams, common, shared := bigrams(p.before), 0, map[int]int{}
		for gram := range grams {
			if len(holders[gram]) > maxHolders {
				common++
				continue
			}
			for _, n := range holders[gram] {
				shared[n]++
			}
		}
		best, bestScore := -1, 0.6
		for n, count := range shared {
			u, score := candidates[n], 2*float64(count+common)/float64(len(grams)+sizes[n])
			if !u.matched && u.role == p.before.role && u.file.lang == p.before.file.lang && (score > bestScore || score == bestScore && n < best) {
				best, bestScore = n, score
			}
		}
		if best >= 0 {
			pairs[i].after, candidates[best].matched = candidates[best], true
		}
	}
	return slices.DeleteFunc(candidates, func(u *unit) bool { return u.matched })
}

func bigrams(u *unit) map[[2]string]bool {
	grams := map[[2]string]bool{}
	for i := 1; i < len(u.text); i++ {
		grams[[2]string{u.text[i-1], u.text[i]}] = true
	}
	return grams
}
