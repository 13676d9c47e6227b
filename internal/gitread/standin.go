package gitread

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// maxPackBytes bounds the history that is copied to an engine elsewhere.
const maxPackBytes = 32 << 20

// StandIn is a .git folder for a container. It has the repository's commits,
// branches and tags, and none of its config, remotes, hooks or credentials.
type StandIn struct {
	// Files maps paths that start with ".git/" to their content.
	Files map[string][]byte
	// Objects, if set, is the folder that must be mounted where the caller said it would be.
	Objects string
}

// StandIn returns a repository whose HEAD is commit. With mountedAt set it
// borrows the history from there; otherwise it carries that one commit.
// current says that the tree beside it is the working tree, so the index fits.
func (r *Repo) StandIn(ctx context.Context, commit string, current bool, mountedAt string) (StandIn, error) {
	config := "[core]\n\trepositoryformatversion = 0\n"
	if format := r.setting("extensions.objectformat"); format != "" {
		config = "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = " + format + "\n"
	}
	branch := cmp.Or(r.Branch(ctx), "main")
	standIn := StandIn{Files: map[string][]byte{
		".git/config":             []byte(config),
		".git/HEAD":               []byte("ref: refs/heads/" + branch + "\n"),
		".git/refs/.keep":         {},
		".git/objects/info/.keep": {},
	}}
	if commit == "" {
		return standIn, nil
	}

	var err error
	if objects := filepath.Join(r.commonDir, "objects"); mountedAt != "" && canLend(objects) {
		standIn.Objects = objects
		err = r.borrowHistory(ctx, standIn.Files, mountedAt)
	} else if carried := r.carryCommit(ctx, standIn.Files, commit); !carried {
		return standIn, nil
	}
	if err != nil {
		return StandIn{}, err
	}
	standIn.Files[".git/refs/heads/"+branch] = []byte(commit + "\n")
	return standIn, r.addIndex(ctx, standIn.Files, commit, current)
}

// canLend reports whether another user could read all of the objects from this one folder.
func canLend(objects string) bool {
	info, err := os.Stat(objects)
	return err == nil && info.Mode().Perm()&0o005 == 0o005 && !hostpath.Exists(filepath.Join(objects, "info", "alternates"))
}

func (r *Repo) borrowHistory(ctx context.Context, files map[string][]byte, mountedAt string) error {
	refs, err := r.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags")
	files[".git/packed-refs"] = []byte(refs)
	files[".git/objects/info/alternates"] = []byte(mountedAt + "\n")
	copyInto(files, ".git/", filepath.Join(r.commonDir, "shallow"))
	return err
}

// carryCommit adds commit and its tags as a shallow pack. Where that is too large or
// cannot be made, as in a partial clone, tests get a repository with no commits.
func (r *Repo) carryCommit(ctx context.Context, files map[string][]byte, commit string) bool {
	scratch, err := os.MkdirTemp("", "nuhuh-pack-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(scratch)

	cmd := r.command(ctx, "pack-objects", "--quiet", "--revs", "--include-tag", "--window=0", filepath.Join(scratch, "pack"))
	cmd.Stdin = strings.NewReader("--shallow " + commit + "\n" + commit + "\n")
	// Git drafts a pack inside the object folder, so that must be ours.
	cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+scratch, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+filepath.Join(r.commonDir, "objects"))
	out, err := r.output(cmd)
	pack := filepath.Join(scratch, "pack-"+strings.TrimSpace(out))
	if info, statErr := os.Stat(pack + ".pack"); err != nil || statErr != nil || info.Size() > maxPackBytes {
		return false
	}
	copyInto(files, ".git/objects/pack/", pack+".pack", pack+".idx")
	tags, _ := r.git(ctx, "for-each-ref", "--points-at", commit, "--format=%(objectname) %(refname)", "refs/tags")
	files[".git/packed-refs"] = []byte(tags)
	files[".git/shallow"] = []byte(commit + "\n")
	return true
}

func (r *Repo) addIndex(ctx context.Context, files map[string][]byte, commit string, current bool) error {
	if current {
		shared, _ := filepath.Glob(filepath.Join(r.gitDir, "sharedindex.*"))
		copyInto(files, ".git/", append(shared, filepath.Join(r.gitDir, "index"))...)
		return nil
	}
	scratch, err := os.MkdirTemp("", "nuhuh-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	cmd := r.command(ctx, "-c", "core.splitIndex=false", "read-tree", "--no-recurse-submodules", commit)
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
	_, err = r.output(cmd)
	copyInto(files, ".git/", filepath.Join(scratch, "index"))
	return err
}

// copyInto passes over a source that is missing or is a link to somewhere else.
func copyInto(files map[string][]byte, folder string, sources ...string) {
	for _, source := range sources {
		if info, err := os.Lstat(source); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if content, err := os.ReadFile(source); err == nil {
			files[folder+filepath.Base(source)] = content
		}
	}
}
