package inspect

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/envfile"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

const maxEnvFileBytes = 4 << 20

// Env is where a key stands.
type Env struct {
	// Named is the lookup of the file that the claim names, if it names one.
	Named Lookup
	// Shared is set when that file is missing, but is of the kind that a repository holds.
	Shared bool
	// Files are those that the claim may mean, with templates last.
	Files []EnvFile
	// SetIn is a changed settings file of another kind that mentions the key: a compose file or a workflow sets variables too.
	SetIn string
}

// EnvFile is what one file says of a key.
type EnvFile struct {
	Name string
	// OtherKind marks a file that is no env file. The key is Set there if it is mentioned at all.
	OtherKind, Template bool
	// Err is set when a part of the file could not be read.
	Err error
	// Empty is about the value that counts.
	Set, Empty, Commented bool
}

func env(ctx context.Context, tree *work.Snapshot, claim patterns.Claim) (found Env) {
	key, names := claim.Subject, envFiles(tree)
	if claim.Env.File == "" {
		found.SetIn = lists.Find(tree.Changed, func(name string) bool { return isSettings(name) && hasWord(tree, name, key) })
	} else {
		var claimed claimedPath
		if found.Named, claimed = lookUp(tree, claim.Env.File); found.Named.Problem != nil {
			return found
		}
		switch names = slices.Concat(found.Named.Matches, claimed.among(names)); {
		case len(names) == 0:
			found.Shared = tree.Repo != nil && envfile.IsTemplate(claim.Env.File) && !tree.Repo.Ignores(ctx, found.Named.Path)
		case !envfile.IsEnvFile(names[0]):
			return Env{Files: []EnvFile{{Name: names[0], OtherKind: true, Set: hasWord(tree, names[0], key)}}}
		}
		slices.Sort(names)
	}
	for _, name := range slices.Compact(names) {
		entries, err := readEnv(tree.Project, name)
		file := EnvFile{Name: name, Template: envfile.IsTemplate(name), Err: err}
		for _, entry := range lists.Filter(entries, func(entry envfile.Entry) bool { return entry.Key == key }) {
			if entry.Commented {
				file.Commented = true
			} else {
				file.Set, file.Empty = true, entry.Value == ""
			}
		}
		found.Files = append(found.Files, file)
	}
	return found
}

func isSettings(name string) bool {
	return words.HasSuffix(name, ".yml", ".yaml", ".toml", ".json", ".sh", ".ini", ".properties", ".tf", "Dockerfile", "Makefile")
}

// envFiles lists the project's env files, ignored ones too, with templates last.
func envFiles(tree *work.Snapshot) []string {
	isEnvFile := func(name string) bool { return !strings.HasSuffix(name, "/") && envfile.IsEnvFile(name) }
	files := slices.Concat(lists.Filter(tree.Ignored, isEnvFile), lists.Filter(tree.Files, isEnvFile))
	templates := lists.Filter(files, envfile.IsTemplate)
	return append(slices.DeleteFunc(files, envfile.IsTemplate), templates...)
}

// readEnv can return both the entries that it made out and an error for the rest.
func readEnv(project *work.Project, name string) ([]envfile.Entry, error) {
	data, err := project.Read(name, maxEnvFileBytes)
	text := string(textfile.Decode(data))
	// As after git-crypt, or PowerShell's >> onto a UTF-8 file.
	if strings.Contains(text, "\x00") {
		err = errors.New("it is encrypted, or only partly UTF-16")
	}
	return envfile.Parse(text), err
}

// Secrets returns the values that the claims spell out and those in the project's env files.
// With a nil tree it looks only at the project's top.
func Secrets(project *work.Project, tree *work.Snapshot, claims []patterns.Claim) (settings []redact.Setting) {
	for _, claim := range claims {
		if claim.Env.Value != "" {
			settings = append(settings, redact.Setting{Key: claim.Subject, Value: claim.Env.Value})
		}
		if redact.MayBeSecret(claim.Subject, claim.Code.Value) {
			settings = append(settings, redact.Setting{Key: claim.Subject, Value: claim.Code.Value})
		}
	}
	names, folders := []string(nil), []string{""}
	if tree != nil {
		// Ignored folders hold such files as secrets/prod.env. They are read one level deep, as every check pays for it.
		names, folders = envFiles(tree), lists.Filter(tree.Ignored, func(name string) bool {
			folder, isFolder := strings.CutSuffix(name, "/")
			return isFolder && !toolchain.IsInstalled(folder) && !toolchain.IsOutput(folder)
		})
	}
	for _, folder := range folders {
		entries, _ := fs.ReadDir(project.Disk.FS(), path.Clean(folder))
		for _, entry := range entries {
			if envfile.IsEnvFile(entry.Name()) {
				names = append(names, folder+entry.Name())
			}
		}
	}
	for _, name := range slices.DeleteFunc(names, envfile.IsTemplate) {
		entries, err := readEnv(project, name) // what could be made out is hidden
		if err != nil && len(entries) == 0 {
			entries = readLinkedEnv(project.Absolute(name))
		}
		for _, entry := range entries {
			settings = append(settings, redact.Setting{Key: entry.Key, Value: entry.Value})
		}
	}
	return settings
}

// readLinkedEnv follows a link out of the project, as worktrees have to the checkout's file. Tests on the host follow it too.
func readLinkedEnv(link string) []envfile.Entry {
	if info, err := os.Stat(link); err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFileBytes {
		return nil
	}
	data, _ := os.ReadFile(link)
	return envfile.Parse(string(textfile.Decode(data)))
}
