package work

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxHiddenFiles bounds the search of ignored folders for a file named by its end.
const maxHiddenFiles = 50_000

func (s *Snapshot) listHidden(folders Folders) []string {
	var files []string
	for _, ignored := range s.Ignored {
		folder, isFolder := strings.CutSuffix(ignored, "/")
		if !isFolder {
			continue
		}
		_ = fs.WalkDir(s.Disk.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case len(files) >= maxHiddenFiles:
				return fs.SkipAll
			case err != nil:
			case !entry.IsDir():
				files = append(files, name)
			case folders.IsInstalled(name):
				return fs.SkipDir
			}
			return nil
		})
	}
	return files
}

// Included lists the ignored files that the user's globs let in.
func (s *Snapshot) Included(globs []string) []string {
	var files []string
	for _, glob := range globs {
		matches, _ := doublestar.Glob(s.Disk.FS(), path.Clean(glob))
		for _, match := range matches {
			_ = fs.WalkDir(s.Disk.FS(), match, func(name string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil:
				case strings.EqualFold(entry.Name(), ".git") && entry.IsDir(): // it holds remotes and their credentials
					return fs.SkipDir
				case !entry.IsDir() && s.IsIgnored(name) && name != ".git" && !strings.Contains(strings.ToLower("/"+name), "/.git/"):
					files = append(files, name)
				}
				return nil
			})
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
