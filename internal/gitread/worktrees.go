package gitread

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// Worktree is a working tree that the repository has on its list.
type Worktree struct {
	Root string
	// Added is zero for the main one.
	Added time.Time
	// Gone is set when its folder is missing, or no longer belongs to the repository.
	Gone bool
}

// Worktrees lists the repository's other working trees, without starting git.
func (r *Repo) Worktrees() (trees []Worktree) {
	common := hostpath.Resolved(r.commonDir)
	if main := filepath.Dir(common); filepath.Base(common) == ".git" && main != r.Root && r.setting("core.bare") != "true" {
		trees = append(trees, Worktree{Root: main})
	}
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range entries {
		own := filepath.Join(common, "worktrees", entry.Name())
		root := hostpath.Resolved(filepath.Dir(pathIn(own, "gitdir")))
		if info, err := os.Stat(filepath.Join(own, "gitdir")); err == nil && filepath.IsAbs(root) && root != r.Root {
			// An entry can name any folder, so the folder has to name the entry too.
			trees = append(trees, Worktree{root, info.ModTime(), hostpath.Resolved(pathIn(root, ".git")) != own})
		}
	}
	return trees
}

// pathIn returns the path that one of git's pointer files holds, or "".
func pathIn(folder, name string) string {
	content, err := textfile.Read(os.DirFS(folder), name)
	if err != nil {
		return ""
	}
	path := filepath.FromSlash(strings.TrimPrefix(strings.TrimRight(string(content), "\r\n"), "gitdir: "))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// Branch is a branch, with the date of its tip.
type Branch struct {
	Name, Tip string
	At        time.Time
	// Remote is set for a remote-tracking one, whose Name is as in "origin/fix".
	Remote bool
}

// LeftBranches lists the branches that no working tree has checked out, and whose tips are no older than a moment.
// A remote's branch is among them if no other has its name or its tip.
func (r *Repo) LeftBranches(ctx context.Context, since time.Time) (branches []Branch) {
	out, _ := r.git(ctx, "for-each-ref", "--format=%(refname:lstrip=1) %(objectname) %(committerdate:unix) %(worktreepath)", "refs/heads", "refs/remotes")
	seen := map[string]bool{"HEAD": true} // The local ones come first.
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 4)
		if len(fields) < 4 {
			continue
		}
		kind, name, _ := strings.Cut(fields[0], "/")
		seconds, _ := strconv.ParseInt(fields[2], 10, 64)
		branch := Branch{name, fields[1], time.Unix(seconds, 0), kind == "remotes"}
		if branch.Remote {
			if _, name, _ = strings.Cut(name, "/"); seen[name] || seen[branch.Tip] {
				continue
			}
		}
		seen[name], seen[branch.Tip] = true, true
		if seconds >= since.Unix() && !hostpath.Exists(fields[3]) {
			branches = append(branches, branch)
		}
	}
	return branches
}

// StashedSince reports whether the stash holds something and has changed since a moment, without starting git.
func (r *Repo) StashedSince(moment time.Time) bool {
	info, err := os.Stat(filepath.Join(r.commonDir, "logs", "refs", "stash"))
	return err == nil && info.Size() > 0 && !info.ModTime().Before(moment)
}

// Adopt makes a working tree of a folder that holds a commit's files. Its HEAD is branch, or
// the commit if that is "". The repository is not told, so nothing is left there.
func (r *Repo) Adopt(ctx context.Context, folder, commit, branch string) error {
	head := commit
	if branch != "" {
		head = "ref: refs/heads/" + branch
	}
	files := map[string][]byte{".git/HEAD": []byte(head + "\n"), ".git/commondir": []byte(filepath.ToSlash(r.commonDir) + "\n")}
	if err := r.addIndex(ctx, files, commit, false); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(folder, ".git"), 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
