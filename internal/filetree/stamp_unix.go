//go:build unix

package filetree

import "golang.org/x/sys/unix"

const canStamp = true

func stamp(name string) Stamp {
	var s unix.Stat_t
	if unix.Lstat(name, &s) != nil {
		return Stamp{}
	}
	mode := uint32(s.Mode) //nolint:unconvert // it is narrower on macOS
	return Stamp{Inode: s.Ino, Size: s.Size, Modified: s.Mtim.Nano(), Changed: s.Ctim.Nano(), Mode: mode, Regular: mode&unix.S_IFMT == unix.S_IFREG}
}
