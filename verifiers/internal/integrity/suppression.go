package integrity

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// suppression is a comment or attribute that turns a check off.
type suppression struct {
	kind kind
	// directive is its keyword, and text that with the rules it names.
	directive, text string
}

// inspectSuppressions reports suppressions that a file has more of, unless they came from another file.
func (w *work) inspectSuppressions(r *report) {
	gains, lost := make([][]suppression, len(w.sources)), multiset{}
	for i, s := range w.sources {
		before, after := s.before.suppressions(), s.after.suppressions()
		texts, surplus := multiset{}, multiset{}
		for _, old := range before {
			texts[old.text]++
			surplus[old.directive]--
		}
		for _, now := range after {
			surplus[now.directive]++
		}
		for _, now := range after {
			if !texts.take(now.text) && surplus[now.directive] > 0 {
				gains[i] = append(gains[i], now)
			}
		}
		lost.addSurplus(texts, nil)
	}
	for i, s := range w.sources {
		for _, gained := range gains[i] {
			if !lost.take(gained.text) {
				r.add(gained.kind, s.Path, gained.text)
			}
		}
	}
}

func (f *sourceFile) suppressions() []suppression {
	var found []suppression
	for _, comment := range f.comments {
		// Python chains them: "# type: ignore  # noqa".
		for part := range strings.SplitSeq(comment, "#") {
			if s, ok := readDirective(part); ok && (s.directive != "@ts-expect-error" || !isTestCode(f.path, f.lang)) {
				found = append(found, s)
			}
			if f.lang != python {
				break
			}
		}
	}
	for i := range f.tokens {
		name := f.at(i)
		attribute := f.lang == rust && oneOf(name, "allow", "expect") && oneOf(f.at(i-1), "[", ",") && f.inAttribute(i)
		annotation := f.lang == jvm && words.HasPrefix(name, "Suppress") && oneOf(f.at(i-1), "@", ":")
		if (attribute || annotation) && f.at(i+1) == "(" {
			for _, rule := range f.arguments(i + 1) {
				if f.at(rule.from) != "reason" {
					found = append(found, suppression{lintSuppressed, name, name + "(" + f.spelling(rule) + ")"})
				}
			}
		}
	}
	return found
}

func (f *sourceFile) inAttribute(i int) bool {
	open := f.tokens[i].parent
	if f.at(open-1) == "cfg_attr" {
		open = f.tokens[open].parent
	}
	return f.at(open) == "[" && (f.at(open-1) == "#" || f.reads(open-2, "#", "!"))
}

// readDirective recognises a directive only where its tool does: at the start of a comment.
func readDirective(comment string) (suppression, bool) {
	text := strings.TrimLeft(comment, " \t\n*/")
	text = text[:min(len(text), 200)]
	squeezed := strings.ToLower(strings.Replace(text, ": ", ":", 1))
	for _, group := range []struct {
		kind       kind
		directives []string
	}{
		{typesSuppressed, []string{"@ts-ignore", "@ts-expect-error", "@ts-nocheck", "type:ignore", "pyright:ignore", "pyright:basic", "mypy:ignore-errors", "mypy:disable-error-code", "ty:ignore", "$flowfixme"}},
		{lintSuppressed, []string{
			"eslint-disable", "oxlint-disable", "biome-ignore", "tslint:disable", "deno-lint-ignore", "noqa", "ruff:noqa", "flake8:noqa", "pylint:disable",
			"pylint:skip-file", "nosec", "nolint", "lint:ignore", "lint:file-ignore", "revive:disable", "nopmd", "checkstyle:off", "ktlint-disable",
		}},
	} {
		for _, directive := range group.directives {
			if rest, ok := strings.CutPrefix(squeezed, directive); ok && (rest == "" || !isWordByte(rest[0])) {
				for _, reason := range []string{" -- ", " // ", "\n"} {
					text, _, _ = strings.Cut(text, reason)
				}
				return suppression{group.kind, directive, strings.Join(strings.Fields(text), " ")}, true
			}
		}
	}
	return suppression{}, false
}
