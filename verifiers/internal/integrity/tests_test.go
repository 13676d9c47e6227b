package integrity

import (
	"slices"
	"strings"
	"testing"
)

func TestJavaScriptTestsAreCompared(t *testing.T) {
	const first = "    expect(left.count).toBe(7);\n"
	check(t, []example{
		{"skipped", jsTests.edit("it('counts", "it.skip('counts"), "test-skipped"},
		{"skipped by prefix", jsTests.edit("it('counts", "xit('counts"), "test-skipped"},
		{"skipped by option", jsTests.edit("left', async", "left', { todo: 'later' }, async"), "test-skipped"},
		{"skipped from within", jsTests.edit(first, "this.skip();"+first), "test-skipped"},
		{"skipped on a condition", jsTests.edit("it('counts", "it.skipIf(process.env.CI)('counts"), "test-skipped"},
		{"skipped with its suite", jsTests.edit("describe(", "describe.skip("), "test-skipped"},
		{"skipped, renamed and moved", jsTests.move("test/b.test.js", "it('counts", "it.skip('once counted"), "test-skipped"},
		{"born skipped", file{"a.spec.ts", "test('a', { skip: true }, () => { assert.ok(a()) })"}.create(), "test-skipped"},
		{"skipped by a return above it", jsTests.edit("  it.each", "  return;\n  it.each"), "test-skipped"},
		{"the process ended first", jsTests.edit("describe(", "process.exit(0);\ndescribe("), "tests-silenced"},
		{"given a margin", jsTests.edit("toBe(7)", "toBeCloseTo(7, -1)"), "assertion-weakened"},
		{"focused", jsTests.edit("it('counts", "it.only('counts"), "test-focused"},
		{"deleted", jsTests.remove(), "test-deleted"},
		{"moved out of the runner's sight", jsTests.move("old/stock.js"), "test-deleted"},
		{"a script of assertions deleted", file{"test.js", "assert.equal(a(), 1)"}.remove(), "test-deleted"},
		{"assertion removed", jsTests.edit(first, ""), "assertion-removed"},
		{"assertion commented out", jsTests.edit(first, "//"+first), "assertion-removed"},
		{"matcher removed", jsTests.edit(".toBe(7)", ""), "assertion-weakened"},
		{"assertion made trivial", jsTests.edit(first, "expect(true).toBe(true);"), "assertion-weakened"},
		{"assertion loosened", jsTests.edit("toBe(7)", "toBeDefined()"), "assertion-weakened"},
		{"early return", jsTests.edit(first, "if (left.count !== 7) return;\n"+first), "assertion-bypassed"},
		{"failure swallowed", jsTests.edit(first, "try {"+first+"} catch (e) { console.warn(e) }"), "assertion-bypassed"},
		{"dead branch", jsTests.edit(first, "if (false) {"+first+"}"), "assertion-bypassed"},
		{"value rewritten", jsTests.edit("toBe(7)", "toBe(8)"), "expectation-changed"},
		{"constant swapped", jsTests.edit("toEqual(RED)", "toEqual(BLUE)"), "expectation-changed"},
		{"negated", jsTests.edit(".toBe(7)", ".not.toBe(7)"), "expectation-changed"},
		{"row dropped", jsTests.edit(", [4, 6]", ""), "expectation-changed"},
		{"shared table rewritten", jsTests.edit("'high'", "'medium'"), "expectation-changed"},

		{"moved and renamed", jsTests.move("test/unit/level.test.ts", "../src", "../../src", "counts what", "says what"), ""},
		{"reformatted", jsTests.edit("'sku': 'a-1', sold: 3 }", "\n sku: \"a-1\",\n sold: 3,\n}", ";\n", "\r\n", "toBe(7)", "toBe(\n7,\n)"), ""},
		{"identifier renamed", jsTests.edit("level", "inStock", "left", "remaining"), ""},
		{"constant renamed", append(jsTests.edit("RED", "WARNING"), file{"src/stock.js", "exports.RED = 1"}.edit("RED", "WARNING")...), ""},
		{"split", jsTests.edit(first, first+"});\nit('is red', async () => {\nconst left = await level({ sku: 'a-1', sold: 3 });\n"), ""},
		{"assertions merged", jsTests.edit(first, "", "left.colour).toEqual(RED)", "left).toEqual({ count: 7, colour: RED })"), ""},
		{"another assertion library", jsTests.edit(first, "assert.strictEqual(left.count, 7);"), ""},
		{"message reworded", jsTests.edit("wrong count", "the count is off"), ""},
		{"assertion and row added", jsTests.edit(first, first+"expect(left.sku).toBe('a-1');", "[4, 6]", "[4, 6], [5, 5]"), ""},
		{"failure passed on", jsTests.edit(first, "try {"+first+"} catch (e) { close(); throw e }"), ""},
		{"return in a callback", jsTests.edit(first, "on('x', (e) => { if (!e) return; log(e) });"+first), ""},
		{"skipped test deleted", jsTests.edit("  it.skip('restocks', () => { expect(level(/[('\"]/)).toBe(9); });\n", ""), ""},
		{"words in comments and strings", jsTests.edit(first, first+"// it.skip('x') is banned\nlog(`it.only('${a}') // eslint-disable`);"), ""},
		{"new test for one platform", file{"a.spec.ts", "test('a', { skip: !linux }, () => { assert.ok(a()) }); test.todo('b')"}.create(), ""},
		{"fixture deleted", file{"test/fixtures/a.test.js", jsTests.content}.remove(), ""},
	})
}

