package patterns

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"golang.org/x/text/unicode/norm"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// A setting is what a passage takes from the headings and lead-ins above it.
type setting struct {
	// lead holds the tokens of the nearest lead-in, without its colon.
	lead []token
	// languages are the lead-in's, for an item that is only a path or a command.
	languages []*language
	// muted is set under a plan, a list of instructions and the like.
	muted bool
	// planned is set after prose that speaks of a plan. It mutes a list or a table, but no further prose.
	planned bool
	// marks go on the start token of the passage.
	marks classSet
}

// maxLeadTokens is how much of a lead-in's end its items see.
const maxLeadTokens = 24

// maxSignatureLines allows for a signature that was wrapped.
const maxSignatureLines = 3

// An outline walks a message's blocks and hands each sentence to visit, until that returns false.
type outline struct {
	source  []byte
	chooser chooser
	visit   func(*sentence) bool
	buffer  []token
	stopped bool
}

func eachSentence(lib *library, message string, visit func(*sentence) bool) {
	message = strings.ToValidUTF8(message, "\ufffd")
	for _, swap := range [][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\ufeff", ""}, {"\u00a0", " "}, {"\u3000", " "}, {"\x00", " "}, {"\\`", "`"}} {
		message = strings.ReplaceAll(message, swap[0], swap[1])
	}
	// The data files spell Hangul and voiced kana composed. Text that is so already is not copied.
	message = norm.NFC.String(message)
	o := outline{source: []byte(joinRows(message)), chooser: chooser{lib, message, map[*lazyLanguage]int{}}, visit: visit}
	document := parseMarkdown(o.source)
	o.blocks(document.FirstChild(), o.whole(document))
}

// whole reads all of a pull request's description as a recap of changes. It is known by the line that an agent signs it with.
func (o *outline) whole(document ast.Node) setting {
	for node := document.LastChild(); node != nil; node = node.PreviousSibling() {
		if node.Kind() == ast.KindParagraph && node.Lines().Len() <= maxSignatureLines && words.Any(singleSpaced(string(node.Lines().Value(o.source))), o.chooser.names.signatures...) {
			return setting{marks: setOf(cInRecap, cSigned)}
		}
	}
	return setting{}
}

// blocks reads a run of sibling blocks. A heading governs the lists of its
// section and the paragraph right under it; a lead-in governs the next block.
// Where that block is a file in bold or as a heading, either one also governs those like it that follow.
// Code blocks and block quotes are other people's words, and are not read.
func (o *outline) blocks(first ast.Node, outer setting) {
	var headings [7]setting
	var series setting
	// stepsMuted is set while the last numbered list of the section was muted.
	stepsMuted, headed := false, false
	section, next := outer, outer
	for node := first; node != nil && !o.stopped; node = node.NextSibling() {
		switch n := asHeading(node, o.source).(type) {
		case *ast.Heading:
			// Several lines above "---" are a paragraph and a rule, whatever Markdown makes of them.
			if n.Lines().Len() > 1 {
				o.paragraph(flatten(n, o.source), next, section)
				next = outer
				continue
			}
			// A lead-in right above the first heading governs them all: "Here is my review:".
			if !headed && next.lead != nil {
				headings[0] = setting{marks: next.marks, muted: slices.ContainsFunc(next.lead, func(t token) bool { return t.is(cPlan) })}
			}
			above := outer
			for _, higher := range headings[:n.Level] {
				above.muted, above.marks = above.muted || higher.muted, above.marks.with(higher.marks)
				if len(higher.languages) > len(above.languages) {
					above.languages = higher.languages
				}
			}
			text := flatten(n, o.source)
			if series = o.series(n, text, series, next); series.lead != nil {
				series.muted = series.muted || above.muted
				above = series
			}
			section, _ = o.passage(text, above, true)
			clear(headings[n.Level:])
			stepsMuted, headed = false, true
			headings[n.Level], next = section, section
		case *ast.Paragraph, *ast.TextBlock:
			if spillsFromQuote(n) {
				continue
			}
			text := flatten(n, o.source)
			if series = o.series(n, text, series, next); series.lead != nil {
				next = series
			}
			next.marks = next.marks.with(section.marks)
			next = o.paragraph(text, next, section)
		case *ast.HTMLBlock:
			if text := strings.TrimSpace(stripHTML(rawHTML(n, o.source))); text != "" {
				next = o.paragraph(text, next, section)
			}
		case *ast.List:
			// Steps with code or prose between them parse as several lists, whose numbers go on.
			next.muted, next.marks = next.muted || section.muted || stepsMuted && n.Start > 1, next.marks.with(section.marks)
			if n.IsOrdered() {
				stepsMuted = next.muted || next.planned
			}
			o.list(n, next)
			// Numbered steps with bullets between them parse as lists side by side, all under one plan.
			muted := next.muted || next.planned
			next = outer
			if _, ok := n.NextSibling().(*ast.List); ok && muted {
				next.muted = true
			}
		case *gfm.Table:
			next.muted, next.marks = next.muted || section.muted, next.marks.with(section.marks)
			o.table(n, next)
			next = outer
		default:
			if node.Kind() == ast.KindThematicBreak {
				series = setting{}
			}
			next = setting{muted: next.muted && next.lead != nil && node.Kind() != ast.KindThematicBreak}
		}
	}
}

