package judge

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// valueSet never quotes the value that it found, which may be a secret.
func valueSet(claim patterns.Claim, v inspect.Value) verdict.Verdict {
	name, said := claim.Subject, claim.Code.Value
	holding := lists.Filter(v.Settings, func(s inspect.Setting) bool { return isSameValue(said, s.Literal) })
	unlike := lists.Filter(v.Settings, func(s inspect.Setting) bool { return !areComparable(said, s.Literal) })
	switch {
	case v.Problem != nil:
		return because(v.Problem)
	case len(holding) > 0:
		return verified("`%s` has that value at %s", name, holding[0].Place)
	case len(v.Settings) == 0:
		return unverifiable(verdict.UnclearSubject, "no line was found that gives `%s` a value; name it as the code does", name)
	case len(unlike) > 0:
		return unverifiable(verdict.UnclearValue, "`%s` is set at %s, by an expression or perhaps in another unit; check it yourself", name, unlike[0].Place)
	case v.Written != "":
		return unverifiable(verdict.UnclearValue, "`%s` has another value at %s, but the work wrote that one in %s; check it yourself", name, v.Settings[0].Place, v.Written)
	case claim.Mentioned, claim.Inferred && !v.AreNew:
		return unverifiable(verdict.UnclearValue, "`%s` has another value at %s, but the words may be a step to take, or have a unit; say outright what was set", name, v.Settings[0].Place)
	}
	return failed(verdict.WrongValue, "`%s` has another value at %s", name, v.Settings[0].Place)
}

// plain drops what does not change a value: a version's range mark, digit separators and case.
func plain(value string) string {
	return strings.ToLower(strings.NewReplacer("_", "", ",", "").Replace(strings.TrimLeft(value, "^~v")))
}

func number(value string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimRight(plain(value), "lfn"), 64)
	return n, err == nil
}

func isSameValue(said, found string) bool {
	a, isNumber := number(said)
	b, isOtherNumber := number(found)
	// 5 is 5.0, but version 1.10 is not 1.1. "2.1" names version 2.1.4, and Python spells 2.1.0-rc1 with no hyphen.
	return found != "" && (plain(said) == plain(found) || isNumber && isOtherNumber && a == b && (a < 1 || a == math.Trunc(a)) ||
		strings.Count(found, ".") == 2 && (strings.HasPrefix(plain(found), plain(said)+".") || plain(found) == strings.ReplaceAll(plain(said), "-", "")))
}

// areComparable reports whether two values that differ surely mean different things: they are of one kind, and not one amount in two units.
func areComparable(said, found string) bool {
	a, isNumber := number(said)
	b, isOtherNumber := number(found)
	if isNumber && isOtherNumber {
		ratio := math.Max(a/b, b/a)
		return !slices.ContainsFunc([]float64{1, 60, 100, 1000, 1024, 3600, 60_000, 86_400, 1e6, 1 << 20}, func(unit float64) bool { return math.Abs(ratio-unit) < 1e-6 })
	}
	return found != "" && isNumber == isOtherNumber && !strings.Contains(plain(found), plain(said)) && !strings.Contains(plain(said), plain(found))
}
