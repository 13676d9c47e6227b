package textfile

import "testing"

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
