package toolchain

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// ErrorLine picks the line of a red run's output that most likely names the cause.
func ErrorLine(output []byte) string {
	text, chatter := redact.Plain(string(output)), append([]string{"> ", "$ ", "#", "ok ", "✓", "✔", "at ", "warning"}, all().Chatter...)
	var reported, last string
	for _, k := range toolchains().Kinds {
		if k.Report != nil && reported == "" {
			text, reported = k.Report(text)
		}
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch lower := strings.ToLower(line); {
		case words.HasPrefix(lower, chatter...) || strings.Contains(line, "]: Leaving directory") || !strings.ContainsFunc(line, unicode.IsLetter):
		case words.Any(lower, "error:", "error[", "error "), strings.HasPrefix(lower, "fatal"):
			return line
		default:
			last = line
		}
	}
	return cmp.Or(reported, last)
}

// Idled reports whether output is only a tool's word that it had nothing to run.
func Idled(output []byte) bool {
	return slices.ContainsFunc(toolchains().Kinds, func(k project.Kind) bool { return k.Idled != nil && k.Idled(string(output)) })
}

// RefusesFolder explains a tool that does not work under a folder of this name.
func RefusesFolder(output, folder string) *verdict.Cause {
	for _, bad := range all().BadFolders {
		if strings.Contains(output, bad.Complaint) && strings.ContainsAny(folder, bad.Characters) {
			return verdict.UnreadableFile.Because("%s; rename the folder", bad.Sentence)
		}
	}
	return nil
}

// RefusedEncoding returns how a manifest was saved, if output has its tool's words for refusing that.
func RefusedEncoding(name, output string, saved func() []byte) string {
	for _, c := range all().Encodings {
		if !slices.Contains(c.Files, path.Base(name)) || !words.Any(output, slices.Concat(c.UTF16, c.NotUTF8, c.ByteOrderMark)...) {
			continue
		}
		switch data := saved(); {
		case textfile.UTF16(data) != nil && words.Any(output, c.UTF16...):
			return "as UTF-16"
		case !utf8.Valid(data) && words.Any(output, c.NotUTF8...):
			return "in an encoding other than UTF-8"
		case bytes.HasPrefix(data, []byte("\ufeff")) && words.Any(output, c.ByteOrderMark...):
			return "with a byte-order mark"
		}
	}
	return ""
}
