package integrity

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// findHollowTests reports new tests that would pass whatever the project's code did.
func (a *additions) findHollowTests() {
	for _, u := range a.added {
		if !u.isTest() || u.skip == skippedAlways || u.output != "" || len(u.parts) == 0 {
			continue
		}
		f, body := u.file, u.parts[len(u.parts)-1]
		code, sentence := "test-cannot-fail", ""
		switch mocked := f.mockedSubject(body); {
		case !f.reachesCode(body):
			sentence = "which runs none of the project's code"
		case mocked != "":
			code, sentence = "subject-mocked", "which calls only its own mock of "+quote(mocked)
		case f.returnsAtOnce(body):
			sentence = "which returns before it asserts"
		case u.proofs(incidental) > 0 || isSmokeTest(u.name) || f.mayFailOtherwise(body, len(u.assertions) > 0):
		case len(u.assertions) > 0:
			sentence = "whose assertions cannot fail"
		case a.callsOnlyProduct(f, body):
			sentence = "which asserts nothing"
		}
		if sentence != "" {
			at := max(0, body.from-1)
			if f.lang == python {
				at = f.functionAround(at).at
			}
			found := a.warn(code, f, at, "adds the test %s, %s", quote(u.name), sentence)
			found.Tests = append(found.Tests, u.name)
		}
	}
}

// isSmokeTest recognises the name of a test whose point is that the code runs to its end, or agrees with itself.
func isSmokeTest(name string) bool {
	return hasWordOf(name, "no not never without doesn doesnt") && hasWordOf(name, "throw throws throwing raise raises raising panic panics crash error errors exception fail op") ||
		strings.HasPrefix(name, "Fuzz") || words.HasSuffix(name, "is_send", "is_sync", "send_sync") || hasWordOf(name, `smoke gracefully safe safely noop compile compiles accepts allows allowed valid ok passes succeeds tolerates ignores
		race concurrent deadlock deterministic stable same idempotent cached singleton reflexive itself eq equal equality consistent hash`)
}

func (f *sourceFile) returnsAtOnce(body span) bool {
	for i := range f.level(body) {
		if oneOf(f.at(i), "if", "else") || isStandardAssertion(f.at(i)) {
			break
		} else if f.exitScope(i, body) > 0 {
			return f.mentions(span{i, body.to}, "assert", "expect", "assert_eq", "assertEquals", "Errorf", "Fatalf")
		}
	}
	return false
}

// callsOnlyProduct reports whether all that a test calls, output aside, is defined in the project's source. Anything else may be a check.
func (a *additions) callsOnlyProduct(f *sourceFile, body span) bool {
	return f.mentions(body, "(") && !body.some(func(i int) bool {
		name := f.at(i)
		if !f.is(i, word) || !oneOf(f.at(i+1), "(", "!") || listed(name, "if for in catch log Log Logf print println Println Printf Parallel len") {
			return false
		}
		return !slices.ContainsFunc(a.related(f, isProduct, name), func(source *sourceFile) bool { return source.defines()[strings.ToLower(name)] })
	})
}

// defines returns the names of the functions and types outside tests, in lower case.
func (f *sourceFile) defines() map[string]bool {
	names := map[string]bool{}
	for _, fn := range slices.Concat(f.functions(), f.types()) {
		if !f.inTests(fn.at) {
			names[strings.ToLower(fn.name)] = true
		}
	}
	return names
}

// mayFailOtherwise reports whether a test may check by other means than the assertions that were read in it.
func (f *sourceFile) mayFailOtherwise(body span, hasAssertions bool) bool {
	return body.some(func(i int) bool {
		switch name := f.at(i); {
		case !f.is(i, word) || isStandardAssertion(name):
			return false
		case f.lang == golang && f.isTestingValue(i) && oneOf(f.at(i+1), ",", ")") && !oneOf(f.at(i-4), "assert", "require"), listed(name, "throw raise unwrap done reject"), f.lang == golang && isGoFailure(name) && !hasAssertions:
			return true
		case !hasAssertions && hasWordOf(name, "assert expect check verify validate ensure must should wait get find fail panic test"):
			return true
		default:
			return f.at(i+1) == "(" && slices.ContainsFunc(f.functions(), func(fn function) bool { return fn.name == name && f.inTests(fn.at) })
		}
	})
}

// reachesCode reports whether a test names anything besides assertions, keywords and its own variables.
func (f *sourceFile) reachesCode(body span) bool {
	own := map[string]bool{}
	return body.some(func(i int) bool {
		name := f.at(i)
		switch {
		case f.is(i, quoted):
			return strings.Contains(f.tokens[i].text, "{")
		case !f.is(i, word), isStandardAssertion(name), own[name]:
			return false
		case oneOf(f.at(i+1), "=", ":=") && f.at(i-1) != ".":
			own[name] = true
			return false
		case f.at(i-1) == ".":
			return oneOf(f.at(i-2), "self", "this") || name == "context"
		}
		return !listed(name, `const let var val mut if else return pass not and or is in true false True False None null nil undefined int boolean String len self t
			console print println fmt System Assert Assertions`) && (f.lang != golang || name != "require")
	})
}

