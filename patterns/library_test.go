package patterns

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func allLanguages(t *testing.T) []*language {
	t.Helper()
	languages := []*language{builtin().common}
	for _, v := range builtin().languages {
		lang, err := v.load()
		if err != nil {
			t.Fatal(err)
		}
		languages = append(languages, lang)
	}
	return languages
}

func TestEveryClassThatARuleAsksForIsGivenSomewhere(t *testing.T) {
	var given, asked classSet
	for c := range builtinClasses {
		given = given.with(setOf(c))
	}
	for _, lang := range allLanguages(t) {
		for _, p := range slices.Concat(lang.words.phrases, lang.endings) {
			if p.classes != nil {
				given = given.with(*p.classes)
			}
		}
		for _, rules := range lang.rules {
			for i := range rules {
				r, p := &rules[i], rules[i].pattern()
				given, asked = given.with(r.add), asked.with(r.anchor.classes)
				for _, st := range slices.Concat(p.left, p.right, p.needs, p.shuns) {
					asked = asked.with(st.classes)
				}
			}
		}
	}
	for name, c := range classNames.known {
		if asked.has(c) && !given.has(c) {
			t.Errorf("no word has the class %q", name)
		}
	}
}

// A 'word' in a rule joins the lexicon, where it would hide a shorter word that negates.
func TestNoWordOfARuleHidesANegation(t *testing.T) {
	for _, lang := range allLanguages(t) {
		for _, spelled := range lang.words.phrases {
			var whole found
			lang.words.longest(spelled.text, 0, hashOfFirstUnit(spelled.text), &whole)
			if spelled.classes != nil || whole.classes != (classSet{}) {
				continue
			}
			for _, p := range lang.words.phrases {
				if p.classes != nil && p.classes.meets(setOf(cDenies, cDeniesBack)) && p.sizeAt(spelled.text, 0) > 0 {
					t.Errorf("%q hides %q: list it under [words]", spelled.text, p.text)
				}
			}
		}
	}
}

func libraryWith(t *testing.T, name, data string) (*library, error) {
	t.Helper()
	files := fstest.MapFS{"languages/" + name: {Data: []byte(data)}}
	for _, path := range []string{commonFile, baseFile} {
		data, err := embedded.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[path] = &fstest.MapFile{Data: data}
	}
	return openLibrary(files)
}

func TestANewLanguageIsOneDataFile(t *testing.T) {
	lib, err := libraryWith(t, "es.toml", `
scripts = ["Latin"]
hints = [" las ", " los ", " y ", "é "]

[words]
"tests" = "pruebas"
"pass" = "pasan, pasaron"
"create" = "creé, he creado"
"denies" = "no"
"suspends" = "si, quizá"
"and break" = "y"
"modifier" = "todas, las"

[rules]
check = "pass: [tests] denies? >pass"
file = """
created: >create [file]
same: >file and [file]
"""
`)
	if err != nil {
		t.Fatal(err)
	}
	for message, want := range map[string]string{
		"Creé `a.go` y `b.go`. Todas las pruebas pasan.": "created:a.go created:b.go tests",
		"Todas las pruebas no pasan.":                    "",
		"Si las pruebas pasan, seguimos.":                "",
		"I created `a.go` and the tests pass.":           "created:a.go tests",
	} {
		if got := strings.Join(brief(readMessage(lib, message, nil).claims()), " "); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestAConditionOnAWordHoldsForThatWordAlone(t *testing.T) {
	lib, err := libraryWith(t, "ru.toml", `
scripts = ["Cyrillic"]
[words]
"tests" = "тесты"
"pass" = "прошли"
"word" = "{а|б|в|г|д|е|ж|з|и|к}{а|б|в|г|д|е|ж|з|и|к}"
[rules]
check = "pass: [tests] >pass with='сейчас' without='вчера'"
`)
	if err != nil {
		t.Fatal(err)
	}
	wants := map[string]int{"тесты прошли сейчас": 1, "тесты прошли сейчас вчера": 0}
	// So many other words share every bit of a filter.
	expandBraces("тесты прошли {а|б|в|г|д|е|ж|з|и|к}{а|б|в|г|д|е|ж|з|и|к}", func(message string) { wants[message] = 0 })
	for message, want := range wants {
		if got := readMessage(lib, message, nil).claims(); len(got) != want {
			t.Errorf("%q: got %v", message, brief(got))
		}
	}
}

func TestALanguageIsCompiledOnlyWhenItsScriptAppears(t *testing.T) {
	lib, err := libraryWith(t, "ru.toml", "scripts = [\"Cyrillic\"]\n[rules]\nfile = \"does not compile\"")
	if err != nil {
		t.Fatal(err)
	}
	if claims := readMessage(lib, "All tests pass.", nil).claims(); len(claims) != 1 {
		t.Errorf("got %v", claims)
	}
}

func TestAFaultyDataFileIsRefusedWithTheCause(t *testing.T) {
	for data, want := range map[string]string{
		`scripts = ["Klingon"]`:                              "not the name of a Unicode script",
		"[rules]\nfiles = \"created: [file]\"":               `unknown rule section "files"`,
		"[rules]\nfile = \"made: [file]\"":                   `"made" is no outcome`,
		"[rules]\nfile = \"created: create file\"":           "exactly one [anchor]",
		"[rules]\nfile = \"created: [$unknown]\"":            `"$unknown" is no class`,
		"[rules]\nretag = \"create: [word]\"":                "neither +class nor -class",
		"[wrods]\npass = \"ok\"":                             "needs the tables",
		"[rules]\nfile = \"\"\n[letters]\nvariants = \"測t\"": "not two letters of one script",
	} {
		if strings.HasPrefix(data, "[rules]") {
			data = "scripts = []\n[words]\npass = \"ok\"\n" + data
		}
		lib, err := libraryWith(t, "xx.toml", data)
		if err == nil {
			_, err = lib.languages[len(lib.languages)-1].load()
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "xx.toml") {
			t.Errorf("%q: got error %v, want one with %q", data, err, want)
		}
	}
}

func TestAFaultAwayFromTheAnchorIsFoundWhenTheRuleIsCompiled(t *testing.T) {
	compiler := ruleCompiler{steps: map[string][]*step{}}
	if _, err := compiler.pattern("created: $unknown [file]"); err == nil || !strings.Contains(err.Error(), `"$unknown" is no class`) {
		t.Errorf("got %v", err)
	}
}
