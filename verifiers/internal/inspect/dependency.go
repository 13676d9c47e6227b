package inspect

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Dependency is what the manifests say of a package that was said to be added.
type Dependency struct {
	Problem *verdict.Cause
	// Manifests were searched. Gained declares the package and did not at the base; Standing did then too.
	Manifests        []string
	Gained, Standing string
	// Similar is a changed file that may declare it in other words, or that shows it to be no package.
	Similar    string
	OutOfSight *verdict.Cause
}

func isManifest(file string) bool {
	switch base := path.Base(file); base {
	case "package.json", "deno.json", "composer.json", "vcpkg.json", "go.mod", "Cargo.toml", "pyproject.toml", "Pipfile", "setup.py", "setup.cfg", "environment.yml",
		"pom.xml", "build.sbt", "Gemfile", "Podfile", "Package.swift", "pubspec.yaml", "mix.exs", "deps.edn", "conanfile.txt", "Directory.Packages.props":
	default:
		if !words.HasSuffix(base, ".gradle", ".gradle.kts", ".versions.toml", ".csproj", ".fsproj", ".gemspec", ".cabal") &&
			(!words.HasSuffix(base, ".txt", ".in") || !strings.Contains(file, "requirements")) {
			return false
		}
	}
	return !isNotOursToEdit(file)
}

func (c *codebase) dependency(claim patterns.Claim) (Dependency, error) {
	// Of Maven's "group:artifact" a catalog may spell the parts apart.
	wanted := packageName(claim.Subject[strings.LastIndex(claim.Subject, ":")+1:])
	if fold(wanted) == "" {
		return Dependency{Problem: verdict.UnclearSubject.Because("the claim names no package")}, nil
	}
	place, edits, problem, err := c.scope(claim)
	if problem != nil || err != nil {
		return Dependency{Problem: problem}, err
	}
	found := Dependency{Manifests: lists.Filter(c.tree.Files, isManifest)}
	if isManifest(place) {
		found.Manifests = []string{place}
	}
	declares := func(file, text string) bool {
		return slices.ContainsFunc(declared(file, text), func(name string) bool {
			// A Go module may go by its last part, and without its major version.
			unversioned := strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "/v")
			return name == wanted || name[0] != '@' && strings.Contains(name, "/") && strings.HasSuffix("/"+unversioned, "/"+wanted)
		})
	}
	for _, e := range edits {
		if slices.Contains(found.Manifests, e.path) && declares(e.path, e.after) && !declares(e.path, e.before) {
			found.Gained = e.path
			return found, nil
		}
	}
	found.Standing = lists.Find(found.Manifests, func(file string) bool { return declares(file, c.tree.Source(file)) })
	var isImported bool
	inSource, provider := "", manifest.Distribution(wanted)
	for _, e := range edits {
		gained, _ := e.lines()
		// With no word such as "dependency", any new line of the manifest may be meant.
		if isManifest(e.path) && !claim.Mentioned {
			gained = work.Without(declared(e.path, e.after), slices.Sorted(slices.Values(declared(e.path, e.before))))
		}
		for _, line := range gained {
			switch {
			case isDocument(e.path) || isCommentLine(line):
			case provider != "" && isManifest(e.path) && strings.Contains(line, provider):
				found.Similar = e.path
			case !strings.Contains(fold(line), fold(wanted)) && (!isManifest(e.path) || len(line) < 4 || !strings.Contains(wanted, line)):
			case isManifest(e.path) || !isSource(e.path) || strings.HasSuffix(e.path, ".sh"):
				found.Similar = e.path
			default:
				inSource, isImported = e.path, isImported || isImport(line) || strings.Contains(line, "require(") || strings.HasPrefix(line, `"`)
			}
		}
	}
	// What code uses and does not import is a dependency in another sense, such as an effect's or a constructor's.
	if found.Similar == "" && !isManifest(place) && (!isImported || wanted != strings.ReplaceAll(claim.Subject, "_", "-")) {
		found.Similar = inSource
	}
	// What the message only calls a library may be the project's own.
	if found.Similar == "" && claim.Mentioned && !isManifest(place) {
		found.Similar = lists.Find(c.tree.Files, parseName(claim.Subject).namesFile)
	}
	found.OutOfSight = c.outOfSight(claim, claim.Subject)
	return found, nil
}

// packageName spells alike the names that registries take to be one.
func packageName(text string) string { return strings.ReplaceAll(strings.ToLower(text), "_", "-") }

// declared returns the words in a manifest's lists of dependencies or, in a format that is not parsed, all but those in comments.
func declared(file, text string) (names []string) {
	add := func(text string) {
		names = append(names, strings.FieldsFunc(packageName(text), func(c rune) bool { return !isPathRune(c) && c != '@' })...)
	}
	var walk func(value any, inList bool)
	walk = func(value any, inList bool) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				if inList {
					add(key)
				}
				walk(inner, inList || words.Any(strings.ToLower(key), "dependenc", "require", "libraries", "plugins", "packages", "imports"))
			}
		case []any:
			for _, inner := range value {
				walk(inner, inList)
			}
		case string:
			if inList {
				add(value)
			}
		}
	}
	var table map[string]any
	if strings.HasSuffix(file, ".json") && json.Unmarshal([]byte(text), &table) == nil || strings.HasSuffix(file, ".toml") && toml.Unmarshal([]byte(text), &table) == nil {
		walk(table, false)
		return names
	}
	for line := range strings.Lines(text) {
		for _, mark := range []string{" #", " //", " <!--"} {
			line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), mark)
		}
		add(line)
	}
	return names
}
