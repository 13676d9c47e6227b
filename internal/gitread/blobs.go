package gitread

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// maxBlobBytes is the largest file that Blobs returns.
const maxBlobBytes = 8 << 20

// Blobs returns the content at commit of those names that were files there.
// One too large to hold is present with nil content.
func (r *Repo) Blobs(ctx context.Context, commit string, names []string) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	// The batch format has no room for a line break in a name.
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.ContainsAny(name, "\r\n") })
	if commit == "" || len(names) == 0 {
		return blobs, nil
	}
	objects := lists.Map(names, func(name string) string { return commit + ":" + name })
	return blobs, r.readObjects(ctx, objects, func(i int, content *io.LimitedReader) (err error) {
		if content.N > maxBlobBytes {
			blobs[names[i]] = nil
			return nil
		}
		blobs[names[i]], err = io.ReadAll(content)
		return err
	})
}

// Export writes a commit's files into the folder under, as git stores them, and returns their paths.
func (r *Repo) Export(ctx context.Context, commit string, into *os.Root, under string) ([]string, error) {
	out, err := r.git(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	var names, modes, objects, nested []string
	for _, record := range records(out) {
		meta, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(meta)
		if fields[0] != gitlinkMode {
			names, modes, objects = append(names, path.Join(under, name)), append(modes, fields[0]), append(objects, fields[2])
		} else if sub := r.submodule(ctx, name); sub != nil {
			inner, err := sub.Export(ctx, fields[2], into, path.Join(under, name))
			if err != nil {
				return nil, err
			}
			nested = append(nested, inner...)
		}
	}
	var written []string
	err = r.readObjects(ctx, objects, func(i int, content *io.LimitedReader) error {
		written = append(written, names[i])
		return writeBlob(into, names[i], modes[i], content)
	})
	written = append(written, nested...)
	slices.Sort(written)
	return written, err
}

func writeBlob(into *os.Root, name, mode string, content io.Reader) error {
	switch mode {
	case LinkMode:
		target, err := io.ReadAll(content)
		if err := cmp.Or(err, into.MkdirAll(path.Dir(name), 0o755)); err != nil {
			return err
		}
		return into.Symlink(string(target), name)
	case "100755":
		return filetree.Copy(into, name, os.O_TRUNC, 0o755, content)
	}
	return filetree.Copy(into, name, os.O_TRUNC, 0o644, content)
}

// readObjects calls each for every one of objects that is a blob.
func (r *Repo) readObjects(ctx context.Context, objects []string, each func(i int, content *io.LimitedReader) error) error {
	ctx, stop := context.WithCancel(ctx)
	cmd := r.command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin = strings.NewReader(strings.Join(objects, "\n") + "\n")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return err
	}
	defer func() {
		stop()
		_ = cmd.Wait() // a failure has shown as a short read
	}()

	reader := bufio.NewReaderSize(stdout, 64<<10)
	for i := range objects {
		header, err := reader.ReadString('\n')
		if err != nil {
			return fmt.Errorf("git could not read %s in %s; run `git fsck` there: %w", objects[i], r.Root, err)
		}
		fields := strings.Fields(header)
		size, err := strconv.ParseInt(fields[len(fields)-1], 10, 64)
		if err != nil {
			continue // "<name> missing"
		}
		content := &io.LimitedReader{R: reader, N: size}
		if fields[1] == "blob" {
			if err := each(i, content); err != nil {
				return err
			}
		}
		if _, err := io.CopyN(io.Discard, reader, content.N+1); err != nil {
			return err
		}
	}
	return nil
}