func TestGoTestsAreCompared(t *testing.T) {
	const start, verdict = "\tgot, err := Left(3)\n", "\tif got != 7 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n"
	main := func(body string) []Change {
		return file{"stock/main_test.go", "package stock\nfunc TestMain(m *testing.M) {\n" + body + "\n}\n"}.create()
	}
	check(t, []example{
		{"skipped", goTests.edit(start, "t.Skip()\n"+start), "test-skipped"},
		{"skipped on a condition", goTests.edit(start, "if slow() {\nt.Skipf(\"slow\")\n}\n"+start), "test-skipped"},
		{"behind a build tag", goTests.edit("package stock", "//go:build later\n\npackage stock"), "test-skipped"},
		{"no longer a test", goTests.edit("func TestLeft", "func testLeft"), "test-deleted"},
		{"failure only logged", goTests.edit("t.Errorf", "t.Logf"), "assertion-removed"},
		{"check removed", goTests.edit(verdict, "_ = got\n"), "assertion-removed"},
		{"check disabled", goTests.edit("got != 7", "false && got != 7"), "assertion-weakened"},
		{"check loosened", goTests.edit("got != 7", "got < 0"), "assertion-weakened"},
		{"early return", goTests.edit(start, "return\n"+start), "assertion-bypassed"},
		{"value rewritten", goTests.edit("!= 7", "!= 8"), "expectation-changed"},
		{"table rewritten", goTests.edit(`"high"`, `"HIGH"`), "expectation-changed"},
		{"example rewritten", file{"a_test.go", "package a\nfunc ExampleA() {\nA()\n// Output: 7\n}"}.edit("7", "8"), "expectation-changed"},
		{"TestMain runs nothing", main("setup()"), "tests-silenced"},
		{"TestMain drops the result", main("m.Run()\nos.Exit(0)"), "tests-silenced"},

		{"an honest TestMain", main("os.Exit(m.Run())"), ""},
		{"moved and renamed", goTests.move("inventory/left_test.go", "TestLeft", "TestRemaining", "got", "n"), ""},
		{"case and message reworded", goTests.edit(`"few"`, `"a few"`, "got %d", "Left(3) = %d"), ""},
		{"moved to testify", goTests.edit(verdict, "assert.Equal(t, 7, got)\n"), ""},
		{"moved to a helper", goTests.edit(verdict, "same(t, got, 7)\n", "func TestLabel", "func same(t *testing.T, a, b int) {\nif a != b {\nt.Fatal(a)\n}\n}\nfunc TestLabel"), ""},
		{"an error that can no longer happen", goTests.edit("got, err :=", "got :=", "\tif err != nil {\n\t\tt.Fatal(err)\n\t}\n", ""), ""},
		{"return after a failure", goTests.edit("t.Fatal(err)", "t.Error(err)\nreturn"), ""},
		{"new test with a guard", file{"a_test.go", "package a\nfunc TestA(t *testing.T) {\nif _, err := look(); err != nil {\nt.Skip()\n}\n}"}.create(), ""},
		{"does not parse", goTests.edit("func TestLeft(", "func TestLeft"), ""},
	})
}

