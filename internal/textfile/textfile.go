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
	"golang.org/x/text/unicode/norm"
)

// Read returns a file's content as Decode gives it.
func Read(fsys fs.FS, name string) ([]byte, error) {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	return Decode(data), nil
}

// Decode returns data as UTF-8 with no byte-order mark and with LF line ends.
// It understands UTF-16 and, where nothing in data is UTF-8, Windows-1252.
func Decode(data []byte) []byte {
	if source := encodingOf(data); source != nil {
		if decoded, err := source.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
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

// encodingOf returns nil for UTF-8.
func encodingOf(data []byte) encoding.Encoding {
	wide := UTF16(data)
	if wide == nil && !utf8.Valid(data) && !hasMultibyteRune(data) {
		return charmap.Windows1252
	}
	return wide
}

// UTF16 returns the encoding of a text that starts with data if that is UTF-16, or else nil. Four bytes are enough.
func UTF16(data []byte) encoding.Encoding {
	// Without a mark, UTF-16 shows in the zero half of its first two ASCII characters.
	unmarked := func(zero int) bool {
		return len(data) >= 4 && data[zero] == 0 && data[zero+2] == 0 && data[1-zero] != 0 && data[3-zero] != 0
	}
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), unmarked(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), unmarked(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

func hasMultibyteRune(data []byte) bool {
	for len(data) > 0 {
		_, size := utf8.DecodeRune(data)
		if size > 1 {
			return true
		}
		data = data[size:]
	}
	return false
}
