//go:build manual

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"
)

// With this tag the program only writes its man pages and shell completions into the folder that it is given.
// The tag keeps the generators out of the binary that ships.
func init() {
	if err := writeManual(os.Args[len(os.Args)-1]); err != nil {
		os.Exit(complain(err))
	}
	os.Exit(exitOK)
}

func writeManual(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	for _, folder := range []string{man, completions} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	root := newRootCommand()
	root.DisableAutoGenTag = true
	for name, write := range map[string]func(string) error{
		"nuhuh.bash": func(file string) error { return root.GenBashCompletionFileV2(file, true) },
		"nuhuh.fish": func(file string) error { return root.GenFishCompletionFile(file, true) },
		"nuhuh.ps1":  root.GenPowerShellCompletionFileWithDesc,
		"_nuhuh":     root.GenZshCompletionFile,
	} {
		if err := write(filepath.Join(completions, name)); err != nil {
			return fmt.Errorf("writing %s: %w", name, err)
		}
	}
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "nuhuh " + version(), Manual: "nuhuh manual"}, man)
}