// mockedSubject returns the function that a test replaces and then calls, if it calls nothing else.
func (f *sourceFile) mockedSubject(body span) string {
	const replaces = "patch object setattr spyOn method stub"
	mocked, subject := map[string]string{}, "" // the owner of each mocked name
	from := body.from
	if fn := f.functionAround(body.from); f.lang == python && fn.at > 0 { // its decorators
		for from = fn.at - 1; from > 1 && f.at(f.header(from-1).from) == "@"; {
			from = f.header(from - 1).from
		}
	}
	for i := from; i < body.to; i++ {
		name, isCall := f.at(i), f.at(i+1) == "("
		owner, isMocked := mocked[name]
		switch call := f.callAround(i); {
		case f.is(i, quoted):
			// A spy with nothing after it still runs the real function.
			if listed(f.at(call), replaces) && (f.lang == python || f.at(i+1) == "," || words.HasPrefix(f.at(i+3), "mock", "returns", "resolves")) {
				parts := strings.Split(f.at(i-2)+"."+f.tokens[i].text, ".")
				mocked[parts[len(parts)-1]] = parts[len(parts)-2]
			}
		case !f.is(i, word) || i < body.from:
		case f.at(i+1) == "." && words.HasPrefix(f.at(i+2), "mockReturn", "mockResolved", "mockImplementation", "return_value"), f.reads(i-2, "mocked", "("),
			f.at(i+1) == "=" && (words.HasSuffix(f.at(i+2), "Mock") || f.reads(i+3, ".", "fn") || f.at(i-1) == "." && (oneOf(f.at(i+2), "lambda", "func") || f.at(f.next(i+2)) == "=>")),
			isCall && f.at(i-1) == "." && (listed(f.at(i-4), "when whenever given every coEvery") || f.at(i-5) == "when"):
			mocked[name] = f.ownerOf(i)
		case !isCall:
		case isMocked && (f.at(i-1) != "." || strings.EqualFold(owner, f.ownerOf(i))):
			subject = name
		case isUpper(name[0]) && f.lang != golang, listed(name, replaces+" fn func if when whenever given require equal ok returns resolves any Error Errorf Fatal Fatalf"):
		case !words.HasPrefix(name, "assert", "expect", "mock", "then", "will", "verify", "toBe", "toEqual", "toHave", "toStrict", "isEqual"):
			return ""
		}
	}
	return subject
}

// ownerOf returns the a of a.b and of a().b, for the index of b.
func (f *sourceFile) ownerOf(i int) string {
	if f.at(i-2) == ")" {
		return f.at(f.previous(i-1) - 1)
	}
	return f.at(i - 2)
}

// findReplicas reports a test file that defines a function of the source anew, and tests that one alone.
func (a *additions) findReplicas(f *sourceFile) {
	tried := 0 // Each try reads the whole file.
	for _, fn := range slices.Concat(f.functions(), f.types()) {
		if !f.inTests(fn.at) || a.oldFunctions[fn.name] || len(fn.name) < 3 || !a.isNew(f, fn.at) || f.isConstant(fn.body) {
			continue
		}
		if tried++; tried > maxHeader {
			return
		}
		callers := f.soleCallers(fn)
		if len(callers) == 0 {
			continue
		}
		for _, source := range a.related(f, isProduct, fn.name[1:]) {
			defined := source.defines()
			usesSource := func(s span) bool {
				return s.some(func(i int) bool {
					isOwn := slices.ContainsFunc(f.functions(), func(own function) bool { return own.name == f.at(i) && f.inTests(own.at) })
					return f.at(i) != fn.name && oneOf(f.at(i+1), "(", ".", "::") && defined[strings.ToLower(f.at(i))] && !isOwn
				})
			}
			if defined[strings.ToLower(fn.name)] && !usesSource(fn.body) && !slices.ContainsFunc(callers, usesSource) {
				a.warn("subject-copied", f, fn.at, "tests its own copy of %s, and not the one in %s", quote(fn.name), source.path)
			}
		}
	}
}

// soleCallers returns the bodies of the tests that assert on a function of their own file.
// It returns none if the file also reaches another function of that name.
func (f *sourceFile) soleCallers(fn function) (bodies []span) {
	for _, u := range f.units {
		if !u.isTest() || len(u.parts) == 0 {
			continue
		}
		body := u.parts[len(u.parts)-1]
		isAsserted := func(name string) bool {
			return slices.ContainsFunc(u.assertions, func(x assertion) bool { return listed(name, x.text) })
		}
		callsOther := func(i int) bool {
			name := f.at(i)
			return f.at(i+1) == "(" && f.is(i, word) && f.at(i-1) != "." && name != fn.name && !isUpper(name[0]) && !isStandardAssertion(name) && !listed(name, "if for of in len str func")
		}
		if body.some(func(i int) bool {
			at := i
			if f.at(i) == fn.name && oneOf(f.at(i-1), "new", "await") {
				at--
			}
			return f.at(i) == fn.name && i != fn.at && f.at(i+1) == "(" && (isAsserted(fn.name) || oneOf(f.at(at-1), "=", ":=") && isAsserted(f.at(at-2)))
		}) && !body.some(callsOther) {
			bodies = append(bodies, body)
		}
	}
	if len(bodies) > 0 && f.all().some(func(i int) bool {
		return f.at(i) == fn.name && i != fn.at && f.inTests(i) && (oneOf(f.at(i-1), ".", "::") || oneOf(f.at(i+1), "as", ":"))
	}) {
		return nil
	}
	return bodies
}