// series returns the setting that a run of files in bold or as headings stands under, or none if the block is not one of them.
func (o *outline) series(block ast.Node, text string, running, next setting) setting {
	if running.lead == nil {
		running = next
	}
	if _, bold := block.FirstChild().(*ast.Emphasis); running.lead == nil || !bold && block.Kind() != ast.KindHeading {
		return setting{}
	}
	sc := newScanner(cutNumber(text), running.languages, o.chooser.names)
	if file, _ := sc.next(); !file.is(cFile) {
		return setting{}
	}
	if after, ok := sc.next(); ok && !after.is(cBreak) && !strings.Contains(sc.text[:sc.at], "\n") {
		return setting{}
	}
	return running
}

// paragraph reads the lines of a paragraph, and returns the setting for the block after it.
func (o *outline) paragraph(text string, in, section setting) setting {
	after := setting{muted: section.muted, marks: section.marks}
	following := after
	for _, line := range joinWrapped(text) {
		line, bulleted := cutBullet(line)
		if bulleted {
			in.marks = in.marks.with(setOf(cItem))
		}
		lead, introduces := o.passage(line, in, false)
		if introduces {
			in, following = lead, lead
		} else {
			following = after
			following.planned = lead.muted && !in.muted && !in.marks.has(cSigned)
		}
	}
	return following
}

func (o *outline) list(list *ast.List, in setting) {
	in.muted, in.marks = in.muted || in.planned, in.marks.with(setOf(cItem))
	for item := list.FirstChild(); item != nil && !o.stopped; item = item.NextSibling() {
		head, own := item.FirstChild(), in
		if head == nil || head.Kind() != ast.KindParagraph && head.Kind() != ast.KindTextBlock {
			o.blocks(head, in)
			continue
		}
		if box, ok := head.FirstChild().(*gfm.TaskCheckBox); ok {
			own.muted = !box.IsChecked
			own.marks = own.marks.with(setOf(cTicked, cInRecap))
		}
		o.blocks(head.NextSibling(), o.paragraph(flatten(head, o.source), own, setting{muted: own.muted, marks: in.marks}))
	}
}

// passage reads one line. It returns the setting that the line would give a list
// under it, and whether it is worded as a lead-in: a label, or a line that ends in a colon.
func (o *outline) passage(text string, in setting, heading bool) (setting, bool) {
	text = singleSpaced(cutNumber(text))
	languages := o.chooser.languagesOf(text)
	if len(in.languages) > len(languages) {
		languages = in.languages
	}
	sc := newScanner(text, languages, o.chooser.names)
	out := setting{muted: in.muted, languages: languages, marks: in.marks.without(setOf(cTicked))}
	introduces := false
	for first := true; sc.at < len(text) && !o.stopped; first = false {
		s := &sentence{passage: text, languages: languages, muted: in.muted, tokens: o.buffer[:0]}
		start := token{classes: setOf(cStart, cBreak), start: sc.at, end: sc.at}
		if first {
			start.classes = start.classes.with(in.marks)
			if in.lead != nil {
				s.tokens, s.own = append(s.tokens, in.lead...), len(in.lead)
				start.classes = start.classes.with(setOf(cColon))
			}
		}
		s.tokens = sc.sentence(append(s.tokens, start))
		o.buffer = s.tokens
		if len(s.ownTokens()) == 2 {
			continue
		}
		pairBrackets(s.tokens)
		for i := range s.tokens {
			s.holds, s.wordBits = s.holds.with(s.tokens[i].classes), s.wordBits|s.tokens[i].wordBit
		}
		s.retag()
		s.muted = s.muted || first && in.marks.has(cSigned) && in.marks.has(cItem) && s.isOfAnotherChange()
		o.stopped = !o.visit(s)

		end := len(s.tokens) - 1
		colon := s.tokens[end-1].is(cColon)
		label := first && !s.tokens[end].is(cStop) && (end-s.own <= 8 || s.tokens[s.own+1].is(cExplains)) && !slices.ContainsFunc(s.tokens[s.own+1:], func(t token) bool { return t.is(cColon) })
		announces := heading || colon || s.ownHolds(cFollowing)
		introduces = announces || label && (s.ownHolds(cPlan) || !s.holds.meets(setOf(cPass, cTick, cTicked)))
		out.muted = out.muted || s.ownHolds(cPlan) && (introduces || !in.marks.has(cItem)) || announces && s.announcesUnreal(heading)
		out.marks = s.marksBelow(out.marks)
		if sc.at >= len(text) {
			out.lead = s.asLead()
		}
	}
	return out, introduces
}

