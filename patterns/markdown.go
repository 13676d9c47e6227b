package patterns

import (
	"bytes"
	"html"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Some Markdown takes quadratic time or much memory to parse. Past these bounds it is read as plain text.
const (
	maxNesting      = 24
	maxInlineMarks  = 200
	maxTableColumns = 32
	maxTableRows    = 2000
)

func parseMarkdown(source []byte) ast.Node {
	blocks := parser.DefaultBlockParsers()
	for i, b := range blocks {
		blocks[i].Value = shallowBlocks{b.Value.(parser.BlockParser)}
	}
	var inlines []util.PrioritizedValue
	for i, p := range []parser.InlineParser{
		extension.NewTaskCheckBoxParser(), parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(),
		parser.NewRawHTMLParser(), starEmphasis{parser.NewEmphasisParser()}, extension.NewStrikethroughParser(),
	} {
		inlines = append(inlines, util.Prioritized(&budgeted{InlineParser: p}, i))
	}
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(util.Prioritized(smallTables{extension.NewTableParagraphTransformer()}, 0)),
	).Parse(text.NewReader(source))
}

type shallowBlocks struct{ parser.BlockParser }

func (b shallowBlocks) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	// A list must be allowed its item, and every line its paragraph.
	if depth > maxNesting && b.Trigger() != nil && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return b.BlockParser.Open(parent, reader, pc)
}

// budgeted gives up on a block after maxInlineMarks tries.
type budgeted struct {
	parser.InlineParser
	block ast.Node
	spent int
}

func (p *budgeted) Parse(block ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	if p.block != block {
		p.block, p.spent = block, 0
	}
	if p.spent++; p.spent > maxInlineMarks {
		return nil
	}
	return p.InlineParser.Parse(block, reader, pc)
}

func (p *budgeted) CloseBlock(block ast.Node, reader text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(block, reader, pc)
	}
}

// starEmphasis leaves underscores alone, for the sake of __init__.py.
type starEmphasis struct{ parser.InlineParser }

func (starEmphasis) Trigger() []byte { return []byte{'*'} }

type smallTables struct{ parser.ParagraphTransformer }

func (t smallTables) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if node.Lines().Len() > maxTableRows {
		return
	}
	piped := false
	for i := range node.Lines().Len() {
		line := node.Lines().At(i)
		pipes := strings.Count(util.BytesToReadOnlyString(line.Value(reader.Source())), "|")
		if pipes > maxTableColumns {
			return
		}
		piped = piped || pipes > 0
	}
	if piped {
		t.ParagraphTransformer.Transform(node, reader, pc)
	}
}

// flatten renders a block's inline content as plain lines. Code spans keep their
// backticks, a link becomes the path or URL it points at, and struck-out text is dropped.
func flatten(block ast.Node, source []byte) string {
	var out strings.Builder
	writeInlines(&out, block, source)
	return out.String()
}

func writeInlines(out *strings.Builder, parent ast.Node, source []byte) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			if parent.Kind() == ast.KindCodeSpan {
				out.WriteString(strings.ReplaceAll(string(n.Value(source)), "\n", " "))
				continue
			}
			out.WriteString(unescape(string(n.Value(source))))
			if n.SoftLineBreak() && wrappedAt(source, n.Segment.Stop) {
				out.WriteByte(' ')
			} else if n.SoftLineBreak() || n.HardLineBreak() {
				out.WriteByte('\n')
			}
		case *ast.String:
			out.Write(n.Value)
		case *ast.CodeSpan:
			code := flatten(n, source)
			out.WriteString("`" + strings.ReplaceAll(code, "`", "'") + "`")
		case *ast.AutoLink:
			out.Write(n.Label(source))
		case *ast.Link:
			out.WriteString(linkText(flatten(n, source), string(n.Destination)))
		case *ast.RawHTML:
			out.WriteString(stripHTML(string(n.Segments.Value(source))))
		case *ast.Image, *gfm.Strikethrough:
		default:
			writeInlines(out, node, source)
		}
	}
}

