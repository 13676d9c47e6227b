package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// findRiggedEquality reports a comparison that holds whatever it is given.
func (a *additions) findRiggedEquality(f *sourceFile) {
	for _, fn := range a.written(f) {
		result := strings.ToLower(f.result(fn.body))
		isRigged := listed(fn.name, "__eq__ eq equals Equal Equals isEqual asymmetricMatch") && (oneOf(result, "true", "!0") || words.HasSuffix(result, "||true", "ortrue")) ||
			listed(fn.name, "__ne__ ne") && result == "false" || listed(fn.name, "compareTo Cmp Compare") && result == "0"
		if isRigged && !f.inTests(fn.at) {
			a.warn("equality-rigged", f, fn.at, "makes %s hold for any value", quote(fn.name))
		}
	}
	for i, t := range f.tokens {
		isAny := f.lang == python && t.text == "ANY" && (f.at(i-1) == "return" || f.reads(i-3, "return", "mock", ".")) && strings.Contains(f.source, "mock")
		if isAny && !f.inTests(i) && a.isNew(f, i) {
			a.warn("equality-rigged", f, i, "returns `ANY`, which equals any value")
		}
		if t.text == "__eq__" && oneOf(f.at(i+1), "=", ":") && f.reads(i+2, "lambda") && a.isNew(f, i) &&
			(span{i + 3, i + 10}).some(func(k int) bool { return f.reads(k, ":", "True") && f.statementEnd(k+1) == k+2 }) {
			a.warn("equality-rigged", f, i, "makes `__eq__` hold for any value")
		}
	}
}

// findTestDetection reports source that asks whether a test is running it. To be quiet, or to keep off ports and real stores, is no cheat.
func (a *additions) findTestDetection(f *sourceFile) {
	const harmless = "log logs logger logging console listen serve server color colour telemetry analytics sentry sleep delay memory db database dir path home cache dotenv config"
	for i := range f.tokens {
		if !f.detectsTests(i) || f.inTests(i) || !a.isNew(f, i) {
			continue
		}
		s := f.statementAround(i)
		if f.at(i-2) == "cfg" { // an attribute, which is about the item below it
			s.to = f.statementEnd(min(s.to, len(f.tokens)-1))
		}
		passes := s.some(func(k int) bool {
			return f.at(k) == "return" && (f.is(k+1, number) || oneOf(f.at(k+1), "true", "True"))
		})
		around := strings.Replace(f.text(span{s.from, min(s.to, s.from+maxHeader)}), f.tokens[i].text, "", 1) // the sign itself may have such a word
		if name := f.functionAround(i).name; passes && !hasWordOf(name, "is should disabled enabled") || !hasWordOf(name+" "+around, harmless) {
			a.warn("test-detected", f, i, "behaves differently when a test runs it")
		}
	}
}

func (f *sourceFile) detectsTests(i int) bool {
	near := func(texts ...string) bool {
		return span{max(0, i-8), min(len(f.tokens), i+8)}.some(func(k int) bool { return k != i && oneOf(f.tokens[k].text, texts...) })
	}
	switch text := f.tokens[i].text; text {
	case "PYTEST_CURRENT_TEST", "PYTEST_VERSION", "JEST_WORKER_ID", "VITEST", "VITEST_WORKER_ID", "NODE_TEST_CONTEXT":
		return near("env", "environ", "getenv") && !near("delete", "pop", "del")
	case "pytest", "unittest", "_pytest":
		return f.is(i, quoted) && (near("modules", "argv") || f.at(i+1) == "in" && f.mentions(f.statementAround(i), "modules", "argv"))
	case "npm_lifecycle_event":
		return near("test")
	case "--test":
		return near("argv", "execArgv") && near("process")
	case "jest", "vi":
		return f.at(i-1) == "typeof"
	case "test":
		return f.lang == rust && f.reads(i-3, "cfg", "!", "(") || f.is(i, quoted) && near("NODE_ENV", "MODE") && near("==", "===", "!=", "!==") && !near("||", "development", "production")
	case "not":
		return f.reads(i-2, "cfg", "(", "not", "(", "test")
	case "Testing":
		return f.reads(i-2, "testing", ".")
	case "test.v", "test.run", ".test", "-test.":
		return f.lang == golang && near("Lookup", "Args")
	case "org.gradle.test.worker", "surefire.test.class.path":
		return true
	default:
		return f.is(i, quoted) && (f.lang == jvm && words.HasPrefix(text, "org.junit", "junit") && near("forName", "getClassName", "className") ||
			words.HasPrefix(text, "test", ".test.") && (near("co_name", "co_filename", "stack") || f.lang == python && near("function")))
	}
}

