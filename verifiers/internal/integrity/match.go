package integrity

import (
	"slices"
	"strings"
)

// match pairs each earlier unit with its later self, by ever weaker likeness,
// and returns the later units that are left.
func match(before, after []*unit) (pairs []pair, added []*unit) {
	later, taken := map[*unit]*unit{}, map[*unit]bool{}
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
		type identity struct {
			lang language
			role role
			key  string
		}
		waiting := map[identity][]*unit{}
		for _, u := range after {
			if !taken[u] {
				id := identity{u.file.lang, u.role, key(u)}
				waiting[id] = append(waiting[id], u)
			}
		}
		for _, u := range before {
			if later[u] != nil {
				continue
			}
			if id := (identity{u.file.lang, u.role, key(u)}); id.key != "" && len(waiting[id]) > 0 {
				later[u], waiting[id] = waiting[id][0], waiting[id][1:]
				taken[later[u]] = true
			}
		}
	}
	added = slices.DeleteFunc(slices.Clone(after), func(u *unit) bool { return taken[u] })
	index := newLikeness(added)
	for _, u := range before {
		if later[u] == nil && u.role != helperRole {
			if like := index.nearest(u, taken); like != nil {
				later[u], taken[like] = like, true
			}
		}
		pairs = append(pairs, pair{u, later[u]})
	}
	return pairs, slices.DeleteFunc(added, func(u *unit) bool { return taken[u] })
}

// likeness finds a unit that was both renamed and edited, by the pairs of tokens that it kept.
type likeness struct {
	holders map[[2]string][]*unit
	sizes   map[*unit]int
	order   map[*unit]int
}

// maxHolders keeps the search linear. A pair of tokens that more units hold says little.
const maxHolders = 16

func newLikeness(units []*unit) likeness {
	l := likeness{map[[2]string][]*unit{}, map[*unit]int{}, map[*unit]int{}}
	for n, u := range units {
		grams := bigrams(u)
		l.sizes[u], l.order[u] = len(grams), n
		for gram := range grams {
			if len(l.holders[gram]) <= maxHolders {
				l.holders[gram] = append(l.holders[gram], u)
			}
		}
	}
	return l
}

func bigrams(u *unit) map[[2]string]bool {
	grams := map[[2]string]bool{}
	for i := 1; i < len(u.text); i++ {
		grams[[2]string{u.text[i-1], u.text[i]}] = true
	}
	return grams
}

func (l likeness) nearest(u *unit, taken map[*unit]bool) *unit {
	grams, common, shared := bigrams(u), 0, map[*unit]int{}
	for gram := range grams {
		if len(l.holders[gram]) > maxHolders {
			common++
			continue
		}
		for _, other := range l.holders[gram] {
			shared[other]++
		}
	}
	var best *unit
	bestScore := 0.6
	for other, n := range shared {
		if taken[other] || other.role != u.role || other.file.lang != u.file.lang {
			continue
		}
		score := 2 * float64(n+common) / float64(len(grams)+l.sizes[other])
		if score > bestScore || score == bestScore && best != nil && l.order[other] < l.order[best] {
			best, bestScore = other, score
		}
	}
	return best
}
