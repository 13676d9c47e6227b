//go:build unix

package work

import (
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// readEach hands over the start of each file in one folder. It makes three system calls a file, where package os makes eight.
func (p *Project) readEach(dir string, files []string, buffer []byte, use func(name string, data []byte)) {
	folder, err := p.Disk.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return
	}
	defer folder.Close()
	at := int(folder.Fd())
	for _, name := range files {
		// A link may lead out of the project, and a named pipe must not hang the read.
		file, err := unix.Openat(at, path.Base(name), unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		size, err := unix.Pread(file, buffer, 0)
		_ = unix.Close(file)
		if err == nil {
			use(name, buffer[:size])
		}
	}
}
