package verifiers

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

// maxSourceLine is far beyond written code; a longer line is generated.
const maxSourceLine = 4 << 20

// wordSearch reads each file once for all of a message's words, however many claims ask about it.
type wordSearch struct {
	work   *Work
	words  [][]byte
	found  map[string][]string
	buffer []byte
	// closed lists the files that could not be opened.
	closed []string
}

func newWordSearch(work *Work, claims []patterns.Claim) *wordSearch {
	s := &wordSearch{work: work, found: map[string][]string{}}
	for _, claim := range claims {
		if claim.Type == patterns.TextAbsent {
			s.words = append(s.words, []byte(textfile.Canonical(claim.Subject)))
		}
	}
	return s
}

// mayHave reports whether a file has a claim's word, perhaps as part of a longer one.
func (s *wordSearch) mayHave(name, word string) bool {
	found, read := s.found[name]
	if !read {
		if s.buffer == nil {
			s.buffer = make([]byte, 64<<10)
		}
		empty := true
		for _, line := range s.work.lines(name, s.buffer) {
			empty = false
			for _, each := range s.words {
				if bytes.Contains(line, each) && !slices.Contains(found, string(each)) {
					found = append(found, string(each))
				}
			}
		}
		s.found[name] = found
		if empty && s.work.isClosed(name) {
			s.closed = append(s.closed, name)
		}
	}
	return slices.Contains(found, word)
}

// isClosed reports whether the user may not read a file.
func (w *Work) isClosed(name string) bool {
	info, err := w.disk.Lstat(name)
	if err == nil && info.Mode().IsRegular() {
		var file *os.File
		if file, err = w.disk.Open(name); err == nil {
			_ = file.Close()
		}
	}
	return errors.Is(err, fs.ErrPermission)
}

// lines yields the lines of a text file in their canonical spelling, with their numbers. Each is valid until the next.
func (w *Work) lines(name string, buffer []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		if info, err := w.disk.Lstat(name); err != nil || !info.Mode().IsRegular() {
			return
		}
		file, err := w.disk.Open(name)
		if err != nil {
			return
		}
		defer file.Close()
		var text io.Reader = file
		start := make([]byte, 4)
		n, _ := file.ReadAt(start, 0)
		if wide := textfile.UTF16(start[:n]); wide != nil { // which would pass for a binary
			text = wide.NewDecoder().Reader(file)
		}
		lines := bufio.NewScanner(text)
		lines.Buffer(buffer, maxSourceLine)
		for number := 1; lines.Scan() && bytes.IndexByte(lines.Bytes(), 0) < 0; number++ {
			line := lines.Bytes()
			if slices.ContainsFunc(line, func(c byte) bool { return c >= utf8.RuneSelf }) {
				line = []byte(textfile.Canonical(string(line)))
			}
			if !yield(number, line) {
				return
			}
		}
	}
}

// linesWith yields the lines that have word.
func (w *Work) linesWith(name, word string, buffer []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		wanted := []byte(textfile.Canonical(word))
		for number, line := range w.lines(name, buffer) {
			if bytes.Contains(line, wanted) && containsWord(string(line), string(wanted)) && !yield(number, string(line)) {
				return
			}
		}
	}
}

func (w *Work) hasWord(name, word string) bool {
	for range w.linesWith(name, word, nil) {
		return true
	}
	return false
}
