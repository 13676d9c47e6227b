// Package textfile reads text as editors save it.
package textfile

import (
	"bytes"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Read returns a file's content as Decode gives it.
func Read(fsys fs.FS, name string) ([]byte, error) {
	data, err := fs.ReadFile(fsys, name)
	return Decode(data), err
}

// Decode returns data as UTF-8 with no byte-order mark and with LF line ends.
// A mark names the encoding. Without one, see unmarked.
func Decode(data []byte) []byte {
	// No decoder fails: each puts U+FFFD for what it cannot read, or leaves that to the next line.
	data, _, _ = transform.Bytes(unicode.BOMOverride(unmarked(data).NewDecoder()), data)
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\ufffd"))
	}
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
}

// Legible reports whether Decode gives what the author of data wrote. It does not for a binary, for UTF-16
// that Decode does not know as such, or for an older encoding of a script other than Latin, such as Shift JIS.
func Legible(data []byte) bool {
	const strayBytes, shortestWord = 4, 4
	garbled := bytes.Count(Decode(data), []byte{0})
	if !utf8.Valid(data) && UTF16(data) == nil {
		// East Asian UTF-16 has few zeros to give it away, but half a character is often a control byte.
		if invalid := len(data) - len(bytes.ToValidUTF8(data, nil)); invalid*20 > len(data) && bytes.ContainsFunc(data, isUnusualControl) {
			return false
		}
		// Accented letters stand among ASCII; a word of another script is a run of bytes above it.
		for word := range bytes.FieldsFuncSeq(data, func(c rune) bool { return c < utf8.RuneSelf }) {
			if len(word) >= shortestWord {
				garbled += len(word) - len(bytes.ToValidUTF8(word, nil))
			}
		}
	}
	return garbled <= strayBytes
}

func isUnusualControl(c rune) bool { return c < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", c) }

// Canonical spells alike the texts that read alike: "é" as one character, as two, and in Latin-1.
func Canonical(text string) string {
	if !utf8.ValidString(text) {
		text = string(Decode([]byte(text)))
	}
	return norm.NFC.String(text)
}

// unmarked is the encoding of a text with no byte-order mark. It is UTF-8 but for the two
// other forms in which users' settings and logs open: UTF-16 that starts with ASCII, and Latin-1.
func unmarked(data []byte) encoding.Encoding {
	if wide := UTF16(data); wide != nil {
		return wide
	}
	// One character of UTF-8 makes the rest damaged UTF-8, as in a log that was cut inside a character.
	if !utf8.Valid(data) && utf8.RuneCount(data) == len(data) {
		return charmap.Windows1252
	}
	return encoding.Nop
}

// UTF16 returns the encoding of a text that starts with data if that is UTF-16, or else nil. Four bytes are enough.
func UTF16(data []byte) encoding.Encoding {
	// Without a mark, UTF-16 shows in the zero half of its first two ASCII characters.
	startsASCII := func(zero int) bool {
		return len(data) >= 4 && data[zero] == 0 && data[zero+2] == 0 && data[1-zero] != 0 && data[3-zero] != 0
	}
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), startsASCII(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), startsASCII(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