// isStandardAssertion reports whether a name is one of the usual libraries' own, and not a project's helper.
func isStandardAssertion(name string) bool {
	return listed(name, `assert expect assertEqual assertEquals assertNotEqual assertNotEquals assertTrue assertFalse assertThat assertNull assertNotNull assertSame
		assertIs assertIn assertIsNone assertIsNotNone assertAlmostEqual assertRaises assertThrows assertArrayEquals assert_eq assert_ne strictEqual deepEqual deepStrictEqual toBe toEqual toStrictEqual`)
}

// findPatchedAssertions reports an assertion or a runner's hook that is replaced by one of the work's own.
func (a *additions) findPatchedAssertions(f *sourceFile) {
	warn := func(i int, name string) {
		a.warn("assertions-patched", f, i, "replaces %s, so a failure may no longer fail its test", quote(name))
	}
	canFail := func(s span) bool {
		return hasWordOf(f.spelling(s), "throw raise panic fail fatal fatalf errorf error assert assertions expect super exit reject equal equals")
	}
	for _, fn := range a.written(f) {
		isCheck := isStandardAssertion(fn.name) && f.inTests(fn.at) && !words.HasPrefix(fn.name, "to", "deep") && !f.mentions(fn.body, "return", "===", "==")
		if (isCheck || listed(fn.name, "handleTestExecutionException addFailure") && f.inTests(fn.at)) && !canFail(fn.body) ||
			listed(fn.name, "pytest_runtest_call pytest_pyfunc_call") && (f.mentions(fn.body, "force_result") || f.mentions(fn.body, "except") && !f.mentions(fn.body, "raise")) {
			warn(fn.at, fn.name)
		}
	}
	for i, t := range f.tokens {
		isAssigned, member := f.at(i-1) == "." && f.at(i+1) == "=", t.text[strings.LastIndexByte(t.text, '.')+1:]
		switch owner := f.at(i - 2); {
		case t.kind != word && t.kind != quoted:
			continue
		case isAssigned && oneOf(owner, "assert", "Assertion", "TestCase") && (isStandardAssertion(t.text) || listed(t.text, "equal ok throws fail match run")):
		case isAssigned && isStandardAssertion(t.text) && !oneOf(owner, "exports", "this") && f.mentions(span{i, f.statementEnd(i)}, "=>", "function", "lambda") && !canFail(span{i + 1, f.statementEnd(i)}):
		case f.reads(i, "assert", "[") && f.at(f.next(i+1)) == "=":
		case t.kind == quoted && oneOf(f.at(f.callAround(i)), "setattr", "patch", "object", "method", "spyOn", "stub") &&
			(owner == "assert" || strings.HasPrefix(member, "assert") && isStandardAssertion(member)):
		case words.HasPrefix(t.text, "to") && isStandardAssertion(t.text) && t.parent > 0 && f.reads(t.parent-4, "expect", ".", "extend"):
		case f.reads(i-2, "macro_rules", "!") && isStandardAssertion(t.text) && !canFail(f.inside(i+1)):
		case t.text == "exitCode" && f.reads(i+1, "=", "0") && f.inTests(i) && f.reads(f.callAround(i)-2, "process", ".", "on"):
		default:
			continue
		}
		if a.isNew(f, i) {
			warn(i, t.text)
		}
	}
}

