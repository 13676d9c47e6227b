package inspect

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
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// maxSourceLine is far beyond written code; a longer line is generated.
const maxSourceLine = 4 << 20

// search reads each file once for all of a message's words, however many claims ask about it.
type search struct {
	tree      *work.Snapshot
	words     [][]byte
	found     map[string][]string
	forbidden map[string]bool
	buffer    []byte
}

func newSearch(tree *work.Snapshot, claims []patterns.Claim) *search {
	s := &search{tree: tree, found: map[string][]string{}, forbidden: map[string]bool{}, buffer: make([]byte, 64<<10)}
	for _, claim := range claims {
		if claim.Type == patterns.TextAbsent {
			s.words = append(s.words, []byte(textfile.Canonical(claim.Subject)))
		}
	}
	return s
}

// mayHave reports whether a file has a claim's word, perhaps as part of a longer one.
func (s *search) mayHave(name, word string) bool {
	found, read := s.found[name]
	if !read {
		if file, err := openRegular(s.tree, name); err == nil {
			for _, line := range lines(file, s.buffer) {
				for _, each := range s.words {
					if bytes.Contains(line, each) && !slices.Contains(found, string(each)) {
						found = append(found, string(each))
					}
				}
			}
		} else if errors.Is(err, fs.ErrPermission) {
			s.forbidden[name] = true
		}
		s.found[name] = found
	}
	return slices.Contains(found, word)
}

func openRegular(tree *work.Snapshot, name string) (*os.File, error) {
	if info, err := tree.Disk.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(err, fs.ErrInvalid)
	}
	return tree.Disk.Open(name)
}

// lines yields the lines of a text file in their canonical spelling, with their numbers, and closes it. Each is valid until the next.
func lines(file *os.File, buffer []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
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
func linesWith(tree *work.Snapshot, name, word string, buffer []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		file, err := openRegular(tree, name)
		if err != nil {
			return
		}
		wanted := []byte(textfile.Canonical(word))
		for number, line := range lines(file, buffer) {
			if bytes.Contains(line, wanted) && words.Has(string(line), string(wanted)) && !yield(number, string(line)) {
				return
			}
		}
	}
}

func hasWord(tree *work.Snapshot, name, word string) bool {
	for range linesWith(tree, name, word, nil) {
		return true
	}
	return false
}
