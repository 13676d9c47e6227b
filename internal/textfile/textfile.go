// Package textfile reads text as editors save it.
package textfile

import (
	"bytes"
	"io/fs"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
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

// encodingOf returns nil for UTF-8.
func encodingOf(data []byte) encoding.Encoding {
	// Without a mark, UTF-16 shows in the zero half of its first two ASCII characters.
	unmarked := func(zero int) bool {
		return len(data) >= 4 && data[zero] == 0 && data[zero+2] == 0 && data[1-zero] != 0 && data[3-zero] != 0
	}
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), unmarked(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), unmarked(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case !utf8.Valid(data) && !hasMultibyteRune(data):
		return charmap.Windows1252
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
