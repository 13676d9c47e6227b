package verifiers

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

const (
	// keptBytes is how much of each end of a run's output is kept.
	keptBytes = 4 << 20
	// keptFiles is how many saved outputs, and how many control results, stay on disk.
	keptFiles = 50

	outputFolder  = "output"
	controlFolder = "control"
)

// capture hashes all of a run's output and keeps its two ends.
type capture struct {
	hash       hash.Hash
	head, tail []byte
	total      int64
}

func newCapture() *capture { return &capture{hash: sha256.New()} }

func (c *capture) Write(p []byte) (int, error) {
	c.hash.Write(p)
	c.total += int64(len(p))
	room := min(len(p), keptBytes-len(c.head))
	c.head = append(c.head, p[:room]...)
	if len(c.tail) >= 2*keptBytes {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-keptBytes:])]
	}
	c.tail = append(c.tail, p[room:]...)
	return len(p), nil
}

func (c *capture) sum() string { return hex.EncodeToString(c.hash.Sum(nil)) }

func (c *capture) text() string {
	if c.total == int64(len(c.head)+len(c.tail)) {
		return string(c.head) + string(c.tail)
	}
	// Whole lines only: half of a secret would not be recognised.
	head := c.head[:bytes.LastIndexByte(c.head, '\n')+1]
	_, tail, _ := bytes.Cut(c.tail, []byte("\n"))
	return fmt.Sprintf("%s[nuhuh left out %d bytes]\n%s", head, c.total-int64(len(head)+len(tail)), tail)
}

// wholeLines returns the end of some output, less a first line that may have been cut.
func wholeLines(tail []byte) string {
	const surelyUncut = 32 << 10
	if len(tail) > surelyUncut {
		_, tail, _ = bytes.Cut(tail, []byte("\n"))
	}
	return string(tail)
}

// saveOutput saves a run's output once, however many claims ask.
func (v *verifier) saveOutput(r *run) string {
	if r.savedAs == "" && r.output != nil {
		r.savedAs = v.save(r.output.text())
	}
	return r.savedAs
}

// save returns where the redacted output is, or "" if there is none or it cannot be stored.
func (v *verifier) save(output string) string {
	if output == "" {
		return ""
	}
	folder, err := cacheFolder(outputFolder)
	if err != nil {
		return ""
	}
	file, err := os.CreateTemp(folder, time.Now().Format("20060102-150405")+"-*.log")
	if err != nil {
		return ""
	}
	if _, err = file.WriteString(v.redactor.Text(output)); errors.Join(err, file.Close()) != nil {
		return ""
	}
	return file.Name()
}

// cacheFolder returns a private folder of the cache, with room made for one more file.
func cacheFolder(name string) (string, error) {
	root, err := sandbox.CacheRoot()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(root, name)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(folder)
	if extra := len(entries) - keptFiles; extra > 0 {
		written := map[string]time.Time{}
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				written[entry.Name()] = info.ModTime()
			}
		}
		slices.SortFunc(entries, func(a, b os.DirEntry) int { return written[a.Name()].Compare(written[b.Name()]) })
		for _, entry := range entries[:extra] {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // another run may have been quicker
		}
	}
	return folder, err
}

// Prune removes the saved outputs, the results of control runs, and what killed runs left of theirs.
func Prune() error {
	sweepBaseCopies()
	root, err := sandbox.CacheRoot()
	if err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(filepath.Join(root, outputFolder)), os.RemoveAll(filepath.Join(root, controlFolder)))
}
