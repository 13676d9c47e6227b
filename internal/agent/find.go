package agent

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// ErrNoSession is Latest's answer for a project that no agent has spoken in.
var ErrNoSession = errors.New("no agent session found for this project")

// Latest returns the most recently written main session in which an agent
// spoke. nuhuh runs in dir, and root is the top of its repository, or dir. A
// session counts if it began in dir, above it up to root, or below it outside
// any nested repository.
func (all Clients) Latest(ctx context.Context, dir, root string) (*Session, error) {
	p := newProject(dir, root)
	for _, file := range all.candidates(p) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s, err := file.sessionOf(p, all)
		if err != nil {
			return nil, err
		} else if s == nil {
			continue
		}
		if message, err := s.LastMessage(); err != nil {
			return nil, err
		} else if message != "" {
			return s, nil
		}
	}
	return nil, ErrNoSession
}

// maxOthers bounds how many other sessions are read.
const maxOthers = 20

// Others implements activity.Session.
func (s *Session) Others(ctx context.Context, root string, since time.Time) iter.Seq[activity.Session] {
	since = since.Add(-time.Second) // A file's date can lag the clock. The callers go by each act's own time.
	return func(yield func(activity.Session) bool) {
		// A session that began where this one did may work in the same worktree.
		own, inGit := gitread.Top(s.Dir)
		if !inGit {
			own = root
		}
		seen := []string{hostpath.Absolute(s.Path)}
		if s.parent != nil {
			if seen = append(seen, hostpath.Absolute(s.parent.Path)); !s.relatives(since, yield) {
				return
			}
		}
		for _, root := range slices.Compact([]string{root, own}) {
			p := newProject(root, root)
			for _, file := range s.clients.candidates(p) {
				if file.Modified.Before(since) || len(seen) > maxOthers || ctx.Err() != nil {
					break
				}
				other, _ := file.sessionOf(p, s.clients) // One that cannot be read excuses nothing.
				if other == nil || slices.Contains(seen, other.Path) || s.ID != "" && other.ID == s.ID {
					continue
				}
				if seen = append(seen, other.Path); !yield(other) {
					return
				}
			}
		}
	}
}

// relatives yields a subagent's parent and the other subagents, which work in the same tree at the same time.
func (s *Session) relatives(since time.Time, yield func(activity.Session) bool) bool {
	parent := *s.parent
	if parent.alone = true; !yield(&parent) {
		return false
	}
	for _, file := range s.parent.subagents() {
		if file.Modified.Before(since) || hostpath.Same(file.Path, s.Path) {
			continue
		}
		if sibling, err := s.clients.Open(file.Path); err == nil {
			if sibling.alone = true; !yield(sibling) {
				return false
			}
		}
	}
	return true
}

func (all Clients) candidates(p *Project) (files []Candidate) {
	for _, client := range all {
		if client.ConfigDir() != "" {
			files = append(files, client.Transcripts.Candidates(p)...)
		}
	}
	return newestFirst(files)
}

// Candidate is a file that may be a session of the project.
type Candidate struct {
	Path     string
	Modified time.Time
	// dir is the folder that the file's place implies it began in, if any.
	dir string
	// Peek, if set, finds that folder more cheaply than Open, or gives "".
	Peek func(path string) string
	// err is why the folder at Path could not be listed.
	err error
}

func (c Candidate) sessionOf(p *Project, all Clients) (*Session, error) {
	if c.Peek != nil {
		if c.dir = c.Peek(c.Path); c.dir != "" && !p.Includes(c.dir) {
			return nil, nil
		}
	}
	if c.err != nil && c.dir != "" {
		return nil, unreadable(c.Path, c.err)
	}
	s, err := all.Open(c.Path)
	if err != nil {
		// To pass over a damaged session of this project would put an older message on trial.
		if c.dir == "" || errors.Is(err, errEmpty) || errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return nil, err
	}
	s.Dir = cmp.Or(s.Dir, c.dir)
	// A client may move the file of a session that went into a worktree.
	if s.Subagent || !p.Includes(s.Dir) && (c.dir == "" || !hostpath.Same(s.lastTop(), c.dir)) {
		return nil, nil
	}
	return s, nil
}

// lastTop returns the top of the working tree in which the session last used a tool, or "".
func (s *Session) lastTop() string {
	for act := range s.Acts() {
		top, _ := gitread.Top(act.Dir)
		return top
	}
	return ""
}

