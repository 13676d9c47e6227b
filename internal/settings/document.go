package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxContainers keeps the recursive parser's stack small.
const maxContainers = 100_000

// document is a settings file and where its values lie. Edits splice the
// text, so every byte that they do not concern stays as it was.
type document struct {
	text []byte
	root hujson.Value
}

func parse(text []byte) (*document, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is UTF-16 or binary, and must be UTF-8")
	}
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) > maxContainers {
		return nil, errors.New("it has over 100,000 objects and lists")
	}
	// The parser takes neither a byte-order mark nor a comment on an unended last line.
	source := slices.Concat(text, []byte("\n"))
	if bytes.HasPrefix(source, []byte("\ufeff")) {
		copy(source, "   ")
	}
	root, err := hujson.Parse(source)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it does not hold a JSON object")
	}
	return &document{text: text, root: root}, nil
}

// parseOrBegin gives a file with no value in it, only space or comments, an empty object.
func parseOrBegin(text []byte) (*document, error) {
	d, err := parse(text)
	if err == nil {
		return d, nil
	}
	lineEnd := (&document{text: text}).lineEnd()
	begun := "{}" + lineEnd
	if len(bytes.TrimPrefix(text, []byte("\ufeff"))) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		begun = lineEnd + begun
	}
	if d, retryErr := parse(slices.Concat(text, []byte(begun))); retryErr == nil {
		return d, nil
	}
	return nil, err
}

// item is an element of a list, or a member of an object.
type item struct {
	name string
	// start is where the name begins, or the value if there is none.
	start int
	value *hujson.Value
}

func items(container *hujson.Value) []item {
	if container == nil {
		return nil
	}
	var all []item
	switch v := container.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			m := &v.Members[i]
			all = append(all, item{stringOf(&m.Name), m.Name.StartOffset, &m.Value})
		}
	case *hujson.Array:
		for i := range v.Elements {
			all = append(all, item{"", v.Elements[i].StartOffset, &v.Elements[i]})
		}
	}
	return all
}

// member returns nil if there is none. Of two with one name the last counts, as it does for the clients.
func member(object *hujson.Value, name string) *hujson.Value {
	for _, each := range slices.Backward(items(object)) {
		if each.name == name {
			return each.value
		}
	}
	return nil
}

// hidesNamesake reports whether taking a member out of an object would bring an earlier one of its name into force.
func hidesNamesake(object, value *hujson.Value) bool {
	members := items(object)
	i := slices.IndexFunc(members, func(each item) bool { return each.value == value })
	return object.Value.Kind() == '{' && slices.ContainsFunc(members[:i], func(each item) bool { return each.name == members[i].name })
}

func literalOf(v *hujson.Value) hujson.Literal {
	if v == nil {
		return nil
	}
	literal, _ := v.Value.(hujson.Literal)
	return literal
}

func stringOf(v *hujson.Value) string { return literalOf(v).String() }

// commaAfter returns the offset of the comma that follows a value, or -1.
func (d *document) commaAfter(v *hujson.Value) int {
	if at := v.EndOffset + len(v.AfterExtra); d.text[at] == ',' {
		return at
	}
	return -1
}

func (d *document) lineEnd() string {
	if bytes.Contains(d.text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// margin returns the indentation of the line that holds offset.
func (d *document) margin(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// step returns one level of the file's indentation, or "" if it is written on one line.
func (d *document) step() string {
	members := items(&d.root)
	if len(members) == 0 {
		return "  "
	}
	if !bytes.Contains(d.text[d.root.StartOffset:d.root.EndOffset], []byte("\n")) {
		return ""
	}
	return cmp.Or(strings.TrimPrefix(d.margin(members[len(members)-1].start), d.margin(d.root.StartOffset)), "  ")
}

// lineBreakBefore returns where the line before offset ends, if offset has only indentation before it.
func (d *document) lineBreakBefore(offset int) (int, bool) {
	before, found := bytes.CutSuffix(bytes.TrimRight(d.text[:offset], " \t"), []byte("\n"))
	return len(bytes.TrimSuffix(before, []byte("\r"))), found
}

// render spells a value for a line with the given margin; an empty step keeps it on that line.
func (d *document) render(value any, margin, step string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if step != "" {
		encoder.SetIndent(margin, step)
	}
	_ = encoder.Encode(value) // Strings and numbers always encode.
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", d.lineEnd())
}

func splice(text []byte, from, to int, with string) []byte {
	return slices.Concat(text[:from], []byte(with), text[to:])
}

// appended returns the text with a last item added to a container, in the style of those before it.
func (d *document) appended(container *hujson.Value, name string, value any) []byte {
	siblings, closer, step := items(container), container.EndOffset-1, d.step()
	margin := d.margin(container.StartOffset) + step
	if len(siblings) > 0 {
		if _, ownLine := d.lineBreakBefore(siblings[len(siblings)-1].start); ownLine {
			margin = d.margin(siblings[len(siblings)-1].start)
		}
	}
	at, closerOnOwnLine := d.lineBreakBefore(closer)
	lead, tail, colon := d.lineEnd()+margin, "", ": "
	switch {
	case closerOnOwnLine:
	case len(siblings) == 0 && step != "":
		at, tail = closer, d.lineEnd()+d.margin(container.StartOffset)
	default:
		at, lead, step, colon = len(bytes.TrimRight(d.text[:closer], " \t")), "", "", ":"
	}
	if name != "" {
		lead += d.render(name, "", "") + colon
	}
	addition := lead + d.render(value, margin, step) + tail
	if len(siblings) == 0 {
		return splice(d.text, at, at, addition)
	}
	last := siblings[len(siblings)-1].value
	if d.commaAfter(last) >= 0 {
		return splice(d.text, at, at, addition+",")
	}
	return splice(splice(d.text, at, at, addition), last.EndOffset, last.EndOffset, ",")
}

// without returns the text less one item of a container, and less the line that it had to itself.
func (d *document) without(container, value *hujson.Value) []byte {
	siblings := items(container)
	index := slices.IndexFunc(siblings, func(each item) bool { return each.value == value })
	text, from, to := d.text, siblings[index].start, value.EndOffset
	comma := d.commaAfter(value)
	if comma >= 0 {
		text = splice(text, comma, comma+1, "")
	}
	rest := bytes.TrimLeft(text[to:], " \t\r")
	if lineBreak, ownLine := d.lineBreakBefore(from); ownLine && bytes.HasPrefix(rest, []byte("\n")) {
		from = lineBreak
	}
	text = splice(text, from, to, "")
	if comma < 0 && index > 0 {
		comma = d.commaAfter(siblings[index-1].value)
		text = splice(text, comma, comma+1, "")
	}
	return text
}

// holdsOnly reports whether a container has one item and no comment beside it.
func (d *document) holdsOnly(container *hujson.Value) bool {
	all := items(container)
	if len(all) != 1 {
		return false
	}
	around := slices.Concat(d.text[container.StartOffset:all[0].start], d.text[all[0].value.EndOffset:container.EndOffset])
	return !bytes.Contains(around, []byte("/"))
}
