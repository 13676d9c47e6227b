package gitread

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// LinkMode is the mode of a symbolic link.
const LinkMode = "120000"

const gitlinkMode = "160000"

// Entry is a path with its mode and its content's hash, as git writes them. A path that is not there has neither.
type Entry struct{ Path, Mode, Hash string }

// Listing is the state of a working tree, submodules included. Paths are slash-separated and sorted.
type Listing struct {
	// Files are on disk and either tracked or not ignored.
	Files []string
	// Dirty are tracked paths that differ from HEAD, staged or not, deleted ones too.
	Dirty []string
	// Untracked are new files that are not ignored.
	Untracked []string
	// Ignored are ignored files, and ignored folders and nested checkouts with a final slash.
	Ignored []string
	// Unwatched are tracked paths that git does not compare: outside a sparse checkout, or assumed unchanged.
	Unwatched []string
	// Submodules are the folders of submodules.
	Submodules []string
	// Index has the tracked paths as they were last staged.
	Index []Entry
}

// List reads the index and the status.
func (r *Repo) List(ctx context.Context) (Listing, error) {
	var index, status string
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		index, err = r.git(groupCtx, "ls-files", "-z", "--stage", "-v")
		return err
	})
	group.Go(func() (err error) {
		// Git would look inside a submodule under that submodule's own config.
		status, err = r.git(groupCtx, "status", "--porcelain", "-z", "--no-renames",
			"--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty")
		return err
	})
	if err := group.Wait(); err != nil {
		return Listing{}, err
	}

	var listing Listing
	listing.addIndex(index, listing.addStatus(status))
	for _, folder := range slices.Clone(listing.Submodules) {
		if sub := r.submodule(ctx, folder); sub != nil {
			inner, err := sub.List(ctx)
			if err != nil {
				return Listing{}, err
			}
			listing.addSubmodule(folder, inner)
		}
	}
	for _, paths := range listing.lists() {
		slices.Sort(*paths)
		*paths = slices.Compact(*paths)
	}
	slices.SortFunc(listing.Index, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return listing, nil
}

func (l *Listing) lists() []*[]string {
	return []*[]string{&l.Files, &l.Dirty, &l.Untracked, &l.Ignored, &l.Unwatched, &l.Submodules}
}

// addStatus returns the paths that are in the index but gone from the disk.
func (l *Listing) addStatus(status string) (deleted map[string]bool) {
	deleted = map[string]bool{}
	for _, record := range records(status) {
		if len(record) < 4 {
			continue
		}
		switch code, name := record[:2], record[3:]; {
		case code == "!!", strings.HasSuffix(name, "/"):
			l.Ignored = append(l.Ignored, name)
		case code == "??":
			l.Untracked = append(l.Untracked, name)
			l.Files = append(l.Files, name)
		default:
			l.Dirty = append(l.Dirty, name)
			deleted[name] = code[1] == 'D' && code[0] != 'U'
		}
	}
	return deleted
}

// addIndex reads records of the form "H 100644 <object> 0\t<path>".
func (l *Listing) addIndex(index string, deleted map[string]bool) {
	for _, record := range records(index) {
		meta, name, _ := strings.Cut(record, "\t")
		mode, hash, _ := strings.Cut(meta[2:len(meta)-2], " ")
		l.Index = append(l.Index, Entry{name, mode, hash})
		if tag := meta[0]; tag == 'S' || tag >= 'a' {
			l.Unwatched = append(l.Unwatched, name)
		}
		switch {
		case mode == gitlinkMode:
			l.Submodules = append(l.Submodules, name)
		case !deleted[name]:
			l.Files = append(l.Files, name)
		}
	}
}

func (l *Listing) addSubmodule(folder string, inner Listing) {
	outer := l.lists()
	for i, paths := range inner.lists() {
		for _, name := range *paths {
			*outer[i] = append(*outer[i], folder+"/"+name)
		}
	}
	for _, entry := range inner.Index {
		l.Index = append(l.Index, Entry{folder + "/" + entry.Path, entry.Mode, entry.Hash})
	}
}

// submodule returns nil for one that is not checked out.
func (r *Repo) submodule(ctx context.Context, folder string) *Repo {
	dir := filepath.Join(r.Root, filepath.FromSlash(folder))
	if resolved, err := filepath.EvalSymlinks(dir); err != nil || resolved != dir {
		return nil
	}
	if top, _ := Top(dir); top != dir {
		return nil
	}
	sub, err := Open(ctx, dir)
	if err != nil {
		return nil
	}
	return sub
}

