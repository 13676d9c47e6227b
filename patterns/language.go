package patterns

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

// languageHeader is the part of a data file above its first table. It is all
// that is read of a language that a message does not use.
type languageHeader struct {
	Scripts []string
	Hints   []string
}

type languageFile struct {
	languageHeader
	// Letters has "variants": pairs of a letter and the one that the words and rules spell it with.
	Letters map[string]string
	// Words maps class names, separated by spaces, to phrases separated by commas or line ends.
	Words  map[string]string
	Macros map[string]string
	Rules  map[string]string
	// Names and Tools are in the common file only.
	Names map[string]string
	Tools map[string]string
}

// A language is a compiled data file.
type language struct {
	words *lexicon
	// endings class the words that the lexicon lacks. The longest comes first.
	endings []phrase
	rules   [sections][]rule
	// variants give letters the spelling of the lexicon. Each pair is of one size, so every place in a text stays where it is.
	variants map[rune]rune
}

// loadLanguage reads and compiles a data file.
func loadLanguage(files fs.FS, path string, commonMacros map[string]string) (file *languageFile, lang *language, err error) {
	file = new(languageFile)
	data, err := fs.ReadFile(files, path)
	if err == nil {
		err = toml.Unmarshal(data, file)
	}
	if err == nil {
		lang, err = file.compile(commonMacros)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, lang, nil
}

// compile builds the language. Its rules may use the macros of the common file too.
func (f *languageFile) compile(commonMacros map[string]string) (*language, error) {
	if f.Words == nil || f.Rules == nil {
		return nil, errors.New("needs the tables [words] and [rules]")
	}
	size := 0
	for _, list := range f.Words {
		size += strings.Count(list, ",") + strings.Count(list, "\n") + strings.Count(list, "|") + 1
	}
	for _, lines := range f.Rules {
		size += strings.Count(lines, "'") / 2
	}
	// Braces and the common file's tools add some more.
	lang := &language{words: &lexicon{phrases: make([]phrase, 0, size+size/16+256)}}
	// Every stop waits for this, so the words and the rules are read side by side.
	compiler := &ruleCompiler{macros: []map[string]string{f.Macros, commonMacros}, steps: make(map[string][]*step, size/6)}
	var rulesErr error
	var reading sync.WaitGroup
	reading.Go(func() { rulesErr = lang.addRules(f.Rules, compiler) })
	err := cmp.Or(lang.addVariants(f.Letters["variants"]), lang.addWords(f.Words))
	for _, texts := range []map[string]string{f.Rules, f.Macros} {
		for _, text := range texts {
			for line := range strings.Lines(text) {
				if line[0] != '#' {
					eachQuoted(line, func(word string) { lang.words.know(word) })
				}
			}
		}
	}
	reading.Wait()
	return lang, cmp.Or(err, rulesErr)
}

func (lang *language) addVariants(pairs string) error {
	lang.variants = map[rune]rune{}
	for pair := range strings.FieldsSeq(pairs) {
		letters := []rune(pair)
		if len(letters) != 2 || utf8.RuneLen(letters[0]) != utf8.RuneLen(letters[1]) {
			return fmt.Errorf("the variant %q is not two letters of one script", pair)
		}
		lang.variants[letters[0]] = letters[1]
	}
	return nil
}

// respell returns text as the lexicon would spell it.
func (lang *language) respell(text string) string {
	if len(lang.variants) == 0 {
		return text
	}
	return strings.Map(func(r rune) rune { return cmp.Or(lang.variants[r], r) }, text)
}

func (lang *language) addWords(lists map[string]string) error {
	for names, phrases := range lists {
		classes := new(classSet)
		for name := range strings.FieldsSeq(names) {
			c, err := classNamed(name)
			if err != nil {
				return err
			}
			*classes = classes.with(setOf(c))
		}
		eachPhrase(phrases, func(p string) {
			if ending, ok := strings.CutPrefix(p, "*"); ok {
				lang.endings = append(lang.endings, phrase{text: ending, classes: classes})
			} else {
				lang.words.add(p, classes)
			}
		})
	}
	slices.SortFunc(lang.endings, func(a, b phrase) int { return len(b.text) - len(a.text) })
	return nil
}

func (lang *language) addRules(bySection map[string]string, compiler *ruleCompiler) error {
	for name, lines := range bySection {
		section := section(slices.IndexFunc(sectionTable[:], func(entry sectionEntry) bool { return entry.name == name }))
		if section < 0 {
			return fmt.Errorf("unknown rule section %q", name)
		}
		rules, count := make([]rule, strings.Count(lines, "\n")+1), 0
		for line := range strings.Lines(lines) {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			if err := compiler.start(&rules[count], section, line); err != nil {
				return fmt.Errorf("rule %q: %w", line, err)
			}
			count++
		}
		lang.rules[section] = rules[:count]
	}
	return nil
}

// eachPhrase visits the phrases of a word list. "<comma>" spells the one phrase that a list cannot hold.
func eachPhrase(list string, visit func(string)) {
	for line := range strings.SplitSeq(list, "\n") {
		for p := range strings.SplitSeq(line, ",") {
			switch p = strings.TrimSpace(p); p {
			case "":
			case "<comma>":
				visit(",")
			default:
				expandBraces(p, visit)
			}
		}
	}
}

// expandBraces visits "a{b|c|}d" as "abd", "acd" and "ad".
func expandBraces(p string, visit func(string)) {
	head, rest, opened := strings.Cut(p, "{")
	choices, tail, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		visit(p)
		return
	}
	for choice := range strings.SplitSeq(choices, "|") {
		expandBraces(head+choice+tail, visit)
	}
}
