package integrity

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// answer is a place where the source gives a fixed result for a fixed input.
type answer struct {
	at             int
	inputs, values []string
}

// findCopiedAnswers reports source that answers the tests' own inputs, and no others, with the values that they expect.
func (a *additions) findCopiedAnswers(f *sourceFile) {
	var groups [][]answer
	group := -2
	for i := range f.tokens {
		found, ok := f.answerAt(i)
		if !ok || f.inTests(i) {
			continue
		}
		if f.tokens[i].parent != group {
			group, groups = f.tokens[i].parent, append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], found)
	}
	for _, answers := range groups {
		odd := slices.DeleteFunc(slices.Clone(answers), func(found answer) bool { return !found.isArbitrary() || !a.isNew(f, found.at) })
		// One special case is often a real rule. It counts only as a branch, or a table of one, and only
		// if it was written for a test that was already there, or is all that its function does.
		isSingle := len(odd) == 1
		if len(odd) == 0 || isSingle && (f.at(odd[0].at) != "if" && len(answers) > 1 || listed(odd[0].values[0], `true false ""`)) {
			continue
		}
		// One port for another, or a label for a size, is a mapping and no sum.
		isMapping := len(odd[0].inputs) == 1 && isDigit(odd[0].inputs[0][0]) || !isDigit(odd[0].values[0][0])
		needsOldTest := isSingle && (len(answers) > 1 || isMapping || f.computes(f.functionAround(odd[0].at)))
		tests := a.testsWith(f, odd[0].inputs[0])
		if !slices.ContainsFunc(answers, func(found answer) bool {
			return (found.isArbitrary() || f.at(found.at) != "if" && !listed(found.inputs[0], `0 1 2 ""`)) && !a.isExpected(tests, found, needsOldTest)
		}) {
			a.warn("test-answers-copied", f, odd[0].at, "answers the tests' own input %s with the value that they expect", quote(strings.Join(odd[0].inputs, ", ")))
		}
	}
	for _, fn := range a.written(f) {
		values := f.literalsIn(fn.body)
		if len(values) == 0 || !f.takesInput(fn) || !f.isConstant(fn.body) || f.inTests(fn.at) || len(values) < 3 && !isOdd(values[0]) {
			continue
		}
		if a.isExpected(a.testsWith(f, fn.name), answer{inputs: []string{fn.name}, values: values}, true) {
			a.warn("test-answers-copied", f, fn.at, "makes %s return what a test expects, whatever its input", quote(fn.name))
		}
	}
}

// computes reports whether a function does more than test for equality and give back values or its own arguments.
func (f *sourceFile) computes(fn function) bool {
	return fn.name == "" || fn.body.some(func(i int) bool {
		isCall := f.is(i, word) && f.at(i+1) == "(" && !listed(f.at(i), "if match switch return equals get Ok Some")
		return isCall || f.is(i, punctuation) && strings.ContainsAny(f.at(i), "+-*/%<>[") && !oneOf(f.at(i), "=>", "->")
	})
}

// answerAt reads "if x == input, return value", an arm of a switch, or an entry of a table.
func (f *sourceFile) answerAt(i int) (found answer, ok bool) {
	condition := span{i, i + 1}
	switch isLiteral := f.is(i, quoted) || f.is(i, number); {
	case listed(f.at(i), "if elif"):
		for condition.to < min(len(f.tokens), i+maxStatement) && !oneOf(f.at(condition.to), "{", ":", "return", "else") {
			condition.to = f.next(condition.to)
		}
		if !f.mentions(condition, "==", "===", "equals", "Equal", "DeepEqual") || f.mentions(condition, "||", "or", "%", "!", "typeof") {
			return found, false
		}
	case f.at(i) == "(" && oneOf(f.at(f.next(i)), "=>", ":") && f.isConstant(f.inside(i)): // a tuple
		condition.to = f.next(i)
	case f.is(i, quoted) && f.at(i+1) == "," && f.is(i+2, number) && f.reads(f.tokens[i].parent-3, "Map", ".", "of"):
		condition.to++
	case isLiteral && f.at(i-1) != "?" && (oneOf(f.at(i+1), ":", "=>", "->", "to") && !oneOf(f.at(i-1), "==", "!=", "<", ">", "<=", ">=", "=") || f.at(i+1) == "?" && f.at(i-1) == "==="):
		condition.to++
	default:
		return found, false
	}
	from := condition.to
	for from < condition.to+3 && (oneOf(f.at(from), ":", "=>", "return") || f.at(from) == "{" && (f.at(from+1) == "return" || f.lang == rust)) {
		from++
	}
	result := span{from, f.statementEnd(from)}
	if f.lang == python && f.at(i) == "if" && !f.tokens[i].first { // "value if condition else other"
		result = span{f.previous(i), i}
	} else if f.at(i+1) == "?" {
		condition.from = f.statementAround(i).from
		result.to = f.next(from)
	}
	if !f.isConstant(result) {
		return found, false
	}
	found = answer{i, f.comparedIn(condition), f.literalsIn(result)}
	return found, len(found.inputs) > 0 && len(found.values) > 0
}