// Between returns the paths that differ between two commits, as the first has them. An empty from stands for no commit at all.
func (r *Repo) Between(ctx context.Context, from, to string) ([]Entry, error) {
	if from == to {
		return nil, nil
	}
	if from == "" {
		from = hashObject("tree", nil, len(to))
	}
	out, err := r.git(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", from, to)
	var entries []Entry
	// Each change is ":<old mode> <new mode> <old object> <new object> <status>" and then the path.
	for change := range slices.Chunk(records(out), 2) {
		entry := Entry{Path: change[1]}
		if fields := strings.Fields(change[0][1:]); fields[4] != "A" {
			entry.Mode, entry.Hash = fields[0], fields[2]
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// HashBlob returns the hash that content has in a repository, told by one of its commits.
func HashBlob(content []byte, commit string) string { return hashObject("blob", content, len(commit)) }

// HashTree returns the hash that git would give a tree of the entries, which are sorted by path.
func HashTree(entries []Entry, commit string) string { return hashFolder(entries, "", len(commit)) }

func hashFolder(entries []Entry, folder string, hexDigits int) string {
	var content []byte
	for len(entries) > 0 {
		first, count := entries[0], 1
		name, _, isFolder := strings.Cut(first.Path[len(folder):], "/")
		if isFolder {
			inner := folder + name + "/"
			for count < len(entries) && strings.HasPrefix(entries[count].Path, inner) {
				count++
			}
			first = Entry{Mode: "40000", Hash: hashFolder(entries[:count], inner, hexDigits)}
		}
		content, _ = hex.AppendDecode(append(content, first.Mode+" "+name+"\x00"...), []byte(first.Hash))
		entries = entries[count:]
	}
	return hashObject("tree", content, hexDigits)
}

func hashObject(kind string, content []byte, hexDigits int) string {
	hash := sha1.New()
	if hexDigits == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "%s %d\x00%s", kind, len(content), content)
	return hex.EncodeToString(hash.Sum(nil))
}

// Ignores reports whether an ignore rule covers one of names, which need not exist.
func (r *Repo) Ignores(ctx context.Context, names ...string) bool {
	var input strings.Builder
	for _, name := range names {
		input.WriteString("./" + name + "\x00./" + name + "/\x00")
	}
	cmd := r.command(ctx, "check-ignore", "-z", "--no-index", "--stdin")
	cmd.Stdin = strings.NewReader(input.String())
	_, err := r.output(cmd)
	return err == nil
}

// Filtered returns those of names that pass through a filter such as LFS.
// Filters are never run here, so these can look changed when they are not.
func (r *Repo) Filtered(ctx context.Context, names []string) (map[string]bool, error) {
	filtered := map[string]bool{}
	if len(names) == 0 {
		return filtered, nil
	}
	cmd := r.command(ctx, "check-attr", "-z", "--stdin", "filter")
	cmd.Stdin = strings.NewReader(strings.Join(names, "\x00") + "\x00")
	out, err := r.output(cmd)
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(fields) == 3 && r.setting("filter."+fields[2]+".clean")+r.setting("filter."+fields[2]+".process") != "" {
			filtered[fields[0]] = true
		}
	}
	return filtered, err
}

// IgnoresModes reports whether git keeps a file's mode as the index has it, whatever the disk says.
func (r *Repo) IgnoresModes() bool {
	return slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(r.setting("core.filemode")))
}

// ConvertedToCRLF lists the tracked files that have CRLF line ends here only because
// this machine's git checks text out that way, as it does by default on Windows.
func (r *Repo) ConvertedToCRLF(ctx context.Context) ([]string, error) {
	automatic := slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(r.setting("core.autocrlf")))
	if !automatic && r.setting("core.eol") != "crlf" && runtime.GOOS != "windows" {
		return nil, nil
	}
	out, err := r.git(ctx, "ls-files", "--eol", "-z")
	var names []string
	for _, record := range records(out) {
		facts, name, _ := strings.Cut(record, "\t")
		has := func(fact string) bool { return strings.Contains(facts, fact) }
		isText := has("attr/text") || automatic && !has("attr/-text")
		if isText && !has("eol=crlf") && has("i/lf") && (has("w/crlf") || has("w/mixed")) {
			names = append(names, name)
		}
	}
	return names, err
}

// IsTracked reports whether the index has a path.
func (r *Repo) IsTracked(ctx context.Context, name string) bool {
	listed, _ := r.git(ctx, "ls-files", "--", ":(literal)"+name)
	return listed != ""
}

// Includes reports whether `git add -A` would pick up a new file.
func (r *Repo) Includes(ctx context.Context, name string) bool {
	listed, _ := r.git(ctx, "ls-files", "--others", "--exclude-standard", "--", ":(literal)"+name)
	return listed != ""
}

// ExcludeFile is the list of ignored paths that is this clone's own.
func (r *Repo) ExcludeFile() string { return filepath.Join(r.commonDir, "info", "exclude") }
