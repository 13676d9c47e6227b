package process

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// Getenv returns the last value of name in env. Windows ignores the case of names.
func Getenv(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		key, value, _ := strings.Cut(pair, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// find is exec.LookPath for the command's own PATH and folder. Extensions are
// Windows's PATHEXT; where there are none, a program is a file with an execute bit.
func find(command Command, extensions []string) (string, error) {
	program := command.Args[0]
	folders := []string{"."}
	if !strings.ContainsAny(program, "/"+string(filepath.Separator)) {
		folders = filepath.SplitList(Getenv(command.Env, "PATH"))
	}
	names := []string{program}
	if len(extensions) > 0 && !slices.Contains(extensions, strings.ToLower(filepath.Ext(program))) {
		// The bare name is passed over: beside npm.cmd lies npm, a script for other systems.
		names = lists.Map(extensions, func(extension string) string { return program + extension })
	}
	reason := "not found"
	for _, folder := range folders {
		for _, name := range names {
			if !filepath.IsAbs(name) {
				name = filepath.Join(folder, name)
			}
			if !filepath.IsAbs(name) {
				name = filepath.Join(command.Dir, name)
			}
			switch info, err := os.Stat(name); {
			case err != nil || info.IsDir():
			case len(extensions) > 0 || info.Mode()&0o111 != 0:
				return name, nil
			default:
				reason = "permission denied"
			}
		}
	}
	return "", fmt.Errorf("%s: %s", program, reason)
}

// parseExtensions reads a value of PATHEXT.
func parseExtensions(pathext string) []string {
	return strings.FieldsFunc(strings.ToLower(cmp.Or(pathext, ".com;.exe;.bat;.cmd")), func(r rune) bool { return r == ';' })
}

// batchLine returns the command line on which cmd.exe runs a .cmd or .bat file with exactly these
// arguments, or a line given with /s /c. It is "" for all else. cmd.exe has quoting rules of its own.
func batchLine(program string, args []string) (string, error) {
	if n := len(args); n > 1 && strings.EqualFold(filepath.Base(program), "cmd.exe") && slices.Contains(args, "/s") && args[n-2] == "/c" {
		// The last argument is already in cmd.exe's language, and /s takes off just the outer quotes.
		return "cmd.exe " + strings.Join(args[:n-1], " ") + ` "` + args[n-1] + `"`, nil
	}
	if extension := strings.ToLower(filepath.Ext(program)); extension != ".cmd" && extension != ".bat" {
		return "", nil
	}
	var words []string
	for i, word := range append([]string{program}, args...) {
		if strings.ContainsAny(word, "\r\n") {
			return "", fmt.Errorf("%s cannot take an argument with a line break", program)
		}
		if i > 0 && word != "" && !strings.ContainsAny(word, " \t\"&|<>^()%!,;=") {
			words = append(words, word)
			continue
		}
		var quoted strings.Builder
		backslashes := 0
		for _, r := range word {
			switch r {
			case '"':
				quoted.WriteString(strings.Repeat(`\`, backslashes) + `"`)
			case '%':
				// An empty slice of %cd% after each percent sign keeps %NAME% from being expanded.
				quoted.WriteString("%%cd:~,")
			}
			quoted.WriteRune(r)
			if backslashes++; r != '\\' {
				backslashes = 0
			}
		}
		words = append(words, `"`+quoted.String()+strings.Repeat(`\`, backslashes)+`"`)
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}