// FilesIn lists the transcripts directly in folder, as sessions begun in dir.
func FilesIn(folder, dir string) []Candidate {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrPermission) && dir != "" {
		if info, statErr := os.Stat(folder); statErr == nil {
			return []Candidate{{Path: folder, Modified: info.ModTime(), dir: dir, err: err}}
		}
	}
	var files []Candidate
	for _, entry := range entries {
		if !namedAsTranscript(entry.Name()) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, Candidate{Path: path, Modified: info.ModTime(), dir: dir})
		}
	}
	return files
}

func namedAsTranscript(name string) bool {
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".jsonl.zst") ||
		strings.HasPrefix(name, "session-") && strings.HasSuffix(name, ".json")
}

// FolderName spells a path as several clients do to name its folder of sessions, in lower case.
func FolderName(dir string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(dir)) {
		switch {
		case 'a' <= unit && unit <= 'z', '0' <= unit && unit <= '9':
			name = append(name, byte(unit))
		case 'A' <= unit && unit <= 'Z':
			name = append(name, byte(unit-'A'+'a'))
		default:
			name = append(name, '-')
		}
	}
	return string(name)
}

// FoldersIn maps the folders under projects that may hold the project's sessions to the place that each is surely named for, or "".
// Names lose so much that they only narrow the search.
func (p *Project) FoldersIn(projects string, nameOf func(dir string) string) map[string]string {
	exact, prefixes := map[string]string{}, []string(nil)
	for _, dir := range p.Lineage {
		for _, spelling := range []string{dir, norm.NFC.String(dir)} {
			name := nameOf(spelling)
			exact[name] = dir
			// A name that was cut short goes on with a hash.
			if hostpath.Same(dir, p.Dir) || name == nameOf(spelling+"x") {
				prefixes = append(prefixes, name)
			}
		}
	}
	found := map[string]string{}
	folders, _ := os.ReadDir(projects) // Not there, if the client is not used.
	for _, folder := range folders {
		name := strings.ToLower(folder.Name())
		if dir, isExact := exact[name]; isExact || words.HasPrefix(name, prefixes...) {
			found[filepath.Join(projects, folder.Name())] = dir
		}
	}
	return found
}

// FilesUnder is FilesIn for a folder and all below it.
func FilesUnder(folder string) []Candidate {
	files := FilesIn(folder, "")
	entries, _ := os.ReadDir(folder) // A folder that is not there has no sessions.
	for _, entry := range entries {
		if entry.IsDir() {
			files = append(files, FilesUnder(filepath.Join(folder, entry.Name()))...)
		}
	}
	return files
}

func newestFirst(files []Candidate) []Candidate {
	slices.SortFunc(files, func(a, b Candidate) int {
		return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(b.Path, a.Path))
	})
	return files
}

// Project decides which starting folders belong to the place where nuhuh runs.
type Project struct {
	Dir string
	// Lineage is Dir and the folders above it up to the root, as given and with symlinks resolved.
	Lineage []string
	known   map[string]bool
}

func newProject(dir, root string) *Project {
	p := &Project{Dir: hostpath.Absolute(dir), known: map[string]bool{}}
	for _, start := range slices.Compact([]string{p.Dir, hostpath.Resolved(p.Dir)}) {
		above := hostpath.Ancestry(start)
		top := slices.IndexFunc(above, func(folder string) bool { return hostpath.Same(folder, hostpath.Absolute(root)) })
		p.Lineage = append(p.Lineage, above[:max(top, 0)+1]...)
	}
	return p
}

// Includes reports whether a session that began in a folder is the project's.
func (p *Project) Includes(began string) bool {
	answer, known := p.known[began]
	if !known {
		answer = filepath.IsAbs(began) && (p.above(began) || p.below(began))
		p.known[began] = answer
	}
	return answer
}

func (p *Project) above(began string) bool {
	return slices.ContainsFunc(p.Lineage, func(folder string) bool { return hostpath.Same(folder, began) })
}

func (p *Project) below(began string) bool {
	// A folder that is gone may have been a worktree, whose claims were about other files.
	began, err := filepath.EvalSymlinks(began)
	if err != nil {
		return false
	}
	for _, folder := range hostpath.Ancestry(began) {
		if hostpath.Same(folder, p.Dir) {
			return true
		}
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return false
		}
	}
	return false
}
