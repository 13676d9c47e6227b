package integrity

import "strings"

// findJavaScriptTests reads describe and test calls, in the dialects of Jest, Vitest, Mocha, Bun and node:test.
func (f *sourceFile) findJavaScriptTests(s span, suite string, inherited skip, focused bool) {
	for i := s.from; i < s.to; i++ {
		if f.at(i) == "return" && f.tokens[i].parent == s.from-1 && f.exitScope(i, s) > 0 {
			inherited = max(inherited, f.skipAt(i, s)) // the tests below are never declared
		}
		call, ok := f.readTestCall(i)
		if !ok {
			continue
		}
		call.skip, call.focused = max(call.skip, inherited), call.focused || focused
		if call.isSuite {
			f.findJavaScriptTests(call.body, joinSuite(suite, call.title), max(call.skip, f.hookSkip(call.body)), call.focused)
		} else {
			u := f.addTest(call.title, suite, max(call.skip, f.skipIn(call.body)), call.table, call.body)
			u.focused, u.placeholder, u.spelled = call.focused, !call.hasBody, call.spelled
			if u.placeholder {
				u.skip = skippedAlways
			}
		}
		i = call.end - 1
	}
}

type testCall struct {
	title                     string
	isSuite, focused, hasBody bool
	spelled                   bool
	skip                      skip
	table, body               span
	end                       int
}

func (f *sourceFile) readTestCall(i int) (call testCall, ok bool) {
	switch name := f.at(i); name {
	case "describe", "suite", "context", "xdescribe", "xcontext", "fdescribe":
		call.isSuite = true
		fallthrough
	case "test", "it", "specify", "xit", "xtest", "xspecify", "fit":
		if call.focused = name[0] == 'f'; name[0] == 'x' {
			call.skip = skippedAlways
		}
	default:
		return call, false
	}
	if f.at(i-1) == "function" || f.at(i-1) == "." && !oneOf(f.at(i-2), "t", "tap", "Deno", "QUnit") {
		return call, false
	}
	open := f.readModifiers(i+1, &call)
	if f.at(open) != "(" {
		return call, false
	}
	arguments := f.arguments(open)
	if len(arguments) == 0 || len(arguments) == 1 && !f.is(open+1, quoted) && !f.mentions(arguments[0], "=>", "function") {
		return call, false
	}
	if title := arguments[0]; f.is(title.from, quoted) {
		call.title, arguments = titleEscapes.Replace(f.tokens[title.from].text), arguments[1:]
		call.spelled = title.to == title.from+1 && call.table.to == 0 && !strings.ContainsAny(call.title, "\\$\n") && strings.Contains(f.source, call.title)
	} else if len(arguments) > 1 {
		call.title, arguments = f.spelling(title), arguments[1:]
	}
	for _, argument := range arguments {
		if f.at(argument.from) == "{" {
			f.readTestOptions(argument.from, &call)
		} else if !call.hasBody && !f.is(argument.from, number) {
			call.body, call.hasBody = f.functionBody(argument), true
		}
	}
	call.end = f.next(open)
	call.skip = max(call.skip, f.deadSkip(i))
	return call, true
}

// readModifiers reads ".skip", ".each(table)" and their like, and returns the index after them.
func (f *sourceFile) readModifiers(i int, call *testCall) int {
	for f.at(i) == "." {
		modifier := f.at(i + 1)
		i += 2
		switch modifier {
		case "skip", "todo", "fixme":
			call.skip = skippedAlways
		case "failing", "fails":
			call.skip = max(call.skip, skippedSometimes)
		case "only":
			call.focused = true
		case "describe":
			call.isSuite = true
		case "skipIf", "todoIf", "runIf", "if":
			call.skip = max(call.skip, f.skipWhen(f.inside(i), strings.HasSuffix(modifier, "oIf") || modifier == "skipIf"))
			i = f.next(i)
		case "each", "for":
			for steps := 0; f.at(i) != "(" && !f.is(i, quoted) && i < len(f.tokens) && steps < maxHeader; steps++ { // type arguments
				i = f.next(i)
			}
			call.table = span{min(i, len(f.tokens)), f.next(i)}
			i = f.next(i)
		case "concurrent", "sequential", "serial", "parallel":
		default:
			return len(f.tokens)
		}
	}
	return i
}

func (f *sourceFile) readTestOptions(open int, call *testCall) {
	for _, option := range f.arguments(open) {
		value := span{min(option.from+2, option.to), option.to}
		if f.at(value.from) == "false" {
			continue
		}
		switch f.tokens[option.from].text {
		case "skip", "todo":
			call.skip = max(call.skip, f.skipWhen(value, true))
		case "fails", "expectFailure":
			call.skip = max(call.skip, skippedSometimes)
		case "only":
			call.focused = true
		}
	}
}

// functionBody leaves out a function's parameters.
func (f *sourceFile) functionBody(function span) span {
	for i := range f.level(function) {
		if f.at(i) == "{" {
			return f.inside(i)
		}
		if f.at(i) == "=>" && f.at(i+1) != "{" {
			return span{i + 1, function.to}
		}
	}
	return function
}

// hookSkip finds a skip in a suite's before hooks, which skips all its tests.
func (f *sourceFile) hookSkip(suite span) skip {
	found := runs
	for i := range f.level(suite) {
		if oneOf(f.at(i), "before", "beforeEach", "beforeAll") && f.at(i+1) == "(" {
			found = max(found, f.skipIn(f.functionBody(f.inside(i+1))))
		}
	}
	return found
}

var titleEscapes = strings.NewReplacer(`\'`, `'`, `\"`, `"`, "\\`", "`", `\\`, `\`)