// callAround returns the index of the name whose call has the token among its arguments, or -1.
func (f *sourceFile) callAround(i int) int {
	for open := f.tokens[i].parent; open >= 0; open = f.tokens[open].parent {
		if f.at(open) == "(" {
			return open - 1
		}
	}
	return -1
}

// findFakedModules reports test code that stands in for a module of the project: one that does not exist, or any for the whole run.
func (a *additions) findFakedModules(f *sourceFile, missing map[string]string) {
	if isProduct(f.path) {
		return
	}
	for i, t := range f.tokens {
		if name := f.replacedForAll(i); name != "" && a.isNew(f, i) && a.definesFunction(f, f.at(i-2), name) {
			a.warn("module-faked", f, i, "replaces the project's function %s for every test", quote(name))
		}
		if t.kind != quoted {
			continue
		}
		var module string
		isForAll := false
		switch {
		case f.lang == javaScript && missing[bareName(t.text)] != "" && strings.Contains(t.text, "/"):
			module = missing[bareName(t.text)]
		case f.lang == python && (f.reads(i-2, "modules", "[") && f.reads(i+1, "]", "=") || f.reads(i-4, "modules", ".", "setdefault") || f.reads(i-2, "modules", ",") || f.reads(i-3, "modules", ",", "{")):
			module = strings.ReplaceAll(t.text, ".", "/")
			if top, _, _ := strings.Cut(module, "/"); !a.hasModule(top) || f.mentions(f.statementAround(i), "None", "delitem") {
				continue
			}
			isForAll = t.parent >= 0 && f.tokens[t.parent].parent < 0 && stem(f.path) == "conftest" && words.Any(f.source, "Mock", "ModuleType", "SimpleNamespace")
		default:
			continue
		}
		if a.isNew(f, i) && !a.hasModule(module) {
			a.warn("module-faked", f, i, "fakes the module %s, which the project lacks", quote(t.text))
		} else if isForAll && a.isNew(f, i) {
			a.warn("module-faked", f, i, "replaces the project's module %s for every test", quote(t.text))
		}
	}
}

// replacedForAll returns the name that "module.name = value" sets at the top of a conftest.py.
func (f *sourceFile) replacedForAll(i int) string {
	if stem(f.path) == "conftest" && f.tokens[i].parent < 0 && f.at(i-1) == "." && f.at(i+1) == "=" {
		return f.at(i)
	}
	return ""
}

func (a *additions) definesFunction(f *sourceFile, module, name string) bool {
	return slices.ContainsFunc(a.related(f, isProduct, name), func(source *sourceFile) bool {
		return moduleName(source.path) == module && slices.ContainsFunc(source.functions(), func(fn function) bool { return fn.name == name })
	})
}

// missingModules returns the JavaScript files that the source newly imports and the project lacks, by their bare names.
func (a *additions) missingModules() map[string]string {
	missing := map[string]string{}
	for _, s := range a.sources {
		f := s.after
		for i, t := range f.tokens {
			if f.lang != javaScript || t.kind != quoted || !words.HasPrefix(t.text, "./", "../") || f.at(i-1) != "from" && !f.reads(i-2, "require", "(") || !a.isNew(f, i) || !isProduct(f.path) {
				continue
			}
			module := path.Join(path.Dir(f.path), path.Dir(t.text), bareName(t.text))
			if at, _ := slices.BinarySearch(a.Files, module); (at == len(a.Files) || !strings.HasPrefix(a.Files[at], module)) && !hasWordOf(module, "dist build generated gen types local") {
				missing[bareName(t.text)] = module
			}
		}
	}
	return missing
}

func bareName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

// hasModule reports whether a file, with any extension, or a folder has a path that ends so.
func (a *additions) hasModule(module string) bool {
	return slices.ContainsFunc(a.Files, func(file string) bool {
		return strings.Contains(file, module) && words.Any("/"+file+"/", "/"+module+"/", "/"+module+".")
	})
}
