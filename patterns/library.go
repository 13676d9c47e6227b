package patterns

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

//go:embed languages/*.toml
var embedded embed.FS

const (
	commonFile = "languages/common.toml"
	// baseFile is the language whose words turn up in the messages of every other.
	baseFile = "languages/en.toml"
)

// builtin is the embedded library. Its files are compiled by the tests, so an error here is a broken build.
var builtin = sync.OnceValue(func() *library { return must(openLibrary(embedded)) })

func must[T any](value T, err error) T {
	if err != nil {
		panic("patterns: " + err.Error())
	}
	return value
}

// A library is a set of data files. Each language is compiled when a message first needs it.
type library struct {
	common    *language
	names     *names
	base      *lazyLanguage
	languages []*lazyLanguage
}

type lazyLanguage struct {
	path    string
	scripts []*unicode.RangeTable
	hints   []string
	load    func() (*language, error)
}

func openLibrary(files fs.FS) (*library, error) {
	common, compiled, err := loadLanguage(files, commonFile, nil)
	if err != nil {
		return nil, err
	}
	lib := &library{common: compiled}
	if lib.names, err = newNames(common, lib.common.words); err != nil {
		return nil, fmt.Errorf("%s: %w", commonFile, err)
	}
	paths, err := fs.Glob(files, "languages/*.toml")
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if path == commonFile {
			continue
		}
		v, err := openLazyLanguage(files, path, common.Macros)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if path == baseFile {
			lib.base = v
		}
		lib.languages = append(lib.languages, v)
	}
	return lib, nil
}

func openLazyLanguage(files fs.FS, path string, commonMacros map[string]string) (*lazyLanguage, error) {
	header, err := readHeader(files, path)
	if err != nil {
		return nil, err
	}
	v := &lazyLanguage{path: path, hints: header.Hints}
	for _, name := range header.Scripts {
		script, ok := unicode.Scripts[name]
		if !ok {
			return nil, fmt.Errorf("%q is not the name of a Unicode script", name)
		}
		v.scripts = append(v.scripts, script)
	}
	v.load = sync.OnceValues(func() (*language, error) {
		_, lang, err := loadLanguage(files, path, commonMacros)
		return lang, err
	})
	return v, nil
}

// maxHeaderBytes is how much of a data file may come before its first table.
const maxHeaderBytes = 2048

func readHeader(files fs.FS, path string) (languageHeader, error) {
	var header languageHeader
	file, err := files.Open(path)
	if err != nil {
		return header, err
	}
	defer file.Close()
	top := make([]byte, maxHeaderBytes)
	size, err := io.ReadFull(file, top)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return header, err
	}
	top, _, _ = bytes.Cut(top[:size], []byte("\n["))
	err = toml.Unmarshal(top, &header)
	return header, err
}

// A chooser picks the languages for each passage of one message.
type chooser struct {
	*library
	message string
	hinted  map[*lazyLanguage]int
}

// languagesOf returns the passage's own language if it is not the base one, then the base, then the common rules.
// Its own is the one whose scripts cover most of its letters; the message's hints settle a tie.
func (c *chooser) languagesOf(passage string) []*language {
	best, most := c.base, c.base.covers(passage)
	for _, v := range c.languages {
		if v == c.base {
			continue
		}
		if n := v.covers(passage); n > most || n == most && n > 0 && c.likelier(v, best) {
			best, most = v, n
		}
	}
	if best == c.base {
		return []*language{must(best.load()), c.common}
	}
	return []*language{must(best.load()), must(c.base.load()), c.common}
}

// covers weighs the letters of text that are in the language's scripts. Paths
// and tool names are Latin in every language, so any other letter outweighs them all.
func (v *lazyLanguage) covers(text string) int {
	weight, latin := 0, 0
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf && (latin > 0 || !asciiLetter(byte(r))), !unicode.In(r, v.scripts...):
		case unicode.Is(unicode.Latin, r):
			latin = 1
		default:
			weight += 2
		}
	}
	return weight + latin
}

// likelier goes by the hints, and without any, takes the language that needs fewer scripts.
func (c *chooser) likelier(v, than *lazyLanguage) bool {
	if a, b := c.hints(v), c.hints(than); a != b {
		return a > b
	}
	return len(v.scripts) < len(than.scripts)
}

func (c *chooser) hints(v *lazyLanguage) int {
	count, ok := c.hinted[v]
	if !ok {
		for _, hint := range v.hints {
			count += strings.Count(c.message, hint)
		}
		c.hinted[v] = count
	}
	return count
}