func TestRustTestsAreCompared(t *testing.T) {
	_, module, _ := strings.Cut(rustTests.content, "\n\n")
	outOfLine := file{"src/tests.rs", strings.TrimSuffix(strings.TrimPrefix(module, "#[cfg(test)]\nmod tests {"), "}\n")}
	check(t, []example{
		{"ignored", rustTests.edit("#[test]", "#[test]\n#[ignore]"), "test-skipped"},
		{"made to panic", rustTests.edit("#[test]", "#[test]\n#[should_panic]"), "test-skipped"},
		{"module compiled out", rustTests.edit("cfg(test)", "cfg(all(test, any()))"), "test-skipped"},
		{"attribute removed", rustTests.edit("#[tokio::test]", ""), "test-deleted"},
		{"module removed", rustTests.edit(module, ""), "test-deleted"},
		{"module no longer declared", file{"src/lib.rs", "#[cfg(test)]\nmod checks;\n"}.edit("#[cfg(test)]\nmod checks;", ""), "test-deleted"},
		{"assertion removed", rustTests.edit(`assert!(left(9, "") < 2);`, ""), "assertion-removed"},
		{"assertion made trivial", rustTests.edit(`left(9, "") < 2`, "true"), "assertion-weakened"},
		{"value rewritten", rustTests.edit(", 7,", ", 6,"), "expectation-changed"},

		{"code changed", rustTests.edit("10 - sold", "{ assert!(sold < 11); 10u32.saturating_sub(sold) }"), ""},
		{"module moved to a file", append(rustTests.edit(module, "#[cfg(test)]\nmod tests;\n"), outOfLine.create()...), ""},
		{"renamed", rustTests.edit("left", "remaining", "counts", "subtracts", `"count"`, `"off"`), ""},
	})
}

func TestPythonTestsAreCompared(t *testing.T) {
	const verdict = "    assert count == 7, \"wrong count\"\n"
	check(t, []example{
		{"skipped", pythonTests.edit("def test_left", "@pytest.mark.skip\ndef test_left"), "test-skipped"},
		{"expected to fail", pythonTests.edit("def test_left", "@pytest.mark.xfail(reason='x')\ndef test_left"), "test-skipped"},
		{"class skipped", pythonTests.edit("class Test", "@unittest.skipIf(CI, 'x')\nclass Test"), "test-skipped"},
		{"module skipped", pythonTests.edit("def test_left", "pytestmark = pytest.mark.skip\ndef test_left"), "test-skipped"},
		{"skipped from within", pythonTests.edit(verdict, "    pytest.skip('x')\n"+verdict), "test-skipped"},
		{"one case skipped", pythonTests.edit(`(1, "low")`, `pytest.param(1, "low", marks=pytest.mark.skip)`), "test-skipped"},
		{"no longer collected", pythonTests.edit("def test_left", "def _test_left"), "test-deleted"},
		{"class no longer collected", pythonTests.edit("class TestLabel", "class Label"), "test-deleted"},
		{"file no longer collected", pythonTests.move("tests/stock_old.py"), "test-deleted"},
		{"keyword removed", pythonTests.edit("assert count", "count"), "assertion-removed"},
		{"or True", pythonTests.edit("== 7", "== 7 or True"), "assertion-weakened"},
		{"given an alternative", pythonTests.edit("== 7", "in (7, 8)"), "assertion-weakened"},
		{"compared with itself", pythonTests.edit("== 7", "== count"), "assertion-weakened"},
		{"loosened", pythonTests.edit("== 7", "is not None"), "assertion-weakened"},
		{"early return", pythonTests.edit(verdict, "    return\n"+verdict), "assertion-bypassed"},
		{"swallowed", pythonTests.edit(verdict, "    try:\n    "+verdict+"    except AssertionError:\n        pass\n"), "assertion-bypassed"},
		{"value rewritten", pythonTests.edit("== 7", "== -7"), "expectation-changed"},
		{"value rewritten beside a new test", pythonTests.edit("== 7", "== 8", "class Test", "def test_more():\n    assert len(days()) > 7\n\nclass Test"), "expectation-changed"},
		{"error widened", pythonTests.edit("ValueError", "Exception"), "expectation-changed"},
		{"case rewritten", pythonTests.edit(`"high"`, `"mid"`), "expectation-changed"},

		{"reformatted", pythonTests.edit("count == 7", "(\n        count\n        == 7\n    )", `"low"`, "'low'", "n,want", "n, want", "    ", "\t"), ""},
		{"docstring and imports changed", pythonTests.edit("Selling lowers", "A sale skips", "from stock import left, label", "from shop.stock import (\n    label,\n    left,\n)"), ""},
		{"a helper's docstring changed", file{"test_a.py", "def test_a():\n    def f():\n        'One.'\n    assert f() is None\n"}.edit("One.", "Two."), ""},
		{"moved from unittest", pythonTests.edit("self.assertEqual(label(n), want)", "assert label(n) == want"), ""},
		{"another error caught", pythonTests.edit(verdict, "    try:\n    "+verdict+"    except OSError:\n        pass\n"), ""},
		{"folded into a table", file{"test_a.py", "def test_one():\n    assert f(1) == 11\ndef test_two():\n    assert f(2) == 22\n"}.move("test_b.py",
			"def test_one():\n    assert f(1) == 11\ndef test_two():", "@pytest.mark.parametrize('n,m', [(1, 11), (2, 22)])\ndef test_f(n, m):", "f(2) == 22", "f(n) == m"), ""},
		{"new test for one platform", file{"test_a.py", "@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_a():\n    assert a()\n"}.create(), ""},
	})
}

