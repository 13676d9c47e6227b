package hooks

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
)

//go:embed skills/done-prover/SKILL.md
var skill []byte

// skillMark tells any version of this skill from another of the same name.
const skillMark = "<!-- Installed by nuhuh."

func skillPath(clientFolder string) string {
	return filepath.Join(clientFolder, "skills", "done-prover", "SKILL.md")
}

func installSkill(clientFolder string) error {
	path := skillPath(clientFolder)
	old, err := os.ReadFile(path)
	switch {
	case bytes.Equal(old, skill):
		return nil
	case err == nil && !bytes.Contains(old, []byte(skillMark)):
		return fmt.Errorf("%s is another one; remove it and run `nuhuh init` again", path)
	}
	return filetree.Write(filepath.Dir(path), map[string][]byte{filepath.Base(path): skill})
}

func hasOwnSkill(clientFolder string) bool {
	old, _ := os.ReadFile(skillPath(clientFolder))
	return bytes.Contains(old, []byte(skillMark))
}

func removeSkill(clientFolder string) {
	path := skillPath(clientFolder)
	if !hasOwnSkill(clientFolder) {
		return
	}
	os.Remove(path)
	// Its two folders go if they are empty, but not a link to a folder.
	for _, folder := range []string{filepath.Dir(path), filepath.Dir(filepath.Dir(path))} {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			os.Remove(folder)
		}
	}
}