// isOfAnotherChange reports whether an item is labelled with a pull request's number, as in the list of a stack or a release.
// A short number may count the findings of a review.
func (s *sentence) isOfAnotherChange() bool {
	isNumber := func(t token) bool {
		digits, marked := strings.CutPrefix(s.passage[t.start:t.end], "#")
		return marked && len(digits) > 2 && strings.Trim(digits, "0123456789") == ""
	}
	own := s.ownTokens()
	return isNumber(own[1]) || isNumber(own[len(own)-2]) && own[len(own)-3].is(cFirm)
}

// marksBelow says what the lines under this one are: an aside, a list of new files, or a recap of changes.
func (s *sentence) marksBelow(marks classSet) classSet {
	switch {
	case s.ownHolds(cExplains):
		return marks.with(setOf(cInAside))
	case s.ownHolds(cMakes):
		return marks.with(setOf(cInNew)).without(setOf(cInAside))
	case s.ownHolds(cRecap):
		return marks.with(setOf(cInRecap)).without(setOf(cInAside, cInNew))
	case s.ownHolds(cReports):
		return marks.without(setOf(cInAside, cInNew))
	}
	return marks
}

// singleSpaced leaves one space between words, as the phrases of a lexicon have it. Code spans stay as they are.
func singleSpaced(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\t", " "), "\n", " ")
	if !strings.Contains(text, "  ") {
		return text
	}
	out, inCode := make([]byte, 0, len(text)), false
	for i := range len(text) {
		inCode = inCode != (text[i] == '`')
		if inCode || text[i] != ' ' || i == 0 || text[i-1] != ' ' {
			out = append(out, text[i])
		}
	}
	return string(out)
}

// asLead copies the sentence's last tokens, without the marks that end it.
func (s *sentence) asLead() []token {
	tokens := s.ownTokens()
	tokens = tokens[:len(tokens)-1]
	if tokens[len(tokens)-1].is(cColon) && len(tokens) > 1 {
		tokens = tokens[:len(tokens)-1]
	}
	lead := append([]token{{classes: setOf(cStart, cBreak)}}, tokens[max(1, len(tokens)-maxLeadTokens):]...)
	for i := range lead {
		lead[i].partner = 0
	}
	return lead
}

// joinWrapped undoes hard wrapping. Other line breaks end a sentence, as agents list results line by line.
func joinWrapped(text string) []string {
	var lines []string
	from, previous := 0, ""
	for at := 0; at < len(text); {
		line, _, _ := strings.Cut(text[at:], "\n")
		if at > 0 && !wraps(previous, line) {
			lines, from = append(lines, text[from:at-1]), at
		}
		at, previous = at+len(line)+1, line
	}
	return lists.Map(append(lines, text[from:]), strings.TrimSpace)
}

func wraps(line, next string) bool {
	last, _ := utf8.DecodeLastRuneInString(line)
	first, _ := utf8.DecodeRuneInString(next)
	return last == ',' || len(line) >= 50 && (unicode.IsLetter(last) || last == '`') && (unicode.IsLower(first) || first == '`' && last != '`')
}

// cutNumber takes off the "2. " of a heading or a bold line, which Markdown leaves in the text.
func cutNumber(text string) string {
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	if digits == 0 || digits > 2 || !strings.HasPrefix(text[digits:], ". ") {
		return text
	}
	return text[digits+2:]
}

// cutBullet takes off the bullets that Markdown does not know.
func cutBullet(line string) (string, bool) {
	rest := strings.TrimLeft(line, "•・·◦▪●○‣–⏺ ")
	return rest, len(rest) < len(line)
}