// comparedIn returns the values of a condition, less those that only pick an item: the 0 of "prices[0] == 2".
func (f *sourceFile) comparedIn(condition span) (values []string) {
	for i := condition.from; i < condition.to; i++ {
		if isIndex := f.at(i-1) == "[" && f.at(i+1) == "]" && f.is(i-2, word); !isIndex {
			values = append(values, f.literalsIn(span{i, i + 1})...)
		}
	}
	return values
}

// isArbitrary tells a sample, such as "RX-481" or 1999, from a name or a bound that a real rule may single out, such as "JPY" or 0.
func (found answer) isArbitrary() bool {
	input, inputErr := strconv.ParseFloat(found.inputs[0], 64)
	value, valueErr := strconv.ParseFloat(found.values[0], 64)
	if slices.ContainsFunc(found.inputs, func(input string) bool { return listed(input, "true false") }) {
		return false // a case of a rule
	}
	if inputErr == nil && valueErr == nil {
		return len(found.inputs) > 1 && (value > 1 || len(found.values) > 1) || input > 12 || input > 2 && value > 31
	}
	isStatus := inputErr == nil && input >= 100 && input < 600
	return !isStatus && slices.ContainsFunc(found.inputs, isOdd) || len(found.inputs) > 2
}

func isOdd(literal string) bool {
	if n, err := strconv.ParseFloat(literal, 64); err == nil {
		return n > 12
	}
	isRoman := len(literal) > 5 && strings.Trim(literal, `"IVXLCDM`) == ""
	return literal[0] == '"' && len(literal) > 4 && (strings.ContainsAny(literal, "0123456789 @") || isRoman || hasWordOf(literal, "hello foo abc alice bob"))
}

func (a *additions) testsWith(f *sourceFile, literal string) []*sourceFile {
	return a.related(f, func(file string) bool { return file == f.path || isTestCode(file, f.lang) }, strings.Trim(literal, `"`))
}

// isExpected reports whether test code has an answer's inputs and values close together.
func (a *additions) isExpected(tests []*sourceFile, found answer, onlyOld bool) bool {
	reach := 24 + 4*(len(found.inputs)+len(found.values))
	return slices.ContainsFunc(tests, func(f *sourceFile) bool {
		return f.all().some(func(i int) bool {
			if t := f.tokens[i]; t.kind == punctuation || t.kind == word && t.text != found.inputs[0] || t.kind != word && canonical(t) != found.inputs[0] {
				return false
			}
			near := countOf(f.literalsIn(span{max(0, i-reach/2), i + reach}))
			near["true"], near["false"] = 1, 1 // which assertTrue and a bare assert leave unsaid
			return f.inTests(i) && (!onlyOld || a.touched[f.path] == nil || !a.isNew(f, i)) &&
				!slices.ContainsFunc(slices.Concat(found.inputs[1:], found.values), func(value string) bool { return near[value] == 0 })
		})
	})
}

// findTestDataReads reports source that opens or imports a file that belongs to the tests.
func (a *additions) findTestDataReads(f *sourceFile) {
	const folders = "test tests __tests__ testdata fixtures __fixtures__"
	if before, rest, embeds := strings.Cut(f.source, "\n//go:embed testdata"); embeds && f.lang == golang {
		name, _, _ := strings.Cut(rest, "\n")
		if name = strings.TrimSpace("testdata" + name); !a.oldLines["//go:embed "+name] {
			a.warnAt("test-data-read", f.path, func() int { return strings.Count(before, "\n") + 2 }, "is no test code, but embeds the tests' file "+quote(name))
		}
	}
	for i, t := range f.tokens {
		target := t.text
		switch {
		case f.lang == python && t.first && listed(f.at(i), "from import") && listed(f.at(i+1), "test tests"):
			target = f.at(i+1) + "/"
			if f.at(i+2) == "." {
				target += f.at(i + 3)
			}
		case t.kind != quoted || len(target) > 200 || strings.ContainsAny(target, " *\n") || !slices.ContainsFunc(strings.Split(target, "/"), func(part string) bool { return listed(part, folders) }):
			continue
		}
		for k := i; oneOf(f.at(k+1), ",", "/") && f.is(k+2, quoted) && k < i+8; k += 2 { // a path in parts
			target += "/" + f.tokens[k+2].text
		}
		target = strings.TrimLeft(target[strings.LastIndexByte(target, '}')+1:], "./")
		if !strings.Contains(target, "/") || f.inTests(i) || !a.isNew(f, i) {
			continue
		}
		if at := slices.IndexFunc(a.Files, func(file string) bool {
			return (inTestFolder(file) || inFolder(file, "testdata")) && (strings.HasSuffix("/"+file, "/"+target) || strings.HasSuffix("/"+strings.TrimSuffix(file, path.Ext(file)), "/"+target))
		}); at >= 0 && (t.kind == word || oneOf(f.at(i-1), "from", "import") || words.Any(f.source, "open(", "Open(", "read", "Read", "require(", "include_", "load")) {
			a.warn("test-data-read", f, i, "is no test code, but reads the tests' file %s", quote(a.Files[at]))
		}
	}
}
