package filetree

import (
	"os"
	"path"
	"path/filepath"
)

// A Stamp changes whenever its file does, even if the file keeps its size and date,
// because no program can set the time of an inode's last change. The zero Stamp is for no file.
type Stamp struct {
	Inode uint64
	// Modified and Changed are in nanoseconds since 1970.
	Size, Modified, Changed int64
	Mode                    uint32
	Regular                 bool
}

// Stamps returns the stamp of each name under root. It follows no link, so nothing is there below one.
// It returns nil where the system does not tell when an inode changed.
func Stamps(root string, names []string) []Stamp {
	if !canStamp {
		return nil
	}
	folders := map[string]bool{".": true}
	var isFolder func(name string) bool
	isFolder = func(name string) bool {
		is, known := folders[name]
		if !known && isFolder(path.Dir(name)) {
			info, err := os.Lstat(filepath.Join(root, name))
			is = err == nil && info.IsDir()
			folders[name] = is
		}
		return is
	}
	stamps := make([]Stamp, len(names))
	for i, name := range names {
		if filepath.IsLocal(name) && isFolder(path.Dir(name)) {
			stamps[i] = stamp(root + "/" + name)
		}
	}
	return stamps
}