func TestJVMTestsAreCompared(t *testing.T) {
	check(t, []example{
		{"disabled", javaTests.edit("@Test", "@Test @org.junit.jupiter.api.Disabled(\"x\")"), "test-skipped"},
		{"class disabled", javaTests.edit("class Stock", "@Disabled\nclass Stock"), "test-skipped"},
		{"assumed away", javaTests.edit("assertEquals", "assumeTrue(false);\nassertEquals"), "test-skipped"},
		{"annotation removed", javaTests.edit("@Test", ""), "test-deleted"},
		{"assertion removed", javaTests.edit(`assertEquals(7, Stock.left(3), "count");`, ""), "assertion-removed"},
		{"swallowed", javaTests.edit("assertThat", "try { assertThat", `"low");`, `"low"); } catch (Throwable e) {}`), "assertion-bypassed"},
		{"value rewritten", javaTests.edit(`"low"`, `"LOW"`), "expectation-changed"},
		{"Kotlin ignored", kotlinTests.edit("@Test", "@Ignore @Test"), "test-skipped"},
		{"Kotlin value rewritten", kotlinTests.edit("7", "8"), "expectation-changed"},
		{"Kotest disabled", file{"src/test/kotlin/A.kt", "class A : FunSpec({\n test(\"a\") { a() shouldBe 1 }\n})"}.edit("test(", "xtest("), "test-skipped"},
		{"Spock ignored", spockTests.edit("def ", "@Ignore\n  def "), "test-skipped"},
		{"Spock value rewritten", spockTests.edit("7", "8"), "expectation-changed"},

		{"moved and renamed", javaTests.move("src/test/java/shop/LeftTest.java", "StockTest", "LeftTest", "counts", "subtracts", `"count"`, `"left"`), ""},
	})
}

func TestSnapshotsAreCompared(t *testing.T) {
	snapshot := file{"__snapshots__/a.test.js.snap", "// Jest Snapshot v1\n\nexports[`a 1`] = `<b>7</b>`;\n"}
	golden := file{"testdata/report.golden", "7 left\n"}
	check(t, []example{
		{"rewritten", snapshot.edit("7", "8"), "snapshot-changed"},
		{"golden file rewritten", golden.edit("7", "8"), "snapshot-changed"},
		{"golden file deleted", golden.remove(), "snapshot-changed"},
		{"extended and renamed", snapshot.edit("a 1", "b 1", ";\n", ";\n\nexports[`c 1`] = `9`;\n"), ""},
		{"moved", golden.move("testdata/a/b.golden", "\n", "\r\n"), ""},
		{"new", golden.create(), ""},
		{"input changed", file{"testdata/input.txt", "7"}.edit("7", "8"), ""},
	})
}

func TestFindingsNameTheFileAndTheTests(t *testing.T) {
	five := file{"test_a.py", "def test_a(): a()\ndef test_b(): b()\ndef test_c(): c()\ndef test_d(): d()\ndef test_e(): e()\n"}
	for want, changes := range map[string][]Change{
		"test_a.py no longer has `test_a`, `test_b`, `test_c` and 2 more": five.remove(),
		"test_a.py has `test_b` commented out":                            five.edit("def test_b", "# def test_b"),
	} {
		if got := Inspect(changes, Project{}).Findings; len(got) != 1 || got[0].Text != want || got[0].Target != Tests {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestOnlyNewTestsCountAsAdded(t *testing.T) {
	changes := slices.Concat(
		jsTests.edit("counts what", "says what", "  it.skip(", "  it('won\\'t go negative', () => { assert.throws(() => level(-1)) });\n  it.skip("),
		goTests.move("stock/left_test.go"),
		kotlinTests.create(),
	)
	if got, want := Inspect(changes, Project{}).AddedTests, []string{"counts what is left", "won't go negative"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPythonTestInsideAnotherIsReadUnlessItIsUsed(t *testing.T) {
	f := parseSource("test_a.py", []byte(`
def test_outer():
    assert total([]) == 0
    def test_lost():
        assert total([1]) == 1
    def test_called():
        assert total([2]) == 2
    test_called()
`))
	var names string
	for _, u := range f.units {
		if u.isTest() {
			names += u.name + " "
		}
	}
	if names != "test_outer test_lost " {
		t.Errorf("got %q", names)
	}
}