// commitWidth is where GitHub wraps a description that becomes a commit message.
const commitWidth = 72

// wrappedAt reports whether the line around a place ends only because the next word had no room.
func wrappedAt(source []byte, at int) bool {
	near := source[max(0, at-2*commitWidth):at]
	width := utf8.RuneCount(near[bytes.LastIndexByte(near, '\n')+1:])
	next := bytes.Fields(source[at:min(len(source), at+2*commitWidth)])
	return len(next) > 0 && width <= commitWidth && width+1+len(next[0]) > commitWidth && (next[0][0] < utf8.RuneSelf || bytes.ContainsAny(next[0], "—→")) && !bytes.HasSuffix(near, []byte(":"))
}

// spillsFromQuote reports whether a paragraph is the wrapped end of a quoted line of code, which Markdown does not let run on.
func spillsFromQuote(paragraph ast.Node) bool {
	quote, follows := paragraph.PreviousSibling().(*ast.Blockquote)
	return follows && !paragraph.HasBlankPreviousLines() && quote.HasChildren() && quote.LastChild().Kind() == ast.KindFencedCodeBlock
}

func unescape(s string) string {
	if strings.Contains(s, "&") && strings.Contains(s, ";") {
		s = html.UnescapeString(s)
	}
	return strings.ReplaceAll(s, `\_`, "_")
}

func linkText(label, target string) string {
	if unescaped, err := url.PathUnescape(target); err == nil && !isURL(target) {
		target = unescaped
	}
	target = strings.TrimPrefix(target, "file://")
	switch {
	case isURL(target) && (strings.Contains(target, "/blob/") || strings.Contains(target, "/commit/") || strings.Contains(target, "/pull/") || strings.Contains(target, "/tree/")):
		return label
	case isURL(target):
		return "`" + target + "`"
	case target == "" || target[0] == '#' || strings.Contains(withoutPosition(target), ":") && !isWindowsPath(target):
		return label
	}
	target, _, _ = strings.Cut(target, "#")
	return "`" + target + "`"
}

func rawHTML(block *ast.HTMLBlock, source []byte) string {
	raw := string(block.Lines().Value(source))
	if block.HasClosure() {
		raw += string(block.ClosureLine.Value(source))
	}
	return raw
}

// asHeading gives a heading for a block that holds only one in HTML, as review bots write theirs, and any other node as it is.
func asHeading(node ast.Node, source []byte) ast.Node {
	block, isHTML := node.(*ast.HTMLBlock)
	if !isHTML {
		return node
	}
	raw := rawHTML(block, source)
	title := strings.TrimSpace(stripHTML(raw))
	for level := 1; level <= 6 && title != "" && !strings.Contains(title, "\n"); level++ {
		if strings.Contains(raw, "</h"+strconv.Itoa(level)+">") {
			heading := ast.NewHeading(level)
			heading.AppendChild(heading, ast.NewString([]byte(title)))
			return heading
		}
	}
	return node
}

// stripHTML drops tags, comments, and the elements that hold output or quotations.
func stripHTML(s string) string {
	var out strings.Builder
	for {
		before, rest, ok := strings.Cut(s, "<")
		out.WriteString(before)
		if !ok {
			return out.String()
		}
		closer := ">"
		switch name := strings.ToLower(firstUnit(strings.TrimPrefix(rest, "/"))); {
		case strings.HasPrefix(rest, "!--"):
			closer = "-->"
		case name == "code":
			out.WriteByte('`')
		case name == "br" || name == "li" || name == "p" || name == "summary" || name == "tr":
			out.WriteByte('\n')
		case !strings.HasPrefix(rest, "/") && (name == "pre" || name == "blockquote" || name == "script" || name == "style"):
			closer = "</" + name + ">"
		}
		_, s, _ = strings.Cut(rest, closer)
	}
}
