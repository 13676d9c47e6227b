package textfile

import (
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestDecodeGivesTheCleanText(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":               "A=é\n",
		"byte-order mark":     "\xef\xbb\xbfA=é\n",
		"CRLF":                "A=é\r\n",
		"CR":                  "A=é\r",
		"Latin-1":             "A=\xe9\n",
		"UTF-16LE":            "\xff\xfeA\x00=\x00\xe9\x00\r\x00\n\x00",
		"UTF-16BE":            "\xfe\xff\x00A\x00=\x00\xe9\x00\n",
		"UTF-16 with no mark": "A\x00=\x00\xe9\x00\n\x00",
	} {
		if got := string(Decode([]byte(saved))); got != "A=é\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOneBadByteDoesNotSpoilUTF8(t *testing.T) {
	if got := string(Decode([]byte("테스트 \xff"))); got != "테스트 \ufffd" {
		t.Errorf("got %q", got)
	}
}

func TestTextThatDecodeWouldGarbleIsNotLegible(t *testing.T) {
	for text, want := range map[string]bool{
		"모든 테스트":                                                           true,
		"\xff\xfea\x00\x5c\xd5":                                            true,
		"\x93d\xe9j\xe0 cr\xe9\xe9e\x94\x85":                               true, // Windows-1252
		"Fixed the caf\xe9 page; all tests pass.\x00":                      true,
		"모든 테스트\xed\x85":                                                   true,  // cut inside a character
		"\xb8\xf0\xb5\xe7 \xc5\xd7\xbd\xba\xc6\xae \xc5\xeb\xb0\xfa":       false, // EUC-KR
		"\x82\xb7\x82\xd7\x82\xc4\x92\xca\x82\xe8\x82\xdc\x82\xb5\x82\xbd": false, // Shift JIS
		"Done.\nT\x00e\x00s\x00t\x00s\x00":                                 false,
	} {
		if got := Legible([]byte(text)); got != want {
			t.Errorf("Legible(%q) = %v", text, got)
		}
	}
}

func TestEastAsianUTF16WithNoMarkIsNotLegible(t *testing.T) {
	for _, text := range []string{"所有测试通过。", "已完成，构建成功\n", "テストはすべて通りました。", "모든 테스트 통과"} {
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			saved, err := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(text))
			if err != nil || Legible(saved) {
				t.Errorf("%q saved as %x passes for text (%v)", text, saved, err)
			}
		}
	}
}
