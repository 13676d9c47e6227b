package patterns

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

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
	lang := &language{words: &lexicon{phrases: make([]phrase, 0, size+size*2/3+256)}}
	// Every stop waits for this, so the words and two halves of the rules are compiled side by side.
	var halves [2]ruleCompiler
	var errs [len(halves)]error
	var compiling sync.WaitGroup
	for half := range halves {
		compiling.Go(func() {
			halves[half] = ruleCompiler{macros: []map[string]string{f.Macros, commonMacros}, steps: make(map[string][]*step, size/5)}
			errs[half] = lang.addRules(f.Rules, &halves[half], func(s section) bool { return int(s)%len(halves) == half })
		})
	}
	err := lang.addWords(f.Words)
	compiling.Wait()
	if err := cmp.Or(err, errs[0], errs[1]); err != nil {
		return nil, err
	}
	for _, word := range slices.Concat(halves[0].spelled, halves[1].spelled) {
		lang.words.add(word, nil)
	}
	return lang, nil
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

func (lang *language) addRules(bySection map[string]string, compiler *ruleCompiler, takes func(section) bool) error {
	for name, lines := range bySection {
		section := section(slices.IndexFunc(sectionTable[:], func(entry sectionEntry) bool { return entry.name == name }))
		if section < 0 {
			return fmt.Errorf("unknown rule section %q", name)
		} else if !takes(section) {
			continue
		}
		lang.rules[section] = make([]rule, 0, strings.Count(lines, "\n")+1)
		for line := range strings.Lines(lines) {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			r, err := compiler.rule(section, line)
			if err != nil {
				return fmt.Errorf("rule %q: %w", line, err)
			}
			lang.rules[section] = append(lang.rules[section], r)
		}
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
