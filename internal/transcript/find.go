package transcript

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrNoSession is Latest's answer for a project that no agent has spoken in.
var ErrNoSession = errors.New("no Claude Code, Codex or Gemini CLI session found for this project")

// ConfigDir returns the folder of the client's own settings and sessions, or
// "" if there is no home folder.
func (c Client) ConfigDir() string {
	home, _ := os.UserHomeDir()
	moved := ""
	switch c {
	case Claude:
		moved = os.Getenv("CLAUDE_CONFIG_DIR")
	case Codex:
		moved = os.Getenv("CODEX_HOME")
	case Gemini:
		if other := os.Getenv("GEMINI_CLI_HOME"); other != "" {
			home = other
		}
	}
	if moved != "" || home == "" {
		return moved
	}
	return filepath.Join(home, "."+string(c))
}

// Latest returns the most recently written main session in which an agent
// spoke. nuhuh runs in dir, and root is the top of its repository, or dir. A
// session counts if it began in dir, above it up to root, or below it outside
// any nested repository.
func Latest(ctx context.Context, dir, root string) (*Session, error) {
	p := newProject(dir, root)
	var files []candidate
	for _, client := range clients {
		if client.ConfigDir() != "" {
			files = append(files, client.format().candidates(p)...)
		}
	}
	for _, file := range newestFirst(files) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if s, err := file.sessionOf(p); s != nil || err != nil {
			return s, err
		}
	}
	return nil, ErrNoSession
}

// candidate is a file that may be a session of the project.
type candidate struct {
	path     string
	modified time.Time
	// dir is the folder that the file's place implies it began in, if any.
	dir string
	// peek, if set, finds that folder more cheaply than Open, or gives "".
	peek func(path string) string
	// err is why the folder at path could not be listed.
	err error
}

func (c candidate) sessionOf(p *project) (*Session, error) {
	if c.peek != nil {
		if c.dir = c.peek(c.path); c.dir != "" && !p.includes(c.dir) {
			return nil, nil
		}
	}
	if c.err != nil && c.dir != "" {
		return nil, unreadable(c.path, c.err)
	}
	s, err := Open(c.path)
	if err != nil {
		// To pass over a damaged session of this project would put an older message on trial.
		if c.dir == "" || errors.Is(err, errEmpty) || errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return nil, err
	}
	if s.Dir == "" {
		s.Dir = c.dir
	}
	if s.subagent || !p.includes(s.Dir) {
		return nil, nil
	}
	if message, err := s.LastMessage(); message == "" {
		return nil, err
	}
	return s, nil
}

// filesIn lists the transcripts directly in folder, as sessions begun in dir.
func filesIn(folder, dir string) []candidate {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrPermission) && dir != "" {
		if info, statErr := os.Stat(folder); statErr == nil {
			return []candidate{{path: folder, modified: info.ModTime(), dir: dir, err: err}}
		}
	}
	var files []candidate
	for _, entry := range entries {
		if !namedAsTranscript(entry.Name()) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, candidate{path: path, modified: info.ModTime(), dir: dir})
		}
	}
	return files
}

func namedAsTranscript(name string) bool {
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".jsonl.zst") ||
		strings.HasPrefix(name, "session-") && strings.HasSuffix(name, ".json")
}

// filesUnder is filesIn for a folder and all below it.
func filesUnder(folder string) []candidate {
	files := filesIn(folder, "")
	entries, _ := os.ReadDir(folder) // A folder that is not there has no sessions.
	for _, entry := range entries {
		if entry.IsDir() {
			files = append(files, filesUnder(filepath.Join(folder, entry.Name()))...)
		}
	}
	return files
}

func newestFirst(files []candidate) []candidate {
	slices.SortFunc(files, func(a, b candidate) int {
		if order := b.modified.Compare(a.modified); order != 0 {
			return order
		}
		return strings.Compare(b.path, a.path)
	})
	return files
}

// project decides which starting folders belong to the place where nuhuh runs.
type project struct {
	dir string
	// lineage is dir and the folders above it up to the root, as given and with symlinks resolved.
	lineage []string
	known   map[string]bool
}

func newProject(dir, root string) *project {
	p := &project{dir: absolute(dir), known: map[string]bool{}}
	for _, start := range slices.Compact([]string{p.dir, resolved(p.dir)}) {
		above := ancestry(start)
		top := slices.IndexFunc(above, func(folder string) bool { return samePath(folder, absolute(root)) })
		p.lineage = append(p.lineage, above[:max(top, 0)+1]...)
	}
	return p
}

func (p *project) includes(began string) bool {
	answer, known := p.known[began]
	if !known {
		answer = filepath.IsAbs(began) && (p.above(began) || p.below(began))
		p.known[began] = answer
	}
	return answer
}

func (p *project) above(began string) bool {
	return slices.ContainsFunc(p.lineage, func(folder string) bool { return samePath(folder, began) })
}

func (p *project) below(began string) bool {
	// A folder that is gone may have been a worktree, whose claims were about other files.
	began, err := filepath.EvalSymlinks(began)
	if err != nil {
		return false
	}
	for _, folder := range ancestry(began) {
		if samePath(folder, p.dir) {
			return true
		}
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return false
		}
	}
	return false
}

// ancestry returns path and every folder above it, nearest first.
func ancestry(path string) []string {
	folders := []string{path}
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		folders = append(folders, parent)
	}
	return folders
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
