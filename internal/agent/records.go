package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

const (
	maxRecord = 256 << 20
	chunkSize = 64 << 10
)

var errLongRecord = fmt.Errorf("a line is over the limit of %d MiB", maxRecord>>20)

// records yields a file's lines in the order in which read gives them, and leaves
// a failure in *err. A line is valid only until the next one is asked for.
func records(path string, read func(*source, func([]byte) bool) error, err *error) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		source, readErr := openSource(path)
		if readErr == nil {
			defer source.Close()
			readErr = read(source, func(line []byte) bool {
				record := tidy(line)
				return len(record) == 0 || yield(record)
			})
		}
		*err = cmp.Or(readErr, *err)
	}
}

// forward leaves out a last record that is still being written.
func forward(source *source, yield func([]byte) bool) error {
	lines := bufio.NewReader(source)
	var line []byte
	for {
		part, err := lines.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(line) > maxRecord:
			return errLongRecord
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case errors.Is(err, io.EOF):
			if record := tidy(line); !bytes.HasPrefix(record, []byte("{")) || json.Valid(record) {
				yield(line)
			}
			return nil
		case err != nil || !yield(line):
			return err
		}
		line = line[:0]
	}
}

// head returns up to size bytes of a transcript's text, or nothing if it cannot be read.
func head(path string, size int64) []byte {
	source, err := openSource(path)
	if err != nil {
		return nil
	}
	defer source.Close()
	text, _ := io.ReadAll(io.LimitReader(source, size))
	return text
}

// PeekCwd finds the project near the start of the first record. Where all projects share the same folders, most files end here.
func PeekCwd(path string) string {
	first, _, _ := bytes.Cut(head(path, 2048), []byte("\n"))
	_, value, _ := bytes.Cut(first, []byte(`"cwd":`))
	var dir string
	_ = json.NewDecoder(bytes.NewReader(value)).Decode(&dir) // Open has the last word on the rest.
	return dir
}

// Newest decodes the last whole record of a transcript, if there is one.
func Newest(path string, into any) {
	var err error
	for record := range records(path, backward, &err) {
		if Decode(record, into) {
			return
		}
	}
}

func backward(source *source, yield func([]byte) bool) error {
	text, size, err := source.seekable()
	if err != nil {
		return err
	}
	return eachLineBackward(text, size, yield)
}

// unlessEndIsDamaged fails if the agent's newest record is no JSON: to pass over it would put
// an older message on trial. One that only stops short is still being written, and does not count.
func unlessEndIsDamaged(newestFirst iter.Seq[[]byte], agentRole string, err *error) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		whole := false
		for record := range newestFirst {
			if !whole && record[0] == '{' && Mentions(record, `:"`+agentRole+`"`) {
				whole = json.Valid(record)
				if !whole && !errors.Is(json.NewDecoder(bytes.NewReader(record)).Decode(new(struct{})), io.ErrUnexpectedEOF) {
					*err = errors.New("the agent's last record is not valid JSON")
					return
				}
			}
			if !yield(record) {
				return
			}
		}
	}
}

// eachLineBackward reads no byte more than twice: once to find where its line
// begins, and again if that line spans chunks.
func eachLineBackward(text io.ReaderAt, size int64, yield func([]byte) bool) error {
	var (
		chunk   = make([]byte, chunkSize)
		long    []byte
		lineEnd = size
	)
	for chunkEnd := size; chunkEnd > 0; {
		chunkStart := max(0, chunkEnd-chunkSize)
		chunk = chunk[:chunkEnd-chunkStart]
		if _, err := text.ReadAt(chunk, chunkStart); err != nil {
			return err
		}
		for unseen := len(chunk); unseen >= 0; {
			unseen = bytes.LastIndexByte(chunk[:unseen], '\n')
			lineStart := chunkStart + int64(unseen) + 1
			if lineEnd-lineStart > maxRecord {
				return errLongRecord
			}
			if unseen < 0 && chunkStart > 0 {
				break
			}
			var line []byte
			if lineEnd <= chunkEnd {
				line = chunk[unseen+1 : lineEnd-chunkStart]
			} else {
				long = slices.Grow(long[:0], int(lineEnd-lineStart))[:lineEnd-lineStart]
				if _, err := text.ReadAt(long, lineStart); err != nil {
					return err
				}
				line = long
			}
			if !yield(line) {
				return nil
			}
			lineEnd = lineStart - 1
		}
		chunkEnd = chunkStart
	}
	return nil
}

// tidy strips what surrounds a record, the zeros that a crash leaves included.
func tidy(line []byte) []byte {
	line = bytes.Trim(bytes.TrimPrefix(line, []byte("\ufeff")), " \t\r\n\x00")
	if !utf8.Valid(line) {
		return textfile.Decode(line)
	}
	return line
}

// Decode reports whether record is a whole JSON object. A field of another
// type than expected is left empty: clients change their bookkeeping freely.
func Decode(record []byte, into any) bool {
	if !bytes.HasPrefix(record, []byte("{")) {
		return false
	}
	err := json.Unmarshal(record, into)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// Mentions is a cheap test of whether a record is worth decoding.
func Mentions(record []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(record, []byte(word)) })
}

// TextOf returns the text in a body that is a string or a list of blocks.
func TextOf(body json.RawMessage, separator string) string {
	var plain string
	if bytes.HasPrefix(body, []byte(`"`)) && json.Unmarshal(body, &plain) == nil {
		return plain
	}
	var blocks []struct {
		Text    string
		Thought bool
	}
	_ = json.Unmarshal(body, &blocks) // Blocks of other shapes hold no text.
	var texts []string
	for _, block := range blocks {
		if block.Text != "" && !block.Thought {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, separator)
}

// TimeOf returns zero for anything but an RFC 3339 time.
func TimeOf(stamp string) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, stamp)
	return at
}
